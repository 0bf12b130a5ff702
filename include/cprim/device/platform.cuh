/* Everything that differs between compilers and GPUs. Only the platform headers have intrinsics or PTX.
 * The headers in this folder are for kernel authors, and are not yet stable. */
#ifndef CPRIM_DEVICE_PLATFORM_CUH
#define CPRIM_DEVICE_PLATFORM_CUH

#include <cprim/types.h>

#ifdef CPRIM_PLATFORM_HEADER /* another platform's definitions of the names below */
#include CPRIM_PLATFORM_HEADER
#elif defined(__HIP__)
#include <cprim/device/platform_hip.cuh>
#else

#define CPRIM_DEVICE __device__ __forceinline__
#define CPRIM_UNROLL _Pragma("unroll")
#define CPRIM_UNROLL_FOUR_TIMES _Pragma("unroll 4")
#define CPRIM_NO_UNROLL _Pragma("unroll 1")

/** Opens a kernel that takes one struct, args, and leaves registers for `resident` blocks on a
 * multiprocessor. */
#define CPRIM_KERNEL(name, args_type, threads, resident)                                                     \
    extern "C" __global__ void __launch_bounds__(threads, CPRIM_RESIDENT(threads, resident))                 \
        name(const __grid_constant__ args_type args)
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define CPRIM_RESIDENT(threads, wanted) (wanted)
#else /* every GPU holds 1024 threads */
#define CPRIM_RESIDENT(threads, wanted) ((threads) * (wanted) > 1024 ? 1024 / (threads) : (wanted))
#endif

/** Declares a variable in the block's shared memory. A type with commas goes last, so it needs no typedef. */
#define CPRIM_SHARED(name, ...) __shared__ __VA_ARGS__ name

/** The launch's dynamic shared memory, aligned to a cache line. */
CPRIM_DEVICE char *cprim_dynamic_shared()
{
    extern __shared__ __align__(128) char cprim_dynamic_shared_bytes[];
    return cprim_dynamic_shared_bytes;
}

/* ---- Where a thread is. Blocks and grids have one dimension. ---- */

constexpr int CPRIM_WARP = 32;
typedef uint32_t cprim_lanes; /**< a bit for each lane of a warp */

CPRIM_DEVICE unsigned cprim_thread()
{
    return threadIdx.x;
}

CPRIM_DEVICE unsigned cprim_tile_count()
{
    return gridDim.x;
}

/** Without this, a block that waited for a lower one could keep it from ever starting. */
constexpr bool CPRIM_BLOCKS_START_IN_ORDER = true;

/** The block's index. One that waits for others takes its number from cprim_place_in_line instead. */
CPRIM_DEVICE unsigned cprim_tile()
{
    return blockIdx.x;
}

/* ---- Barriers and lane exchange. Every thread of the block or warp takes part. ---- */

CPRIM_DEVICE void cprim_sync_block()
{
    __syncthreads();
}

/** The same, and says whether any thread's vote is set. */
CPRIM_DEVICE bool cprim_sync_block_any(bool vote)
{
    return __syncthreads_or(vote);
}

CPRIM_DEVICE void cprim_sync_warp()
{
    __syncwarp();
}

CPRIM_DEVICE cprim_lanes cprim_ballot(bool vote)
{
    return __ballot_sync(~0U, vote);
}

/** The lanes whose word has the same value as this lane's in one bit. From C, nvcc tests the bit twice. */
CPRIM_DEVICE cprim_lanes cprim_lanes_agreeing(uint32_t word, uint32_t bit)
{
#if __CUDA_ARCH__ >= 1000 /* where ptxas 13.0 runs out of predicates on the PTX below */
    return cprim_ballot(word & bit) ^ (word & bit ? 0 : ~0U);
#else
    cprim_lanes lanes;
    asm volatile("{ .reg .pred set; .reg .b32 masked;\n"
                 "and.b32 masked, %1, %2; setp.ne.u32 set, masked, 0;\n"
                 "vote.sync.ballot.b32 %0, set, 0xffffffff; @!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(word), "r"(bit));
    return lanes;
#endif
}

/** The greatest of the warp's words, in every lane. */
CPRIM_DEVICE uint32_t cprim_warp_max(uint32_t word)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0U, word);
#else
    for (int distance = 1; distance < CPRIM_WARP; distance *= 2)
        word = max(word, __shfl_xor_sync(~0U, word, distance));
    return word;
#endif
}

CPRIM_DEVICE uint32_t cprim_warp_sum(uint32_t word)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0U, word);
#else
    for (int distance = 1; distance < CPRIM_WARP; distance *= 2)
        word += __shfl_xor_sync(~0U, word, distance);
    return word;
#endif
}

CPRIM_DEVICE uint32_t cprim_shuffle_word(uint32_t word, unsigned lane)
{
    return __shfl_sync(~0U, word, lane);
}

/** In these two, a lane with no such neighbour keeps its own word. */
CPRIM_DEVICE uint32_t cprim_shuffle_word_up(uint32_t word, unsigned distance)
{
    return __shfl_up_sync(~0U, word, distance);
}

CPRIM_DEVICE uint32_t cprim_shuffle_word_down(uint32_t word, unsigned distance)
{
    return __shfl_down_sync(~0U, word, distance);
}

/* ---- Bits and numbers ---- */

/** How many lanes, from lane 0 up, are set. */
CPRIM_DEVICE unsigned cprim_leading_lanes(cprim_lanes lanes)
{
    return __clz(__brev(~lanes));
}

/** The highest lane of a set that is not empty. */
CPRIM_DEVICE unsigned cprim_last_lane(cprim_lanes lanes)
{
    return 31 - __clz(lanes);
}

CPRIM_DEVICE unsigned cprim_count_lanes(cprim_lanes lanes)
{
    return __popc(lanes);
}

/** The bits that a number needs: 0 for 0. */
CPRIM_DEVICE unsigned cprim_bit_width(uint32_t number)
{
    return 32 - __clz(number);
}

CPRIM_DEVICE unsigned cprim_bit_width(uint64_t number)
{
    return 64 - __clzll(number);
}

CPRIM_DEVICE uint32_t cprim_multiply_high(uint32_t a, uint32_t b)
{
    return __umulhi(a, b);
}

/** The low word of high:low >> bits, for bits under 32. */
CPRIM_DEVICE uint32_t cprim_funnel_shift(uint32_t low, uint32_t high, unsigned bits)
{
    return __funnelshift_r(low, high, bits);
}

CPRIM_DEVICE float cprim_widen_f16(cprim_f16 item)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(item.bits));
    return value;
}

CPRIM_DEVICE cprim_f16 cprim_narrow_f16(float value)
{
    cprim_f16 item;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(item.bits) : "f"(value));
    return item;
}

CPRIM_DEVICE float cprim_widen_bf16(cprim_bf16 item)
{
    return __uint_as_float((uint32_t)item.bits << 16);
}

CPRIM_DEVICE cprim_bf16 cprim_narrow_bf16(float value)
{
    cprim_bf16 item;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(item.bits) : "f"(value));
#else
    uint32_t bits = __float_as_uint(value);
    item.bits = value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
#endif
    return item;
}

/* ---- Memory ---- */

/** Moves 1, 2 or 4 words that are aligned to their total size, as one access. Streaming is for global memory
 *  that will not be used again soon: it leaves the caches first. */
template <int WORDS, bool STREAMING>
CPRIM_DEVICE void cprim_load_words(uint32_t *words, const void *from)
{
    if constexpr (WORDS == 4) {
        uint4 vector = STREAMING ? __ldcs((const uint4 *)from) : *(const uint4 *)from;
        words[0] = vector.x, words[1] = vector.y, words[2] = vector.z, words[3] = vector.w;
    } else if constexpr (WORDS == 2) {
        uint2 vector = STREAMING ? __ldcs((const uint2 *)from) : *(const uint2 *)from;
        words[0] = vector.x, words[1] = vector.y;
    } else {
        words[0] = STREAMING ? __ldcs((const unsigned *)from) : *(const unsigned *)from;
    }
}

/** To global memory. nvcc splits a plain vector store to merge it with narrower ones on other paths. */
template <int WORDS, bool STREAMING>
CPRIM_DEVICE void cprim_store_words(void *to, const uint32_t *words)
{
#define CPRIM_STORE(shape, operands, ...)                                                                    \
    if constexpr (STREAMING)                                                                                 \
        asm volatile("st.global.cs" shape " [%0], " operands ";" ::"l"(to), __VA_ARGS__ : "memory");         \
    else                                                                                                     \
        asm volatile("st.global" shape " [%0], " operands ";" ::"l"(to), __VA_ARGS__ : "memory")
    if constexpr (WORDS == 4) {
        CPRIM_STORE(".v4.u32", "{%1, %2, %3, %4}", "r"(words[0]), "r"(words[1]), "r"(words[2]),
                    "r"(words[3]));
    } else if constexpr (WORDS == 2) {
        CPRIM_STORE(".v2.u32", "{%1, %2}", "r"(words[0]), "r"(words[1]));
    } else {
        CPRIM_STORE(".u32", "%1", "r"(words[0]));
    }
#undef CPRIM_STORE
}

/** Starts to copy 4 or 16 aligned bytes from global to shared memory. is_wanted costs less than a branch. */
template <int BYTES>
CPRIM_DEVICE void cprim_copy_async(void *shared, const void *global, bool is_wanted = true)
{
#if __CUDA_ARCH__ >= 800
    unsigned to = (unsigned)__cvta_generic_to_shared(shared);
#define CPRIM_COPY(level, bytes)                                                                             \
    asm volatile("{ .reg .pred wanted; setp.ne.u32 wanted, %2, 0;\n"                                         \
                 "@wanted cp.async." level ".shared.global [%0], [%1], " bytes "; }" ::"r"(to),              \
                 "l"(global), "r"((unsigned)is_wanted)                                                       \
                 : "memory")
    if constexpr (BYTES == 16)
        CPRIM_COPY("cg", "16");
    else
        CPRIM_COPY("ca", "4");
#undef CPRIM_COPY
#else
    if (is_wanted && BYTES == 16)
        *(uint4 *)shared = *(const uint4 *)global;
    else if (is_wanted)
        *(unsigned *)shared = *(const unsigned *)global;
#endif
}

/** Waits for this thread's asynchronous copies. */
CPRIM_DEVICE void cprim_wait_for_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/** A warp asks for a range of global memory, in whole 16-byte units, to be brought into L2. */
CPRIM_DEVICE void cprim_prefetch_units(const char *from, unsigned bytes)
{
#if __CUDA_ARCH__ >= 900
    if (threadIdx.x % CPRIM_WARP == 0)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
#else
    for (unsigned at = threadIdx.x % CPRIM_WARP * 64; at < bytes; at += CPRIM_WARP * 64)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(from + at));
#endif
}

/** These act on shared or global memory, and return what was there. */
CPRIM_DEVICE uint32_t cprim_atomic_add(uint32_t *to, uint32_t amount)
{
    return atomicAdd(to, amount);
}

CPRIM_DEVICE uint64_t cprim_atomic_add(uint64_t *to, uint64_t amount)
{
    return atomicAdd((unsigned long long *)to, amount);
}

CPRIM_DEVICE uint32_t cprim_atomic_max(uint32_t *to, uint32_t word)
{
    return atomicMax(to, word);
}

CPRIM_DEVICE uint64_t cprim_atomic_max(uint64_t *to, uint64_t word)
{
    return atomicMax((unsigned long long *)to, word);
}

CPRIM_DEVICE uint32_t cprim_atomic_or(uint32_t *to, uint32_t bits)
{
    return atomicOr(to, bits);
}

/** Orders this thread's earlier accesses to global memory before its later ones, for every block. */
CPRIM_DEVICE void cprim_fence()
{
    __threadfence();
}

/** For a kernel that may have been started early: waits until the one before it in the stream has ended, and
 *  lets the one after it start early in turn. */
CPRIM_DEVICE void cprim_wait_for_earlier_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/** Whole-word accesses that other blocks see, in no order with any other access. */
CPRIM_DEVICE uint64_t cprim_load_relaxed(const uint64_t *from)
{
    uint64_t word;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
    return word;
}

CPRIM_DEVICE void cprim_store_relaxed(uint64_t *to, uint64_t word)
{
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}

/** An atomic addition to global memory that does not wait. Beside a fence, nvcc would make atomicAdd wait. */
CPRIM_DEVICE void cprim_send_addition(uint32_t *to, uint32_t amount)
{
    asm volatile("red.relaxed.gpu.global.add.u32 [%0], %1;" ::"l"(to), "r"(amount) : "memory");
}

CPRIM_DEVICE void cprim_send_addition(uint64_t *to, uint64_t amount)
{
    asm volatile("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(to), "l"(amount) : "memory");
}

/** A thread that acquires a released word sees what was written before the release. */
CPRIM_DEVICE void cprim_store_release(uint64_t *to, uint64_t word)
{
    asm volatile("st.release.gpu.global.u64 [%0], %1;" ::"l"(to), "l"(word) : "memory");
}

CPRIM_DEVICE uint64_t cprim_load_acquire(const uint64_t *from)
{
    uint64_t word;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(from) : "memory");
    return word;
}

/** Byte i of low, plus 256 times byte i of high, which is below 128. */
CPRIM_DEVICE uint32_t cprim_join_bytes(uint32_t low, uint32_t high, unsigned i)
{
    uint32_t joined;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(joined) : "r"(low), "r"(high), "r"(0xCC40 + 0x1111 * i));
    return joined;
}

#endif

constexpr int CPRIM_LINE_BYTES = 128;

/** Keeps the usual path in one piece, which a short launch fetches with fewer cache misses. */
#define CPRIM_LIKELY(condition) __builtin_expect(!!(condition), 1)

CPRIM_DEVICE unsigned cprim_lane()
{
    return cprim_thread() % CPRIM_WARP;
}

CPRIM_DEVICE unsigned cprim_warp()
{
    return cprim_thread() / CPRIM_WARP;
}

#endif
