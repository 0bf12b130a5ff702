/* The CPU backend's inner loops over a user's function. The macros of <cprim/define.h> compile them into the
 * user's program with the function inlined, and the library has a copy that calls it through its pointer.
 * Programs have no need to name anything here. */
#ifndef CPRIM_HOST_LOOPS_H
#define CPRIM_HOST_LOOPS_H

#include <cprim/function.h>
#include <string.h>

/* What a loop knows of its function. In the macros' copies these are constants. */
typedef struct cprim_host_function {
    void (*call)(void *result, const void *const *arguments);
    /* Copies a result. The macros' does so by its type, which lets compilers keep a struct's fields apart. */
    void *(*copy)(void *to, const void *from, size_t bytes);
    size_t result_bytes, a_bytes, b_bytes;
    bool is_exact; /* its results are integers, so no grouping changes them */
    bool is_struct;
} cprim_host_function;

/* Each loop says which of these it uses. */
typedef struct cprim_host_work {
    void *out;
    const void *a, *b;
    size_t count, a_count, b_count;
    uint64_t first;
    void *state;
    uint16_t *sources;
    bool exclusive, descending, after_ties, sums;
} cprim_host_work;

typedef void cprim_host_loop(const cprim_host_function *f, const cprim_host_work *work);

/* A library that expects another version calls the function through its pointer instead. */
enum { CPRIM_HOST_LOOPS_VERSION = 2 };

/* Those that a kind of function has no use for are NULL. Where there are two, the second needs AVX2. */
typedef struct cprim_host_loops {
    uint64_t version;
    cprim_host_loop *map[2], *compute[2], *fold[2], *scan, *sort, *merge, *search;
} cprim_host_loops;

#define CPRIM_HOST_INLINE static inline __attribute__((always_inline))
#ifdef __clang__
#define CPRIM_HOST_INDEPENDENT
#else
#define CPRIM_HOST_INDEPENDENT _Pragma("GCC ivdep")
#endif

/* Room for any item. */
typedef struct cprim_host_item {
    unsigned char bytes[CPRIM_MOST_USER_BYTES] __attribute__((aligned(CPRIM_MOST_USER_ALIGNMENT)));
} cprim_host_item;

/* out may be a or b. */
CPRIM_HOST_INLINE void cprim_host_apply(cprim_host_function f, void *out, const void *a, const void *b)
{
    const void *arguments[2] = {a, b};
    cprim_host_item result;
    f.call(&result, arguments);
    f.copy(out, &result, f.result_bytes);
}

CPRIM_HOST_INLINE bool cprim_host_precedes(cprim_host_function f, bool descending, const void *a,
                                           const void *b)
{
    const void *arguments[2] = {descending ? b : a, descending ? a : b};
    bool result;
    f.call(&result, arguments);
    return result;
}

/* out[i] = f(a[i], b[i]) for i < count. For a function of one operand, b is a. out may be a or b. */
CPRIM_HOST_INLINE void cprim_host_map(cprim_host_function f, cprim_host_work w)
{
    CPRIM_HOST_INDEPENDENT
    for (size_t i = 0; i < w.count; i++)
        cprim_host_apply(f, (char *)w.out + i * f.result_bytes, (const char *)w.a + i * f.a_bytes,
                         (const char *)w.b + i * f.b_bytes);
}

/* out[i] = f(first + i, ...) for i < count, where a points at CPRIM_MOST_PARAMETERS further arguments. With
 * `sums`, which needs integers of 4 or 8 bytes, *out is instead their sum. */
CPRIM_HOST_INLINE void cprim_host_compute(cprim_host_function f, cprim_host_work w)
{
    const void *const *given = (const void *const *)w.a;
    uint64_t index;
    const void *arguments[] = {&index, given[0], given[1], given[2], given[3], given[4], given[5]};
    if (w.sums && f.is_exact && f.result_bytes >= 4) {
        uint32_t narrow_sum = 0, narrow;
        uint64_t wide_sum = 0, wide;
        for (size_t i = 0; i < w.count; i++) {
            cprim_host_item item;
            index = w.first + i;
            f.call(&item, arguments);
            if (f.result_bytes == 4)
                narrow_sum += *(uint32_t *)memcpy(&narrow, &item, 4);
            else
                wide_sum += *(uint64_t *)memcpy(&wide, &item, 8);
        }
        if (f.result_bytes == 4)
            memcpy(w.out, &narrow_sum, 4);
        else
            memcpy(w.out, &wide_sum, 8);
        return;
    }
    CPRIM_HOST_INDEPENDENT
    for (size_t i = 0; i < w.count; i++) {
        index = w.first + i;
        f.call((char *)w.out + i * f.result_bytes, arguments);
    }
}

/* *out = the total of four items. */
CPRIM_HOST_INLINE void cprim_host_fold_four(cprim_host_function f, void *out, const char *items)
{
    cprim_host_item right;
    cprim_host_apply(f, out, items, items + f.result_bytes);
    cprim_host_apply(f, &right, items + 2 * f.result_bytes, items + 3 * f.result_bytes);
    cprim_host_apply(f, out, out, &right);
}

/* *out = a[0] op ... op a[count - 1], for at least one item. */
CPRIM_HOST_INLINE void cprim_host_fold(cprim_host_function f, cprim_host_work w)
{
    const size_t size = f.result_bytes, quarter = w.count / 4 * size;
    const char *item = (const char *)w.a, *end = item + w.count * size;
    cprim_host_item total;
    f.copy(&total, item, size);
    item += size;
    /* Compilers vectorise chains of integers, also in structs. Floats get trees, to hide their latency. */
    const bool has_chains = f.is_exact || f.is_struct;
    if (has_chains && size <= 32 && w.count >= 16) {
        cprim_host_item second, third, fourth;
        f.copy(&second, item - size + quarter, size);
        f.copy(&third, item - size + 2 * quarter, size);
        f.copy(&fourth, item - size + 3 * quarter, size);
        for (size_t i = 1; i < w.count / 4; i++, item += size) {
            cprim_host_apply(f, &total, &total, item);
            cprim_host_apply(f, &second, &second, item + quarter);
            cprim_host_apply(f, &third, &third, item + 2 * quarter);
            cprim_host_apply(f, &fourth, &fourth, item + 3 * quarter);
        }
        cprim_host_apply(f, &total, &total, &second);
        cprim_host_apply(f, &third, &third, &fourth);
        cprim_host_apply(f, &total, &total, &third);
        item += 3 * quarter;
    }
    for (; !has_chains && (size_t)(end - item) >= 8 * size; item += 8 * size) {
        cprim_host_item left, right;
        cprim_host_fold_four(f, &left, item);
        cprim_host_fold_four(f, &right, item + 4 * size);
        cprim_host_apply(f, &left, &left, &right);
        cprim_host_apply(f, &total, &total, &left);
    }
    for (; item < end; item += size)
        cprim_host_apply(f, &total, &total, item);
    f.copy(w.out, &total, size);
}

/* Scans n items on from *total. They are joined to each other first, so that only one operation of the group
 * waits for the group before. */
CPRIM_HOST_INLINE void cprim_host_scan_group(cprim_host_function f, bool exclusive, size_t n, char *out,
                                             const char *items, cprim_host_item *total)
{
    const size_t size = f.result_bytes;
    cprim_host_item before, own, item;
    f.copy(&before, total, size);
    for (size_t i = 0; i < n; i++) {
        f.copy(i ? &item : &own, items + i * size, size);
        if (i)
            cprim_host_apply(f, &own, &own, &item);
        if (exclusive)
            f.copy(out + i * size, total, size);
        cprim_host_apply(f, total, &before, &own);
        if (!exclusive)
            f.copy(out + i * size, total, size);
    }
}

CPRIM_HOST_INLINE void cprim_host_scan_as(cprim_host_function f, cprim_host_work w, bool exclusive)
{
    const size_t size = f.result_bytes, group = 4;
    cprim_host_item total;
    f.copy(&total, w.state, size);
    size_t i = 0;
    for (; size <= 8 && i + group <= w.count; i += group)
        cprim_host_scan_group(f, exclusive, group, (char *)w.out + i * size, (const char *)w.a + i * size,
                              &total);
    for (; i < w.count; i++)
        cprim_host_scan_group(f, exclusive, 1, (char *)w.out + i * size, (const char *)w.a + i * size,
                              &total);
    f.copy(w.state, &total, size);
}

/* out[i] = *state op a[0] op ... op a[i] for i < count, or if exclusive without a[i]. *state becomes the
 * total. out may be a. */
CPRIM_HOST_INLINE void cprim_host_scan(cprim_host_function f, cprim_host_work w)
{
    if (w.exclusive)
        cprim_host_scan_as(f, w, true);
    else
        cprim_host_scan_as(f, w, false);
}

/* A merge numbers its items on from a into b. This is how far b lies from where that would put it. */
CPRIM_HOST_INLINE uintptr_t cprim_host_gap(cprim_host_function f, cprim_host_work w)
{
    return (uintptr_t)w.b - (uintptr_t)w.a - w.a_count * f.a_bytes;
}

CPRIM_HOST_INLINE const void *cprim_host_merged(cprim_host_function f, cprim_host_work w, size_t source,
                                                uintptr_t gap)
{
    return (const void *)((uintptr_t)w.a + source * f.a_bytes + gap);
}

CPRIM_HOST_INLINE bool cprim_host_b_goes_first(cprim_host_function f, cprim_host_work w, size_t i, size_t j)
{
    return cprim_host_precedes(f, w.descending, cprim_host_merged(f, w, j, cprim_host_gap(f, w)),
                               cprim_host_merged(f, w, i, 0));
}

/* out[to] = item j if from_b, and else item i. Chosen by a mask, because compilers would branch, and half of
 * the branches would be mispredicted. */
CPRIM_HOST_INLINE void cprim_host_take(cprim_host_function f, cprim_host_work w, size_t to, bool from_b,
                                       size_t i, size_t j)
{
    const size_t mask = 0 - (size_t)from_b, source = i + ((j - i) & mask);
    memcpy((char *)w.out + to * f.a_bytes, cprim_host_merged(f, w, source, cprim_host_gap(f, w) & mask),
           f.a_bytes);
    if (w.sources)
        w.sources[to] = (uint16_t)source;
}

/* Merges all of a and b, which have at most 2^16 items. Unless sources is NULL, sources[i] is the number of
 * out[i]. It works from both ends at once, as each step waits for the one before. */
CPRIM_HOST_INLINE void cprim_host_merge(cprim_host_function f, cprim_host_work w)
{
    const size_t count = w.a_count + w.b_count;
    size_t i = 0, j = w.a_count, a_end = j, b_end = count, done = 0;
    while (i < a_end && j < b_end)
        for (const size_t until = done + (a_end - i < b_end - j ? a_end - i : b_end - j); done < until;
             done++) {
            const bool first_is_b = cprim_host_b_goes_first(f, w, i, j);
            const bool last_is_a = cprim_host_b_goes_first(f, w, a_end - 1, b_end - 1);
            cprim_host_take(f, w, done, first_is_b, i, j);
            cprim_host_take(f, w, count - 1 - done, !last_is_a, a_end - 1, b_end - 1);
            i += !first_is_b, j += first_is_b;
            a_end -= last_is_a, b_end -= !last_is_a;
        }
    /* Only a comparator that is no order lets both ends take one item. The front then goes on alone, so that
     * none is lost. */
    if (i > a_end || j > b_end)
        a_end = w.a_count, b_end = count;
    for (; i < a_end || j < b_end; done++) {
        const bool from_b = i == a_end || (j < b_end && cprim_host_b_goes_first(f, w, i, j));
        cprim_host_take(f, w, done, from_b, i, j);
        i += !from_b, j += from_b;
    }
}

enum { CPRIM_HOST_MOST_SORTED = 1024 };

/* Sorts up to that many items of state into out, stably, and spoils state. Unless sources is NULL, sources[i]
 * is where out[i] came from. */
CPRIM_HOST_INLINE void cprim_host_sort(cprim_host_function f, cprim_host_work w)
{
    const size_t size = f.a_bytes;
    char *from = (char *)w.state, *to = (char *)w.out;
    uint16_t taken[CPRIM_HOST_MOST_SORTED];
    for (size_t i = 0; w.sources && i < w.count; i++)
        w.sources[i] = (uint16_t)i;
    for (size_t width = 1; width < w.count; width *= 2) {
        for (size_t first = 0; first < w.count; first += 2 * width) {
            const size_t count = w.count - first < 2 * width ? w.count - first : 2 * width;
            cprim_host_work pair = w;
            pair.a_count = count < width ? count : width, pair.b_count = count - pair.a_count;
            pair.a = from + first * size, pair.b = from + (first + pair.a_count) * size;
            pair.out = to + first * size, pair.sources = w.sources ? taken + first : w.sources;
            cprim_host_merge(f, pair);
        }
        for (size_t i = 0; w.sources && i < w.count; i++)
            taken[i] = w.sources[(i & (0 - 2 * width)) + taken[i]];
        if (w.sources)
            memcpy(w.sources, taken, w.count * sizeof *taken);
        char *merged = to;
        to = from, from = merged;
    }
    if (from != w.out)
        memcpy(w.out, from, w.count * size);
}

/* For i < count, the uint64_t out[i] = how many of a's a_count items go before b[i], with or without its
 * ties. The searches advance together, so that their cache misses overlap. */
CPRIM_HOST_INLINE void cprim_host_search(cprim_host_function f, cprim_host_work w)
{
    const size_t size = f.a_bytes;
    uint64_t *places = (uint64_t *)w.out;
    memset(places, 0, w.count * sizeof *places);
    for (size_t left = w.a_count; left; left /= 2)
        for (size_t i = 0; i < w.count; i++) {
            const char *probe = (const char *)w.a + (places[i] + (left - 1) / 2) * size;
            const char *needle = (const char *)w.b + i * size;
            bool is_before =
                cprim_host_precedes(f, w.descending != w.after_ties, probe, needle) != w.after_ties;
            places[i] += is_before * ((left + 1) / 2);
        }
}

#endif
