/* The merge of one tile of the output. */
#ifndef CPRIM_CPU_MERGE_TILE_H
#define CPRIM_CPU_MERGE_TILE_H

#include "backend_cpu/ranks.h"

enum { CPRIM_CPU_MERGE_TILE = 2048 };

/* What is left of an input, and how much of that belongs to the tile. */
typedef struct cprim_cpu_merge_input {
    cprim_cpu_items items;
    uint64_t left;
    size_t taken;
} cprim_cpu_merge_input;

/* One item at a time, which is best for a few. */
void cprim_cpu_merge_items(const cprim_cpu_layout *layout, const cprim_cpu_merge_input *a,
                           const cprim_cpu_merge_input *b, cprim_cpu_items out);

/* By vectors, where each input has some items. It may take fewer, but not none. */
typedef void cprim_cpu_tile_merge(const cprim_cpu_layout *layout, cprim_cpu_merge_input *a,
                                  cprim_cpu_merge_input *b, cprim_cpu_items out);
CPRIM_DECLARE_PER_ISA(cprim_cpu_tile_merge, cprim_cpu_merge_tile);

#endif
