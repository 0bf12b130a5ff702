/* Each item of a blocked tile against its neighbour: differences, and the flags that mark runs.
 *
 * count guards the last tile: op never sees an item from count on, and those results are left as they were.
 * neighbour points at the item just outside the tile's count items, in any memory, or is null. Results may
 * replace the items. Synchronise the block before using the storage again. */
#ifndef CPRIM_DEVICE_ADJACENT_CUH
#define CPRIM_DEVICE_ADJACENT_CUH

#include <cprim/device/warp.cuh>

/** One array serves both directions. Shuffles pass items inside a warp, so a warp needs one slot. */
template <typename T, int THREADS>
struct cprim_adjacent_storage {
    T warp_edges[THREADS / CPRIM_WARP];
};

/* results[i] = op(item, the item before), or alone(item) where there is none. */
template <typename T, int THREADS, typename R, int N, typename Op, typename Alone>
CPRIM_DEVICE void cprim_block_with_previous(cprim_adjacent_storage<T, THREADS> &storage, R (&results)[N],
                                            const T (&items)[N], const Op &op, const Alone &alone,
                                            unsigned count, const T *neighbour)
{
    if (cprim_lane() == CPRIM_WARP - 1)
        storage.warp_edges[cprim_warp()] = items[N - 1];
    T previous = cprim_shuffle_up(items[N - 1], 1);
    cprim_sync_block();
    if (cprim_lane() == 0 && (cprim_warp() > 0 || neighbour))
        previous = cprim_warp() > 0 ? storage.warp_edges[cprim_warp() - 1] : *neighbour;
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++) {
        unsigned at = cprim_thread() * N + i;
        T item = items[i];
        if (at < count)
            results[i] = at == 0 && !neighbour ? alone(item) : op(item, previous);
        previous = item;
    }
}

/* results[i] = op(item, the item after), or alone(item) where there is none. */
template <typename T, int THREADS, typename R, int N, typename Op, typename Alone>
CPRIM_DEVICE void cprim_block_with_next(cprim_adjacent_storage<T, THREADS> &storage, R (&results)[N],
                                        const T (&items)[N], const Op &op, const Alone &alone, unsigned count,
                                        const T *neighbour)
{
    if (cprim_lane() == 0)
        storage.warp_edges[cprim_warp()] = items[0];
    T next_threads = cprim_shuffle_down(items[0], 1);
    cprim_sync_block();
    if (cprim_lane() == CPRIM_WARP - 1 && cprim_thread() < THREADS - 1)
        next_threads = storage.warp_edges[cprim_warp() + 1];
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++) {
        unsigned at = cprim_thread() * N + i;
        if (at + 1 < count)
            results[i] = op(items[i], i + 1 < N ? items[(i + 1) % N] : next_threads);
        else if (at < count)
            results[i] = neighbour ? op(items[i], *neighbour) : alone(items[i]);
    }
}

/** results[i] = op(items[i], the item before it). With no neighbour, the tile's first item is copied. */
template <typename T, int THREADS, int N, typename Op>
CPRIM_DEVICE void cprim_block_difference_left(cprim_adjacent_storage<T, THREADS> &storage, T (&results)[N],
                                              const T (&items)[N], const Op &op, unsigned count = THREADS * N,
                                              const T *neighbour = nullptr)
{
    cprim_block_with_previous(storage, results, items, op, [](T item) { return item; }, count, neighbour);
}

/** results[i] = op(items[i], the item after it). With no neighbour, the tile's last item is copied. */
template <typename T, int THREADS, int N, typename Op>
CPRIM_DEVICE void cprim_block_difference_right(cprim_adjacent_storage<T, THREADS> &storage, T (&results)[N],
                                               const T (&items)[N], const Op &op,
                                               unsigned count = THREADS * N, const T *neighbour = nullptr)
{
    cprim_block_with_next(storage, results, items, op, [](T item) { return item; }, count, neighbour);
}

/** flags[i] = differ(items[i], the item before it). With no neighbour, the tile's first item is a head. */
template <typename T, int THREADS, int N, typename Differ>
CPRIM_DEVICE void cprim_block_flag_heads(cprim_adjacent_storage<T, THREADS> &storage, bool (&flags)[N],
                                         const T (&items)[N], const Differ &differ,
                                         unsigned count = THREADS * N, const T *neighbour = nullptr)
{
    cprim_block_with_previous(storage, flags, items, differ, [](T) { return true; }, count, neighbour);
}

/** flags[i] = differ(items[i], the item after it). With no neighbour, the tile's last item is a tail. */
template <typename T, int THREADS, int N, typename Differ>
CPRIM_DEVICE void cprim_block_flag_tails(cprim_adjacent_storage<T, THREADS> &storage, bool (&flags)[N],
                                         const T (&items)[N], const Differ &differ,
                                         unsigned count = THREADS * N, const T *neighbour = nullptr)
{
    cprim_block_with_next(storage, flags, items, differ, [](T) { return true; }, count, neighbour);
}

#endif
