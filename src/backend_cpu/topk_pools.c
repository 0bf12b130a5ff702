/* Top-k for a small k: each thread fills a pool, and the first then takes in the others. */
#include <math.h>
#include <string.h>

#include "backend_cpu/pool.h"
#include "backend_cpu/topk.h"

enum { LEAST_SAMPLES = 128, MOST_SAMPLES = 1024, LEAST_PART = 1 << 13 };

typedef struct search {
    const cprim_cpu_sorter *sorter;
    uint64_t k;
    int64_t bar;
} search;

/* Each array can also hold a sample, or the winners' origins at 8 bytes. */
static size_t array_words(uint64_t k)
{
    return cprim_greater(cprim_cpu_pool_capacity(k), MOST_SAMPLES);
}

size_t cprim_cpu_pools_room(size_t key_size, uint64_t k)
{
    size_t size = cprim_greater(key_size, 4);
    return sizeof(cprim_cpu_pool) + 3 * cprim_cpu_word_room(size, array_words(k)) +
           cprim_cpu_stack_room(size, array_words(k));
}

static cprim_cpu_pool *pool_of(const search *s, unsigned part)
{
    return (cprim_cpu_pool *)cprim_cpu_desk(s->sorter, part);
}

static cprim_cpu_pool *empty_pool(const search *s, unsigned part)
{
    cprim_cpu_pool *pool = pool_of(s, part);
    size_t room = cprim_cpu_word_room(s->sorter->layout.word_size, array_words(s->k));
    char *arrays = (char *)(pool + 1);
    *pool = (cprim_cpu_pool){s->k, 0, s->bar, arrays, arrays + room, arrays + 2 * room, arrays + 3 * room};
    return pool;
}

/* Lowers the bar to where a sample makes it all but sure that k keys pass. */
static void guess_bar(search *s, uint64_t count)
{
    const cprim_cpu_layout *layout = &s->sorter->layout;
    size_t samples = cprim_lesser(
        cprim_greater(cprim_greater(count / 512, cprim_lesser(s->k / 2, count / 32)), LEAST_SAMPLES),
        MOST_SAMPLES);
    double winners = (double)s->k * (double)samples / (double)count;
    size_t place = (size_t)(winners + 4 * sqrt(winners)) + 2;
    if (place > samples / 2)
        return;
    cprim_cpu_pool *pool = empty_pool(s, 0);
    cprim_cpu_sample_keys(layout, pool->origins, s->sorter->in.keys, count, samples);
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_rank_keys)(layout, pool->origins, samples, pool->words);
    s->bar = CPRIM_FOR_ISA(layout->isa, cprim_cpu_select_word)(layout->word_size, pool->words, pool->sorted,
                                                               pool->stack, samples, place);
}

static void search_part(const void *erased, unsigned part, uint64_t begin, uint64_t end)
{
    const search *s = erased;
    const cprim_cpu_layout *layout = &s->sorter->layout;
    cprim_cpu_pool *pool = empty_pool(s, part);
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_fill_pool)(layout, pool, s->sorter->in.keys, begin, end);
    CPRIM_FOR_ISA(layout->isa, cprim_cpu_trim_pool)(layout->word_size, pool);
}

/* Leaves the best keys that pass the bar in the first pool, and tells whether there were k. */
static bool search_all(const search *s, uint64_t count)
{
    const cprim_cpu_layout *layout = &s->sorter->layout;
    size_t size = layout->word_size;
    unsigned parts = cprim_cpu_sorter_parts(s->sorter, count, LEAST_PART);
    cprim_cpu_for_parts(parts, count, search_part, s);
    cprim_cpu_pool *all = pool_of(s, 0);
    for (unsigned part = 1; part < parts; part++) {
        const cprim_cpu_pool *more = pool_of(s, part);
        memcpy(all->words + all->count * size, more->words, more->count * size);
        memcpy(all->origins + all->count * size, more->origins, more->count * size);
        all->count += more->count;
        if (all->count >= cprim_cpu_pool_limit(s->k) || part + 1 == parts)
            CPRIM_FOR_ISA(layout->isa, cprim_cpu_trim_pool)(size, all);
    }
    return all->count == s->k;
}

void cprim_cpu_select_by_pools(const cprim_cpu_sorter *sorter, uint64_t count, uint64_t k)
{
    const cprim_cpu_layout *layout = &sorter->layout;
    int64_t no_bar = layout->word_size == 4 ? INT32_MAX : INT64_MAX;
    search s = {sorter, k, no_bar};
    /* A few winners soon raise the bar by themselves. */
    if (count >= (k < 16 ? 1 << 14 : 1 << 10))
        guess_bar(&s, count);
    while (!search_all(&s, count))
        s.bar = no_bar;
    const cprim_cpu_pool *pool = pool_of(&s, 0);
    uint64_t *origins = (uint64_t *)pool->sorted;
    for (uint64_t i = 0; i < k; i++)
        origins[i] = cprim_load_index(pool->origins, layout->word_size == 8, i);
    cprim_cpu_pick_items(layout, sorter->out, sorter->in, origins, UINT64_MAX, k);
}
