// Plain loops for select, partition, runs and the by-key folds. They do not branch on the data. On several
// threads, each part first counts its results.
#include "loops.hh"
#include "peers.hh"

#include <numeric>

namespace
{

template <bool Parallel>
struct part_places {
    size_t at[Parallel ? MOST_PARTS + 1 : 2] = {};

    // One part needs no count beforehand, unless something is to follow its results.
    template <class Test>
    part_places(size_t n, Test test, bool needs_total = false)
    {
        if (!Parallel && !needs_total)
            return;
        for_parts<Parallel>(n, [&](int part, size_t begin, size_t end) {
            U32 count = 0;
#pragma omp simd reduction(+ : count)
            for (size_t i = begin; i < end; i++)
                count += test(i);
            at[part + 1] = count;
        });
        for (int part = 0; part < part_count<Parallel>(); part++)
            at[part + 1] += at[part];
    }

    size_t total() const { return at[part_count<Parallel>()]; }
};

// Calls write(place, i) for every item up to the last that passes, but moves on only from those that do.
template <bool Parallel, class Test, class Write>
void compact(bench_job *job, Test test, Write write)
{
    part_places<Parallel> places(job->n, test);
    for_parts<Parallel>(job->n, [&](int part, size_t begin, size_t end) {
        Test own_test = test;
        Write own_write = write;
        size_t place = places.at[part], last = end;
        while (last > begin && !own_test(last - 1))
            last--;
        for (size_t i = begin; i < last; i++) {
            bool passes = own_test(i);
            own_write(place, i);
            place += passes;
        }
        if (end == job->n)
            *out<I32>(job, COUNT_SLOT) = I32(place);
    });
}

template <class T, bool Parallel>
void select_items(bench_job *job)
{
    auto copy = [from = in<T>(job), to = out<T>(job)](size_t place, size_t i) { to[place] = from[i]; };
    if (job->row->flags & FLAGGED)
        compact<Parallel>(job, [flags = in<U8>(job, 1)](size_t i) { return flags[i] != 0; }, copy);
    else
        compact<Parallel>(
            job, [items = in<T>(job), below = is_below<T>(job)](size_t i) { return below(items[i]); }, copy);
}

template <class T>
T *either(bool first, T *a, T *b)
{
    return (T *)(uintptr_t(b) ^ ((uintptr_t(a) ^ uintptr_t(b)) & -uintptr_t(first)));
}

template <class T, bool ThreeWays, bool Parallel>
void partition(bench_job *job)
{
    const T *items = in<T>(job);
    const bool is_joint = job->row->flags & ONE_OUTPUT;
    const is_below<T> first(job), second(job, ThreeWays);
    part_places<Parallel> firsts(job->n, [=](size_t i) { return first(items[i]); }, is_joint);
    part_places<Parallel> both =
        ThreeWays ? part_places<Parallel>(job->n, [=](size_t i) { return second(items[i]); }) : firsts;
    T *rest = is_joint ? out<T>(job) + firsts.total() : out<T>(job, 1 + ThreeWays);
    for_parts<Parallel>(job->n, [&, items, first, second](int part, size_t begin, size_t end) {
        const T *from = items;
        const is_below<T> own_first = first, own_second = second;
        T *a = out<T>(job) + firsts.at[part], *b = out<T>(job, 1) + (both.at[part] - firsts.at[part]);
        T *c = rest + (begin - both.at[part]);
        for (size_t i = begin; i < end; i++) {
            T item = from[i];
            bool in_a = own_first(item), in_b = ThreeWays && own_second(item) > in_a;
            *either(in_a, a, either(in_b, b, c)) = item;
            a += in_a, b += in_b, c += !(in_a | in_b);
        }
        if (end < job->n)
            return;
        out<I32>(job, COUNT_SLOT)[0] = I32(a - out<T>(job));
        if (ThreeWays)
            out<I32>(job, COUNT_SLOT)[1] = I32(b - out<T>(job, 1));
    });
}

// Calls body(part, begin, end) for parts that are moved on to the starts of runs, and skips empty ones.
template <bool Parallel, class T, class Body>
void for_whole_runs(const bench_job *job, Body body)
{
    for_parts<Parallel>(job->n, [=](int part, size_t begin, size_t end) {
        const T *keys = in<T>(job);
        for (size_t *i : {&begin, &end})
            while (*i > 0 && *i < job->n && keys[*i] == keys[*i - 1])
                ++*i;
        if (begin < end)
            body(part, begin, end);
    });
}

// The total so far, or nothing at a head.
template <class U>
U unless(bool is_head, U total)
{
    if constexpr (std::is_integral_v<U>) {
        return U(total & (U(is_head) - 1));
    } else { // As vectors, so that the total stays in its register.
        using floats = F32 __attribute__((vector_size(16)));
        using masks = I32 __attribute__((vector_size(16)));
        return floats(masks(floats{total}) & masks{is_head - 1})[0];
    }
}

// Calls write(place, i, is_head) for each item, with its run's place.
template <bool Parallel, class T, class Write>
void for_items_in_runs(bench_job *job, Write write)
{
    size_t places[Parallel ? MOST_PARTS + 1 : 1] = {};
    if constexpr (Parallel) {
        for_whole_runs<true, T>(job, [&](int part, size_t begin, size_t end) {
            const T *keys = in<T>(job);
            U32 runs = 1;
#pragma omp simd reduction(+ : runs)
            for (size_t i = begin + 1; i < end; i++)
                runs += keys[i] != keys[i - 1];
            places[part + 1] = runs;
        });
        std::partial_sum(places, places + part_count<true>(), places);
    }
    for_whole_runs<Parallel, T>(job, [&](int part, size_t begin, size_t end) {
        const T *keys = in<T>(job);
        T *firsts = out<T>(job), previous = T(~keys[begin]);
        Write own = write;
        size_t place = places[part] - 1;
        for (size_t i = begin; i < end; i++) {
            T key = keys[i];
            bool is_head = key != previous;
            firsts[place += is_head] = previous = key;
            own(place, i, is_head);
        }
        if (end == job->n)
            *out<I32>(job, COUNT_SLOT) = I32(place + 1);
    });
}

template <primitive_id P, class T, class U, bool Parallel>
void by_runs(bench_job *job)
{
    for_items_in_runs<Parallel, T>(job, [values = in<U>(job, 1), to = out<U>(job, 1),
                                         total = U()](size_t place, size_t i, bool is_head) mutable {
        if constexpr (P == P_unique_by_key)
            to[place] = total = U(unless(is_head, total) | unless(!is_head, values[i]));
        else if constexpr (P != P_unique)
            to[place] = total = U(unless(is_head, total) + (P == P_reduce_by_key ? values[i] : 1));
    });
}

template <class T, class U, bool Parallel>
void scan_by_key(bench_job *job)
{
    for_whole_runs<Parallel, T>(job, [=](int, size_t begin, size_t end) {
        const T *keys = in<T>(job);
        const U *values = in<U>(job, 1);
        U *to = out<U>(job), total = to[begin] = values[begin];
        for (size_t i = begin + 1; i < end; i++)
            to[i] = total = U(unless(keys[i] != keys[i - 1], total) + values[i]);
    });
}

template <class T, bool Parallel>
void segmented_scan(bench_job *job)
{
    for_segments<Parallel>(job, [from = in<T>(job), to = out<T>(job)](size_t, size_t begin, size_t end) {
        T total = 0;
        for (size_t i = begin; i < end; i++)
            to[i] = total += from[i];
    });
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_select) {
        OFFER_LOOP(select_items, T);
    } else if constexpr (P == P_partition || P == P_partition3) {
        OFFER_LOOP(partition, T, P == P_partition3);
    } else if constexpr (P == P_unique || P == P_unique_by_key || P == P_run_length_encode ||
                         P == P_reduce_by_key) {
        OFFER_LOOP(by_runs, P, T, U);
    } else if constexpr (P == P_scan_by_key) {
        OFFER_LOOP(scan_by_key, T, U);
    } else if constexpr (P == P_segmented_scan) {
        OFFER_LOOP(segmented_scan, T);
    }
}

} // namespace
