/* One block sorts a tile on chip.
 *
 * Each item becomes one word: its segment, its key and, for stability, its place. A counting sort puts the
 * words into about as many equal bins as there are words. That leaves a merge sort little to do, unless keys
 * crowd. */
#ifndef CPRIM_KERNELS_SORT_TILE_CUH
#define CPRIM_KERNELS_SORT_TILE_CUH

#include "backend_cuda/kernels/sort.cuh"

constexpr int TILE_ITEMS = CPRIM_RUN_WORDS, PLACE_BITS = 14, THREAD_BINS = 16;
static_assert(TILE_ITEMS * SORT_THREADS == CPRIM_SORT_BLOCK_ITEMS &&
              CPRIM_SORT_BLOCK_ITEMS < 1 << PLACE_BITS);

/* The places of the segment that holds some place of the tile. */
struct stretch {
    unsigned begin, end;
};

/* A tile that is all one range. A tile of several segments offers the same members. */
struct one_range {
    static constexpr bool IS_DIVIDED = false;
    static constexpr unsigned longest = ~0U;

    CPRIM_DEVICE stretch around(unsigned) const { return {0, 0}; }
};

/* One tile of a job. It is worked out from the job at each use, because registers are short. */
struct tile_job {
    const cprim_sort_args &args;
    const cprim_sort_job &whole;
    unsigned number, target;

    CPRIM_DEVICE uint64_t skipped() const { return (uint64_t)number * args.block_items; }
    CPRIM_DEVICE uint64_t first() const { return whole.begin + skipped(); }
    CPRIM_DEVICE unsigned count() const { return items_in_tile(whole.count, skipped(), args.block_items); }
    CPRIM_DEVICE unsigned source() const { return (unsigned)whole.source; }
};

/* From the top: the first place of a group that is to stay together, key bits, and the item's own place.
 * IS_SHORT is for a tile whose keys lie so close together that 32 bits will do. */
template <typename Sorting, bool IS_DIVIDED, bool IS_SHORT>
struct word_layout {
    static constexpr int KEY_BYTES = sizeof(typename Sorting::Bits);
    static constexpr bool HAS_SOURCE = CPRIM_SORT_WORD_HAS_SOURCE(KEY_BYTES, Sorting::STABLE, IS_DIVIDED);
    typedef decltype(unsigned_of_bytes<
                     IS_SHORT ? 4 : CPRIM_SORT_WORD_BYTES(KEY_BYTES, Sorting::STABLE, IS_DIVIDED)>()) Word;
    static constexpr unsigned SOURCE_BITS = HAS_SOURCE ? PLACE_BITS : 0,
                              GROUP_SHIFT = 8 * sizeof(Word) - PLACE_BITS;
    static constexpr unsigned GROUPED_KEY_BITS = GROUP_SHIFT - SOURCE_BITS;
    static constexpr unsigned KEY_BITS = IS_DIVIDED ? GROUPED_KEY_BITS : 8 * sizeof(Word) - SOURCE_BITS;
    static constexpr bool MAY_DROP_BITS = !IS_SHORT && 8 * KEY_BYTES > KEY_BITS;

    static CPRIM_DEVICE Word make(unsigned group, Word key, unsigned source)
    {
        return (Word)group << GROUP_SHIFT | key << SOURCE_BITS | (HAS_SOURCE ? source : 0);
    }

    static CPRIM_DEVICE unsigned source_of(Word word) { return (unsigned)word % (1 << PLACE_BITS); }
    static CPRIM_DEVICE Word key_of(Word word)
    {
        return word >> SOURCE_BITS & (Word)-1 >> (8 * sizeof(Word) - KEY_BITS);
    }
};

/* Scales keys from 0 to `highest` down to below `limit`, evenly. Where there are few keys, the places of each
 * spread it over its share of that range. */
template <typename Key>
struct key_scale {
    unsigned shift, place_step, factor;

    CPRIM_DEVICE key_scale(Key highest, unsigned places, unsigned limit)
        : shift(8 * sizeof(Key) - cprim_bit_width(highest))
    {
        const unsigned width = cprim_bit_width(highest);
        place_step = width < PLACE_BITS ? (~0U >> width) / places : 0;
        factor = (unsigned)((float)limit * 0x1p32F / (float)top_bits(highest, places)) - 1;
    }

    CPRIM_DEVICE uint32_t top_bits(Key key, unsigned place) const
    {
        return (uint32_t)(key << shift >> (8 * sizeof(Key) - 32)) + place * place_step;
    }
    CPRIM_DEVICE unsigned operator()(Key key, unsigned place) const
    {
        return cprim_multiply_high(top_bits(key, place), factor);
    }
};

/* A thread's 16-bit counters. Two share a word, because that is what an atomic adds to. */
struct alignas(16) counter_run {
    uint32_t pairs[THREAD_BINS / 2];
};

/* Turns counts into each bin's first place, and returns the largest. */
CPRIM_DEVICE unsigned place_bins(counter_run *counters, unsigned bins)
{
    CPRIM_SHARED(scan, block_scanner);
    const bool has_bins = cprim_thread() * THREAD_BINS < bins;
    counter_run own = {};
    if (has_bins)
        own = counters[cprim_thread()];
    uint32_t total = 0, largest = 0;
    CPRIM_UNROLL
    for (uint32_t &pair : own.pairs) {
        const uint32_t low = pair & 0xFFFF, high = pair >> 16;
        pair = total * 0x10001 + (low << 16);
        total += low + high;
        largest = greater(largest, greater(low, high));
    }
    const uint32_t before = scan.sum_before(total, largest);
    CPRIM_UNROLL
    for (uint32_t &pair : own.pairs)
        pair += before * 0x10001;
    if (has_bins)
        counters[cprim_thread()] = own;
    cprim_sync_block();
    return largest;
}

/* The words are sorted, but without their keys' lowest `dropped` bits. If some tie, remakes all of them so
 * that ties form groups, keyed by the next of those bits, and returns true. */
template <typename Layout, typename Word, typename KeyAt>
CPRIM_DEVICE bool regroup_ties(Word *words, unsigned count, unsigned &dropped, unsigned &disorder,
                               const KeyAt &key_at)
{
    CPRIM_SHARED(storage, cprim_block_scan_storage<uint32_t, SORT_THREADS>);
    CPRIM_SHARED(longest, uint32_t);
    const unsigned first = cprim_thread() * TILE_ITEMS, end = lesser(first + TILE_ITEMS, count);
    uint32_t heads = 0; /* a bit for each of the thread's places that ties with none before it */
    CPRIM_NO_UNROLL
    for (unsigned place = first; place < end; place++)
        heads |= (uint32_t)(place == 0 || (words[place] ^ words[place - 1]) >> PLACE_BITS) << (place - first);
    if (cprim_thread() == 0)
        longest = 0;
    if (!cprim_sync_block_any(first < end && heads != (1U << (end - first)) - 1))
        return false;

    const unsigned taken = lesser(dropped, Layout::GROUPED_KEY_BITS);
    dropped -= taken;
    unsigned group = cprim_block_exclusive_scan(
        storage, heads ? first + cprim_bit_width(heads) - 1 : 0,
        [](uint32_t a, uint32_t b) { return greater(a, b); }, [](uint32_t) { return 0U; });
    unsigned own_longest = 0;
    CPRIM_UNROLL_FOUR_TIMES
    for (unsigned place = first; place < end; place++) {
        const unsigned source = Layout::source_of(words[place]);
        group = heads >> (place - first) & 1 ? place : group;
        own_longest = greater(own_longest, place - group + 1);
        words[place] =
            Layout::make(group, (Word)(key_at(source) >> dropped) & (((Word)1 << taken) - 1), source);
    }
    cprim_atomic_max(&longest, own_longest);
    cprim_sync_block();
    disorder = longest;
    return true;
}

/* Moves the values, and first the keys if the words could not give them back. */
template <typename Bits, typename Segments>
CPRIM_DEVICE void move_in_order(const cprim_sort_args &args, const uint16_t *order, const Segments &segments,
                                const tile_job &job, bool has_moved_keys)
{
    auto index_of = [&](unsigned source) {
        return Segments::IS_DIVIDED && !args.absolute_indices
                   ? source - segments.around(source).begin
                   : (args.absolute_indices ? job.first() : job.skipped()) + source;
    };
    CPRIM_NO_UNROLL
    for (int moves_values = has_moved_keys; moves_values <= (args.value.units > 0); moves_values++) {
        column items = moves_values
                           ? column_of(args.values, args.value, job.first(), job.source(), job.target)
                           : column_of(args.keys, {1, sizeof(Bits)}, job.first(), job.source(), job.target);
        /* Wide items cannot move inside one array, so they go by way of the other. */
        const bool detours =
            items.shape.units > 1 && items.from == items.to + job.first() * items.item_bytes();
        const unsigned other = job.target == CPRIM_SORT_SPARE ? CPRIM_SORT_OUTPUT : CPRIM_SORT_SPARE;
        if (detours)
            items.to = buffer_of(args.values, other);
        items.to += job.first() * items.item_bytes();
        cprim_sync_block(); /* the order is known, and the room is free */
        move_column(
            items, job.count(), cprim_dynamic_shared(), 0, [&](unsigned i) { return route{order[i], i}; },
            index_of);
        if (detours) {
            cprim_sync_block();
            copy_values(args, job.first(), job.count(), other, job.target, job.first(), 0);
        }
    }
}

/* The counters lie after the words, and later give way to the sorted order. */
CPRIM_DEVICE counter_run *counters_of(const cprim_sort_args &args)
{
    return (counter_run *)(cprim_dynamic_shared() + args.room_bytes);
}

CPRIM_DEVICE unsigned bins_for(const cprim_sort_args &args, unsigned count)
{
    return lesser(2 * count, lesser(args.block_items, THREAD_BINS * SORT_THREADS));
}

/* Leaves the order in shared memory if words have a source. Returns whether it has stored the keys. */
template <typename Sorting, typename Layout, typename Segments, typename Key>
CPRIM_DEVICE bool sort_as_words(const cprim_sort_args &args, const Segments &segments, const tile_job &job,
                                const Key (&keys)[TILE_ITEMS], key_range<Key> range)
{
    typedef typename Sorting::Bits Bits;
    typedef typename Layout::Word Word;
    Word *words = (Word *)cprim_dynamic_shared();
    counter_run *counters = counters_of(args);
    const unsigned count = job.count(), bins = bins_for(args, count);
    const Key spread = range.highest - range.lowest;
    unsigned dropped =
        Layout::MAY_DROP_BITS ? greater(cprim_bit_width(spread), Layout::KEY_BITS) - Layout::KEY_BITS : 0;
    const bool words_hold_keys = args.keys_are_whole && dropped == 0;
    auto word_of = [&](int i, unsigned place) {
        return Layout::make(segments.around(place).begin, (Word)((keys[i] - range.lowest) >> dropped), place);
    };
    unsigned disorder = spread ? segments.longest : 1;
    if (disorder <= TILE_ITEMS + 1) {
        for_own_items<TILE_ITEMS>(count, [&](int i, unsigned place) { words[place] = word_of(i, place); });
    } else {
        /* Bins follow the words' order. Each segment's lie about where its places do. */
        const key_scale<Key> scale(spread >> dropped, count, Segments::IS_DIVIDED ? 1 << 16 : bins);
        uint32_t slots[TILE_ITEMS] = {}; /* place in the bin << 16 | bin */
        for_own_items<TILE_ITEMS>(count, [&](int i, unsigned place) {
            unsigned bin = scale((keys[i] - range.lowest) >> dropped, place);
            if (Segments::IS_DIVIDED) {
                const stretch own = segments.around(place);
                bin = (own.begin + (bin * (own.end - own.begin) >> 16)) * 15 / 16;
            }
            const unsigned shift = bin % 2 * 16;
            slots[i] = cprim_atomic_add((uint32_t *)counters + bin / 2, 1U << shift) >> shift << 16 | bin;
        });
        cprim_sync_block();
        disorder = place_bins(counters, bins);
        for_own_items<TILE_ITEMS>(count, [&](int i, unsigned place) {
            words[((const uint16_t *)counters)[slots[i] & 0xFFFF] + (slots[i] >> 16)] = word_of(i, place);
        });
    }

    for (;;) {
        cprim_block_merge_sort(words, count, disorder);
        if constexpr (Layout::MAY_DROP_BITS) {
            const Bits *items = (const Bits *)buffer_of(args.keys, job.source()) + job.first();
            auto key_at = [&](unsigned source) {
                return Sorting::any_key(args, items[source]) - range.lowest;
            };
            if (dropped && regroup_ties<Layout>(words, count, dropped, disorder, key_at))
                continue;
        }
        break;
    }

    Bits *out = (Bits *)buffer_of(args.keys, job.target) + job.first();
    Sorting::with_keys(args, [&](auto, auto bits_of) {
        if (!Layout::HAS_SOURCE || words_hold_keys)
            move_items(out, count, [&](unsigned place) {
                return moved<Bits>{bits_of((Key)Layout::key_of(words[place]) + range.lowest), place};
            });
    });
    if constexpr (Layout::HAS_SOURCE)
        move_items((uint16_t *)counters, count, [&](unsigned place) {
            return moved<uint16_t>{(uint16_t)Layout::source_of(words[place]), place};
        });
    return words_hold_keys;
}

/* The block synchronises between one tile and the next. */
template <typename Sorting, typename Segments>
CPRIM_DEVICE void sort_tile(const cprim_sort_args &args, const Segments &segments, const tile_job &job)
{
    typedef typename Sorting::Key Key;
    typedef word_layout<Sorting, Segments::IS_DIVIDED, false> Layout;
    typedef word_layout<Sorting, Segments::IS_DIVIDED, true> Short;
    const unsigned count = job.count();
    Key keys[TILE_ITEMS];
    load_keys<Sorting>(args, job.source(), job.first(), count, keys);
    if (Sorting::STABLE)
        prefetch_tile(column_of(args.values, args.value, job.first(), job.source(), job.target).from, count,
                      args.value.units * args.value.unit_bytes);
    if (cprim_thread() * THREAD_BINS < bins_for(args, count))
        counters_of(args)[cprim_thread()] = {};
    key_range<Key> range = {(Key)-1, 0};
    for_own_items<TILE_ITEMS>(count, [&](int i, unsigned) { range.include(keys[i]); });
    range = range.of_block();

    constexpr bool MAY_SHORTEN = !Segments::IS_DIVIDED && sizeof(typename Layout::Word) == 8;
    const bool has_stored_keys =
        MAY_SHORTEN && cprim_bit_width((Key)(range.highest - range.lowest)) <= Short::KEY_BITS
            ? sort_as_words<Sorting, Short>(args, segments, job, keys, range)
            : sort_as_words<Sorting, Layout>(args, segments, job, keys, range);
    if constexpr (Layout::HAS_SOURCE)
        move_in_order<typename Sorting::Bits>(args, (const uint16_t *)counters_of(args), segments, job,
                                              has_stored_keys);
}

#endif
