/* The names of <cprim/device/platform.cuh>, for the host's compiler. */
#ifndef CPRIM_STANDIN_PLATFORM_HH
#define CPRIM_STANDIN_PLATFORM_HH

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>

#include "core/half.h"
#include "scheduler.hh"

#define CPRIM_DEVICE inline
#define CPRIM_UNROLL
#define CPRIM_UNROLL_FOUR_TIMES
#define CPRIM_NO_UNROLL

#define CPRIM_KERNEL(name, args_type, threads, resident)                                                     \
    static void name(const args_type &args);                                                                 \
    static const standin::kernel name##_entry(                                                               \
        #name, [](const void *args) { name(*(const args_type *)args); }, sizeof(args_type), threads);        \
    static void name(const args_type &args)

#define CPRIM_SHARED(name, ...)                                                                              \
    static const char name##_key = 0;                                                                        \
    auto &name = *(__VA_ARGS__ *)standin::shared_variable(&name##_key, sizeof(__VA_ARGS__))

constexpr bool CPRIM_BLOCKS_START_IN_ORDER = !STANDIN_AMD;
constexpr int CPRIM_WARP = STANDIN_WARP;
using cprim_lanes = std::conditional_t<CPRIM_WARP == 64, uint64_t, uint32_t>;

inline char *cprim_dynamic_shared()
{
    return standin::here.dynamic_shared;
}

inline unsigned cprim_thread()
{
    return standin::here.thread;
}

inline unsigned cprim_tile_count()
{
    return standin::here.blocks;
}

inline unsigned cprim_tile()
{
    return standin::here.block;
}

inline void cprim_sync_block()
{
    standin::sync_block();
}

inline void cprim_sync_warp()
{
    standin::exchange(0);
}

inline cprim_lanes cprim_ballot(bool vote)
{
    const uint32_t *votes = standin::exchange(vote);
    cprim_lanes lanes = 0;
    for (unsigned lane = 0; lane < CPRIM_WARP; lane++)
        lanes |= (cprim_lanes)votes[lane] << lane;
    return lanes;
}

inline uint32_t cprim_warp_max(uint32_t word)
{
    const uint32_t *words = standin::exchange(word);
    return *std::max_element(words, words + CPRIM_WARP);
}

inline uint32_t cprim_warp_sum(uint32_t word)
{
    const uint32_t *words = standin::exchange(word);
    return std::accumulate(words, words + CPRIM_WARP, 0U);
}

inline uint32_t cprim_shuffle_word(uint32_t word, unsigned lane)
{
    return standin::exchange(word)[lane % CPRIM_WARP];
}

inline uint32_t cprim_shuffle_word_up(uint32_t word, unsigned distance)
{
    unsigned lane = cprim_thread() % CPRIM_WARP;
    return cprim_shuffle_word(word, lane >= distance ? lane - distance : lane);
}

inline uint32_t cprim_shuffle_word_down(uint32_t word, unsigned distance)
{
    unsigned lane = cprim_thread() % CPRIM_WARP;
    return cprim_shuffle_word(word, lane + distance < CPRIM_WARP ? lane + distance : lane);
}

template <typename T>
inline T *standin_aligned(T *address, size_t alignment)
{
    if ((uintptr_t)address % alignment != 0)
        standin::fail("misaligned address");
    return address;
}

template <int WORDS, bool STREAMING>
inline void cprim_load_words(uint32_t *words, const void *from)
{
    memcpy(words, standin_aligned(from, WORDS * sizeof *words), WORDS * sizeof *words);
}

template <int WORDS, bool STREAMING>
inline void cprim_store_words(void *to, const uint32_t *words)
{
    memcpy(standin_aligned(to, WORDS * sizeof *words), words, WORDS * sizeof *words);
}

template <int BYTES>
inline void cprim_copy_async(void *shared, const void *global, bool is_wanted = true)
{
    if (!is_wanted)
        return;
    standin::start_copy(standin_aligned(shared, BYTES), standin_aligned(global, BYTES), BYTES);
}

inline void cprim_wait_for_copies()
{
    standin::wait_for_copies();
}

/* Reads both ends, so that a sanitizer checks the range. */
inline void cprim_prefetch_units(const char *from, unsigned bytes)
{
    const volatile char *range = standin_aligned(from, 16);
    (void)range[0];
    (void)standin_aligned(range + bytes, 16)[-1];
}

template <typename T>
inline T cprim_atomic_add(T *to, std::common_type_t<T> amount)
{
    standin::yield(false);
    return (*to += amount) - amount;
}

template <typename Word>
Word cprim_atomic_max(Word *to, std::common_type_t<Word> word)
{
    standin::yield(false);
    return std::exchange(*to, std::max(*to, word));
}

inline uint32_t cprim_atomic_or(uint32_t *to, uint32_t bits)
{
    standin::yield(false);
    return std::exchange(*to, *to | bits);
}

inline void cprim_fence() {}

inline uint64_t cprim_load_relaxed(const uint64_t *from)
{
    standin::yield(true);
    return *from;
}

inline void cprim_store_relaxed(uint64_t *to, uint64_t word)
{
    standin::yield(false);
    *to = word;
}

inline void cprim_store_release(uint64_t *to, uint64_t word)
{
    cprim_store_relaxed(to, word);
}

inline uint64_t cprim_load_acquire(const uint64_t *from)
{
    return cprim_load_relaxed(from);
}

#include <cprim/device/platform_portable.cuh>

#endif
