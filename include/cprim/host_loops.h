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
} cprim_host_function;

/* Each loop says which of these it uses. */
typedef struct cprim_host_work {
    void *out;
    const void *a, *b;
    size_t count, a_count, b_count;
    uint64_t first;
    void *state;
    uint8_t *sources;
    bool exclusive, descending, after_ties;
} cprim_host_work;

typedef void cprim_host_loop(const cprim_host_function *f, const cprim_host_work *work);

/* A library that expects another version calls the function through its pointer instead. */
enum { CPRIM_HOST_LOOPS_VERSION = 1 };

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

/* out[i] = f(first + i, ...) for i < count, where a points at CPRIM_MOST_PARAMETERS further arguments. */
CPRIM_HOST_INLINE void cprim_host_compute(cprim_host_function f, cprim_host_work w)
{
    const void *const *given = (const void *const *)w.a;
    uint64_t index;
    const void *arguments[] = {&index, given[0], given[1], given[2], given[3], given[4], given[5]};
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
    /* Compilers vectorise chains of integers, but regroup nothing else: that gets trees, to hide its latency.
     */
    if (f.is_exact && w.count >= 16) {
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
    for (; !f.is_exact && size <= 32 && (size_t)(end - item) >= 8 * size; item += 8 * size) {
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

/* Sorts a few items of a into out, stably. sources[i] is where in a out[i] came from. */
CPRIM_HOST_INLINE void cprim_host_sort(cprim_host_function f, cprim_host_work w)
{
    const size_t size = f.a_bytes;
    const char *items = (const char *)w.a;
    for (size_t i = 0; i < w.count; i++) {
        size_t place = i;
        for (; place > 0 &&
               cprim_host_precedes(f, w.descending, items + i * size, items + w.sources[place - 1] * size);
             place--)
            w.sources[place] = w.sources[place - 1];
        w.sources[place] = (uint8_t)i;
    }
    for (size_t i = 0; i < w.count; i++)
        memcpy((char *)w.out + i * size, items + w.sources[i] * size, size);
}

/* Merges a and b until out has count items or one of them ends. sources[i] is 1 where out[i] came from b, and
 * else 0. state points at two size_t, for how many items each gave. */
CPRIM_HOST_INLINE void cprim_host_merge(cprim_host_function f, cprim_host_work w)
{
    const size_t size = f.a_bytes;
    size_t i = 0, j = 0;
    while (i + j < w.count && i < w.a_count && j < w.b_count) {
        const char *a = (const char *)w.a + i * size, *b = (const char *)w.b + j * size;
        bool from_b = cprim_host_precedes(f, w.descending, b, a);
        /* Chosen by index, because compilers would branch, and half of the branches would be mispredicted. */
        const char *both[2] = {a, b};
        memcpy((char *)w.out + (i + j) * size, both[from_b], size);
        w.sources[i + j] = from_b;
        i += !from_b;
        j += from_b;
    }
    ((size_t *)w.state)[0] = i;
    ((size_t *)w.state)[1] = j;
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
