/* A built-in fold of a computed input, for the reduce kernels. */
#ifndef CPRIM_KERNELS_COMPUTED_FOLD_CUH
#define CPRIM_KERNELS_COMPUTED_FOLD_CUH

#include "backend_cuda/kernels/extras.cuh"
#include "backend_cuda/kernels/fold.cuh"

template <typename Fold, typename Input>
struct computed_fold : Fold {
    typedef typename Fold::Total Total;
    Input input;

    template <typename Args>
    CPRIM_DEVICE explicit computed_fold(const Args &of) : Fold(of), input(of.extras.computation)
    {
    }

    /* Items at, at + step, and so on, counted from begin. Threads take them in turn, so that what the
     * function reads is coalesced. Past count the last is repeated: a branch would hold up the next one's
     * loads. */
    template <int N>
    CPRIM_DEVICE void compute(Total (&items)[N], uint64_t begin, unsigned at, unsigned step,
                              unsigned count) const
    {
        union {
            uint64_t widest;
            typename Input::Result value;
        } results[N] = {};
        if (CPRIM_LIKELY(at + (N - 1) * step < count)) {
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                results[i].value = input.at(begin + at + i * step);
        } else {
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                results[i].value = input.at(begin + lesser(at + i * step, count - 1));
        }
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            Total item[1];
            this->lift(this->in.template load<1, true>((const char *)&results[i]), item);
            items[i] = item[0];
        }
    }
};

template <typename Fold>
constexpr bool is_computed = false;
template <typename Fold, typename Input>
constexpr bool is_computed<computed_fold<Fold, Input>> = true;

template <int, typename Fold, typename Input>
CPRIM_DEVICE typename Fold::Total fold_range(const computed_fold<Fold, Input> &fold, team us, uint64_t begin,
                                             unsigned count)
{
    constexpr int DEPTH = sizeof(typename Fold::Total) > 4 ? 8 : 16;
    typename Fold::Total total = fold.neutral(), items[DEPTH];
    CPRIM_NO_UNROLL
    for (unsigned at = us.rank; at < count; at += DEPTH * us.size) {
        fold.compute(items, begin, at, us.size, count);
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (at + i * us.size < count)
                total = fold(total, items[i]);
    }
    return total;
}

#endif
