/* A kernel made of cprim's building blocks, between cprim calls on the program's own stream.
 * It finds how few of each row's heaviest items make up nine tenths of its weight, as top-p sampling does. */
#include <cprim/cprim.h>
#include <cprim/device/block.cuh>
#include <cprim/device/load_store.cuh>

#include <cuda_runtime.h>
#include <err.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

constexpr unsigned ROWS = 24, COLUMNS = 3001, COUNT = ROWS * COLUMNS;
constexpr int THREADS = 256, ITEMS = 4, TILE = THREADS * ITEMS;

struct add {
    CPRIM_DEVICE uint32_t operator()(uint32_t left, uint32_t right) const { return left + right; }
};

struct cut_args {
    const uint32_t *weights; /* each row descends */
    const uint32_t *totals;
    uint32_t *needed;
};

/* A block takes a row. An item is needed if those before it fall short. */
CPRIM_KERNEL(count_needed, cut_args, THREADS, 4)
{
    CPRIM_SHARED(scan_storage, cprim_block_scan_storage<uint32_t, THREADS>);
    CPRIM_SHARED(reduce_storage, cprim_block_reduce_storage<uint32_t, THREADS>);
    const unsigned row = cprim_tile();
    const uint32_t total = args.totals[row];
    cprim_running_prefix<uint32_t, add> earlier_tiles = {0, add()};
    uint32_t needed = 0;

    for (unsigned first = 0; first < COLUMNS; first += TILE) {
        uint32_t weights[ITEMS] = {}, sum = 0;
        cprim_block_load_vectorised<THREADS>(weights, args.weights + (size_t)row * COLUMNS + first,
                                             COLUMNS - first);
        for (uint32_t weight : weights)
            sum += weight;
        uint32_t before = cprim_block_exclusive_scan(scan_storage, sum, add(), earlier_tiles);
        for (uint32_t weight : weights) {
            needed += 10 * before < 9 * total;
            before += weight;
        }
    }
    needed = cprim_block_reduce(reduce_storage, needed, add());
    if (cprim_thread() == 0)
        args.needed[row] = needed;
}

static uint32_t needed_on_host(std::vector<uint32_t> row)
{
    std::sort(row.rbegin(), row.rend());
    uint32_t total = std::accumulate(row.begin(), row.end(), 0U), needed = 0;
    for (uint32_t sum = 0; 10 * sum < 9 * total; needed++)
        sum += row[needed];
    return needed;
}

static cprim_context *ctx;

static void check(cprim_status status)
{
    if (status != CPRIM_OK)
        errx(1, "%s", cprim_last_error(ctx));
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess)
        errx(1, "%s", cudaGetErrorString(error));
}

int main()
{
    std::vector<uint32_t> input(COUNT), result(ROWS + 1);
    std::minstd_rand random;
    for (unsigned i = 0; i < COUNT; i++) { /* later rows are more uneven */
        unsigned shift = random() % (i / COLUMNS + 1);
        input[i] = random() % 65536 >> shift;
    }

    cudaStream_t stream;
    uint32_t *weights, *totals, *offsets;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    check(cudaMalloc(&weights, COUNT * sizeof *weights));
    check(cudaMalloc(&totals, ROWS * sizeof *totals));
    check(cudaMalloc(&offsets, (ROWS + 1) * sizeof *offsets));
    check(cprim_create(&ctx, nullptr));
    check(cprim_set_stream(ctx, stream));
    check(cprim_copy(ctx, CPRIM_IN(input.data(), COUNT), CPRIM_OUT(weights, COUNT)));

    /* All four are only queued. The stream keeps them in order. */
    cprim_segments rows = cprim_rows(ROWS, COLUMNS, 0);
    cprim_sort_options heaviest_first = {};
    heaviest_first.descending = true;
    cprim_scan_options as_offsets = {};
    as_offsets.with_total = true;
    check(cprim_segmented_sort(ctx, CPRIM_IN(weights, COUNT), rows, CPRIM_OUT(weights, COUNT),
                               &heaviest_first));
    check(cprim_segmented_reduce(ctx, CPRIM_IN(weights, COUNT), rows, CPRIM_OUT(totals, ROWS), CPRIM_SUM,
                                 nullptr));
    count_needed<<<ROWS, THREADS, 0, stream>>>(cut_args{weights, totals, offsets});
    check(cudaGetLastError());
    check(cprim_exclusive_scan(ctx, CPRIM_IN(offsets, ROWS), CPRIM_OUT(offsets, ROWS + 1), CPRIM_SUM,
                               &as_offsets));

    check(cprim_copy(ctx, CPRIM_IN(offsets, ROWS + 1), CPRIM_OUT(result.data(), ROWS + 1)));
    check(cprim_synchronize(ctx));
    cprim_destroy(ctx);
    for (uint32_t *array : {weights, totals, offsets})
        check(cudaFree(array));
    check(cudaStreamDestroy(stream));

    for (size_t row = 0; row < ROWS; row++) {
        const uint32_t *items = input.data() + row * COLUMNS;
        if (result[row + 1] - result[row] != needed_on_host({items, items + COLUMNS}))
            errx(1, "row %zu is wrong", row);
    }
    printf("%u of %u items hold nine tenths of their rows' weight\n", result[ROWS], COUNT);
}
