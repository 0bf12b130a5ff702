/* Users' functions on the CPU. The work is cut into blocks here, and each block goes to one of the loops of
 * <cprim/host_loops.h>. */
#ifndef CPRIM_CPU_USER_H
#define CPRIM_CPU_USER_H

#include <cprim/host_loops.h>

#include "backend_cpu/backend.h"

/* A function with a loop for every job: its own, or else the library's. */
typedef struct cprim_cpu_function {
    cprim_host_function shape;
    cprim_host_loop *map, *compute, *fold, *scan, *sort, *merge, *search;
} cprim_cpu_function;

cprim_cpu_function cprim_cpu_function_of(const cprim_context *ctx, const cprim_call *call, cprim_duty duty);

/* out[i] = f(a[i], b[i]). out may be a or b. */
static inline void cprim_cpu_map(const cprim_cpu_function *f, void *out, const void *a, const void *b,
                                 size_t n)
{
    f->map(&f->shape, &(cprim_host_work){out, a, b, .count = n});
}

/* Room for a block of items that stays in L1. */
typedef struct cprim_cpu_block {
    alignas(64) char bytes[8192];
} cprim_cpu_block;

/* A power of two. */
static inline size_t cprim_cpu_block_items(size_t item_bytes)
{
    return sizeof(cprim_cpu_block) >> (64 - __builtin_clzll(cprim_greater(item_bytes, 4) - 1));
}

/* An input, which is an array or is computed. */
typedef struct cprim_cpu_source {
    const char *data; /* NULL if it is computed */
    size_t item_bytes;
    cprim_cpu_function function;
    const void *arguments[CPRIM_MOST_PARAMETERS];
} cprim_cpu_source;

cprim_cpu_source cprim_cpu_source_of(const cprim_context *ctx, const cprim_call *call, cprim_role role);

/* Items [first, first + n): in the array, or else computed into buffer. */
static inline const void *cprim_cpu_fetch(const cprim_cpu_source *in, uint64_t first, size_t n, void *buffer)
{
    if (in->data)
        return in->data + first * in->item_bytes;
    in->function.compute(&in->function.shape,
                         &(cprim_host_work){buffer, in->arguments, .count = n, .first = first});
    return buffer;
}

/* For the families of arithmetic, apart from argmin and argmax. */
cprim_roles cprim_cpu_fuses(const cprim_call *call);
const cprim_family_entry *cprim_cpu_user_entry(const cprim_call *call);

void cprim_cpu_user_transform(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_user_difference(cprim_context *ctx, const cprim_call *call);
size_t cprim_cpu_user_reduce_need(const cprim_context *ctx, const cprim_call *call);
void cprim_cpu_user_reduce(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_user_scan(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_user_by_key(cprim_context *ctx, const cprim_call *call);
size_t cprim_cpu_user_sort_need(const cprim_context *ctx, const cprim_call *call);
void cprim_cpu_user_sort(cprim_context *ctx, const cprim_call *call);
void cprim_cpu_user_merge(cprim_context *ctx, const cprim_call *call);

#endif
