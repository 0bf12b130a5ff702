/* A stable sort of one stretch of items, by one thread or by all, and the scratch that it works in. */
#ifndef CPRIM_CPU_SORTER_H
#define CPRIM_CPU_SORTER_H

#include "backend_cpu/batch.h"

/* Items on their way from in to out, where either array may be in's, by way of spare. */
typedef struct cprim_cpu_sorter {
    cprim_cpu_layout layout;
    cprim_cpu_items in, out, spare;
    char *own_keys; /* scratch for out's keys, if the call has no output for them */
    /* The desks of the threads that may work on it, of which the caller's is the first. */
    char *desks;
    size_t desk_bytes;
    unsigned threads;
} cprim_cpu_sorter;

/* A call on so few items takes no scratch. Its first `kept` items go to its outputs. */
bool cprim_cpu_is_tiny(const cprim_call *call);
void cprim_cpu_sort_tiny(const cprim_context *ctx, const cprim_call *call, size_t kept);

/* The scratch of a sorter for a call that sorts so many of its items, and that sorter. Its desks have at
 * least desk_bytes. */
size_t cprim_cpu_sorter_need(const cprim_call *call, uint64_t sorted, size_t desk_bytes);
bool cprim_cpu_open_sorter(cprim_context *ctx, const cprim_call *call, uint64_t sorted, size_t desk_bytes,
                           cprim_cpu_sorter *sorter);

/* The sorter of a stretch that begins at these places in the input, the outputs and scratch. */
cprim_cpu_sorter cprim_cpu_narrow_sorter(const cprim_cpu_sorter *whole, bool absolute_indices, uint64_t in,
                                         uint64_t out, uint64_t scratch);

/* Leaves a sorter to one of its threads, unless that is CPRIM_CPU_ALL_THREADS. */
void cprim_cpu_assign_sorter(cprim_cpu_sorter *sorter, unsigned thread);

static inline char *cprim_cpu_desk(const cprim_cpu_sorter *sorter, unsigned thread)
{
    return sorter->desks + thread * sorter->desk_bytes;
}

/* Into how many parts, of at least `least` items, the sorter's threads cut a pass. */
static inline unsigned cprim_cpu_sorter_parts(const cprim_cpu_sorter *sorter, uint64_t count, uint64_t least)
{
    return (unsigned)cprim_greater(cprim_lesser(sorter->threads, count / least), 1);
}

/* Items [begin, begin + count) of a sorter, and the array that they lie in now. */
typedef struct cprim_cpu_stretch {
    const cprim_cpu_sorter *sorter;
    enum cprim_cpu_array { CPRIM_CPU_IN, CPRIM_CPU_OUT, CPRIM_CPU_SPARE } from;
    uint64_t begin, count;
    bool lopsided;  /* a sample misled the pass that made it */
    bool countless; /* counting frequent keys did not pay there */
} cprim_cpu_stretch;

static inline cprim_cpu_items cprim_cpu_items_in(const cprim_cpu_stretch *s, enum cprim_cpu_array array,
                                                 uint64_t skipped)
{
    const cprim_cpu_sorter *sorter = s->sorter;
    return cprim_cpu_skip(&sorter->layout,
                          array == CPRIM_CPU_IN    ? sorter->in
                          : array == CPRIM_CPU_OUT ? sorter->out
                                                   : sorter->spare,
                          s->begin + skipped);
}

/* The keys alone, which all three arrays have. */
static inline char *cprim_cpu_keys_in(const cprim_cpu_stretch *s, enum cprim_cpu_array array,
                                      uint64_t skipped)
{
    const cprim_cpu_sorter *sorter = s->sorter;
    char *keys = array == CPRIM_CPU_IN    ? sorter->in.keys
                 : array == CPRIM_CPU_OUT ? sorter->out.keys
                                          : sorter->spare.keys;
    return keys + (s->begin + skipped) * sorter->layout.key_size;
}

/* Where the items end up. Keys that the call does not output go nowhere. */
static inline cprim_cpu_items cprim_cpu_results(const cprim_cpu_stretch *s, uint64_t skipped)
{
    cprim_cpu_items results = cprim_cpu_items_in(s, CPRIM_CPU_OUT, skipped);
    results.keys = s->sorter->own_keys ? nullptr : results.keys;
    return results;
}

/* Never out after in, for they may be one array. */
static inline enum cprim_cpu_array cprim_cpu_array_after(enum cprim_cpu_array array)
{
    return array == CPRIM_CPU_SPARE ? CPRIM_CPU_OUT : CPRIM_CPU_SPARE;
}

void cprim_cpu_sort_stretch(cprim_cpu_stretch s);

/* Each of these sorts a stretch that suits it, and tells whether it did. */
bool cprim_cpu_sort_if_ordered(const cprim_cpu_stretch *s);
bool cprim_cpu_sort_if_narrow(const cprim_cpu_stretch *s);
bool cprim_cpu_sort_if_repetitive(const cprim_cpu_stretch *s);

#endif
