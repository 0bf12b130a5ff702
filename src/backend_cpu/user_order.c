/* Sort and merge by a user's comparator. One that is not a strict weak order gives unspecified contents, but
 * never an access outside the arrays. */
#include "backend_cpu/user.h"

/* Keys, and the values or indices that go with them. */
typedef struct pairs {
    char *keys, *values;
} pairs;

typedef struct ordering {
    const cprim_call *call;
    cprim_cpu_function less;
    size_t key_size, value_size;
    pairs sides[2]; /* a sort's output, and its scratch */
} ordering;

typedef struct merging {
    const ordering *job;
    pairs a, b, out;
    uint64_t a_count, b_count;
} merging;

static pairs pairs_in(const cprim_call *call, cprim_role keys, cprim_role values)
{
    return (pairs){call->operands[keys].data, call->operands[values].data};
}

static pairs from(const ordering *job, pairs all, uint64_t i)
{
    if (i)
        all.keys += i * job->key_size;
    if (i && all.values)
        all.values += i * job->value_size;
    return all;
}

static void copy_pairs(const ordering *job, pairs to, pairs source, uint64_t n)
{
    if (n && to.keys != source.keys)
        memcpy(to.keys, source.keys, n * job->key_size);
    if (n && source.values && to.values && to.values != source.values)
        memcpy(to.values, source.values, n * job->value_size);
}

CPRIM_ALWAYS_INLINE void move_values_sized(merging m, size_t size, const uint16_t *sources)
{
    const uintptr_t a = (uintptr_t)m.a.values, gap = (uintptr_t)m.b.values - a - m.a_count * size;
#pragma GCC unroll 4
    for (size_t i = 0; i < m.a_count + m.b_count; i++)
        memcpy(m.out.values + i * size,
               (const char *)(a + sources[i] * size + (gap & -(uintptr_t)(sources[i] >= m.a_count))), size);
}

static void move_values(const merging *m, const uint16_t *sources)
{
    if (!sources)
        return;
    switch (m->job->value_size) {
    case 4: move_values_sized(*m, 4, sources); break;
    case 8: move_values_sized(*m, 8, sources); break;
    default: move_values_sized(*m, m->job->value_size, sources);
    }
}

static void skip(merging *m, uint64_t of_a, uint64_t of_b)
{
    *m = (merging){m->job,
                   from(m->job, m->a, of_a),
                   from(m->job, m->b, of_b),
                   from(m->job, m->out, of_a + of_b),
                   m->a_count - of_a,
                   m->b_count - of_b};
}

/* How many of the first n results come from a. */
static uint64_t split(const merging *m, uint64_t n)
{
    const ordering *job = m->job;
    uint64_t low = n - cprim_lesser(n, m->b_count), high = cprim_lesser(n, m->a_count);
    while (low < high) {
        uint64_t i = low + (high - low) / 2;
        if (cprim_host_precedes(job->less.shape, job->call->descending, from(job, m->b, n - 1 - i).keys,
                                from(job, m->a, i).keys))
            high = i;
        else
            low = i + 1;
    }
    return low;
}

/* Writes the first n results. Not inlined, so that its buffer is not at each level of a sort's recursion. */
__attribute__((noinline)) static void merge(merging m, uint64_t n)
{
    enum { TILE = 4096 };
    const ordering *job = m.job;
    uint16_t room[TILE], *sources = job->value_size ? room : nullptr;
    for (uint64_t count; (count = cprim_lesser(n, TILE)); n -= count) {
        merging tile = m;
        tile.a_count = split(&m, count);
        tile.b_count = count - tile.a_count;
        if (tile.a_count && tile.b_count) {
            job->less.merge(&job->less.shape,
                            &(cprim_host_work){m.out.keys, m.a.keys, m.b.keys, count, tile.a_count,
                                               tile.b_count, .sources = sources,
                                               .descending = job->call->descending});
            move_values(&tile, sources);
        } else {
            copy_pairs(job, m.out, tile.a_count ? m.a : m.b, count);
        }
        skip(&m, tile.a_count, tile.b_count);
    }
}

/* Writes results [begin, end), from where they start on the merge path. */
static void merge_part(const void *erased, unsigned, uint64_t begin, uint64_t end)
{
    merging m = *(const merging *)erased;
    uint64_t of_a = split(&m, begin);
    skip(&m, of_a, begin - of_a);
    merge(m, end - begin);
}

/* Merging an item takes about as long as reading this many bytes. */
enum { MERGE_BYTES = 48 };

static ordering ordering_of(const cprim_context *ctx, const cprim_call *call, cprim_role values)
{
    return (ordering){call, cprim_cpu_function_of(ctx, call, CPRIM_DUTY_ORDER), cprim_key_bytes(call),
                      cprim_size_of(call->operands[values].type),
                      .sides = {pairs_in(call, CPRIM_ROLE_OUT, values)}};
}

void cprim_cpu_user_merge(cprim_context *ctx, const cprim_call *call)
{
    ordering job = ordering_of(ctx, call, CPRIM_ROLE_OUT_VALUES);
    cprim_cpu_for_parts(
        cprim_cpu_parts_for_bytes(ctx, call->count * MERGE_BYTES, call->count), call->count, merge_part,
        &(merging){&job, pairs_in(call, CPRIM_ROLE_IN, CPRIM_ROLE_VALUES),
                   pairs_in(call, CPRIM_ROLE_IN_B, CPRIM_ROLE_VALUES_B), job.sides[0],
                   call->operands[CPRIM_ROLE_IN].count, call->operands[CPRIM_ROLE_IN_B].count});
}

/* Of [begin, middle) and [middle, end), from the other side to this one. */
static merging halves(const ordering *job, uint64_t begin, uint64_t middle, uint64_t end, bool side)
{
    return (merging){job,
                     from(job, job->sides[!side], begin),
                     from(job, job->sides[!side], middle),
                     from(job, job->sides[side], begin),
                     middle - begin,
                     end - middle};
}

__attribute__((noinline)) static void sort_leaf(const ordering *job, uint64_t begin, size_t n, bool side)
{
    pairs in = from(job, job->sides[0], begin), out = from(job, job->sides[1], begin);
    uint16_t room[CPRIM_HOST_MOST_SORTED], *sources = job->value_size ? room : nullptr;
    job->less.sort(&job->less.shape,
                   &(cprim_host_work){out.keys, .count = n, .state = in.keys, .sources = sources,
                                      .descending = job->call->descending});
    move_values(&(merging){job, in, in, out, n, 0}, sources);
    if (side == 0)
        copy_pairs(job, in, out, n);
}

/* Sorts a range of side 0 into the given side. */
static void sort(const ordering *job, uint64_t begin, uint64_t end, bool side)
{
    if (end - begin <= CPRIM_HOST_MOST_SORTED) {
        sort_leaf(job, begin, end - begin, side);
        return;
    }
    uint64_t middle = begin + (end - begin) / 2;
    sort(job, begin, middle, !side);
    sort(job, middle, end, !side);
    merge(halves(job, begin, middle, end, side), end - begin);
}

/* One pass of a team's sort, which leaves sorted runs of a width on a side. */
typedef struct pass {
    const ordering *job;
    uint64_t begin, count, width;
    bool side;
} pass;

static void sort_run(const void *erased, uint64_t run)
{
    const pass *p = erased;
    sort(p->job, p->begin + run * p->width, p->begin + cprim_lesser((run + 1) * p->width, p->count), p->side);
}

static void pass_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const pass *p = erased;
    for (uint64_t run = begin - begin % p->width; run < end; run += p->width) {
        merging m = halves(p->job, p->begin + run, p->begin + cprim_lesser(run + p->width / 2, p->count),
                           p->begin + cprim_lesser(run + p->width, p->count), p->side);
        merge_part(&m, part, cprim_greater(begin, run) - run, cprim_lesser(end - run, p->width));
    }
}

static void number_items(const ordering *job, uint64_t begin, uint64_t end, uint64_t origin, bool are_apart)
{
    for (uint64_t i = begin; i < end && cprim_has(job->call, CPRIM_ROLE_OUT_INDICES); i++)
        cprim_store_index(job->sides[0].values, job->value_size == 8, i,
                          job->call->absolute_indices ? i
                          : are_apart                 ? 0
                                                      : i - origin);
}

static void sort_segment(const cprim_context *team, const void *erased, uint64_t segment, uint64_t begin,
                         uint64_t end)
{
    (void)segment;
    const ordering *job = erased;
    if (job->call->segmented)
        number_items(job, begin, end, begin, false);
    const uint64_t n = end - begin;
    const unsigned parts = team ? cprim_cpu_parts_for_bytes(team, n * MERGE_BYTES, n) : 1;
    if (parts == 1) {
        if (n > 1)
            sort(job, begin, end, 0);
        return;
    }
    const unsigned merges = 32 - (unsigned)__builtin_clz(parts - 1);
    const uint64_t width = cprim_divide_up(n, parts);
    cprim_cpu_for_tasks(parts, cprim_divide_up(n, width), sort_run,
                        &(pass){job, begin, n, width, merges % 2});
    for (unsigned i = 1; i <= merges; i++)
        cprim_cpu_for_parts(parts, n, pass_part, &(pass){job, begin, n, width << i, (merges - i) % 2});
}

/* Everything is first moved to the output, which settles the gaps between segments too. */
static void move_share(const void *erased, uint64_t begin, uint64_t end)
{
    const ordering *job = erased;
    pairs in = pairs_in(job->call, CPRIM_ROLE_IN, CPRIM_ROLE_VALUES);
    copy_pairs(job, from(job, job->sides[0], begin), from(job, in, begin), end - begin);
    number_items(job, begin, end, 0, job->call->segmented);
}

static cprim_role values_of_sort(const cprim_call *call)
{
    return cprim_has(call, CPRIM_ROLE_OUT_INDICES) ? CPRIM_ROLE_OUT_INDICES : CPRIM_ROLE_OUT_VALUES;
}

static size_t carve(cprim_context *ctx, const cprim_call *call, pairs sides[2])
{
    size_t need = 0, key_bytes = cprim_operand_bytes(&call->operands[CPRIM_ROLE_IN]);
    sides[1].keys = cprim_carve_scratch(ctx, &need, key_bytes);
    sides[1].values =
        cprim_carve_scratch(ctx, &need, cprim_operand_bytes(&call->operands[values_of_sort(call)]));
    if (!cprim_has(call, CPRIM_ROLE_OUT))
        sides[0].keys = cprim_carve_scratch(ctx, &need, key_bytes);
    return need;
}

size_t cprim_cpu_user_sort_need(const cprim_context *, const cprim_call *call)
{
    return carve(nullptr, call, (pairs[2]){{nullptr, nullptr}});
}

void cprim_cpu_user_sort(cprim_context *ctx, const cprim_call *call)
{
    const uint64_t segment_weight = 4;
    ordering job = ordering_of(ctx, call, values_of_sort(call));
    cprim_segment_view segments = cprim_view_segments(call);
    carve(ctx, call, job.sides);
    if (!cprim_is_ok(ctx))
        return;
    cprim_cpu_for_shares(ctx, call->operands[CPRIM_ROLE_IN].count, move_share, &job);
    if (call->segmented)
        cprim_cpu_for_segments(ctx, &segments, segment_weight, sort_segment, &job);
    else
        sort_segment(ctx, &job, 0, 0, segments.limit);
}
