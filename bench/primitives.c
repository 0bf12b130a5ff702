/* For each primitive: the arrays that it needs, and its call through cprim's public API. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTES = 256, MOST_IN_EIGHT_ROWS = 8 * 150000 };

/* Takes room for an array between guard bytes, which are compared along with the results. */
static void *carve(bench_arena *arena, const bench_job *job, uint64_t count, cprim_type type)
{
    size_t width = width_of(type), start = arena->used + GUARD_BYTES;
    if (job->misaligned)
        start += (random_word(job->seed, start + (arena == &outputs)) % 16 | 1) * width;
    arena->used = ((start + count * width) / GUARD_BYTES + 2) * GUARD_BYTES;
    if (arena->used > arena->capacity)
        die("the row's arrays", "too large for their arena");
    return arena->base + start;
}

static void *add_input(bench_job *job, int slot, cprim_type type)
{
    void *data = carve(&inputs, job, job->n, type);
    job->in[slot] = CPRIM_IN_AS(data, job->n, type);
    job->bytes_read += job->n * width_of(type);
    return data;
}

static void add_items(bench_job *job, int slot, cprim_type type, bench_shape shape)
{
    item_recipe recipe = {shape, type, job->n, random_word(job->seed, slot)};
    machine->generate(add_input(job, slot, type), recipe);
}

static void add_room(bench_job *job, int slot, uint64_t count, cprim_type type)
{
    job->out[slot] = CPRIM_OUT_AS(carve(&outputs, job, count, type), count, type);
}

static void add_output(bench_job *job, int slot, uint64_t count, cprim_type type)
{
    add_room(job, slot, count, type);
    job->bytes_written += count * width_of(type);
}

/* The last segment is never empty. Equal rows round n down to a whole number of them. */
static void add_segments(bench_job *job)
{
    if (job->shape == EIGHT_ROWS && job->n > MOST_IN_EIGHT_ROWS)
        job->n = MOST_IN_EIGHT_ROWS;
    if (job->shape >= ROWS_32) {
        job->row_length = segment_length(job->shape, job->n, 0);
        job->n -= job->n % job->row_length;
    }
    int32_t *offsets = malloc((job->n + 1) * sizeof *offsets);
    if (!offsets)
        die("offsets", "out of memory");
    uint64_t count = 0;
    for (uint64_t at = 0; at < job->n && count < job->n; count++) {
        offsets[count] = (int32_t)at;
        at += segment_length(job->shape, job->n, random_word(job->seed, count));
    }
    offsets[count] = (int32_t)job->n;

    int32_t *copy = carve(&inputs, job, count + 1, CPRIM_I32);
    machine->copy(copy, offsets, (count + 1) * sizeof *offsets);
    machine->wait();
    free(offsets);
    job->offsets = copy;
    job->segments = count;
    job->bytes_read += job->row_length ? 0 : (count + 1) * sizeof *copy;
}

static void lay_output(bench_job *job)
{
    add_output(job, 0, job->n, job->row->second_type);
}

static void lay_reduce(bench_job *job)
{
    add_items(job, 0, job->row->type, job->shape);
    add_output(job, 0, job->segments, job->row->second_type);
}

static void lay_argmin(bench_job *job)
{
    lay_reduce(job);
    add_output(job, 1, job->segments, job->row->type);
}

static void lay_map(bench_job *job)
{
    add_items(job, 0, job->row->type, job->shape);
    lay_output(job);
}

static void lay_transform(bench_job *job)
{
    lay_map(job);
    if (job->row->op != CPRIM_CONVERT)
        add_items(job, 1, job->row->type, job->shape);
}

/* The shape is that of the indices. */
static void lay_permute(bench_job *job)
{
    add_items(job, 0, job->row->type, UNIFORM);
    add_items(job, 1, CPRIM_I32, job->shape);
    lay_output(job);
}

static void lay_merge(bench_job *job)
{
    cprim_type type = job->row->type;
    char *keys = add_input(job, 0, type);
    add_output(job, 0, job->n, type);
    job->split = job->n / 2;

    char *unsorted = job->out[0].data;
    size_t second = job->split * width_of(type);
    machine->generate(unsorted, (item_recipe){job->shape, type, job->n, job->seed});
    machine->sort(keys, unsorted, job->split, type);
    machine->sort(keys + second, unsorted + second, job->n - job->split, type);
}

static void add_values(bench_job *job)
{
    add_items(job, 1, job->row->second_type, UNIFORM);
    add_output(job, 1, job->n, job->row->second_type);
}

static void lay_merge_pairs(bench_job *job)
{
    lay_merge(job);
    add_values(job);
}

/* Float keys are normal, in segments too. */
static void add_keys(bench_job *job)
{
    add_items(job, 0, job->row->type, job->row->type >= CPRIM_F16 ? NORMAL : job->shape);
}

static void lay_sort(bench_job *job)
{
    add_keys(job);
    lay_output(job);
}

static void lay_sort_pairs(bench_job *job)
{
    add_keys(job);
    add_output(job, 0, job->n, job->row->type);
    add_values(job);
}

static void lay_topk(bench_job *job)
{
    add_keys(job);
    add_output(job, 0, K_OF(job->row), job->row->type);
    add_output(job, 1, K_OF(job->row), job->row->second_type);
}

static void add_results(bench_job *job, int slot, cprim_type type)
{
    add_room(job, slot, job->n, type);
    job->bytes_per_result += width_of(type);
}

/* The bits of the value that this share of uniform items lies below: f32, or an unsigned integer. */
static uint64_t bound_for(cprim_type type, double share)
{
    if (type != CPRIM_F32)
        return (uint64_t)ldexp(share, 8 * (int)width_of(type));
    uint64_t bits = 0;
    memcpy(&bits, &(float){(float)(255 * share - 127.5)}, sizeof(float));
    return bits;
}

static void add_condition(bench_job *job)
{
    add_items(job, 0, job->row->type, UNIFORM);
    if (job->row->flags & FLAGGED)
        add_items(job, 1, CPRIM_U8, job->shape);
    job->bounds[0] = bound_for(job->row->type, share_kept(job->shape));
}

static void lay_select(bench_job *job)
{
    add_condition(job);
    add_results(job, 0, job->row->type);
    add_output(job, COUNT_SLOT, 1, CPRIM_I32);
}

/* Between them, the parts take n items. */
static void lay_partition(bench_job *job)
{
    add_condition(job);
    add_output(job, 0, job->n, job->row->type);
    if (!(job->row->flags & ONE_OUTPUT))
        add_room(job, 1, job->n, job->row->type);
    add_output(job, COUNT_SLOT, 1, CPRIM_I32);
}

/* The last two parts share what the first leaves, which is at most about half. */
static void lay_partition3(bench_job *job)
{
    add_condition(job);
    job->bounds[1] = bound_for(job->row->type, (1 + share_kept(job->shape)) / 2);
    add_output(job, 0, job->n, job->row->type);
    add_room(job, 1, job->n / 2, job->row->type);
    add_room(job, 2, job->n / 2, job->row->type);
    add_output(job, COUNT_SLOT, 2, CPRIM_I32);
}

/* Keys in runs, and the first of each. The count comes last, as outputs lie in the order of their slots. */
static void add_runs(bench_job *job, cprim_type second_result)
{
    add_items(job, 0, job->row->type, job->shape);
    add_results(job, 0, job->row->type);
    if (second_result)
        add_results(job, 1, second_result);
    add_output(job, COUNT_SLOT, 1, CPRIM_I32);
}

static void lay_unique(bench_job *job)
{
    add_runs(job, CPRIM_NO_TYPE);
}

static void lay_encode(bench_job *job)
{
    add_runs(job, job->row->second_type);
}

static void lay_runs_of_pairs(bench_job *job)
{
    lay_encode(job);
    add_items(job, 1, job->row->second_type, UNIFORM);
}

static void lay_scan_by_key(bench_job *job)
{
    add_items(job, 0, job->row->type, job->shape);
    add_items(job, 1, job->row->second_type, UNIFORM);
    lay_output(job);
}

/* Peers that can only scan by key get room for keys, which they fill before they are timed. */
static void lay_segmented_scan(bench_job *job)
{
    lay_map(job);
    job->in[1] = CPRIM_IN_AS(carve(&inputs, job, job->n, CPRIM_U32), job->n, CPRIM_U32);
}

static void lay_dot(bench_job *job)
{
    lay_reduce(job);
    add_items(job, 1, job->row->type, job->shape);
}

/* A row's columns ascend. They lie round the diagonal of a banded matrix, and else anywhere. */
static void choose_columns(const bench_job *job, const int32_t *offsets, uint64_t width, int32_t *columns)
{
    for (uint64_t row = 0; row < job->segments; row++) {
        uint64_t begin = offsets[row], length = offsets[row + 1] - begin;
        for (uint64_t k = 0; k < length; k++) {
            uint64_t low = k * width / length, choices = (k + 1) * width / length - low;
            columns[begin + k] =
                (int32_t)(job->shape == BANDED ? row + k
                                               : low + random_word(~job->seed, begin + k) % choices);
        }
    }
}

/* The matrix is square, unless its band or its longest row needs more columns. x is 1, 2 or 3, so that sums
 * are exact and never -0. */
static void lay_spmv(bench_job *job)
{
    int32_t *offsets = malloc((job->segments + 1 + job->n) * sizeof *offsets);
    float *x = malloc((job->n + job->row_length) * sizeof *x);
    if (!offsets || !x)
        die("the matrix", "out of memory");
    machine->copy(offsets, job->offsets, (job->segments + 1) * sizeof *offsets);
    machine->wait();
    uint64_t width = job->segments + job->row_length;
    for (uint64_t row = 0; row < job->segments; row++)
        if (offsets[row + 1] - offsets[row] > (int64_t)width)
            width = offsets[row + 1] - offsets[row];
    int32_t *columns = offsets + job->segments + 1;
    choose_columns(job, offsets, width, columns);
    for (uint64_t i = 0; i < width; i++)
        x[i] = (float)(1 + random_word(job->seed + 1, i) % 3);

    lay_reduce(job);
    machine->copy(add_input(job, 1, CPRIM_I32), columns, job->n * sizeof *columns);
    float *vector = carve(&inputs, job, width, CPRIM_F32);
    machine->copy(vector, x, width * sizeof *x);
    machine->wait();
    job->in[2] = CPRIM_IN(vector, width);
    job->bytes_read += (width + (job->row_length ? job->segments + 1 : 0)) * sizeof *x;
    free(offsets);
    free(x);
}

static void lay_find(bench_job *job)
{
    add_items(job, 0, job->row->type, job->shape);
    add_output(job, 0, 1, job->row->second_type);
    job->bounds[0] = bound_for(job->row->type, 1 - K_OF(job->row) / 100.0);
    job->bytes_read = job->n * K_OF(job->row) / 100 * width_of(job->row->type);
}

static void lay_histogram(bench_job *job)
{
    bool is_image = job->row->flags & RGBA;
    job->n -= is_image ? job->n % (COLOURS + 1) : 0;
    add_items(job, 0, job->row->type, job->shape);
    add_output(job, 0, (uint64_t)K_OF(job->row) * (is_image ? COLOURS : 1), job->row->second_type);
}

/* The last bins are three times as wide as the first. */
static void lay_histogram_edges(bench_job *job)
{
    lay_histogram(job);
    const uint32_t bins = K_OF(job->row);
    const cprim_type type = job->row->type == CPRIM_F32 ? CPRIM_F32 : CPRIM_I32;
    union {
        float real;
        int32_t integer;
    } *edges = malloc((bins + 1) * sizeof *edges);
    if (!edges)
        die("edges", "out of memory");
    for (uint32_t i = 0; i <= bins; i++) {
        double part = (double)i / bins, edge = histogram_high(job) * part * (1 + part) / 2;
        if (type == CPRIM_F32)
            edges[i].real = (float)edge;
        else
            edges[i].integer = (int32_t)edge;
    }
    void *copy = carve(&inputs, job, bins + 1, type);
    machine->copy(copy, edges, (bins + 1) * sizeof *edges);
    machine->wait();
    free(edges);
    job->in[1] = CPRIM_IN_AS(copy, bins + 1, type);
    job->bytes_read += (bins + 1) * sizeof *edges;
}

/* Needles have the row's shape, and are sought among other items of that shape. Sorted ones, among uniform
 * items. */
static void lay_search(bench_job *job)
{
    cprim_type type = job->row->type;
    uint64_t count = K_OF(job->row) ? K_OF(job->row) : job->n;
    void *sorted = carve(&inputs, job, count, type), *needles = add_input(job, 1, type);
    bench_shape shape = job->shape == RISING ? UNIFORM : job->shape;
    machine->generate(
        needles,
        (item_recipe){shape, type, count, shape == ZIPF || shape == SIXTEEN_VALUES ? job->seed : ~job->seed});
    machine->sort(sorted, needles, count, type);
    machine->generate(needles, (item_recipe){job->shape, type, job->n, job->seed});
    job->in[0] = CPRIM_IN_AS(sorted, count, type);
    job->bytes_read += count * width_of(type);
    lay_output(job);
}

static void lay_segmented_search(bench_job *job)
{
    add_items(job, 0, job->row->type, UNIFORM);
    add_items(job, 1, job->row->type, UNIFORM);
    lay_output(job);
    cprim_in keys = job->in[0];
    require(cprim_segmented_sort(context, keys, cprim_offsets(CPRIM_IN(job->offsets, job->segments + 1)),
                                 CPRIM_OUT_AS((void *)keys.data, keys.count, keys.type), nullptr));
}

/* An input with an item for each segment. */
static cprim_out add_table(bench_job *job, int slot, cprim_type type)
{
    void *data = carve(&inputs, job, job->segments, type);
    job->in[slot] = CPRIM_IN_AS(data, job->segments, type);
    job->bytes_read += job->segments * width_of(type);
    return CPRIM_OUT_AS(data, job->segments, type);
}

/* The segments' lengths, which are read in place of their offsets. */
static cprim_out add_lengths(bench_job *job, int slot)
{
    job->bytes_read = 0;
    cprim_out lengths = add_table(job, slot, CPRIM_I32);
    require(cprim_transform(context, CPRIM_IN(job->offsets + 1, job->segments),
                            CPRIM_IN(job->offsets, job->segments), lengths, CPRIM_SUBTRACT, nullptr));
    return lengths;
}

static void lay_decode(bench_job *job)
{
    cprim_type type = job->row->type;
    add_lengths(job, 1);
    machine->generate(add_table(job, 0, type).data, (item_recipe){UNIFORM, type, job->segments, job->seed});
    add_output(job, 0, job->n, type);
}

/* table[i] = base + step * offsets[i] */
static void add_pointers(bench_job *job, int slot, const void *base, int64_t step, const int32_t *offsets)
{
    cprim_out table = add_table(job, slot, CPRIM_U64);
    require(cprim_transform(context, CPRIM_IN(offsets, job->segments), CPRIM_IN(&step, 1), table,
                            CPRIM_PRODUCT, nullptr));
    require(cprim_transform(context, job->in[slot], CPRIM_IN(&(uintptr_t){(uintptr_t)base}, 1), table,
                            CPRIM_SUM, nullptr));
}

/* The segments of the output come from buffers that lie in the opposite order, and so at other alignments. */
static void lay_batch_copy(bench_job *job)
{
    int32_t width = (int32_t)width_of(job->row->type);
    cprim_out sizes = add_lengths(job, 2);
    require(cprim_transform(context, job->in[2], CPRIM_IN(&width, 1), sizes, CPRIM_PRODUCT, nullptr));
    add_items(job, 3, job->row->type, UNIFORM);
    add_output(job, 0, job->n, job->row->type);
    add_pointers(job, 0, (const char *)job->in[3].data + job->n * width, -width, job->offsets + 1);
    add_pointers(job, 1, job->out[0].data, width, job->offsets);
}

void lay_out_job(bench_job *job)
{
    inputs.used = outputs.used = 0;
    job->segments = 1;
    if (job->shape >= MEAN_4)
        add_segments(job);
    primitives[job->row->primitive].lay_out(job);
    if (job->row->flags & IN_PLACE) {
        job->original = job->in[0].data;
        job->in[0].data = job->out[0].data;
    }
}

cprim_in left(const bench_job *job, int slot)
{
    return CPRIM_IN_AS(job->in[slot].data, job->split, job->in[slot].type);
}

cprim_in right(const bench_job *job, int slot)
{
    cprim_in in = job->in[slot];
    return CPRIM_IN_AS((const char *)in.data + job->split * width_of(in.type), in.count - job->split,
                       in.type);
}

static cprim_segments segments(const bench_job *job)
{
    return job->row_length ? cprim_rows(job->segments, job->row_length, 0)
                           : cprim_offsets(CPRIM_IN(job->offsets, job->segments + 1));
}

static cprim_condition condition(const bench_job *job, int which)
{
    return job->row->flags & FLAGGED
               ? cprim_flagged(job->in[1])
               : cprim_compared(CPRIM_LESS, CPRIM_IN_AS(&job->bounds[which], 1, job->row->type));
}

static const void *options_for(const bench_job *job)
{
    static const cprim_histogram_options image = {.channels = COLOURS + 1, .active_channels = COLOURS};
    return job->row->flags & RGBA ? &image : nullptr;
}

/* The arguments between the context and the options. */
#define CALL_UNARY job->in[0], job->out[0]
#define CALL_BINARY job->in[0], job->in[1], job->out[0]
#define CALL_WITH_OP CALL_UNARY, job->row->op
#define CALL_ARG CALL_UNARY, job->out[1]
#define CALL_PAIRS CALL_BINARY, job->out[1]
#define CALL_ARGSORT CALL_UNARY, CPRIM_NO_OUT
#define CALL_TOPK CALL_ARG, K_OF(job->row)
#define CALL_MERGE left(job, 0), right(job, 0), job->out[0]
#define CALL_MERGE_PAIRS left(job, 0), left(job, 1), right(job, 0), right(job, 1), job->out[0], job->out[1]
#define CALL_SEGMENTED_SORT job->in[0], segments(job), job->out[0]
#define CALL_SEGMENTED CALL_SEGMENTED_SORT, job->row->op
#define CALL_SEGMENTED_ARG CALL_SEGMENTED_SORT, job->out[1]
#define CALL_SEGMENTED_PAIRS job->in[0], job->in[1], segments(job), job->out[0], job->out[1]
#define CALL_SELECT job->in[0], condition(job, 0), job->out[0], CPRIM_NO_OUT, job->out[COUNT_SLOT]
#define CALL_PARTITION job->in[0], condition(job, 0), job->out[0], job->out[1], job->out[COUNT_SLOT]
#define CALL_PARTITION3                                                                                      \
    job->in[0], condition(job, 0), condition(job, 1), job->out[0], job->out[1], job->out[2],                 \
        job->out[COUNT_SLOT]
#define CALL_UNIQUE CALL_UNARY, job->out[COUNT_SLOT]
#define CALL_RUNS_OF_PAIRS CALL_PAIRS, job->out[COUNT_SLOT]
#define CALL_ENCODE CALL_ARG, CPRIM_NO_OUT, job->out[COUNT_SLOT]
#define CALL_REDUCE_BY_KEY CALL_RUNS_OF_PAIRS, job->row->op
#define CALL_FIND job->in[0], condition(job, 0), job->out[0]
#define CALL_HISTOGRAM_EVEN CALL_UNARY, CPRIM_IN(&(double){0}, 1), CPRIM_IN(&(double){histogram_high(job)}, 1)
#define CALL_SEGMENTED_SEARCH job->in[0], segments(job), job->in[1], segments(job), job->out[0]
#define CALL_DECODE CALL_BINARY, CPRIM_NO_OUT
#define CALL_BATCH_COPY job->in[0], job->in[1], job->in[2]
#define CALL_TRANSFORM CALL_BINARY, job->row->op
#define CALL_FILL CPRIM_IN_AS(&(uint64_t){FILL_PATTERN}, 1, job->row->type), job->out[0]
#define CALL_IOTA job->out[0]

#define DEFINE_CALL(name, lay_out, arguments)                                                                \
    static cprim_status call_##name(const bench_job *job)                                                    \
    {                                                                                                        \
        return cprim_##name(context, arguments, options_for(job));                                           \
    }
BENCH_PRIMITIVES(DEFINE_CALL)

#define PRIMITIVE_ENTRY(name, lay_out, ...) {#name, lay_out, call_##name},
#define USER_ENTRY(name, lay_out, call) {#name, lay_out, call_##call},
const bench_primitive primitives[PRIMITIVE_COUNT] = {BENCH_PRIMITIVES(PRIMITIVE_ENTRY)
                                                         BENCH_USER_PRIMITIVES(USER_ENTRY)};
