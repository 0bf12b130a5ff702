/* Moving users' items, which have any size and may be aligned to less. */
#ifndef CPRIM_KERNELS_ITEMS_CUH
#define CPRIM_KERNELS_ITEMS_CUH

#include "backend_cuda/kernels/user.cuh"

/* Consecutive items, which one thread moves together. */
template <typename T, int N>
struct group {
    T items[N];
};

/* The widest access that divides this many bytes. */
template <size_t BYTES>
constexpr unsigned widest_access = (BYTES | 16) & -(BYTES | 16);

/* An item that is known to be better aligned than its type demands. */
template <typename T, unsigned ALIGNMENT = widest_access<sizeof(T)>>
struct alignas(ALIGNMENT > alignof(T) ? ALIGNMENT : alignof(T)) aligned_item {
    T item;
};

/* Exchanges each PART words with the next as many, or does not. */
template <int PART, int N>
CPRIM_DEVICE void swap_parts(uint32_t (&words)[N], bool swaps)
{
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        if (!(i & PART)) {
            const uint32_t low = words[i], high = words[i + PART];
            words[i] = swaps ? high : low;
            words[i + PART] = swaps ? low : high;
        }
}

/* From an address that suits T, in the widest accesses if it suits those too. */
template <typename T>
CPRIM_DEVICE T load_item(const void *from)
{
    constexpr unsigned WIDTH = widest_access<sizeof(T)>;
    if constexpr (WIDTH > alignof(T) && WIDTH >= 4) {
        if (CPRIM_LIKELY((uintptr_t)from % WIDTH == 0)) {
            cprim_words<T> loaded;
            /* Items of a whole line would all start in one bank, so lanes take its parts in different orders.
             */
            const unsigned skew = sizeof(T) % CPRIM_LINE_BYTES ? 0 : cprim_lane() % 4;
            CPRIM_UNROLL
            for (unsigned part = 0; part < sizeof(T) / WIDTH; part++)
                cprim_load_words<WIDTH / 4, false>(loaded.words + part * WIDTH / 4,
                                                   (const char *)from + (part ^ skew) * WIDTH);
            if constexpr (sizeof(T) % CPRIM_LINE_BYTES == 0) {
                swap_parts<4>(loaded.words, skew & 1);
                swap_parts<8>(loaded.words, skew & 2);
            }
            return loaded.value;
        }
    }
    return *(const T *)from;
}

/* To any memory, likewise. */
template <typename T>
CPRIM_DEVICE void store_item(void *to, const T &item)
{
    if (alignof(aligned_item<T>) > alignof(T) && CPRIM_LIKELY((uintptr_t)to % alignof(aligned_item<T>) == 0))
        *(aligned_item<T> *)to = {item};
    else
        *(T *)to = item;
}

/* Where in shared memory, which is aligned to a line, to gather what block_store_bytes will send to global.
 */
CPRIM_DEVICE char *staging_for(char *shared, const void *global)
{
    return shared + (uintptr_t)global % CPRIM_LINE_BYTES;
}

/* A block copies from staging_for's place to global memory, whole lines at a time. */
template <int BLOCK>
CPRIM_DEVICE void block_store_bytes(void *global, const char *staged, unsigned bytes)
{
    char *to = (char *)global;
    const int offset = (int)((uintptr_t)to % CPRIM_LINE_BYTES);
    CPRIM_NO_UNROLL
    for (int at = 16 * (int)cprim_thread() - offset; at + 16 <= (int)bytes; at += 16 * BLOCK)
        if (at >= 0) {
            uint32_t words[4];
            cprim_load_words<4, false>(words, staged + at);
            cprim_store_words<4, false>(to + at, words);
        }
    const unsigned head = lesser(-offset % 16U, bytes), tail = head + (bytes - head) / 16 * 16;
    const unsigned edge = cprim_thread() < head ? cprim_thread() : tail + cprim_thread() - head;
    if (edge < bytes)
        to[edge] = staged[edge];
}

#endif
