// Thrust's vectorised searches. It has none by segment, so there each thread finds its segment and then its
// needle.
#include "cub.cuh"
#include "peers.hh"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/tabulate.h>

namespace
{

template <class T>
struct search_in_segment {
    const T *sorted, *needles;
    const I32 *offsets;
    int segments, row_length;

    __device__ I32 operator()(int i) const
    {
        int s = row_length
                    ? i / row_length
                    : int(thrust::upper_bound(thrust::seq, offsets, offsets + segments, i) - offsets) - 1;
        const T *first = sorted + offsets[s];
        return I32(thrust::lower_bound(thrust::seq, first, sorted + offsets[s + 1], needles[i]) - first);
    }
};

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_lower_bound)
        OFFER_THRUST(lower_bound, in<T>(job), in<T>(job) + job->in[0].count, in<T>(job, 1),
                     in<T>(job, 1) + job->n, out<U>(job));
    else if constexpr (P == P_upper_bound)
        OFFER_THRUST(upper_bound, in<T>(job), in<T>(job) + job->in[0].count, in<T>(job, 1),
                     in<T>(job, 1) + job->n, out<U>(job));
    else if constexpr (P == P_segmented_lower_bound)
        OFFER_THRUST(tabulate, out<U>(job), out<U>(job) + job->n,
                     search_in_segment<T>{in<T>(job), in<T>(job, 1), job->offsets, int(job->segments),
                                          int(job->row_length)});
}

} // namespace
