/* Gather and scatter. Threads share out units, not items, so that wide items move coalesced too. */
#include "backend_cuda/kernels/kernel.cuh"

constexpr int DEPTH = CPRIM_MOVE_THREAD_UNITS;

/* A unit of the array that is walked in order, and of the one that is indexed. */
struct route {
    uint64_t item, index;
    uint64_t in_order, indexed;
    bool is_valid;
};

/* Loads every index before it looks at the first. */
template <typename Index>
CPRIM_DEVICE void find_routes(const cprim_move_args &args, uint64_t tile, uint64_t count, uint64_t bound,
                              uint64_t units, const Index &index_of, route (&routes)[DEPTH])
{
    CPRIM_UNROLL
    for (int i = 0; i < DEPTH; i++) {
        route &to = routes[i];
        to.in_order = (tile * DEPTH + i) * THREADS + cprim_thread();
        to.item = units == 1 ? to.in_order : to.in_order / units;
        to.index = to.item < count ? index_of(to.item) : bound;
    }
    CPRIM_UNROLL
    for (route &to : routes) {
        to.is_valid = to.index < bound;
        to.indexed = units == 1 ? to.index : to.in_order + (to.index - to.item) * units;
        if (!to.is_valid && to.item < count)
            cprim_report_fault(&args.faults, CPRIM_FAULT_INDEX, to.item);
    }
}

/* Calls use(routes) for each of the block's tiles. A plain call keeps out of the loop, which is short of
 * registers. */
template <typename Use>
CPRIM_DEVICE void for_routes(const cprim_move_args &args, uint64_t units, const Use &use)
{
    route routes[DEPTH];
    auto load_index = [&](uint64_t item) { return cprim_load_index(args.indices, args.wide, item); };
    if (CPRIM_LIKELY(!args.length.live && !args.indexed_length.live)) {
        find_routes(args, cprim_tile(), args.length.capacity, args.bound, units, load_index, routes);
        return use(routes);
    }
    const uint64_t count = cprim_read_length(&args.length, &args.faults);
    const uint64_t bound = cprim_lesser(cprim_read_length(&args.indexed_length, &args.faults), args.bound);
    CPRIM_NO_UNROLL
    for (uint64_t tile = cprim_tile(); tile * DEPTH * THREADS < count * units; tile += cprim_tile_count()) {
        find_routes(
            args, tile, count, bound, units,
            [&](uint64_t item) { return args.indices ? load_index(item) : item; }, routes);
        use(routes);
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

/* A small call takes the fewest steps, on the most multiprocessors. */
template <typename Unit>
CPRIM_DEVICE void move_single(const cprim_move_args &args)
{
    const bool scatters = args.scatters;
    const unsigned item = cprim_tile() * THREADS + cprim_thread();
    if (item >= args.length.capacity)
        return;
    cprim_packet<Unit, 1> unit;
    if (scatters)
        unit = cprim_load_aligned_packet<1>((const Unit *)args.in + item);
    const uint64_t index = cprim_load_index(args.indices, args.wide, item);
    const bool is_valid = index < args.bound;
    if (!scatters && is_valid)
        unit = cprim_load_aligned_packet<1>((const Unit *)args.in + index);
    if (CPRIM_LIKELY(is_valid))
        cprim_store_aligned_packet((Unit *)args.out + (scatters ? index : item), unit);
    else
        cprim_report_fault(&args.faults, CPRIM_FAULT_INDEX, item);
}

template <typename Unit>
CPRIM_DEVICE void gather(const cprim_move_args &args)
{
    for_routes(args, args.item_units, [&](route(&routes)[DEPTH]) { copy_units<Unit>(args, routes, false); });
}

/* Where indices repeat, whichever store lands last makes its input the owner of that place. */
template <typename Owner>
CPRIM_DEVICE void claim(const cprim_move_args &args)
{
    for_routes(args, 1, [&](route(&routes)[DEPTH]) {
        CPRIM_UNROLL
        for (const route &to : routes)
            if (to.is_valid)
                args.owners[to.index] = (Owner)to.item;
    });
}

template <typename Unit>
CPRIM_DEVICE void scatter(const cprim_move_args &args)
{
    for_routes(args, args.item_units, [&](route(&routes)[DEPTH]) {
        CPRIM_UNROLL
        for (route &to : routes)
            if (args.owners && to.is_valid)
                to.is_valid = args.owners[to.index] == to.item;
        copy_units<Unit>(args, routes, true);
    });
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_move_args, CPRIM_LIGHT_RESIDENT, __VA_ARGS__)
CPRIM_KERNELS_move(INSTANCE)
