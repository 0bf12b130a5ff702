// The standard's parallel algorithms, which libstdc++ runs on TBB.
#include <algorithm>
#include <execution>
#include <numeric>

#define LIBRARY std
#include "cpu_library.hh"

namespace
{

struct par_unseq {
    static constexpr bool uses_tbb = true;
    static constexpr const auto &value = std::execution::par_unseq;
};

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer([[maybe_unused]] contender_list *peers)
{
    // libstdc++'s parallel scans take 0 for the identity of any operator.
    if constexpr ((P != P_inclusive_scan && P != P_exclusive_scan) || identity<U, Op> == 0)
        offer_library<par_unseq, P, T, U, Op, InPlace>(peers, "par-unseq");
}

} // namespace
