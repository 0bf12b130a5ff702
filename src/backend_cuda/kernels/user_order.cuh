/* What sort, merge and search by a user's comparator share. Whatever the comparator says, it is given only
 * real items, and every place stays in range. */
#ifndef CPRIM_KERNELS_USER_ORDER_CUH
#define CPRIM_KERNELS_USER_ORDER_CUH

#include "backend_cuda/kernels/bisect.cuh"
#include "backend_cuda/kernels/items.cuh"
#include "backend_cuda/kernels/user_order_args.h"

/* Keys move in wide accesses where the arrays are aligned for that. */
template <typename Less, unsigned ALIGNMENT, bool DESCENDS, bool SEGMENTED>
struct ordering {
    typedef aligned_item<typename Less::First, ALIGNMENT> Key;
    static constexpr bool HAS_SEGMENTS = SEGMENTED;

    static CPRIM_DEVICE bool precedes(const Key &a, const Key &b)
    {
        return DESCENDS ? Less::call(b.item, a.item) : Less::call(a.item, b.item);
    }
};

/* The kinds of value, apart from the unsigned integers that stand for numbers. */
struct no_values;
struct any_values; /* whose shape is known at run time */

/* The segment that holds a place. A place outside every segment is one of its own, with no number. */
struct segment_round {
    uint64_t begin, end, number;

    CPRIM_DEVICE segment_round(const cprim_segment_view &view, uint64_t place)
    {
        number =
            count_passing(view.count, [&](uint64_t i) { return cprim_segment_begin(&view, i) <= place; }) - 1;
        if (number == CPRIM_NO_INDEX || (end = cprim_segment_end(&view, number)) <= place)
            begin = place, end = place + 1, number = CPRIM_NO_INDEX;
        else
            begin = cprim_segment_begin(&view, number);
    }
};

/* The grid looks at all the offsets. */
template <int BLOCK>
CPRIM_DEVICE void check_segments(const cprim_segment_view &view, const cprim_fault_sink &faults,
                                 cprim_fault_kind kind)
{
    for (uint64_t i = (uint64_t)cprim_tile() * BLOCK + cprim_thread(); view.begins && i < view.count;
         i += (uint64_t)cprim_tile_count() * BLOCK)
        if (const stored_offsets stored(view, i); !cprim_segment_is_valid(&view, i, stored.begin, stored.end))
            cprim_report_fault(&faults, kind, i);
}

/* Two sorted runs in shared memory, by their offsets there in bytes. In a segmented sort they share at most
 * one segment, from a_shared to b_shared_end, and only its items change places. */
struct key_runs {
    unsigned a, a_end, b, b_end;
    unsigned a_shared, b_shared_end;
};

/* A thread's N items of the merge, after the first `skipped`. It calls took(i, is_from_b, offset) for each.
 * Any beyond the runs' ends are garbage, from no further on than a full tile and one item more. */
template <typename Order, typename Key, int N, typename Took>
CPRIM_DEVICE void merge_keys(const char *shared, const key_runs &runs, unsigned skipped, Key (&keys)[N],
                             const Took &took)
{
    constexpr unsigned SIZE = sizeof(Key);
    auto key = [&](unsigned offset) -> const Key & { return *(const Key *)(shared + offset); };
    auto may_swap = [&](unsigned a, unsigned b) {
        return !Order::HAS_SEGMENTS || (a >= runs.a_shared && b < runs.b_shared_end);
    };
    const unsigned from_a = cprim_merge_path((runs.a_end - runs.a) / SIZE, (runs.b_end - runs.b) / SIZE,
                                             skipped, [&](unsigned i, unsigned j) {
                                                 const unsigned a = runs.a + i * SIZE, b = runs.b + j * SIZE;
                                                 return may_swap(a, b) && Order::precedes(key(b), key(a));
                                             });
    unsigned a = runs.a + from_a * SIZE, b = runs.b + (skipped - from_a) * SIZE;
    Key a_key = key(a), b_key = key(b);
    CPRIM_UNROLL
    for (int i = 0; i < N; i++) {
        const bool takes_b =
            b < runs.b_end && (a >= runs.a_end || (may_swap(a, b) && Order::precedes(b_key, a_key)));
        const unsigned source = takes_b ? b : a;
        keys[i] = takes_b ? b_key : a_key;
        took(i, takes_b, source);
        const Key next = key(source + SIZE);
        a = takes_b ? a : source + SIZE;
        b = takes_b ? source + SIZE : b;
        a_key = takes_b ? a_key : next;
        b_key = takes_b ? next : b_key;
    }
}

/* A thread's items go side by side. N is odd, to spread threads over the banks. */
template <typename T, int N>
CPRIM_DEVICE void put_items(char *tile, const T (&items)[N])
{
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        ((T *)tile)[cprim_thread() * N + i] = items[i];
}

CPRIM_DEVICE unsigned passes_for(uint64_t runs)
{
    return cprim_bit_width(cprim_greater(runs, 1) - 1);
}

/* Where a sort's items lie while some passes remain. */
CPRIM_DEVICE const cprim_keyed_arrays &sorted_so_far(const cprim_user_order_args &args, unsigned passes_left)
{
    return passes_left % 2 ? args.spare : args.out;
}

/* A row's first template arguments are its block size and the blocks to keep resident. */
#define CPRIM_ORDER_INSTANCE(args_type, family, variant, threads, resident, ...)                             \
    CPRIM_KERNEL(cprim_##family##_##variant, args_type, threads, resident)                                   \
    {                                                                                                        \
        family<threads, __VA_ARGS__>(args);                                                                  \
    }

#endif
