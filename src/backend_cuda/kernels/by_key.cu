/* Reduce by key, scan by key and segmented scan; and any fold of a user's operator or a computed input,
 * because this kernel keeps its operands in order and pads nothing.
 *
 * It scans the tile where it lies in shared memory, each thread its own items, starting again at every mark.
 * A scan then stores every result, and a reduction those that finish a run or a segment. */
#include "backend_cuda/kernels/mark_list.cuh"
#include "backend_cuda/kernels/segment_marks.cuh"
#include "backend_cuda/kernels/user_fold.cuh"

/* The total since the last head. The count is in halves, so that no padding is posted with it. */
template <typename Total>
struct open_run {
    Total total;
    uint32_t heads_low, heads_high;

    CPRIM_DEVICE uint64_t heads() const { return (uint64_t)heads_high << 32 | heads_low; }
};

template <typename Fold>
struct run_joiner {
    typedef open_run<typename Fold::Total> run;
    const Fold &fold;

    CPRIM_DEVICE run operator()(const run &a, const run &b) const
    {
        const uint64_t both = a.heads() + b.heads();
        return {b.heads() ? b.total : fold(a.total, b.total), (uint32_t)both, (uint32_t)(both >> 32)};
    }
};

template <typename Fold, typename Total>
CPRIM_DEVICE open_run<Total> cprim_total_of_lanes(const run_joiner<Fold> &join, open_run<Total> own,
                                                  unsigned lanes)
{
    const unsigned first = last_marked_lane(own.heads_low, lanes);
    const Total total = cprim_shuffle(own.total, (first + cprim_lane()) % CPRIM_WARP);
    return {lanes - first > 1 ? cprim_warp_reduce(total, join.fold, lanes - first) : cprim_shuffle(total, 0),
            sum_of_lanes(own.heads_low, lanes), 0};
}

/* A built-in fold, an item at a time. It does no harm in a gap. */
template <typename Fold>
struct itemwise : Fold {
    typedef typename Fold::Total Total;

    CPRIM_DEVICE explicit itemwise(const cprim_by_key_args &of) : Fold(of.fold) {}

    CPRIM_DEVICE Total value_at(const char *values, unsigned place, bool) const
    {
        Total item[1];
        this->lift(this->in.template load<1, true>(values + place * this->in.size()), item);
        return item[0];
    }
};

template <typename Op, bool HAS_INITIAL>
struct itemwise<user_fold<Op, HAS_INITIAL>> : user_fold<Op, HAS_INITIAL> {
    typedef typename Op::Result Out;

    template <typename Args>
    CPRIM_DEVICE explicit itemwise(const Args &of)
        : user_fold<Op, HAS_INITIAL>{scalar_of<Out>(of.extras.initial)}
    {
    }

    CPRIM_DEVICE maybe<Out> value_at(const char *values, unsigned place, bool is_real) const
    {
        return maybe<Out>::of(((const Out *)values)[place], is_real);
    }
};

/* Calls step(place, value, whether it is a head) for each of a thread's items. */
template <typename Value, typename Step>
CPRIM_DEVICE void for_own_values(uint32_t heads, unsigned count, const Value &value, const Step &step)
{
    typedef decltype(value(0)) Total;
    constexpr unsigned DEPTH = sizeof(Total) <= 16 ? 4 : 1;
    unsigned done = 0;
    /* Results may replace values, so the compiler cannot start a load early by itself. */
    CPRIM_NO_UNROLL
    for (; done + DEPTH <= count; done += DEPTH, heads >>= DEPTH) {
        Total items[DEPTH];
        CPRIM_UNROLL
        for (unsigned i = 0; i < DEPTH; i++)
            items[i] = value(done + i);
        CPRIM_UNROLL
        for (unsigned i = 0; i < DEPTH; i++)
            step(done + i, items[i], heads >> i & 1);
    }
    CPRIM_NO_UNROLL
    for (; done < count; done++, heads >>= 1)
        step(done, value(done), heads & 1);
}

template <typename Fold, typename Total, typename Value, typename Out>
CPRIM_DEVICE void scan_own(const Fold &fold, Total running, uint32_t heads, unsigned count,
                           const Value &value, Out *results, bool is_exclusive)
{
    const Total initial = fold.initial();
    for_own_values(heads, count, value, [&](unsigned place, const Total &item, bool is_head) {
        const Total start = is_head ? initial : running;
        running = fold(start, item);
        results[place] = fold.to_out(is_exclusive ? start : running);
    });
}

/* Leaves at each head the total of the run before it, and returns that of the items from the last head on. Of
 * the run before its first head a thread has only a part, which it leaves in `leading`. */
template <typename Fold, typename Total, typename Value, typename Out>
CPRIM_DEVICE Total reduce_own(const Fold &fold, uint32_t heads, unsigned count, const Value &value,
                              Out *results, Total &leading)
{
    const Total initial = fold.initial();
    const unsigned first_head = cprim_bit_width(heads & -heads) - 1;
    Total running = fold.neutral();
    for_own_values(heads, count, value, [&](unsigned place, const Total &item, bool is_head) {
        if (place == first_head)
            leading = running;
        if (is_head)
            results[place] = fold.to_out(running);
        running = fold(is_head ? initial : running, item);
    });
    return running;
}

template <typename Out>
CPRIM_DEVICE void store_scan(const cprim_by_key_args &args, const marked_tile &tile, const Out *results,
                             const segment_marks &segments)
{
    const unsigned begin = lesser(tile.warp_first(), tile.count),
                   end = lesser(tile.warp_first(1), tile.count);
    Out *out = (Out *)args.fold.out;
    if (CPRIM_LIKELY(!args.has_gaps))
        return mark_list{nullptr, end - begin, tile.first + begin}.store(
            out, [&](int i) { return results[begin + i]; });
    CPRIM_NO_UNROLL
    for (unsigned place = begin + cprim_lane(); place < end; place += CPRIM_WARP)
        if (segments.covers(place))
            out[tile.first + place] = results[place];
}

/* The result at each head is the total of the run before it. */
template <typename Out>
CPRIM_DEVICE void store_runs(const cprim_by_key_args &args, const marked_tile &tile, const Out *results,
                             const mark_list &list)
{
    if (list.rank + list.count > args.room)
        return;
    if (args.out_keys)
        list.move(tile, 0, args.out_keys);
    const unsigned skipped = list.rank == 0;
    mark_list{list.places + skipped, list.count - skipped, list.rank + skipped - 1}.move_items(
        results, (Out *)args.fold.out);
}

/* Thread 0 takes the first segment, which is the only one that may have had all its items in lower tiles. */
template <typename Out>
CPRIM_DEVICE void store_segments(const cprim_by_key_args &args, const marked_tile &tile,
                                 const cprim_stretch &stretch, const Out *results, Out before, Out initial)
{
    const cprim_segment_view &view = args.fold.segments;
    cprim_sync_block();
    CPRIM_UNROLL_FOUR_TIMES
    for (uint64_t segment = stretch.first + cprim_thread(); segment < stretch.last; segment += THREADS) {
        const uint64_t end = cprim_segment_end(&view, segment), last = end - 1 - tile.first;
        ((Out *)args.fold.out)[segment] = cprim_segment_begin(&view, segment) == end ? initial
                                          : last < tile.count                        ? results[last]
                                                                                     : before;
    }
}

constexpr int ANY_BUILT_IN_TASK = -1;

template <typename Fold, int TASK = ANY_BUILT_IN_TASK, typename Users = functions<>>
CPRIM_DEVICE void by_key(const with_extras<cprim_by_key_args> &args)
{
    typedef typename Fold::Total Total;
    typedef typename Fold::Out Out;
    typedef open_run<Total> run;
    CPRIM_SHARED(segments, segment_marks);
    const cprim_marking_args &marking = args.marking;
    const int task = TASK == ANY_BUILT_IN_TASK ? args.task : TASK;
    constexpr bool IS_WHOLE = TASK >= CPRIM_SCAN_WHOLE;
    const bool has_segments = !IS_WHOLE && task >= CPRIM_SCAN_SEGMENTS;

    for_marked_tiles(marking, [&](marked_tile tile) {
        if (has_segments)
            segments.locate(args, tile);
        tile.start_loading();
        if (!has_segments)
            tile.prefetch_ahead();
        tile.compute<typename Users::Input>(args);
        if (has_segments)
            segments.mark(args, tile);
        const Fold fold(args);
        const Total initial = fold.initial();
        cprim_block_wait_for_loads();

        const own_items own = tile.own();
        uint32_t heads = 0;
        if constexpr (IS_WHOLE)
            heads = tile.first == 0 && own.first == 0 && own.count > 0;
        else if constexpr (is_given<typename Users::Equal>)
            heads = mark_heads<void, typename Users::Equal>(tile, own);
        else if (has_segments)
            heads = segments.bits_of(segments.heads, own);
        else
            with_unit<8>(marking.arrays[0].bytes,
                         [&](auto key) { heads = mark_heads<decltype(key)>(tile, own); });
        const uint32_t real = has_segments && args.has_gaps ? segments.bits_of(segments.covered, own) : ~0U;
        const char *values = tile.staged(1);
        auto value = [&](unsigned i) {
            return fold.value_at(values, own.first + i, !has_segments || real >> i & 1);
        };

        Out *results = (Out *)(args.results_offset ? cprim_dynamic_shared() + args.results_offset : values);
        Total total = heads ? initial : fold.neutral(), leading = total;
        if (task == CPRIM_REDUCE_RUNS && cprim_ballot(heads)) {
            total = reduce_own(fold, heads, own.count, value, results + own.first, leading);
        } else {
            CPRIM_UNROLL_FOUR_TIMES
            for (unsigned i = cprim_bit_width(heads >> 1); i < own.count; i++)
                total = fold(total, value(i));
        }
        const Total through = cprim_warp_segmented_scan(total, heads != 0, fold);
        const run_joiner<Fold> join = {fold};
        const run in_warp = {through, cprim_warp_sum(cprim_count_lanes(heads)), 0};
        const run before = tile.before_warp(in_warp, run{fold.neutral(), 0, 0}, join,
                                            TASK != CPRIM_REDUCE_WHOLE || tile.is_last());

        if (tile.is_last() && cprim_thread() == THREADS - 1) {
            const run all = join(before, in_warp);
            if (TASK == CPRIM_REDUCE_WHOLE || (TASK == CPRIM_SCAN_WHOLE && args.with_total))
                ((Out *)args.fold.out)[args.with_total ? tile.first + tile.count : 0] =
                    fold.to_out(all.heads() ? all.total : initial);
            if (task == CPRIM_REDUCE_RUNS) {
                cprim_store_count(&marking.count, &marking.faults, 0, all.heads());
                check_room(marking, all.heads(), args.room);
                if (all.heads() - 1 < args.room)
                    ((Out *)args.fold.out)[all.heads() - 1] = fold.to_out(all.total);
            }
        }
        if constexpr (TASK != CPRIM_REDUCE_WHOLE) {
            const cprim_lanes lower_lanes = ((cprim_lanes)1 << cprim_lane()) - 1;
            const run below = {cprim_shuffle_up(through, 1), (cprim_ballot(heads) & lower_lanes) != 0, 0};
            const Total earlier = cprim_lane() == 0 ? before.total : join(before, below).total;
            if (task != CPRIM_REDUCE_RUNS)
                scan_own(fold, earlier, heads, own.count, value, results + own.first, args.fold.exclusive);
            else if (heads)
                results[own.first + cprim_bit_width(heads & -heads) - 1] =
                    fold.to_out(fold(earlier, leading));
            cprim_sync_warp();
            if constexpr (TASK == CPRIM_REDUCE_SEGMENTS)
                store_segments(args, tile, segments.stretch, results, fold.to_out(before.total),
                               fold.to_out(initial));
            else if (task == CPRIM_REDUCE_RUNS)
                for_mark_lists(tile, 0, heads, before.heads(),
                               [&](const mark_list &list) { store_runs(args, tile, results, list); });
            else
                store_scan(args, tile, results, segments);
        }
    });
}

/* A user's large items need every register that a thread can have. */
template <typename Fold, int = 0, typename = void>
constexpr int resident_for = sizeof(typename Fold::Out) > 32  ? 1
                             : sizeof(typename Fold::Out) > 8 ? 2
                                                              : 4;

#define INSTANCE(family, variant, ...)                                                                       \
    CPRIM_INSTANCE(with_extras<cprim_by_key_args>, (resident_for<__VA_ARGS__>), family, variant, __VA_ARGS__)
CPRIM_KERNELS_by_key(INSTANCE)
