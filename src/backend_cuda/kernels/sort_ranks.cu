/* A small sort, in which each item finds its own place. That is more work than splitting buckets, but all
 * blocks share it evenly, it has few steps, and it takes the same time whatever the keys.
 *
 * The first kernel compares each key with all the others of its run. Each pass of the second joins up to 16
 * runs, by searching them all for each key. Between passes, runs are padded with the highest key. */
#include "backend_cuda/kernels/sort.cuh"

/* A block takes a few items, and as many teams as that leaves threads for share the work on each. */
struct own_share {
    unsigned first, items; /* of the block */
    unsigned in_block, team;

    CPRIM_DEVICE explicit own_share(const cprim_sort_ranking &pass)
        : first(cprim_tile() << pass.block_shift), items(1U << pass.block_shift),
          in_block(cprim_thread() & (items - 1)), team(cprim_thread() >> pass.block_shift)
    {
    }

    CPRIM_DEVICE unsigned item() const { return first + in_block; }
};

struct rank_sums {
    uint32_t places[SORT_THREADS], sources[SORT_THREADS];
};

CPRIM_DEVICE unsigned padded_count(const cprim_sort_ranking &pass, unsigned count)
{
    return (count + pass.padding - 1) & -pass.padding;
}

/* Adds up the teams' parts of each place, and moves the items: to the next pass, or to the output. Team 0 has
 * their keys, bits and sources. The block has synchronised since the sums were zeroed. */
template <typename Sorting, typename Key>
CPRIM_DEVICE void move_to_places(const cprim_sort_args &args, const own_share &own, unsigned count,
                                 rank_sums &sums, unsigned part, Key key, typename Sorting::Bits bits,
                                 unsigned source)
{
    const cprim_sort_ranking &pass = args.ranking;
    cprim_atomic_add(&sums.places[own.in_block], part);
    if (Sorting::STABLE && own.team == 0)
        sums.sources[own.in_block] = source;
    cprim_sync_block();
    const unsigned place = sums.places[own.in_block];
    if (pass.to_keys) {
        if (own.team == 0)
            ((Key *)pass.to_keys)[place] = key;
        if (Sorting::STABLE && own.team == 0)
            pass.to_sources[place] = source;
        return;
    }
    /* The padding has stayed last, in every run. */
    const bool has_result = own.team == 0 && own.item() < count;
    if (has_result && args.keys[CPRIM_SORT_OUTPUT])
        ((typename Sorting::Bits *)args.keys[CPRIM_SORT_OUTPUT])[place] = bits;
    if constexpr (Sorting::STABLE) {
        const column values = column_of(args.values, args.value, 0, pass.originals, CPRIM_SORT_OUTPUT);
        if (values.from)
            move_wide_items(values, lesser(count - own.first, own.items),
                            [&](unsigned i) { return route{sums.sources[i], sums.places[i]}; });
        else if (has_result && values.to)
            cprim_store_index(values.to, values.shape.unit_bytes == 8, place, source);
    }
}

/* How many of the keys from begin to end pass, which are whole packets. */
template <typename Key, typename Test>
CPRIM_DEVICE unsigned count_passing(const Key *keys, unsigned begin, unsigned end, const Test &passes)
{
    constexpr int N = 16 / sizeof(Key);
    unsigned counts[N] = {};
    CPRIM_UNROLL_FOUR_TIMES
    for (unsigned first = begin; first < end; first += N) {
        const cprim_packet<Key, N> packet = cprim_load_aligned_packet<N>(keys + first);
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            if (passes(packet.get(i), first + i))
                counts[i]++;
    }
    unsigned total = 0;
    CPRIM_UNROLL
    for (unsigned count : counts)
        total += count;
    return total;
}

template <typename Sorting>
CPRIM_DEVICE void sort_compare(const cprim_sort_args &args)
{
    typedef typename Sorting::Key Key;
    typedef typename Sorting::Bits Bits;
    CPRIM_SHARED(sums, rank_sums);
    const cprim_sort_ranking &pass = args.ranking;
    const unsigned count = (unsigned)cprim_read_length(&args.length, &args.faults);
    const own_share own(pass);
    if (own.first >= padded_count(pass, count))
        return;
    const unsigned run_first = pass.to_keys ? own.first & -pass.run_items : 0;
    const Bits *items = (const Bits *)args.keys[CPRIM_SORT_INPUT];
    Key *keys = (Key *)cprim_dynamic_shared();

    constexpr int DEPTH = 8;
    const Bits bits = own.item() < count ? items[own.item()] : 0;
    CPRIM_NO_UNROLL
    for (unsigned at = cprim_thread(); at < pass.run_items; at += DEPTH * SORT_THREADS) {
        Bits loaded[DEPTH];
        CPRIM_UNROLL
        for (unsigned i = 0, place = at; i < DEPTH; i++, place += SORT_THREADS)
            loaded[i] = place < pass.run_items && run_first + place < count ? items[run_first + place] : 0;
        Sorting::with_keys(args, [&](auto key_of, auto) {
            CPRIM_UNROLL
            for (unsigned i = 0, place = at; i < DEPTH; i++, place += SORT_THREADS)
                if (place < pass.run_items)
                    keys[place] = run_first + place < count ? key_of(loaded[i]) : (Key)-1;
        });
    }
    if (Sorting::STABLE && own.first < count) {
        const unsigned real = lesser(count - own.first, own.items);
        const column values =
            column_of(args.values, args.value, own.first, CPRIM_SORT_INPUT, CPRIM_SORT_OUTPUT);
        if (pass.originals == CPRIM_SORT_INPUT) {
            prefetch_tile(values.from, real, values.item_bytes());
        } else {
            if (own.team == 0 && own.item() < count)
                ((Bits *)args.keys[CPRIM_SORT_SPARE])[own.item()] = bits;
            if (values.from)
                copy_values(args, own.first, real, CPRIM_SORT_INPUT, CPRIM_SORT_SPARE, own.first, 0);
        }
    }
    sums.places[cprim_thread()] = run_first;
    cprim_sync_block();

    /* Only among the warp's own items does a tie depend on the lane. */
    const unsigned place = own.item() - run_first, warp_place = place - cprim_lane();
    const unsigned share = pass.run_items / (SORT_THREADS >> pass.block_shift), begin = own.team * share,
                   end = begin + share;
    const unsigned low = lesser(greater(warp_place, begin), end),
                   high = lesser(greater(warp_place + CPRIM_WARP, begin), end);
    const Key key = keys[place];
    const unsigned part =
        count_passing(keys, begin, low, [&](Key other, unsigned) { return other <= key; }) +
        count_passing(keys, low, high,
                      [&](Key other, unsigned at) { return at < place ? other <= key : other < key; }) +
        count_passing(keys, high, end, [&](Key other, unsigned) { return other < key; });
    move_to_places<Sorting>(args, own, count, sums, part, key, bits, own.item());
}

template <typename Sorting>
CPRIM_DEVICE void sort_join(const cprim_sort_args &args)
{
    typedef typename Sorting::Key Key;
    typedef typename Sorting::Bits Bits;
    constexpr int RUNS = CPRIM_SORT_TEAM_RUNS;
    CPRIM_SHARED(sums, rank_sums);
    const cprim_sort_ranking &pass = args.ranking;
    const unsigned count = (unsigned)cprim_read_length(&args.length, &args.faults),
                   padded = padded_count(pass, count);
    const own_share own(pass);
    if (own.first >= (pass.to_keys ? padded : count))
        return;
    const unsigned run_items = pass.run_items, own_run = own.item() & -run_items,
                   first_run = own.first & -(run_items * RUNS * (SORT_THREADS >> pass.block_shift));
    const Key *keys = (const Key *)pass.keys, key = keys[own.item()];
    const unsigned source = Sorting::STABLE && own.team == 0 ? pass.sources[own.item()] : 0;
    sums.places[cprim_thread()] = first_run + own.item() - own_run;

    /* The searches keep step, so that their loads overlap. Where there is no run, one is searched in vain. */
    auto run_of = [&](int i) { return first_run + (own.team * RUNS + i) * run_items; };
    unsigned passed[RUNS];
    Key bars[RUNS];
    CPRIM_UNROLL
    for (int i = 0; i < RUNS; i++) {
        passed[i] = run_of(i) < padded ? run_of(i) : own_run;
        bars[i] = key - (run_of(i) > own_run);
    }
    CPRIM_NO_UNROLL
    for (unsigned left = run_items; left > 0; left /= 2) {
        const unsigned step = (left + 1) / 2;
        const Key *probed = keys + step - 1;
        CPRIM_UNROLL
        for (int i = 0; i < RUNS; i++)
            if (probed[passed[i]] <= bars[i])
                passed[i] += step;
    }
    Bits bits = 0;
    if (!pass.to_keys && own.team == 0 && own.item() < count)
        bits = !Sorting::STABLE || args.keys_are_whole
                   ? Sorting::bits_of(args, key)
                   : ((const Bits *)buffer_of(args.keys, pass.originals))[source];
    unsigned part = 0;
    CPRIM_UNROLL
    for (int i = 0; i < RUNS; i++)
        if (run_of(i) < own_run || (run_of(i) > own_run && run_of(i) < padded && key > 0))
            part += passed[i] - run_of(i);
    cprim_sync_block();
    move_to_places<Sorting>(args, own, count, sums, part, key, bits, source);
}

#define INSTANCE(...) CPRIM_SORT_INSTANCE(2, __VA_ARGS__)
CPRIM_KERNELS_sort_ranks(INSTANCE)
