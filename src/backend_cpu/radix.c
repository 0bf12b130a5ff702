/* A stretch is split into buckets, and those again, until each is a batch for one thread. A sample chooses
 * the buckets. If most items land in one, that is next split evenly between its true bounds, which cuts those
 * to a fraction. So an item moves O(bits + log count) times, whatever the input. */
#include <string.h>

#include "backend_cpu/buckets.h"
#include "backend_cpu/sorter.h"

enum {
    BUCKET_ITEMS = 1 << 11, /* aimed at, while there are buckets to spare */
    LEAST_BUCKETS = 32,
    SAMPLES_PER_BUCKET = 8,
    LEAST_PART = 1 << 13,
    CACHED_BYTES = 16 << 20,
    LEAST_SHARED = 1 << 15 /* below this, one batch beats several threads with a pass to make */
};

/* What a pass keeps on each of its threads' desks. Only the first has a map and a sample. */
typedef struct desk {
    uint64_t next[CPRIM_CPU_MOST_BUCKETS];
    cprim_cpu_bounds bounds;
    cprim_cpu_bucket_map map;
    union {
        uint64_t sample[2][CPRIM_CPU_MOST_BUCKETS * SAMPLES_PER_BUCKET];
        alignas(64) char bursts[CPRIM_CPU_MOST_BUCKETS * CPRIM_CPU_BURST_BYTES];
    };
} desk;

typedef struct pass {
    cprim_cpu_stretch items;
    unsigned parts, buckets, largest;
    bool moves;
    uint64_t starts[CPRIM_CPU_MOST_BUCKETS + 1];
} pass;

static desk *desk_of(const pass *p, unsigned part)
{
    return (desk *)cprim_cpu_desk(p->items.sorter, part);
}

static void survey_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const pass *p = erased;
    const cprim_cpu_layout *layout = &p->items.sorter->layout;
    const char *keys = cprim_cpu_keys_in(&p->items, p->items.from, begin);
    desk_of(p, part)->bounds =
        CPRIM_FOR_ISA(layout->isa, cprim_cpu_survey_keys)(layout, keys, end - begin, nullptr);
}

static void map_evenly(const pass *p, cprim_cpu_bucket_map *map)
{
    cprim_cpu_for_parts(p->parts, p->items.count, survey_part, p);
    map->form = CPRIM_CPU_EVEN;
    map->bounds = desk_of(p, 0)->bounds;
    for (unsigned part = 1; part < p->parts; part++) {
        cprim_cpu_bounds more = desk_of(p, part)->bounds;
        map->bounds.low = more.low < map->bounds.low ? more.low : map->bounds.low;
        map->bounds.high = more.high > map->bounds.high ? more.high : map->bounds.high;
    }
}

static void make_map(const pass *p)
{
    const cprim_cpu_stretch *s = &p->items;
    const cprim_cpu_layout *layout = &s->sorter->layout;
    desk *d = desk_of(p, 0);
    d->map.buckets = p->buckets;
    if (!s->lopsided) {
        size_t samples = cprim_greater(p->buckets * SAMPLES_PER_BUCKET, CPRIM_CPU_RANKED);
        char *keys = (char *)d->sample[0], *words = (char *)d->sample[1];
        cprim_cpu_sample_keys(layout, keys, cprim_cpu_keys_in(s, s->from, 0), s->count, samples);
        d->map.bounds = CPRIM_FOR_ISA(layout->isa, cprim_cpu_survey_keys)(layout, keys, samples, words);
        CPRIM_FOR_ISA(layout->isa, cprim_cpu_fit_map)(layout->word_size, &d->map, words, samples);
    }
    if (s->lopsided || !cprim_cpu_span(d->map.bounds))
        map_evenly(p, &d->map);
}

static void distribute_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const pass *p = erased;
    const cprim_cpu_stretch *s = &p->items;
    const cprim_cpu_layout *layout = &s->sorter->layout;
    uint64_t *next = desk_of(p, part)->next;
    cprim_cpu_items to = {0};
    bool past_caches = s->count * (layout->key_size + layout->value_size) >= CACHED_BYTES;
    if (p->moves)
        to = cprim_cpu_items_in(s, cprim_cpu_array_after(s->from), 0);
    else
        memset(next, 0, p->buckets * sizeof *next);
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_distribute)
    (layout, &desk_of(p, 0)->map, to, cprim_cpu_items_in(s, s->from, begin), end - begin, next,
     p->moves && past_caches ? desk_of(p, part)->bursts : nullptr);
}

static uint64_t bucket_items(const pass *p, unsigned bucket)
{
    return p->starts[bucket + 1] - p->starts[bucket];
}

/* Moves the items to the next array, bucket by bucket. */
static void split(pass *p)
{
    /* Each bucket is a stream of stores for each array, and more streams than this cost more than they save.
     */
    unsigned most = CPRIM_CPU_MOST_BUCKETS / (p->items.sorter->layout.value_size ? 2 : 1);
    uint64_t least = cprim_greater(LEAST_BUCKETS, 8 * p->parts);
    p->buckets = cprim_lesser(cprim_greater(p->items.count / BUCKET_ITEMS, least), most);
    make_map(p);
    p->moves = false;
    cprim_cpu_for_parts(p->parts, p->items.count, distribute_part, p);
    p->starts[0] = p->largest = 0;
    for (unsigned bucket = 0; bucket < p->buckets; bucket++) {
        uint64_t place = p->starts[bucket];
        for (unsigned part = 0; part < p->parts; part++) {
            uint64_t *next = &desk_of(p, part)->next[bucket], count = *next;
            *next = place;
            place += count;
        }
        p->starts[bucket + 1] = place;
        p->largest = bucket_items(p, bucket) > bucket_items(p, p->largest) ? bucket : p->largest;
    }
    p->moves = true;
    cprim_cpu_for_parts(p->parts, p->items.count, distribute_part, p);
    p->items.from = cprim_cpu_array_after(p->items.from);
}

static cprim_cpu_stretch bucket_of(const pass *p, unsigned bucket)
{
    cprim_cpu_stretch s = p->items;
    s.begin += p->starts[bucket];
    s.count = bucket_items(p, bucket);
    s.lopsided = s.count > p->items.count - p->items.count / 4;
    return s;
}

/* Whether all the threads take it together, after the others. One thread leaves only the largest till then.
 */
static bool is_large(const pass *p, unsigned bucket)
{
    return p->parts == 1
               ? bucket == p->largest
               : bucket_items(p, bucket) >= cprim_greater(p->items.count / (2 * p->parts), LEAST_SHARED);
}

static void sort_small_bucket(const void *erased, unsigned thread, uint64_t bucket)
{
    const pass *p = erased;
    cprim_cpu_stretch s = bucket_of(p, bucket);
    if (is_large(p, bucket))
        return;
    cprim_cpu_sorter own = *s.sorter;
    cprim_cpu_assign_sorter(&own, thread);
    s.sorter = &own;
    cprim_cpu_sort_stretch(s);
}

static bool sort_at_once(const cprim_cpu_stretch *s)
{
    const cprim_cpu_sorter *sorter = s->sorter;
    const cprim_cpu_layout *layout = &sorter->layout;
    if (s->count == 0 ||
        (s->count > 4 * CPRIM_CPU_WIDEST && (cprim_cpu_sort_if_ordered(s) || cprim_cpu_sort_if_narrow(s))))
        return true;
    if (s->count > cprim_cpu_batch_capacity(layout) ||
        (s->count >= LEAST_SHARED && sorter->threads > 1 && layout->word_size > 2))
        return cprim_cpu_sort_if_repetitive(s);
    cprim_cpu_batch batch = {cprim_cpu_items_in(s, s->from, 0),
                             cprim_cpu_results(s, 0),
                             cprim_cpu_items_in(s, CPRIM_CPU_SPARE, 0).values,
                             &(uint32_t){s->count},
                             1,
                             s->count,
                             false};
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_sort_batch)(layout, &batch, sorter->desks);
    return true;
}

/* The largest bucket takes the place of its stretch, so that calls nest only for half of the items or fewer.
 */
static __attribute__((noinline)) void sort_by_buckets(cprim_cpu_stretch s)
{
    pass p;
    do {
        p.items = s;
        p.parts = cprim_cpu_sorter_parts(s.sorter, s.count, LEAST_PART);
        split(&p);
        cprim_cpu_for_thread_tasks(p.parts, p.buckets, sort_small_bucket, &p);
        for (unsigned bucket = 0; bucket < p.buckets; bucket++)
            if (bucket != p.largest && is_large(&p, bucket))
                cprim_cpu_sort_stretch(bucket_of(&p, bucket));
        s = bucket_of(&p, p.largest);
    } while (is_large(&p, p.largest) && !sort_at_once(&s));
}

void cprim_cpu_sort_stretch(cprim_cpu_stretch s)
{
    if (!sort_at_once(&s))
        sort_by_buckets(s);
}
