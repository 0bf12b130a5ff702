/* Top-k in one read. A pool collects the keys that pass a bar. When it is full, all but the best k leave, and
 * the bar moves up to the last of those. It keeps the input's order, which is what breaks ties. */
#ifndef CPRIM_CPU_POOL_H
#define CPRIM_CPU_POOL_H

#include "backend_cpu/words.h"

/* It heads a desk, and its arrays follow. An origin is as wide as a word. */
typedef struct cprim_cpu_pool {
    alignas(CPRIM_CPU_WIDEST) size_t k, count;
    int64_t bar; /* the highest word that passes */
    char *words, *origins, *sorted, *stack;
} cprim_cpu_pool;

/* From this count on a pool is full. */
static inline size_t cprim_cpu_pool_limit(size_t k)
{
    return 2 * k + cprim_lesser(32 * k, 256);
}

/* One that is not full can take four more vectors, or another pool's best. */
static inline size_t cprim_cpu_pool_capacity(size_t k)
{
    return cprim_cpu_pool_limit(k) + cprim_greater(k, CPRIM_CPU_WIDEST);
}

/* Offers keys [begin, end) to a pool. */
typedef void cprim_cpu_pool_filling(const cprim_cpu_layout *layout, cprim_cpu_pool *pool, const char *keys,
                                    uint64_t begin, uint64_t end);
CPRIM_DECLARE_PER_ISA(cprim_cpu_pool_filling, cprim_cpu_fill_pool);

/* Leaves no more than the best k. */
typedef void cprim_cpu_pool_trimming(size_t word_size, cprim_cpu_pool *pool);
CPRIM_DECLARE_PER_ISA(cprim_cpu_pool_trimming, cprim_cpu_trim_pool);

#endif
