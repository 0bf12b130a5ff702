/* The first kernel of a segmented sort. Each block has a window of the items, and sorts all the segments that
 * begin there as one tile. Only the last can be too long for that, and is handed on. */
#include <cprim/device/merge_path.cuh>

#include "backend_cuda/kernels/sort_tile.cuh"

/* Where a tile's segments lie. A place in none is a segment of its own, which is how gaps get copied. */
struct tile_segments {
    static constexpr bool IS_DIVIDED = true;
    static constexpr unsigned WORDS = CPRIM_SORT_BLOCK_ITEMS / 32 + 1;
    uint32_t longest;
    uint32_t joined[WORDS];   /* a bit for each place that is in the same segment as the one before */
    uint32_t entering[WORDS]; /* begin | end << 16 of the segment that a word's first bit joins */

    CPRIM_DEVICE void add(unsigned begin, unsigned end)
    {
        CPRIM_NO_UNROLL
        for (unsigned word = (begin + 1) / 32; word * 32 < end; word++) {
            const unsigned low = greater(begin + 1, word * 32) % 32, high = lesser(end - word * 32, 32);
            cprim_atomic_or(&joined[word], ~0U >> (32 - high) & ~0U << low);
            if (low == 0)
                entering[word] = begin | end << 16;
        }
    }

    CPRIM_DEVICE stretch around(unsigned place) const
    {
        const unsigned word = place / 32, base = word * 32;
        const uint32_t heads = ~joined[word], up_to_here = (2U << place % 32) - 1,
                       later = heads & ~up_to_here;
        return {heads & up_to_here ? base + cprim_bit_width(heads & up_to_here) - 1 : entering[word] & 0xFFFF,
                later ? base + cprim_bit_width(later & -later) - 1
                      : greater(entering[word + 1] >> 16, base + 32)};
    }
};

constexpr int HALF = CPRIM_WARP / 2;

/* How many segments end at or before a window's start, found by half a warp. The first window starts from no
 * segment and the last ends after all, so that even invalid ones fall to some window. */
CPRIM_DEVICE uint64_t segments_before(const cprim_sort_args &args, uint64_t window)
{
    const cprim_segment_view &view = args.segments;
    const uint64_t item = window * args.window_items;
    return cprim_warp_merge_path<HALF>(view.count, view.count, view.count, [&](uint64_t segment, uint64_t) {
        return window == 0 || (item < args.count && cprim_segment_end(&view, segment) > item);
    });
}

/* Where there are many windows, this goes first: inside their blocks the searches would leave memory idle. */
template <typename Number>
CPRIM_DEVICE void sort_windows(const cprim_sort_args &args)
{
    const uint64_t thread = (uint64_t)cprim_tile() * SORT_THREADS + cprim_thread(), window = thread / HALF;
    const Number before = segments_before(args, window);
    if (thread % HALF == 0 && window <= cprim_divide_up(args.count, args.window_items))
        args.segments_before[window] = before;
    if (thread == 0)
        *args.tallies = {};
}

template <typename Sorting>
CPRIM_DEVICE void sort_segments(const cprim_sort_args &args)
{
    typedef uint64_t number_pair[2];
    CPRIM_SHARED(found, number_pair);
    CPRIM_SHARED(segments, tile_segments);
    const cprim_segment_view &view = args.segments;
    const uint64_t window_begin = (uint64_t)cprim_tile() * args.window_items;
    const uint64_t window_end = cprim_lesser(window_begin + args.window_items, args.count);
    if (cprim_warp() == 0) {
        const uint64_t window = cprim_tile() + cprim_lane() / HALF;
        const uint64_t before =
            args.segments_before ? args.segments_before[window] : segments_before(args, window);
        if (cprim_lane() % HALF == 0)
            found[cprim_lane() / HALF] = before;
    }
    if (cprim_thread() < segments.WORDS)
        segments.joined[cprim_thread()] = segments.entering[cprim_thread()] = 0;
    if (cprim_thread() == 0)
        segments.longest = 1;
    constexpr unsigned KEY_BYTES = sizeof(typename Sorting::Bits);
    prefetch_tile(args.keys[CPRIM_SORT_INPUT] + window_begin * KEY_BYTES,
                  (unsigned)(window_end - window_begin), KEY_BYTES);
    cprim_sync_block();

    /* The first and last of the window's segments may reach outside it. */
    const uint64_t first = found[0], last = found[1];
    auto offsets_of = [&](uint64_t segment) {
        return stored_offsets(view, segment <= last ? segment : view.count);
    };
    const stored_offsets head(view, first), tail(view, last);
    stored_offsets own = offsets_of(first + cprim_thread());
    uint64_t begin = window_begin, end = window_end, left_out = 0;
    if (first < view.count && head.begin < window_begin)
        begin = cprim_greater(head.end, window_begin);
    if (tail.begin >= begin && tail.begin < window_end && window_end < tail.end && tail.end <= view.limit) {
        end = tail.end - begin <= args.block_items ? tail.end : tail.begin;
        left_out = tail.end - end;
    }

    bool has_fault = false;
    unsigned longest = 0;
    CPRIM_NO_UNROLL
    for (uint64_t segment = first + cprim_thread(); segment <= last && segment < view.count;
         segment += SORT_THREADS) {
        const uint64_t from = own.begin, to = own.end;
        own = offsets_of(segment + SORT_THREADS);
        if (!cprim_segment_is_valid(&view, segment, from, to)) {
            cprim_report_fault(&args.faults, CPRIM_FAULT_SEGMENT, segment);
            has_fault = true;
        } else if (from >= begin && to <= end && to - from > 1) {
            segments.add((unsigned)(from - begin), (unsigned)(to - begin));
            longest = greater(longest, (unsigned)(to - from));
        }
    }
    cprim_sync_warp();
    longest = cprim_warp_max(longest);
    if (cprim_lane() == 0)
        cprim_atomic_max(&segments.longest, longest);
    if (cprim_sync_block_any(has_fault)) {
        if (args.tallies)
            args.tallies->has_fault = true;
        return;
    }
    if (left_out && cprim_thread() == 0)
        add_range(args, 0, bucket_of(end, left_out, 0, args.key_mask, CPRIM_SORT_INPUT));
    const cprim_sort_job job = {begin, CPRIM_SORT_INPUT, CPRIM_SORT_JOB_SORT, end - begin, 0};
    if (begin < end)
        sort_tile<Sorting>(args, segments, {args, job, 0, CPRIM_SORT_OUTPUT});
}

#define INSTANCE(...) CPRIM_SORT_INSTANCE(2, __VA_ARGS__)
CPRIM_KERNELS_sort_segments(INSTANCE)
