// The GPU as a machine for the board. Everything runs on the legacy default stream, as cprim and CUB do.
#include "cub.cuh"

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

namespace
{

constexpr unsigned THREADS = 256, STRIDED_BLOCKS = 4096;
constexpr long long LONGEST_HOLD = 4000000; // cycles: about 2 ms

__device__ unsigned long long first_mismatch;
__device__ unsigned sink;

__global__ void generate_items(void *to, item_recipe recipe)
{
    for (uint64_t i = blockIdx.x * THREADS + threadIdx.x; i < recipe.count; i += gridDim.x * THREADS)
        store_item(to, recipe, i);
}

__global__ void compare_words(const U64 *a, const U64 *b, size_t words)
{
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < words; i += gridDim.x * THREADS)
        if (a[i] != b[i]) {
            atomicMin(&first_mismatch, i * sizeof *a);
            return;
        }
}

// Reads `reads` vectors and writes `writes`: a copy where both apply.
template <int Vectors>
__global__ void move_vectors(uint4 *__restrict__ to, size_t writes, const uint4 *__restrict__ from,
                             size_t reads)
{
    size_t first = size_t(blockIdx.x) * THREADS * Vectors + threadIdx.x;
    uint4 held[Vectors];
#pragma unroll
    for (int k = 0; k < Vectors; k++)
        held[k] = first + k * THREADS < reads ? from[first + k * THREADS] : make_uint4(1, 2, 3, threadIdx.x);
    unsigned unwritten = 0;
#pragma unroll
    for (int k = 0; k < Vectors; k++)
        if (first + k * THREADS < writes)
            to[first + k * THREADS] = held[k];
        else
            unwritten ^= held[k].x + held[k].y + held[k].z + held[k].w;
    if (unwritten == 0x9E3779B9) // Next to never, but it keeps the loads alive.
        sink = unwritten;
}

// Holds the stream until the host has queued the timed call. It gives up, in case that call waits for it.
__global__ void hold_stream(const volatile unsigned *gate, unsigned ticket)
{
    long long start = clock64();
    while (*gate != ticket && clock64() - start < LONGEST_HOLD) {
    }
}

template <int Vectors>
void move_bytes(void *to, size_t written, const void *from, size_t read)
{
    size_t writes = (written + 15) / 16, reads = (read + 15) / 16;
    unsigned blocks = unsigned((std::max(writes, reads) - 1) / (THREADS * Vectors) + 1);
    move_vectors<Vectors><<<blocks, THREADS>>>((uint4 *)to, writes, (const uint4 *)from, reads);
    CHECK(cudaGetLastError());
}

void *allocate(size_t bytes)
{
    void *memory;
    CHECK(cudaMalloc(&memory, bytes));
    return memory;
}

void release(void *memory)
{
    CHECK(cudaFree(memory));
}

void copy_bytes(void *to, const void *from, size_t bytes)
{
    CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault));
}

void set_bytes(void *to, int byte, size_t bytes)
{
    CHECK(cudaMemsetAsync(to, byte, bytes));
}

void generate(void *to, item_recipe recipe)
{
    generate_items<<<STRIDED_BLOCKS, THREADS>>>(to, recipe);
    CHECK(cudaGetLastError());
}

void sort_keys(void *to, const void *from, uint64_t n, cprim_type type)
{
    with_key_type(type, [=](auto key) {
        using T = decltype(key);
        bench_job job = {};
        with_scratch(&job, [=](void *scratch, size_t &bytes) {
            return cub::DeviceRadixSort::SortKeys(scratch, bytes, (const T *)from, (T *)to, int(n));
        });
    });
}

size_t first_difference(const void *a, const void *b, size_t bytes)
{
    unsigned long long at = SIZE_MAX;
    CHECK(cudaMemcpyToSymbol(first_mismatch, &at, sizeof at));
    compare_words<<<STRIDED_BLOCKS, THREADS>>>((const U64 *)a, (const U64 *)b, bytes / sizeof(U64));
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyFromSymbol(&at, first_mismatch, sizeof at));
    return at;
}

template <int Vectors>
void move_job(bench_job *job)
{
    move_bytes<Vectors>(outputs.base, job->bytes_written, inputs.base, job->bytes_read);
}

void offer_limits(contender_list *limits)
{
    add_contender(limits, "cudaMemcpyAsync", [](bench_job *job) {
        copy_bytes(outputs.base, inputs.base, (job->bytes_read + job->bytes_written) / 32 * 16);
    });
    add_contender(limits, "16 bytes a thread", move_job<1>);
    add_contender(limits, "64 bytes a thread", move_job<4>);
}

void wait_for_device()
{
    CHECK(cudaDeviceSynchronize());
}

struct {
    cudaEvent_t start, stop;
    volatile unsigned *gate; // pinned, so the device reads it at the same address
    void *flush;
    size_t flush_bytes;
} timer;

void create_timer()
{
    int device, l2_bytes;
    CHECK(cudaGetDevice(&device));
    CHECK(cudaDeviceGetAttribute(&l2_bytes, cudaDevAttrL2CacheSize, device));
    timer.flush_bytes = size_t(l2_bytes) * 4;
    timer.flush = allocate(timer.flush_bytes);
    set_bytes(timer.flush, 1, timer.flush_bytes);
    CHECK(cudaEventCreate(&timer.start));
    CHECK(cudaEventCreate(&timer.stop));
    CHECK(cudaHostAlloc((void **)&timer.gate, sizeof *timer.gate, cudaHostAllocMapped));
    *timer.gate = 0;
}

// Flushes by reading: lines left dirty would charge their write-back to the timed call.
void start_cold()
{
    if (!timer.flush)
        create_timer();
    hold_stream<<<1, 1>>>(timer.gate, *timer.gate + 1);
    move_bytes<4>(nullptr, 0, timer.flush, timer.flush_bytes);
    CHECK(cudaEventRecord(timer.start));
}

double stop_cold()
{
    float milliseconds;
    CHECK(cudaEventRecord(timer.stop));
    *timer.gate = *timer.gate + 1;
    CHECK(cudaEventSynchronize(timer.stop));
    CHECK(cudaEventElapsedTime(&milliseconds, timer.start, timer.stop));
    return 1000.0 * milliseconds;
}

} // namespace

const bench_machine cuda_machine = {
    CPRIM_BACKEND_CUDA, 28,       28,        allocate,         release,      copy_bytes,
    set_bytes,          generate, sort_keys, first_difference, offer_limits, wait_for_device,
    start_cold,         stop_cold};
