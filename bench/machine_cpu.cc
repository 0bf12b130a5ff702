// The CPU as a machine for the board.
#include "loops.hh"

#include <cstdlib>
#include <cstring>
#include <parallel/algorithm>

namespace
{

void *allocate(size_t bytes)
{
    void *memory = aligned_alloc(4096, (bytes + 4095) / 4096 * 4096);
    if (!memory)
        die("aligned_alloc", "out of memory");
    return memory;
}

template <bool Parallel>
void copy_bytes(void *to, const void *from, size_t bytes)
{
    for_parts<Parallel>(bytes, [=](int, size_t begin, size_t end) {
        memcpy((char *)to + begin, (const char *)from + begin, end - begin);
    });
}

// In parallel, so that first touch spreads the pages over the threads' memory nodes.
void set_bytes(void *to, int byte, size_t bytes)
{
    for_parts<true>(bytes,
                    [=](int, size_t begin, size_t end) { memset((char *)to + begin, byte, end - begin); });
}

void generate(void *to, item_recipe recipe)
{
    for_items<true>(recipe.count, [=](size_t i) { store_item(to, recipe, i); });
}

void sort_keys(void *to, const void *from, uint64_t n, cprim_type type)
{
    with_key_type(type, [=](auto key) {
        auto *keys = static_cast<decltype(key) *>(memcpy(to, from, n * sizeof key));
        __gnu_parallel::sort(keys, keys + n);
    });
}

size_t first_difference(const void *a, const void *b, size_t bytes)
{
    if (memcmp(a, b, bytes) == 0)
        return SIZE_MAX;
    const char *first = (const char *)a;
    return size_t(std::mismatch(first, first + bytes, (const char *)b).first - first) / 8 * 8;
}

// Copies the words that are both read and written, then reads or writes the rest.
template <bool Parallel>
void move_words(bench_job *job)
{
    size_t reads = job->bytes_read / 8, writes = job->bytes_written / 8, both = std::min(reads, writes);
    const U64 *from = (const U64 *)inputs.base;
    U64 *to = (U64 *)outputs.base;
    if (both)
        for_items<Parallel>(both, [=](size_t i) { to[i] = from[i]; });
    if (writes > both)
        for_items<Parallel>(writes - both, [=](size_t i) { to[both + i] = FILL_PATTERN; });
    if (reads > both)
        for_parts<Parallel>(reads - both, [=](int, size_t begin, size_t end) {
            U64 seen = 0;
#pragma GCC unroll 4
            for (size_t i = begin; i < end; i++)
                seen |= from[both + i];
            [[maybe_unused]] volatile U64 sink = seen;
        });
}

template <bool Parallel>
void copy_job(bench_job *job)
{
    copy_bytes<Parallel>(outputs.base, inputs.base, (job->bytes_read + job->bytes_written) / 2);
}

void offer_limits(contender_list *limits)
{
    for (auto run : {copy_job<false>, copy_job<true>, move_words<false>, move_words<true>})
        add_contender(limits, "limit", run);
}

void nothing_is_queued() {}

} // namespace

const bench_machine cpu_machine = {
    CPRIM_BACKEND_CPU, 24,       20,        allocate,         free,         copy_bytes<false>,
    set_bytes,         generate, sort_keys, first_difference, offer_limits, nothing_is_queued,
    nullptr,           nullptr};
