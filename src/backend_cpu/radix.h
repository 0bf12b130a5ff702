/* A stable radix sort of one stretch of items, by one thread or by all, and the scratch that it works in. */
#ifndef CPRIM_CPU_RADIX_H
#define CPRIM_CPU_RADIX_H

#include "backend_cpu/ranks.h"

/* What one thread has counted in its part of a stretch. */
typedef struct cprim_cpu_tally {
    _Alignas(64) uint64_t buckets[CPRIM_CPU_BUCKETS];
    uint64_t in_any, in_all; /* the bits that are set in the ranks */
    uint64_t winners, ties;  /* for top-k */
} cprim_cpu_tally;

/* The bits that vary among the ranks that some parts have seen, and those set in all. */
uint64_t cprim_cpu_varying_bits(const cprim_cpu_tally *tallies, unsigned parts, uint64_t *in_all);

/* Items on their way from in to out, where either array may be in's, by way of spare. */
typedef struct cprim_cpu_sorter {
    cprim_cpu_layout layout;
    cprim_cpu_items in, out, spare;
    char *own_keys;           /* scratch for out's keys, if the call has no output for them */
    cprim_cpu_tally *tallies; /* one for each part of the longest stretch, if it has several */
} cprim_cpu_sorter;

/* The scratch of a sorter for a call that sorts so many of its items, and that sorter. */
size_t cprim_cpu_sorter_need(const cprim_call *call, uint64_t sorted);
bool cprim_cpu_open_sorter(cprim_context *ctx, const cprim_call *call, uint64_t sorted,
                           cprim_cpu_sorter *sorter);

/* The sorter of a stretch that begins at these places in the input, the outputs and scratch. */
cprim_cpu_sorter cprim_cpu_narrow_sorter(const cprim_cpu_sorter *whole, bool absolute_indices, uint64_t in,
                                         uint64_t out, uint64_t scratch);

/* Sorts the first count items: on the threads of team, or on the caller's if that is NULL. */
void cprim_cpu_radix_sort(const cprim_context *team, const cprim_cpu_sorter *sorter, uint64_t count);

#endif
