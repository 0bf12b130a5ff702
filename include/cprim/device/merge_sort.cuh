/* A block sorts unsigned words in shared memory. To sort anything else, or stably, pack a key above its
 * place. */
#ifndef CPRIM_DEVICE_MERGE_SORT_CUH
#define CPRIM_DEVICE_MERGE_SORT_CUH

#include <cprim/device/merge_path.cuh>

/** The words that a thread sorts in registers. It is odd, so that threads' runs spread over the banks. */
constexpr int CPRIM_RUN_WORDS = 17;

/* One layer of Batcher's odd-even merge of sorted lists of SIZE, on 32 wires. The run lies across their
 * middle, its first 9 words in the lower half; comparators that touch an unused wire would do nothing. */
template <int SIZE, int DISTANCE, typename Word>
CPRIM_DEVICE void cprim_merge_layers(Word (&run)[CPRIM_RUN_WORDS])
{
    CPRIM_UNROLL
    for (int i = 0; i + DISTANCE < CPRIM_RUN_WORDS; i++) {
        const int wire = (i + 7) % (2 * SIZE);
        if (wire + DISTANCE < 2 * SIZE && wire / DISTANCE % 2 == (DISTANCE < SIZE)) {
            const Word low = run[i], high = run[i + DISTANCE];
            run[i] = high < low ? high : low;
            run[i + DISTANCE] = high < low ? low : high;
        }
    }
    if constexpr (DISTANCE > 1)
        cprim_merge_layers<SIZE, DISTANCE / 2>(run);
}

/* Sorts the run at `first`. With IS_HALF_DONE, its first 9 words and its last 8 are already sorted. */
template <bool IS_HALF_DONE, typename Word>
CPRIM_DEVICE void cprim_sort_run(Word *first)
{
    Word run[CPRIM_RUN_WORDS];
    CPRIM_UNROLL
    for (int i = 0; i < CPRIM_RUN_WORDS; i++)
        run[i] = first[i];
    if constexpr (!IS_HALF_DONE) {
        cprim_merge_layers<1, 1>(run);
        cprim_merge_layers<2, 2>(run);
        cprim_merge_layers<4, 4>(run);
        cprim_merge_layers<8, 8>(run);
    }
    cprim_merge_layers<16, 16>(run);
    CPRIM_UNROLL
    for (int i = 0; i < CPRIM_RUN_WORDS; i++)
        first[i] = run[i];
}

/* Each `team` threads, a power of two, merge two neighbouring sorted lists. The first pair starts at `start`.
 */
template <typename Word>
CPRIM_DEVICE void cprim_merge_runs(Word *words, unsigned padded, unsigned start, unsigned team)
{
    const unsigned own = start + cprim_thread() * CPRIM_RUN_WORDS,
                   skipped = (cprim_thread() & (team - 1)) * CPRIM_RUN_WORDS;
    const unsigned half = team / 2 * CPRIM_RUN_WORDS, begin = own - skipped, middle = begin + half;
    const unsigned end = middle + half < padded ? middle + half : padded;
    const bool has_work = own < end && middle < end && words[middle] < words[middle - 1];
    Word run[CPRIM_RUN_WORDS] = {}; /* left unset, it would hold registers all round a caller's loop */
    if (has_work) {
        unsigned a = begin + cprim_merge_path(half, end - middle, skipped, [&](unsigned i, unsigned j) {
                         return words[middle + j] < words[begin + i];
                     });
        const unsigned sum = own + middle; /* of the two places, at the first output */
        Word from_a = a < middle ? words[a] : (Word)-1, from_b = sum - a < end ? words[sum - a] : (Word)-1;
        CPRIM_UNROLL
        for (int i = 0; i < CPRIM_RUN_WORDS; i++) {
            const bool takes_a = from_a < from_b;
            run[i] = takes_a ? from_a : from_b;
            a += takes_a;
            const unsigned next = takes_a ? a : sum + i + 1 - a;
            const Word word = next < (takes_a ? middle : end) ? words[next] : (Word)-1;
            from_a = takes_a ? word : from_a;
            from_b = takes_a ? from_b : word;
        }
    }
    cprim_sync_block();
    if (has_work) {
        CPRIM_UNROLL
        for (int i = 0; i < CPRIM_RUN_WORDS; i++)
            words[own + i] = run[i];
    }
    cprim_sync_block();
}

/** Sorts up to CPRIM_RUN_WORDS words a thread, in an array that has room for count + CPRIM_RUN_WORDS.
 *  If the words are known to fall into ascending groups of at most `disorder` each, time follows the
 * logarithm of that, not of count. It synchronises the block before and after. */
template <typename Word>
CPRIM_DEVICE void cprim_block_merge_sort(Word *words, unsigned count, unsigned disorder = ~0U)
{
    constexpr unsigned RUN = CPRIM_RUN_WORDS;
    const unsigned padded = (count + RUN - 1) / RUN * RUN, own = cprim_thread() * RUN;
    if (count + cprim_thread() < padded)
        words[count + cprim_thread()] = (Word)-1;
    cprim_sync_block();
    if (own < padded)
        cprim_sort_run<false>(words + own);
    cprim_sync_block();

    /* Once the sorted lists are twice as long as a group, a last pass across their joints finishes. */
    if (CPRIM_LIKELY(disorder <= RUN / 2 + 1)) {
        if (own + RUN < padded)
            cprim_sort_run<true>(words + own + RUN / 2);
        return cprim_sync_block();
    }
    bool is_last = false;
    CPRIM_NO_UNROLL
    for (unsigned team = 1; team * RUN < count && !is_last;) {
        is_last = team * RUN / 2 + 1 >= disorder;
        team *= is_last ? 1 : 2;
        cprim_merge_runs(words, padded, is_last ? team * RUN / 2 : 0, team);
    }
}

#endif
