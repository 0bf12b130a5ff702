/* One pass of a large sort: items go to buckets that follow each other in order, and keep their order within
 * each. */
#ifndef CPRIM_CPU_BUCKETS_H
#define CPRIM_CPU_BUCKETS_H

#include "backend_cpu/ranks.h"

enum { CPRIM_CPU_MOST_BUCKETS = 512, CPRIM_CPU_CELLS = 4096, CPRIM_CPU_BURST_BYTES = 256 };

/* A word is clamped to the bounds, and its offset in them becomes a position of 32 bits: in proportion or, if
 * the keys crowd at one bound, as a logarithm. Buckets divide the positions evenly or, if the keys are not
 * spread so, follow a curve that is straight within each of many even cells. */
typedef struct cprim_cpu_bucket_map {
    cprim_cpu_bounds bounds;
    unsigned buckets;
    enum { CPRIM_CPU_EVEN, CPRIM_CPU_CURVED, CPRIM_CPU_CROWDED_LOW, CPRIM_CPU_CROWDED_HIGH } form;
    /* In 64ths of a bucket: where a cell starts, in the upper half, and how much it covers. */
    uint32_t cells[CPRIM_CPU_CELLS];
} cprim_cpu_bucket_map;

/* Gives a map with its bounds and buckets the form that suits a sample of words. */
typedef void cprim_cpu_map_fitting(size_t word_size, cprim_cpu_bucket_map *map, const char *words,
                                   size_t count);
CPRIM_DECLARE_PER_ISA(cprim_cpu_map_fitting, cprim_cpu_fit_map);

/* Finds each word's bucket. It reads and writes up to a whole vector of buckets. */
typedef void cprim_cpu_classification(size_t word_size, const cprim_cpu_bucket_map *map, const char *words,
                                      size_t count, uint32_t *buckets);
CPRIM_DECLARE_PER_ISA(cprim_cpu_classification, cprim_cpu_classify);

/* Advances next[bucket] for each item. If `to` has keys, the item goes to the place that it held before.
 * bursts is NULL, or room for one burst for each bucket and array, in which items may gather to be stored
 * past the caches. */
typedef void cprim_cpu_distribution(const cprim_cpu_layout *layout, const cprim_cpu_bucket_map *map,
                                    cprim_cpu_items to, cprim_cpu_items from, uint64_t count, uint64_t *next,
                                    char *bursts);
CPRIM_DECLARE_PER_ISA(cprim_cpu_distribution, cprim_cpu_distribute);

#endif
