// What the peers that sort share. They work in place, on keys or on keys joined to their values.
#pragma once

#include "loops.hh"

namespace
{

// A key with its value or index, which is unsigned so that rows share their sorts.
template <class T, class U>
struct entry {
    T key;
    U value;

    bool operator<(const entry &other) const { return key < other.key; }
};

template <class T, class U>
entry<T, U> *borrow_entries(const bench_job *job)
{
    return static_cast<entry<T, U> *>(borrow_scratch(job->n * sizeof(entry<T, U>)));
}

// Without values, each key gets its index.
template <class T, class U>
void zip(const bench_job *job, entry<T, U> *entries, size_t begin, size_t end)
{
    const T *keys = in<T>(job);
    const U *values = in<U>(job, 1);
    for (size_t i = begin; i < end; i++)
        entries[i] = {keys[i], values ? values[i] : U(i)};
}

// A lone output takes the values.
template <class T, class U>
void unzip(const bench_job *job, const entry<T, U> *entries, size_t begin, size_t end)
{
    bool both = job->out[1].data;
    T *keys = out<T>(job);
    U *values = out<U>(job, both);
    for (size_t i = begin; i < end; i++) {
        if (both)
            keys[i] = entries[i].key;
        values[i] = entries[i].value;
    }
}

// Calls sort(first, last) on a copy of the keys in the output.
template <class T, bool Parallel, class Sort>
void sort_copy(bench_job *job, Sort sort)
{
    for_items<Parallel>(job->n, [from = in<T>(job), to = out<T>(job)](size_t i) { to[i] = from[i]; });
    sort(out<T>(job), out<T>(job) + job->n);
}

} // namespace
