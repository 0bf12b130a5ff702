// Makes the including file one of peers. It defines `offer`, which is instantiated for each line of rows.h
// and adds the peers that it has for that line, if any.
#pragma once

#include "typed.hh"

namespace
{

template <primitive_id P, class T, class U, cprim_op Op, bool InPlace>
void offer(contender_list *peers);

// These users' functions do what a built-in does, whose peers already take a functor.
constexpr primitive_id raced_as(primitive_id p)
{
    return p == P_user_select        ? P_select
           : p == P_user_partition   ? P_partition
           : p == P_user_merge       ? P_merge
           : p == P_user_merge_pairs ? P_merge_pairs
           : p == P_user_transform   ? P_transform
           : p == P_user_unique      ? P_unique
                                     : p;
}

#ifdef __CUDACC__
constexpr cprim_backend backend = CPRIM_BACKEND_CUDA;
#else
constexpr cprim_backend backend = CPRIM_BACKEND_CPU;
#endif

template <primitive_id P, class T, class U, cprim_op Op, uint32_t Flags>
void offer_if_run_here([[maybe_unused]] contender_list *peers)
{
    if constexpr (backend != CPRIM_BACKEND_CPU || !(Flags & GPU_ONLY))
        offer<raced_as(P), T, U, Op, (Flags & IN_PLACE) != 0>(peers);
}

peer_offer *const offers[] = {
#define ROW(primitive, T, U, op, shapes, sizes, flags, target)                                               \
    offer_if_run_here<P_##primitive, T, U, CPRIM_##op, flags>,
#include "rows.h"
};

// This one call is all of a peer file that runs unless its backend is chosen. Keep it so: the CPU's peers are
// built for the build machine's instruction set, and the GPU's board must run on any other.
const bool registered = register_peers(backend, offers);

} // namespace
