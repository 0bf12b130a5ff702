/* The skeleton of select, partition, runs and the by-key folds. A chain goes over the input in stretches.
 * Each stretch marks some of its items and counts them, learns from the carry where its results begin, and
 * then writes them from the cache. */
#ifndef CPRIM_CPU_MARKS_H
#define CPRIM_CPU_MARKS_H

#include "backend_cpu/mark_loops.h"
#include "backend_cpu/writer.h"

enum { CPRIM_CPU_LONGEST_STRETCH = 1 << 15 };
typedef uint64_t cprim_cpu_marks[CPRIM_CPU_LONGEST_STRETCH / 64 + 1];

typedef struct cprim_cpu_marking {
    const cprim_call *call;
    const cprim_fault_sink *faults;
    const cprim_cpu_mark_loops *loops;
    cprim_cpu_streamer *stream;
    uint64_t stretch_items; /* the same on any number of threads */
    unsigned team;
    const cprim_context *ctx;
} cprim_cpu_marking;

cprim_cpu_marking cprim_cpu_plan_marking(const cprim_context *ctx, const cprim_call *call);

typedef struct cprim_cpu_stretch {
    const cprim_cpu_marking *plan;
    uint64_t begin;
    size_t n;
    uint64_t ahead; /* the first item to prefetch while writing; by default begin, which costs nothing */
} cprim_cpu_stretch;

static inline cprim_cpu_stretch cprim_cpu_stretch_of(const cprim_cpu_marking *plan, uint64_t begin,
                                                     uint64_t end)
{
    return (cprim_cpu_stretch){plan, begin, end - begin, begin};
}

/* cprim_cpu_take_carry, which also finds what to prefetch. */
void *cprim_cpu_await_stretch(cprim_cpu_stretch *s, const cprim_cpu_link *link);

/* Where to prefetch an array while writing the results of item begin + i. */
static inline uintptr_t cprim_cpu_ahead(const cprim_cpu_stretch *s, const cprim_operand *array, size_t i)
{
    return (uintptr_t)array->data + (s->ahead + i) * cprim_size_of(array->type);
}

static inline bool cprim_cpu_is_marked(const uint64_t *marks, size_t i)
{
    return marks[i / 64] >> i % 64 & 1;
}

/* Clears the last word's spare bits. */
static inline void cprim_cpu_trim_marks(uint64_t *marks, size_t n)
{
    if (n % 64)
        marks[n / 64] &= ((uint64_t)1 << n % 64) - 1;
}

/* Of the first n items; or CPRIM_NO_INDEX. */
static inline uint64_t cprim_cpu_last_mark(const uint64_t *marks, size_t n)
{
    for (size_t word = cprim_divide_up(n, 64); word-- > 0;)
        if (marks[word])
            return 64 * word + 63 - (unsigned)__builtin_clzll(marks[word]);
    return CPRIM_NO_INDEX;
}

/* The array that a condition looks at, and which of its items pass. */
typedef struct cprim_cpu_condition {
    cprim_operand tested;
    cprim_key_range range;
    const cprim_context *ctx; /* these three only with a user's predicate */
    const cprim_call *call;
    cprim_duty duty;
} cprim_cpu_condition;

cprim_cpu_condition cprim_cpu_condition_of(const cprim_context *ctx, const cprim_call *call, unsigned which);

void cprim_cpu_mark_passing(const cprim_cpu_mark_loops *loops, const cprim_cpu_condition *condition,
                            uint64_t begin, size_t n, uint64_t *marks);

/* Marks the first and the last item of each run of equal keys. */
void cprim_cpu_mark_runs(const cprim_cpu_stretch *s, const cprim_operand *keys, uint64_t *heads,
                         uint64_t *tails);

/* A stretch's count results, which go to out from place on. */
typedef struct cprim_cpu_results {
    const uint64_t *marks;
    uint64_t place, count;
} cprim_cpu_results;

/* False if an output is left out or too short, or gets nothing. cprim_cpu_check_room reports a short one. */
static inline bool cprim_cpu_takes(const cprim_operand *out, const cprim_cpu_results *results)
{
    return results->count && results->place + results->count <= out->count;
}

/* These write the marked items of an input, or their indices. */
void cprim_cpu_keep_items(const cprim_cpu_stretch *s, const cprim_cpu_results *results, cprim_role input,
                          cprim_role output);
void cprim_cpu_keep_indices(const cprim_cpu_stretch *s, const cprim_cpu_results *results);

/* Reports a fault unless each of these outputs that the call has can hold so many results. */
void cprim_cpu_check_room(const cprim_cpu_marking *plan, cprim_roles outputs, uint64_t results);
void cprim_cpu_write_count(const cprim_cpu_marking *plan, uint64_t i, uint64_t count);

#endif
