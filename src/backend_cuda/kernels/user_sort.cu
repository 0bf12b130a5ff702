/* The first step of a sort by a user's comparator: each block sorts a run on chip, stably. Only keys and
 * their places take part, and values follow at the end. user_merge.cu then merges the runs. */
#include "backend_cuda/kernels/user_order.cuh"

/* Odd-even transposition. Bit i of joined says whether items i - 1 and i may change places. */
template <typename Order, typename Key, int N>
CPRIM_DEVICE void sort_registers(Key (&keys)[N], uint16_t (&places)[N], uint32_t joined)
{
    CPRIM_UNROLL
    for (int round = 0; round < N; round++) {
        CPRIM_UNROLL
        for (int i = 1 + round % 2; i < N; i += 2) {
            const Key left = keys[i - 1], right = keys[i];
            const uint16_t left_place = places[i - 1], right_place = places[i];
            const bool swaps = joined >> i & 1 && Order::precedes(right, left);
            keys[i - 1] = swaps ? right : left;
            keys[i] = swaps ? left : right;
            places[i - 1] = swaps ? right_place : left_place;
            places[i] = swaps ? left_place : right_place;
        }
    }
}

/* The part of a run that one segment covers. */
struct run_part {
    uint16_t begin, end;
};

/* Which of a thread's items continue a segment, as bits; and the segment of the first. */
template <int N>
CPRIM_DEVICE uint32_t find_segments(const cprim_segment_view &view, uint64_t first, unsigned count,
                                    run_part &part)
{
    const uint64_t own = first + cprim_thread() * N;
    const segment_round segment(view, own);
    part = {(uint16_t)(cprim_greater(segment.begin, first) - first),
            (uint16_t)cprim_lesser(segment.end - first, count)};
    uint32_t continuing = ~0U;
    for (uint64_t head = segment.end; head < own + N; head = segment_round(view, head).end)
        continuing &= ~(1U << (head - own));
    return continuing;
}

CPRIM_DEVICE void sync_team(unsigned team)
{
    if (team <= CPRIM_WARP)
        cprim_sync_warp();
    else
        cprim_sync_block();
}

/* Sorts the keys at `loaded` into `sorted`, which may overlap them, and gives the place that each came from.
 */
template <int BLOCK, typename Order, int N, bool KEEPS_PLACES>
CPRIM_DEVICE void sort_keys(const cprim_user_order_args &args, uint64_t first, unsigned count, char *loaded,
                            char *sorted, uint16_t *sorted_places)
{
    typedef typename Order::Key Key;
    constexpr unsigned SIZE = sizeof(Key);
    const unsigned own = cprim_thread() * N;
    CPRIM_SHARED(parts, group < run_part, Order::HAS_SEGMENTS ? BLOCK : 1 >);
    uint32_t joined = own < count ? ~0U >> (32 - lesser(count - own, N)) : 0;
    if (Order::HAS_SEGMENTS && own < count)
        joined &= find_segments<N>(args.segments, first, count, parts.items[cprim_thread()]);
    cprim_block_wait_for_loads();

    Key keys[N];
    uint16_t places[N];
    CPRIM_UNROLL
    for (int i = 0; i < N; i++) {
        keys[i] = ((const Key *)loaded)[own + i];
        places[i] = (uint16_t)(own + i);
    }
    sort_registers<Order>(keys, places, joined);

    /* Each `team` threads hold a sorted list, and merge it with the next. */
    CPRIM_NO_UNROLL
    for (unsigned team = 1;; team *= 2) {
        const bool is_done = team * N >= count;
        sync_team(is_done ? BLOCK : team);
        put_items(is_done ? sorted : loaded, keys);
        if constexpr (KEEPS_PLACES)
            put_items((char *)sorted_places, places);
        sync_team(is_done ? BLOCK : 2 * team);
        if (is_done)
            return;
        const unsigned leader = cprim_thread() & -(2 * team), begin = leader * N, middle = begin + team * N;
        if (own >= count || middle >= count)
            continue;
        key_runs runs = {
            begin * SIZE, middle * SIZE, middle * SIZE, lesser(middle + team * N, count) * SIZE, 0, 0};
        if constexpr (Order::HAS_SEGMENTS) {
            runs.a_shared = parts.items[leader + team].begin * SIZE;
            runs.b_shared_end = parts.items[leader + team].end * SIZE;
        }
        merge_keys<Order>(loaded, runs, own - begin, keys, [&](int i, bool, unsigned offset) {
            if constexpr (KEEPS_PLACES)
                places[i] = sorted_places[offset / SIZE];
        });
    }
}

/* Moves values a unit of each at a time, by way of shared memory, so that to may be from. */
template <int BLOCK, int N, typename Unit>
CPRIM_DEVICE void permute(Unit *to, const Unit *from, uint64_t units, const uint16_t *places, unsigned count)
{
    Unit *column = (Unit *)cprim_dynamic_shared();
    CPRIM_NO_UNROLL
    for (uint64_t unit = 0; unit < units; unit++) {
        Unit loaded[N] = {};
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            if (const unsigned at = i * BLOCK + cprim_thread(); at < count)
                loaded[i] = from[at * units + unit];
        cprim_sync_block();
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            column[i * BLOCK + cprim_thread()] = loaded[i];
        cprim_sync_block();
        CPRIM_UNROLL_FOUR_TIMES
        for (unsigned at = cprim_thread(); at < count; at += BLOCK)
            to[at * units + unit] = column[places[at]];
    }
}

template <int BLOCK, int N, typename Order, typename Value>
CPRIM_DEVICE void store_values(const cprim_user_order_args &args, void *out, uint64_t first,
                               const uint16_t *places, unsigned count)
{
    if constexpr (is_same<Value, any_values>) {
        with_unit<8>(args.value.unit_bytes, [&](auto unit) {
            const uint64_t skipped = first * args.value.units;
            permute<BLOCK, N>((decltype(unit) *)out + skipped,
                              (const decltype(unit) *)args.a.values + skipped, args.value.units, places,
                              count);
        });
    } else if (args.makes_indices) {
        for (unsigned at = cprim_thread(); at < count; at += BLOCK) {
            const bool is_relative = Order::HAS_SEGMENTS && !args.absolute_indices;
            ((Value *)out)[first + at] =
                (Value)(first + places[at] -
                        (is_relative ? segment_round(args.segments, first + at).begin : 0));
        }
    } else {
        permute<BLOCK, N>((Value *)out + first, (const Value *)args.a.values + first, 1, places, count);
    }
}

template <int BLOCK, int N, typename Order, typename Value>
CPRIM_DEVICE void sort_runs(const cprim_user_order_args &args)
{
    typedef typename Order::Key Key;
    constexpr bool HAS_VALUES = !is_same<Value, no_values>;
    cprim_wait_for_earlier_kernel();
    if constexpr (Order::HAS_SEGMENTS)
        check_segments<BLOCK>(args.segments, args.faults, CPRIM_FAULT_SEGMENT);
    const uint64_t length = cprim_read_length(&args.a_length, &args.faults),
                   runs = cprim_divide_up(length, BLOCK * N);
    const cprim_keyed_arrays &to = sorted_so_far(args, passes_for(runs));
    char *shared = cprim_dynamic_shared();
    uint16_t *places = (uint16_t *)(shared + args.values_offset);
    CPRIM_NO_UNROLL
    for (uint64_t run = cprim_tile(); run < runs; run += cprim_tile_count()) {
        const uint64_t first = run * BLOCK * N;
        const unsigned count = items_in_tile(length, first, BLOCK * N);
        Key *out = (Key *)to.keys + first;
        char *loaded =
            cprim_block_load_async<BLOCK>(shared, (const Key *)args.a.keys + first, count * sizeof(Key));
        sort_keys<BLOCK, Order, N, HAS_VALUES>(args, first, count, loaded, staging_for(shared, out), places);
        if (!args.drops_keys || runs > 1)
            block_store_bytes<BLOCK>(out, staging_for(shared, out), count * sizeof(Key));
        if constexpr (HAS_VALUES)
            store_values<BLOCK, N, Order, Value>(args, to.values, first, places, count);
        cprim_sync_block();
    }
}

#define INSTANCE(...) CPRIM_ORDER_INSTANCE(cprim_user_order_args, __VA_ARGS__)
