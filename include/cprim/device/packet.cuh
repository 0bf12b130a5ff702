/* A packet is a thread's N consecutive items, up to 16 bytes, moved in as few accesses as their address
 * allows. Items have 1, 2, 4, 8 or 16 bytes. No function here touches a byte outside the items it is given.
 */
#ifndef CPRIM_DEVICE_PACKET_CUH
#define CPRIM_DEVICE_PACKET_CUH

#include <cprim/device/warp.cuh>

/** CPRIM_STREAMING is for global memory that will not be used again soon: it leaves the caches first. */
enum cprim_cache_hint { CPRIM_CACHED, CPRIM_STREAMING };

/** Narrow items stay packed in words, so that they take no more registers than wide ones. */
template <typename T, int N>
struct cprim_packet {
    static constexpr int BYTES = N * sizeof(T), WORDS = (BYTES + 3) / 4;
    static_assert(BYTES <= 16 && (BYTES & (BYTES - 1)) == 0, "a packet has 1, 2, 4, 8 or 16 bytes");
    uint32_t words[WORDS];

    CPRIM_DEVICE T get(int i) const
    {
        cprim_words<T> item;
        CPRIM_UNROLL
        for (int word = 0; word < item.COUNT; word++)
            item.words[word] = words[i * sizeof(T) / 4 + word] >> (i * sizeof(T) % 4 * 8);
        return item.value;
    }

    /** The item's place must be zero, as it is in a packet initialised with {}. */
    CPRIM_DEVICE void set(int i, T value)
    {
        const cprim_words<T> item(value);
        CPRIM_UNROLL
        for (int word = 0; word < item.COUNT; word++)
            words[i * sizeof(T) / 4 + word] |= item.words[word] << (i * sizeof(T) % 4 * 8);
    }
};

template <int N, typename T>
CPRIM_DEVICE bool cprim_is_packet_aligned(const T *items)
{
    return (uintptr_t)items % (N * sizeof(T)) == 0;
}

/** The first count items, one access each. The rest are zero. */
template <int N, typename T>
CPRIM_DEVICE cprim_packet<T, N> cprim_load_partial_packet(const T *from, int count)
{
    cprim_packet<T, N> packet = {};
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        if (i < count)
            packet.set(i, from[i]);
    return packet;
}

template <int N, cprim_cache_hint HINT = CPRIM_CACHED, typename T>
CPRIM_DEVICE cprim_packet<T, N> cprim_load_aligned_packet(const T *from)
{
    cprim_packet<T, N> packet;
    if constexpr (N * sizeof(T) < 4)
        packet = cprim_load_partial_packet<N>(from, N);
    else
        cprim_load_words<packet.WORDS, HINT == CPRIM_STREAMING>(packet.words, from);
    return packet;
}

/** From any address that suits T. */
template <int N, cprim_cache_hint HINT = CPRIM_CACHED, typename T>
CPRIM_DEVICE cprim_packet<T, N> cprim_load_packet(const T *from)
{
    if (CPRIM_LIKELY(cprim_is_packet_aligned<N>(from)))
        return cprim_load_aligned_packet<N, HINT>(from);
    if constexpr (sizeof(T) >= 4 || N * sizeof(T) < 16) {
        return cprim_load_partial_packet<N>(from, N);
    } else {
        /* Three whole words, and one made of the items before and after them. */
        constexpr int PER_WORD = 4 / sizeof(T);
        int skipped = (uintptr_t)from % 4 / sizeof(T);
        const T *aligned = from - skipped;
        cprim_packet<T, PER_WORD> edges = {};
        CPRIM_UNROLL
        for (int i = 0; i < PER_WORD; i++)
            edges.set(i, aligned[i < skipped ? N + i : i]);
        uint32_t words[5] = {edges.words[0], 0, 0, 0, edges.words[0]};
        CPRIM_UNROLL
        for (int i = 1; i < 4; i++)
            cprim_load_words<1, false>(&words[i], aligned + i * PER_WORD);
        cprim_packet<T, N> packet;
        CPRIM_UNROLL
        for (int i = 0; i < 4; i++)
            packet.words[i] = cprim_funnel_shift(words[i], words[i + 1], 8 * sizeof(T) * skipped);
        return packet;
    }
}

template <typename T, int N>
CPRIM_DEVICE void cprim_store_partial_packet(T *to, const cprim_packet<T, N> &packet, int count)
{
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        if (i < count)
            to[i] = packet.get(i);
}

/** To global memory. */
template <cprim_cache_hint HINT = CPRIM_CACHED, typename T, int N>
CPRIM_DEVICE void cprim_store_aligned_packet(T *to, const cprim_packet<T, N> &packet)
{
    if constexpr (N * sizeof(T) < 4)
        cprim_store_partial_packet(to, packet, N);
    else
        cprim_store_words<cprim_packet<T, N>::WORDS, HINT == CPRIM_STREAMING>(to, packet.words);
}

/* The 16 bytes that start `back` bytes before this lane's own, the first of them being the lane's below. */
template <typename T, int N>
CPRIM_DEVICE cprim_packet<T, N> cprim_warp_shift_packets(cprim_packet<T, N> own, unsigned back)
{
    uint32_t words[8];
    CPRIM_UNROLL
    for (int i = 0; i < 4; i++) {
        words[i] = cprim_shuffle_word_up(own.words[i], 1);
        words[i + 4] = own.words[i];
    }
    unsigned start = 16 - back;
    CPRIM_UNROLL
    for (int i = 0; i < 6; i++)
        words[i] = start & 8 ? words[i + 2] : words[i];
    CPRIM_UNROLL
    for (int i = 0; i < 5; i++)
        words[i] = start & 4 ? words[i + 1] : words[i];
    CPRIM_UNROLL
    for (int i = 0; i < 4; i++)
        own.words[i] = sizeof(T) < 4 ? cprim_funnel_shift(words[i], words[i + 1], start % 4 * 8) : words[i];
    return own;
}

/** A warp stores its packets side by side from row on, but no more than count items. Packets of 16 bytes go
 *  out as whole vectors whatever the row's alignment. */
template <cprim_cache_hint HINT = CPRIM_CACHED, typename T, int N>
CPRIM_DEVICE void cprim_warp_store_row(T *row, const cprim_packet<T, N> &packet, int count)
{
    int first = (int)cprim_lane() * N;
    if (CPRIM_LIKELY(count >= CPRIM_WARP * N && cprim_is_packet_aligned<N>(row)))
        return cprim_store_aligned_packet<HINT>(row + first, packet);
    if constexpr (N * sizeof(T) == 16) {
        if (count >= CPRIM_WARP * N) {
            unsigned back = (uintptr_t)row % 16;
            cprim_packet<T, N> shifted = cprim_warp_shift_packets(packet, back);
            if (cprim_lane() > 0)
                cprim_store_aligned_packet<HINT>(row + first - back / sizeof(T), shifted);
            /* The end lanes store item by item what no vector covers. */
            int in_next_vector = back / sizeof(T);
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                if (cprim_lane() == (i < N - in_next_vector ? 0 : CPRIM_WARP - 1))
                    row[first + i] = packet.get(i);
            return;
        }
    }
    cprim_store_partial_packet(row + first, packet, count - first);
}

#endif
