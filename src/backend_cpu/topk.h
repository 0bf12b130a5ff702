/* The two ways to find a top-k's winners. Each writes the best k of a sorter's first count items to its
 * output, in the input's order, for 0 < k < count. */
#ifndef CPRIM_CPU_TOPK_H
#define CPRIM_CPU_TOPK_H

#include "backend_cpu/sorter.h"

/* For up to CPRIM_CPU_MOST_POOLED winners among up to 2^32 items, on desks of this size. */
enum { CPRIM_CPU_MOST_POOLED = 8192 };
size_t cprim_cpu_pools_room(size_t key_size, uint64_t k);
void cprim_cpu_select_by_pools(const cprim_cpu_sorter *sorter, uint64_t count, uint64_t k);

void cprim_cpu_select_by_digits(const cprim_cpu_sorter *sorter, uint64_t count, uint64_t k);

#endif
