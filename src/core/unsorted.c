#include "core/unsorted.h"

#include <stdlib.h>
#include <string.h>

/* One place in all of a call's outputs: a key and its value or index must stay together. */
typedef struct result {
    const cprim_call *call;
    uint64_t place;
} result;

static size_t size_in(result r, cprim_role role)
{
    return cprim_size_of(r.call->operands[role].type);
}

static char *item_in(result r, cprim_role role)
{
    return (char *)r.call->operands[role].data + r.place * size_in(r, role);
}

static void copy_result(result to, result from)
{
    CPRIM_FOR_EACH_ROLE (role, to.call->present & CPRIM_OUTPUT_ROLES)
        memmove(item_in(to, role), item_in(from, role), size_in(to, role));
}

static int compare_bytes(result x, result y)
{
    CPRIM_FOR_EACH_ROLE (role, x.call->present & CPRIM_OUTPUT_ROLES) {
        int order = memcmp(item_in(x, role), item_in(y, role), size_in(x, role));
        if (order)
            return order;
    }
    return 0;
}

static int compare_results(const void *a, const void *b)
{
    const result *x = a, *y = b;
    int order = compare_bytes(*x, *y);
    return order ? order : (x->place > y->place) - (x->place < y->place);
}

static void list_in_order(result *list, const cprim_call *call, uint64_t first, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        list[i] = (result){call, first + i};
    qsort(list, count, sizeof *list, compare_results);
}

static void match_segment(const cprim_call *cpu, const cprim_call *gpu, uint64_t first, uint64_t count,
                          result *lists)
{
    result *wanted = lists, *got = lists + count;
    list_in_order(wanted, cpu, first, count);
    list_in_order(got, gpu, first, count);
    uint64_t missed = 0, wrong = CPRIM_NO_INDEX;
    for (uint64_t i = 0, j = 0; i < count || j < count;) {
        int order = i == count ? 1 : j == count ? -1 : compare_bytes(wanted[i], got[j]);
        if (order < 0)
            missed = wanted[i].place;
        if (order > 0)
            wrong = cprim_lesser(wrong, got[j].place);
        i += order <= 0;
        j += order >= 0;
    }
    if (wrong != CPRIM_NO_INDEX)
        copy_result((result){cpu, wrong}, (result){cpu, missed});
    for (uint64_t place = first; place < first + count; place++)
        if (place != wrong)
            copy_result((result){cpu, place}, (result){gpu, place});
}

bool cprim_match_unsorted(const cprim_call *cpu, const cprim_call *gpu)
{
    cprim_segment_view segments = cprim_view_segments(cpu);
    uint64_t most = cprim_lesser(cpu->k, segments.limit);
    if (most == 0)
        return true;
    result *lists = malloc(2 * most * sizeof *lists);
    if (!lists)
        return false;
    for (uint64_t s = 0; s < segments.count; s++) {
        uint64_t length = cprim_segment_end(&segments, s) - cprim_segment_begin(&segments, s);
        match_segment(cpu, gpu, s * cpu->k, cprim_lesser(cpu->k, length), lists);
    }
    free(lists);
    return true;
}
