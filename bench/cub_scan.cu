// CUB's scans and adjacent difference.
#include "cub.cuh"
#include "peers.hh"

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_scan.cuh>

namespace
{

template <primitive_id P, class T, class U, cprim_op Op, class Operand>
void offer_scan(contender_list *peers)
{
    if constexpr (P == P_exclusive_scan)
        OFFER_CUB(DeviceScan::ExclusiveScan, in<T>(job), out<U>(job), functor<Op, Operand>(), identity<U, Op>,
                  count(job));
    else if constexpr (std::is_same_v<T, U>)
        OFFER_CUB(DeviceScan::InclusiveScan, in<T>(job), out<U>(job), functor<Op, Operand>(), count(job));
    else // Only an initial value makes CUB accumulate in the wider type.
        OFFER_CUB(DeviceScan::InclusiveScanInit, in<T>(job), out<U>(job), functor<Op, Operand>(),
                  identity<U, Op>, count(job));
}

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers)
{
    if constexpr (P == P_inclusive_scan || P == P_exclusive_scan) {
        offer_scan<P, T, U, Op, operand_for<T, U>>(peers);
        if constexpr (sizeof(U) < sizeof(int))
            offer_scan<P, T, U, Op, U>(peers);
    } else if constexpr (P == P_adjacent_difference && InPlace) {
        OFFER_CUB(DeviceAdjacentDifference::SubtractLeft, out<U>(job), count(job));
    } else if constexpr (P == P_adjacent_difference) {
        OFFER_CUB(DeviceAdjacentDifference::SubtractLeftCopy, in<T>(job), out<U>(job), count(job),
                  ::cuda::std::minus<U>{});
    }
}

} // namespace
