/* The names of platform.cuh, which documents them, for AMD's GPUs. Include that file. */
#if defined(__HIP__) && !defined(CPRIM_DEVICE_PLATFORM_HIP_CUH)
#define CPRIM_DEVICE_PLATFORM_HIP_CUH

#include <cprim/types.h>
#include <hip/hip_runtime.h>

#define CPRIM_DEVICE __device__ __forceinline__
#define CPRIM_UNROLL _Pragma("unroll")
#define CPRIM_UNROLL_FOUR_TIMES _Pragma("unroll 4")
#define CPRIM_NO_UNROLL _Pragma("unroll 1")

#define CPRIM_KERNEL(name, args_type, threads, resident)                                                     \
    extern "C" __global__ void __launch_bounds__(threads) name(const args_type args)

#define CPRIM_SHARED(name, ...) __shared__ __VA_ARGS__ name

#if defined(__GFX9__) || __AMDGCN_WAVEFRONT_SIZE == 64
constexpr int CPRIM_WARP = 64;
typedef uint64_t cprim_lanes;
#else
constexpr int CPRIM_WARP = 32;
typedef uint32_t cprim_lanes;
#endif

constexpr bool CPRIM_BLOCKS_START_IN_ORDER = false;

CPRIM_DEVICE char *cprim_dynamic_shared()
{
    extern __shared__ __attribute__((aligned(128))) char cprim_dynamic_shared_bytes[];
    return cprim_dynamic_shared_bytes;
}

// clang-format off
CPRIM_DEVICE unsigned cprim_thread() { return threadIdx.x; }
CPRIM_DEVICE unsigned cprim_tile_count() { return gridDim.x; }
CPRIM_DEVICE unsigned cprim_tile() { return blockIdx.x; }

CPRIM_DEVICE void cprim_sync_block() { __syncthreads(); }
CPRIM_DEVICE cprim_lanes cprim_ballot(bool vote) { return (cprim_lanes)__ballot(vote); }
CPRIM_DEVICE uint32_t cprim_shuffle_word(uint32_t word, unsigned lane) { return __shfl(word, lane, CPRIM_WARP); }
CPRIM_DEVICE uint32_t cprim_shuffle_word_up(uint32_t word, unsigned distance) { return __shfl_up(word, distance, CPRIM_WARP); }
CPRIM_DEVICE uint32_t cprim_shuffle_word_down(uint32_t word, unsigned distance) { return __shfl_down(word, distance, CPRIM_WARP); }

CPRIM_DEVICE uint32_t cprim_atomic_add(uint32_t *to, uint32_t amount) { return atomicAdd(to, amount); }
CPRIM_DEVICE uint64_t cprim_atomic_add(uint64_t *to, uint64_t amount) { return atomicAdd((unsigned long long *)to, amount); }
CPRIM_DEVICE uint32_t cprim_atomic_max(uint32_t *to, uint32_t word) { return atomicMax(to, word); }
CPRIM_DEVICE uint64_t cprim_atomic_max(uint64_t *to, uint64_t word) { return atomicMax((unsigned long long *)to, (unsigned long long)word); }
CPRIM_DEVICE uint32_t cprim_atomic_or(uint32_t *to, uint32_t bits) { return atomicOr(to, bits); }
CPRIM_DEVICE void cprim_fence() { __threadfence(); }

CPRIM_DEVICE uint64_t cprim_load_relaxed(const uint64_t *from) { return __hip_atomic_load(from, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
CPRIM_DEVICE uint64_t cprim_load_acquire(const uint64_t *from) { return __hip_atomic_load(from, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT); }
CPRIM_DEVICE void cprim_store_relaxed(uint64_t *to, uint64_t word) { __hip_atomic_store(to, word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }
CPRIM_DEVICE void cprim_store_release(uint64_t *to, uint64_t word) { __hip_atomic_store(to, word, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT); }

CPRIM_DEVICE float cprim_widen_f16(cprim_f16 item) { return __builtin_bit_cast(_Float16, item.bits); }
CPRIM_DEVICE cprim_f16 cprim_narrow_f16(float value) { return {__builtin_bit_cast(uint16_t, (_Float16)value)}; }
CPRIM_DEVICE float cprim_widen_bf16(cprim_bf16 item) { return __uint_as_float((uint32_t)item.bits << 16); }

CPRIM_DEVICE void cprim_wait_for_copies() {}
CPRIM_DEVICE void cprim_prefetch_units(const char *, unsigned) {}
// clang-format on

/* Lanes run in step, so only the compiler needs holding back. */
CPRIM_DEVICE void cprim_sync_warp()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

CPRIM_DEVICE uint32_t cprim_warp_max(uint32_t word)
{
    for (int distance = 1; distance < CPRIM_WARP; distance *= 2)
        word = max(word, __shfl_xor(word, distance, CPRIM_WARP));
    return word;
}

CPRIM_DEVICE uint32_t cprim_warp_sum(uint32_t word)
{
    for (int distance = 1; distance < CPRIM_WARP; distance *= 2)
        word += __shfl_xor(word, distance, CPRIM_WARP);
    return word;
}

CPRIM_DEVICE cprim_bf16 cprim_narrow_bf16(float value)
{
    const uint32_t bits = __float_as_uint(value);
    return {(uint16_t)(value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)};
}

template <int WORDS, bool STREAMING>
CPRIM_DEVICE void cprim_load_words(uint32_t *words, const void *from)
{
    __builtin_memcpy(words, __builtin_assume_aligned(from, 4 * WORDS), 4 * WORDS);
}

template <int WORDS, bool STREAMING>
CPRIM_DEVICE void cprim_store_words(void *to, const uint32_t *words)
{
    __builtin_memcpy(__builtin_assume_aligned(to, 4 * WORDS), words, 4 * WORDS);
}

template <int BYTES>
CPRIM_DEVICE void cprim_copy_async(void *shared, const void *global, bool is_wanted = true)
{
    if (is_wanted)
        cprim_load_words<BYTES / 4, false>((uint32_t *)__builtin_assume_aligned(shared, BYTES), global);
}

#include <cprim/device/platform_portable.cuh>

#endif
