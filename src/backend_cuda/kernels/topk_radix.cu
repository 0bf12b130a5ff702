/* Top-k for any k and length. A radix select finds the last winner's key, a digit each pass. Then the winners
 * go to scratch in the order of their indices, which a stable sort can finish.
 *
 * An owner block does all of that alone. The helpers of a split segment take a launch for each pass. */
#include <cprim/device/sort.cuh>

#include "backend_cuda/kernels/topk.cuh"

constexpr int DIGITS = CPRIM_TOPK_DIGITS, THREAD_DIGITS = DIGITS / TOPK_THREADS;

struct radix_storage {
    uint32_t counts[DIGITS];
    cprim_topk_search search;
    cprim_block_scan_storage<uint64_t, TOPK_THREADS> scan;
    uint64_t scanned;
};

/* The sum of the threads below. That of all is left in shared.scanned. */
CPRIM_DEVICE uint64_t sum_below(radix_storage &shared, uint64_t value)
{
    cprim_sync_warp();
    return cprim_block_exclusive_scan(shared.scan, value, cprim_add(), [&](uint64_t total) {
        shared.scanned = total;
        return (uint64_t)0;
    });
}

CPRIM_DEVICE uint64_t first_winner(const cprim_topk_args &args, const topk_segment &segment)
{
    return args.winner_pitch ? segment.number * args.winner_pitch : segment.begin;
}

/* A block's work on its part of a segment. */
template <typename Bits>
struct radix_part {
    typedef key_for<Bits> Key;
    static constexpr unsigned PASSES = CPRIM_TOPK_PASSES(sizeof(Bits));
    static constexpr unsigned N = sizeof(Bits) == 8 ? 4 : 8;
    static constexpr unsigned TILE = TOPK_THREADS * N;

    const cprim_topk_args &args;
    const topk_segment &segment;
    radix_storage &shared;

    static CPRIM_DEVICE unsigned shift_of(unsigned pass)
    {
        return pass + 1 < PASSES ? 8 * sizeof(Bits) - (pass + 1) * CPRIM_TOPK_DIGIT_BITS : 0;
    }

    CPRIM_DEVICE uint64_t winners() const { return cprim_lesser(args.k, segment.length); }

    CPRIM_DEVICE uint64_t *total_counts(unsigned pass) const
    {
        /* Two split segments' first helpers are at least two apart. */
        const size_t table =
            args.segments.count == args.total_tables ? segment.number : segment.first_helper / 2;
        return args.total_counts + (table * PASSES + pass) * DIGITS;
    }

    /* Calls use(the index of the thread's first item, its items, how many it has) for each tile in turn. */
    template <typename Use>
    CPRIM_DEVICE void for_each_tile(const Use &use) const
    {
        const uint64_t size = cprim_round_up(cprim_divide_up(segment.length, segment.parts), TILE);
        const uint64_t begin = segment.is_split() ? segment.own_part() * size : 0;
        const uint64_t end = cprim_lesser(begin + size, segment.length);
        const Bits *keys = (const Bits *)args.keys + segment.begin;
        CPRIM_NO_UNROLL
        for (uint64_t first = begin; first < end; first += TILE) {
            if (cprim_warp() == 0 && first + 3 * TILE <= end)
                cprim_warp_prefetch(keys + first + 2 * TILE, TILE * sizeof(Bits));
            const unsigned count = items_in_tile(end, first, TILE), before = cprim_thread() * N;
            Bits items[N] = {};
            cprim_block_load_vectorised<TOPK_THREADS>(items, keys + first, count);
            use(first + before, items, count - lesser(before, count));
        }
    }

    /* A last digit is narrower than the table. Other keys then land above it, where no winner is sought. */
    CPRIM_DEVICE void count_digits(unsigned pass) const
    {
        for (unsigned digit = cprim_thread(); digit < DIGITS; digit += TOPK_THREADS)
            shared.counts[digit] = 0;
        cprim_sync_block();
        const Key prefix = (Key)shared.search.prefix;
        for_each_tile([&](uint64_t, const Bits(&items)[N], unsigned count) {
            CPRIM_UNROLL
            for (unsigned i = 0; i < N; i++)
                if (Key digit = (topk_key(args, items[i]) - prefix) >> shift_of(pass);
                    i < count && digit < DIGITS)
                    cprim_atomic_add(&shared.counts[digit], 1);
        });
        cprim_sync_block();
        if (!segment.is_split())
            return;
        for (unsigned digit = cprim_thread(); digit < DIGITS; digit += TOPK_THREADS) {
            const uint32_t count = args.part_counts[cprim_tile() * DIGITS + digit] = shared.counts[digit];
            if (count)
                cprim_atomic_add(total_counts(pass) + digit, count);
        }
    }

    CPRIM_DEVICE void choose_digit(unsigned pass) const
    {
        const uint32_t *in_part =
            segment.is_split() ? args.part_counts + cprim_tile() * DIGITS : shared.counts;
        const cprim_topk_search search = shared.search;
        const unsigned first = cprim_thread() * THREAD_DIGITS;
        uint64_t totals[THREAD_DIGITS], below = 0, below_in_part = 0;
        CPRIM_UNROLL
        for (unsigned i = 0; i < THREAD_DIGITS; i++) {
            totals[i] = segment.is_split() ? total_counts(pass)[first + i] : in_part[first + i];
            below += totals[i];
            below_in_part += in_part[first + i];
        }
        below = sum_below(shared, below);
        below_in_part = sum_below(shared, below_in_part);
        CPRIM_UNROLL
        for (unsigned i = 0; i < THREAD_DIGITS; i++) {
            if (below < search.wanted && search.wanted <= below + totals[i])
                shared.search = {search.prefix + ((uint64_t)(first + i) << shift_of(pass)),
                                 search.wanted - below, search.less + below_in_part, in_part[first + i]};
            below += totals[i];
            below_in_part += in_part[first + i];
        }
        cprim_sync_block();
    }

    /* The total of one count over the parts before this one. */
    CPRIM_DEVICE uint64_t in_earlier_parts(uint64_t cprim_topk_search::*count) const
    {
        if (!segment.is_split())
            return 0;
        uint64_t sum = 0;
        for (unsigned part = cprim_thread(); part < segment.own_part(); part += TOPK_THREADS)
            sum += args.searches[segment.first_helper + part].*count;
        sum_below(shared, sum);
        return shared.scanned;
    }

    CPRIM_DEVICE void emit_winners() const
    {
        const Key last = (Key)shared.search.prefix;
        const uint64_t wanted_ties = shared.search.wanted, out = first_winner(args, segment);
        uint64_t less = in_earlier_parts(&cprim_topk_search::less);
        uint64_t ties = in_earlier_parts(&cprim_topk_search::ties);
        for_each_tile([&](uint64_t first, const Bits(&items)[N], unsigned count) {
            uint32_t are_less = 0, are_ties = 0;
            CPRIM_UNROLL
            for (unsigned i = 0; i < N; i++) {
                const Key key = topk_key(args, items[i]);
                are_less |= (i < count && key < last) << i;
                are_ties |= (i < count && key == last) << i;
            }
            const uint64_t below =
                sum_below(shared, (uint64_t)cprim_count_lanes(are_ties) << 32 | cprim_count_lanes(are_less));
            uint64_t tie = ties + (below >> 32),
                     rank = less + (uint32_t)below + cprim_lesser(tie, wanted_ties);
            less += (uint32_t)shared.scanned;
            ties += shared.scanned >> 32;
            if (!(are_less | are_ties))
                return;
            CPRIM_UNROLL
            for (unsigned i = 0; i < N; i++) {
                if ((are_less >> i & 1 || (are_ties >> i & 1 && tie++ < wanted_ties)) && rank < winners()) {
                    if (args.winner_keys)
                        ((Bits *)args.winner_keys)[out + rank] = items[i];
                    cprim_store_index(args.winner_indices, args.has_wide_winners, out + rank++, first + i);
                }
            }
        });
    }

    /* Pass p chooses digit p - 1 and counts digit p. The one after the last choice emits. */
    CPRIM_DEVICE void run() const
    {
        const bool helps = is_helper(args);
        if (!helps && args.winner_begins && cprim_thread() == 0) {
            args.winner_begins[segment.number] = first_winner(args, segment);
            args.winner_ends[segment.number] = first_winner(args, segment) + winners();
        }
        if (helps != segment.is_split() || segment.length == 0)
            return;
        const unsigned first_pass = helps ? args.pass : 0;
        if (cprim_thread() == 0)
            shared.search = first_pass ? args.searches[cprim_tile()] : cprim_topk_search{0, winners(), 0, 0};
        cprim_sync_block();
        CPRIM_NO_UNROLL
        for (unsigned pass = first_pass; pass <= lesser(args.pass, PASSES); pass++) {
            if (pass > 0)
                choose_digit(pass - 1);
            if (pass < PASSES)
                count_digits(pass);
        }
        if (args.pass > PASSES)
            emit_winners();
        else if (cprim_thread() == 0)
            args.searches[cprim_tile()] = shared.search;
    }
};

template <typename Bits>
CPRIM_DEVICE void topk_radix(const cprim_topk_args &args)
{
    CPRIM_SHARED(storage, radix_storage);
    cprim_wait_for_earlier_kernel();
    for_each_segment(args, [&](topk_segment segment) {
        if (segment.follow_live_count<Bits>(args))
            radix_part<Bits>{args, segment, storage}.run();
    });
}

/* A thread for each result. */
template <typename Bits>
CPRIM_DEVICE void topk_results(const cprim_topk_args &args)
{
    cprim_wait_for_earlier_kernel();
    const uint64_t result = (uint64_t)cprim_tile() * TOPK_THREADS + cprim_thread();
    const uint64_t number = result / args.k, rank = result % args.k;
    if (number >= args.segments.count)
        return;
    topk_segment segment(args, number);
    segment.follow_live_count<Bits>(args);
    write_result<Bits>(args, segment, rank,
                       rank < segment.length ? cprim_load_index(args.winner_indices, args.has_wide_winners,
                                                                first_winner(args, segment) + rank)
                                             : CPRIM_NO_INDEX);
}

CPRIM_KERNELS_topk_radix(TOPK_INSTANCE)
