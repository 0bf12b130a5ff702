/* A block moves a tile of THREADS * N items between memory and registers, or into shared memory.
 *
 * Blocked, thread t holds items t * N onwards. Striped, it holds t, t + THREADS, and so on.
 * count guards the last tile: items from count on are neither read nor written, and keep their registers. */
#ifndef CPRIM_DEVICE_LOAD_STORE_CUH
#define CPRIM_DEVICE_LOAD_STORE_CUH

#include <cprim/device/packet.cuh>

/** Blocked, an item at a time. */
template <int THREADS, typename T, int N>
CPRIM_DEVICE void cprim_block_load_direct(T (&items)[N], const T *tile, unsigned count = THREADS * N)
{
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        if (cprim_thread() * N + i < count)
            items[i] = tile[cprim_thread() * N + i];
}

template <int THREADS, typename T, int N>
CPRIM_DEVICE void cprim_block_store_direct(T *tile, const T (&items)[N], unsigned count = THREADS * N)
{
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        if (cprim_thread() * N + i < count)
            tile[cprim_thread() * N + i] = items[i];
}

/** Striped, so that each access of a warp is coalesced. */
template <int THREADS, typename T, int N>
CPRIM_DEVICE void cprim_block_load_striped(T (&items)[N], const T *tile, unsigned count = THREADS * N)
{
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        if (i * THREADS + cprim_thread() < count)
            items[i] = tile[i * THREADS + cprim_thread()];
}

template <int THREADS, typename T, int N>
CPRIM_DEVICE void cprim_block_store_striped(T *tile, const T (&items)[N], unsigned count = THREADS * N)
{
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        if (i * THREADS + cprim_thread() < count)
            tile[i * THREADS + cprim_thread()] = items[i];
}

/* The most items in a packet that divides N. */
template <typename T, int N>
constexpr int cprim_widest_packet = (N & -N) * sizeof(T) < 16 ? N & -N : 16 / sizeof(T);

/** Blocked, in packets, for items that suit one. A last tile goes an item at a time. */
template <int THREADS, cprim_cache_hint HINT = CPRIM_CACHED, typename T, int N>
CPRIM_DEVICE void cprim_block_load_vectorised(T (&items)[N], const T *tile, unsigned count = THREADS * N)
{
    constexpr int PACKET = cprim_widest_packet<T, N>;
    if (count < THREADS * N)
        return cprim_block_load_direct<THREADS>(items, tile, count);
    CPRIM_UNROLL
    for (int first = 0; first < N; first += PACKET) {
        cprim_packet<T, PACKET> packet = cprim_load_packet<PACKET, HINT>(tile + cprim_thread() * N + first);
        CPRIM_UNROLL
        for (int i = 0; i < PACKET; i++)
            items[first + i] = packet.get(i);
    }
}

/** To global memory. A tile that is not aligned to its packets also goes an item at a time. */
template <int THREADS, cprim_cache_hint HINT = CPRIM_CACHED, typename T, int N>
CPRIM_DEVICE void cprim_block_store_vectorised(T *tile, const T (&items)[N], unsigned count = THREADS * N)
{
    constexpr int PACKET = cprim_widest_packet<T, N>;
    if (count < THREADS * N || !cprim_is_packet_aligned<PACKET>(tile))
        return cprim_block_store_direct<THREADS>(tile, items, count);
    CPRIM_UNROLL
    for (int first = 0; first < N; first += PACKET) {
        cprim_packet<T, PACKET> packet = {};
        CPRIM_UNROLL
        for (int i = 0; i < PACKET; i++)
            packet.set(i, items[first + i]);
        cprim_store_aligned_packet<HINT>(tile + cprim_thread() * N + first, packet);
    }
}

/** An odd N has no bank conflicts, so an even one is padded. Synchronise the block between uses. */
template <typename T, int THREADS, int N>
struct cprim_transpose_storage {
    T items[THREADS][N | 1];

    CPRIM_DEVICE T &operator[](unsigned i) { return items[i / N][i % N]; }
};

/** Blocked in registers and striped in memory, by way of shared memory. */
template <typename T, int THREADS, int N>
CPRIM_DEVICE void cprim_block_load_transposed(cprim_transpose_storage<T, THREADS, N> &storage, T (&items)[N],
                                              const T *tile, unsigned count = THREADS * N)
{
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        if (unsigned at = i * THREADS + cprim_thread(); at < count)
            storage[at] = tile[at];
    cprim_sync_block();
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        if (cprim_thread() * N + i < count)
            items[i] = storage.items[cprim_thread()][i];
}

template <typename T, int THREADS, int N>
CPRIM_DEVICE void cprim_block_store_transposed(cprim_transpose_storage<T, THREADS, N> &storage, T *tile,
                                               const T (&items)[N], unsigned count = THREADS * N)
{
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        storage.items[cprim_thread()][i] = items[i];
    cprim_sync_block();
    CPRIM_UNROLL
    for (unsigned i = 0; i < N; i++)
        if (unsigned at = i * THREADS + cprim_thread(); at < count)
            tile[at] = storage[at];
}

/** Starts to copy any range of global memory into shared memory, which is aligned to CPRIM_LINE_BYTES and has
 *  that much room to spare. Returns where the copy will lie: at the same offset in a line as the original, so
 *  that warps move whole lines. */
template <int THREADS>
CPRIM_DEVICE char *cprim_block_load_async(char *shared, const void *global, unsigned bytes)
{
    const char *from = (const char *)global;
    const int offset = (int)((uintptr_t)from % CPRIM_LINE_BYTES);
    char *to = shared + offset;
    const unsigned head = -offset % 16U < bytes ? -offset % 16U : bytes;
    const unsigned tail = head + (bytes - head) / 16 * 16;
    constexpr int STEP = 16 * THREADS;
    static_assert(STEP >= CPRIM_LINE_BYTES);
    int at = 16 * (int)cprim_thread() - offset;
    at += at < 0 ? STEP : 0;
    CPRIM_NO_UNROLL
    for (; at + 16 <= (int)bytes; at += 4 * STEP) {
        cprim_copy_async<16>(to + at, from + at);
        CPRIM_UNROLL
        for (int i = 1; i < 4; i++)
            cprim_copy_async<16>(to + at + i * STEP, from + at + i * STEP, at + i * STEP + 16 <= (int)bytes);
    }

    unsigned edge = cprim_thread() < head ? cprim_thread() : tail + cprim_thread() - head;
    if (edge < bytes) {
        if (((uintptr_t)from | bytes) % 4 != 0)
            to[edge] = from[edge];
        else if (edge % 4 == 0)
            cprim_copy_async<4>(to + edge, from + edge);
    }
    return to;
}

/** Waits until the whole block can read what it has started to load. */
CPRIM_DEVICE void cprim_block_wait_for_loads()
{
    cprim_wait_for_copies();
    cprim_sync_block();
}

#endif
