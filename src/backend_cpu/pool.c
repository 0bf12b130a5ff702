#include "backend_cpu/pool.h"

#include "backend_cpu/rank_vector.h"

CPRIM_ALWAYS_INLINE void append(size_t size, cprim_cpu_pool *pool, cprim_mask mask, cprim_vector words,
                                cprim_vector origins)
{
    size_t count = pool->count;
    cprim_vector_store_compressed(size, pool->origins + count * size, mask, origins);
    pool->count = count + cprim_vector_store_compressed(size, pool->words + count * size, mask, words);
}

CPRIM_ALWAYS_INLINE void trim(size_t size, cprim_cpu_pool *pool)
{
    cprim_cpu_pool p = *pool;
    size_t count = p.count, ties = p.k, lanes = cprim_lanes(size);
    int64_t last = CPRIM_THIS_ISA(cprim_cpu_select_word)(size, p.words, p.sorted, p.stack, count, p.k - 1);
    cprim_vector lasts = cprim_vector_splat(size, last);
    /* The padding can only tie, and comes after all the ties that win. */
    cprim_vector_store(p.words + count * size, lasts);
    for (size_t i = 0; i < count; i += lanes)
        ties -= cprim_mask_count(cprim_mask_less(size, true, cprim_vector_load(p.words + i * size), lasts));
    p.count = 0;
    for (size_t i = 0; i < count; i += lanes) {
        cprim_vector words = cprim_vector_load(p.words + i * size);
        cprim_mask tying = ties ? cprim_mask_equal(size, words, lasts) : 0;
        while (cprim_mask_count(tying) > ties)
            tying ^= (cprim_mask)1 << (63 - __builtin_clzll(tying));
        ties -= cprim_mask_count(tying);
        append(size, &p, cprim_mask_less(size, true, words, lasts) | tying, words,
               cprim_vector_load(p.origins + i * size));
    }
    pool->count = p.k;
    pool->bar = last - (last > -cprim_highest_word(size) - 1);
}

void CPRIM_THIS_ISA(cprim_cpu_trim_pool)(size_t word_size, cprim_cpu_pool *pool)
{
    if (pool->count > pool->k)
        word_size == 4 ? trim(4, pool) : trim(8, pool);
}

CPRIM_ALWAYS_INLINE void offer(size_t size, cprim_cpu_pool *pool, cprim_vector bar, cprim_vector words,
                               uint64_t first, size_t n)
{
    cprim_vector origins =
        cprim_vector_add(size, cprim_vector_indices(size), cprim_vector_splat(size, first));
    append(size, pool, ~cprim_mask_less(size, true, bar, words) & cprim_mask_first(n), words, origins);
}

CPRIM_ALWAYS_INLINE void fill(cprim_ranker r, cprim_cpu_pool *pool, const char *keys, uint64_t i,
                              uint64_t end)
{
    enum { GROUP = 4 };
    size_t lanes = cprim_lanes(r.word), limit = cprim_cpu_pool_limit(pool->k);
    while (end - i >= GROUP * lanes) {
        cprim_cpu_pool p = *pool;
        cprim_vector bar = cprim_vector_splat(r.word, p.bar), words[GROUP];
        for (; end - i >= GROUP * lanes && p.count < limit; i += GROUP * lanes) {
#pragma GCC unroll 4
            for (size_t j = 0; j < GROUP; j++) {
                if (j * lanes * r.size % 64 == 0)
                    cprim_prefetch_ahead(keys + (i + j * lanes) * r.size);
                words[j] = cprim_vector_load_words(r, keys + (i + j * lanes) * r.size);
            }
            cprim_vector best =
                cprim_vector_min(r.word, true, cprim_vector_min(r.word, true, words[0], words[1]),
                                 cprim_vector_min(r.word, true, words[2], words[3]));
            if (__builtin_expect(cprim_mask_less(r.word, true, bar, best) == cprim_mask_first(lanes), true))
                continue;
#pragma GCC unroll 4
            for (size_t j = 0; j < GROUP; j++)
                offer(r.word, &p, bar, words[j], i + j * lanes, lanes);
        }
        pool->count = p.count;
        if (p.count >= limit)
            CPRIM_THIS_ISA(cprim_cpu_trim_pool)(r.word, pool);
    }
    for (; i < end; i += lanes) {
        size_t n = cprim_lesser(end - i, lanes);
        offer(r.word, pool, cprim_vector_splat(r.word, pool->bar),
              cprim_vector_load_first_words(r, keys + i * r.size, n), i, n);
    }
}

void CPRIM_THIS_ISA(cprim_cpu_fill_pool)(const cprim_cpu_layout *layout, cprim_cpu_pool *pool,
                                         const char *keys, uint64_t begin, uint64_t end)
{
    CPRIM_WITH_STABLE_RANKER(layout, fill, pool, keys, begin, end);
}
