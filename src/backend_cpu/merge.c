/* Merge: each share of the output finds its inputs on the merge path. */
#include <string.h>

#include "backend_cpu/backend.h"
#include "core/order.h"

typedef struct merge {
    const char *a, *b, *a_values, *b_values;
    char *out, *out_values;
    uint64_t a_count, b_count;
    size_t key_size, value_size;
    cprim_order order;
} merge;

CPRIM_ALWAYS_INLINE bool precedes(const merge *job, size_t key_size, uint64_t x, uint64_t y)
{
    uint64_t sign = (uint64_t)1 << (8 * key_size - 1);
    return cprim_order_key(&job->order, x, sign) < cprim_order_key(&job->order, y, sign);
}

/* How many of the first outputs come from a. */
static uint64_t split(const merge *job, uint64_t outputs)
{
    size_t size = job->key_size;
    uint64_t low = outputs - cprim_lesser(outputs, job->b_count), high = cprim_lesser(outputs, job->a_count);
    while (low < high) {
        uint64_t i = low + (high - low) / 2;
        if (precedes(job, size, cprim_load_bits(job->b, size, outputs - 1 - i),
                     cprim_load_bits(job->a, size, i)))
            high = i;
        else
            low = i + 1;
    }
    return low;
}

/* Continues from a[i] and b[j] until there are end outputs. It takes the job by value so that no store can
 * be thought to change it. */
CPRIM_ALWAYS_INLINE void merge_sized(merge job, size_t key_size, size_t value_size, uint64_t i, uint64_t j,
                                     uint64_t end)
{
    while (i + j < end && i < job.a_count && j < job.b_count) {
        uint64_t x = cprim_load_bits(job.a, key_size, i), y = cprim_load_bits(job.b, key_size, j);
        bool from_b = precedes(&job, key_size, y, x);
        cprim_store_bits(job.out, key_size, i + j, from_b ? y : x);
        if (value_size)
            memcpy(job.out_values + (i + j) * value_size,
                   from_b ? job.b_values + j * value_size : job.a_values + i * value_size, value_size);
        i += !from_b;
        j += from_b;
    }
    size_t rest = end - i - j;
    if (rest == 0)
        return;
    bool from_b = i == job.a_count;
    uint64_t from = from_b ? j : i;
    memcpy(job.out + (i + j) * key_size, (from_b ? job.b : job.a) + from * key_size, rest * key_size);
    if (value_size)
        memcpy(job.out_values + (i + j) * value_size,
               (from_b ? job.b_values : job.a_values) + from * value_size, rest * value_size);
}

CPRIM_ALWAYS_INLINE void merge_with_key_size(const merge *job, size_t key_size, uint64_t i, uint64_t j,
                                             uint64_t end)
{
    switch (job->value_size) {
    case 0: merge_sized(*job, key_size, 0, i, j, end); break;
    case 1: merge_sized(*job, key_size, 1, i, j, end); break;
    case 2: merge_sized(*job, key_size, 2, i, j, end); break;
    case 4: merge_sized(*job, key_size, 4, i, j, end); break;
    case 8: merge_sized(*job, key_size, 8, i, j, end); break;
    default: merge_sized(*job, key_size, job->value_size, i, j, end);
    }
}

static void merge_share(const void *erased, uint64_t begin, uint64_t end)
{
    const merge *job = erased;
    uint64_t i = split(job, begin);
    switch (job->key_size) {
    case 1: merge_with_key_size(job, 1, i, begin - i, end); break;
    case 2: merge_with_key_size(job, 2, i, begin - i, end); break;
    case 4: merge_with_key_size(job, 4, i, begin - i, end); break;
    default: merge_with_key_size(job, 8, i, begin - i, end);
    }
}

void cprim_cpu_merge(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *arrays = call->operands;
    merge job = {.a = arrays[CPRIM_ROLE_IN].data,
                 .b = arrays[CPRIM_ROLE_IN_B].data,
                 .a_values = arrays[CPRIM_ROLE_VALUES].data,
                 .b_values = arrays[CPRIM_ROLE_VALUES_B].data,
                 .out = arrays[CPRIM_ROLE_OUT].data,
                 .out_values = arrays[CPRIM_ROLE_OUT_VALUES].data,
                 .a_count = arrays[CPRIM_ROLE_IN].count,
                 .b_count = arrays[CPRIM_ROLE_IN_B].count,
                 .key_size = cprim_size_of(arrays[CPRIM_ROLE_IN].type),
                 .value_size = cprim_size_of(arrays[CPRIM_ROLE_VALUES].type),
                 .order = cprim_sort_order(arrays[CPRIM_ROLE_IN].type, call->descending)};
    cprim_cpu_for_shares(ctx, call->count, merge_share, &job);
}
