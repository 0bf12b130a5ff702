// CUB's histograms.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_histogram.cuh>

namespace
{

template <class T>
using each_colour = ::cuda::std::array<T, COLOURS>;

template <class T, class Level>
void offer_even(contender_list *peers)
{
    add_contender(peers, cub_name.c_str(), [](bench_job *job) {
        with_scratch(job, [=](void *scratch, size_t &bytes) {
            const int bins = K_OF(job->row);
            const Level high = Level(histogram_high(job));
            unsigned *counts = out<unsigned>(job);
            if constexpr (sizeof(T) == 1)
                if (job->row->flags & RGBA)
                    return cub::DeviceHistogram::MultiHistogramEven<COLOURS + 1, COLOURS>(
                        scratch, bytes, in<T>(job),
                        each_colour<unsigned *>{counts, counts + bins, counts + 2 * bins},
                        each_colour<int>{bins + 1, bins + 1, bins + 1}, each_colour<Level>{},
                        each_colour<Level>{high, high, high}, count(job) / (COLOURS + 1));
            return cub::DeviceHistogram::HistogramEven(scratch, bytes, in<T>(job), counts, bins + 1, Level(0),
                                                       high, count(job));
        });
    });
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_histogram_even)
        offer_even<T, std::conditional_t<std::is_same_v<T, U32>, I64, edge_for<T>>>(peers);
    else if constexpr (P == P_histogram_edges)
        OFFER_CUB(DeviceHistogram::HistogramRange, in<T>(job), out<U>(job), int(job->in[1].count),
                  in<edge_for<T>>(job, 1), count(job));
}

} // namespace
