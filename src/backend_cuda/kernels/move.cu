/* Gather and scatter. Threads share out units, not items, so that wide items move coalesced too. */
#include "backend_cuda/kernels/kernel.cuh"

enum { DEPTH = CPRIM_MOVE_THREAD_UNITS };

/* A unit of the array that is walked in order, and of the one that is indexed. */
struct route {
    uint64_t item, index;
    uint64_t in_order, indexed;
    bool is_valid;
};

/* Loads every index before it looks at the first. */
CPRIM_DEVICE void find_routes(const cprim_move_args &args, uint64_t units, route (&routes)[DEPTH])
{
    CPRIM_UNROLL
    for (int i = 0; i < DEPTH; i++) {
        route &to = routes[i];
        to.in_order = ((uint64_t)cprim_tile() * DEPTH + i) * THREADS + cprim_thread();
        to.item = units == 1 ? to.in_order : to.in_order / units;
        to.index = to.item < args.count ? cprim_load_index(args.indices, args.wide, to.item) : args.bound;
    }
    CPRIM_UNROLL
    for (route &to : routes) {
        to.is_valid = to.index < args.bound;
        to.indexed = units == 1 ? to.index : to.in_order + (to.index - to.item) * units;
        if (!to.is_valid && to.item < args.count)
            cprim_report_fault(&args.faults, CPRIM_FAULT_INDEX, to.item);
    }
}

template <typename Unit>
CPRIM_DEVICE void copy_units(const cprim_move_args &args, const route (&routes)[DEPTH], bool scatters)
{
    cprim_packet<Unit, 1> units[DEPTH];
    CPRIM_UNROLL
    for (int i = 0; i < DEPTH; i++)
        if (routes[i].is_valid)
            units[i] = cprim_load_aligned_packet<1>((const Unit *)args.in +
                                                    (scatters ? routes[i].in_order : routes[i].indexed));
    CPRIM_UNROLL
    for (int i = 0; i < DEPTH; i++)
        if (routes[i].is_valid)
            cprim_store_aligned_packet((Unit *)args.out + (scatters ? routes[i].indexed : routes[i].in_order),
                                       units[i]);
}

template <typename Unit>
CPRIM_DEVICE void gather(const cprim_move_args &args)
{
    route routes[DEPTH];
    find_routes(args, args.item_units, routes);
    copy_units<Unit>(args, routes, false);
}

/* Where indices repeat, whichever store lands last makes its input the owner of that place. */
template <typename Owner>
CPRIM_DEVICE void claim(const cprim_move_args &args)
{
    route routes[DEPTH];
    find_routes(args, 1, routes);
    CPRIM_UNROLL
    for (const route &to : routes)
        if (to.is_valid)
            args.owners[to.index] = (Owner)to.item;
}

template <typename Unit>
CPRIM_DEVICE void scatter(const cprim_move_args &args)
{
    route routes[DEPTH];
    find_routes(args, args.item_units, routes);
    CPRIM_UNROLL
    for (route &to : routes)
        if (args.owners && to.is_valid)
            to.is_valid = args.owners[to.index] == to.item;
    copy_units<Unit>(args, routes, true);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_move_args, 6, __VA_ARGS__)
CPRIM_KERNELS_move(INSTANCE)
