#include "backend_cuda/kernels/elementwise.cuh"

template <typename In>
CPRIM_DEVICE tile_operand<In> start_loading(char *shared, const cprim_input_arg &input, cprim_type type,
                                            bool is_broadcast, uint64_t first, unsigned count)
{
    const source<In> in(type);
    if (!is_broadcast) {
        const char *from = (const char *)input.data + first * in.size();
        return {in, cprim_block_load_async<THREADS>(shared, from, count * in.size()), in.size()};
    }
    if (cprim_thread() < source<In>::MOST_ITEMS)
        store_bits(shared + cprim_thread() * in.size(), in.size(),
                   input.data ? load_bits((const char *)input.data, in.size()) : input.bits);
    return {in, shared, 0};
}

template <typename In>
CPRIM_DEVICE tile_operand<In> unstaged(const cprim_input_arg &input, cprim_type type, uint64_t first)
{
    const source<In> in(type);
    return {in, (const char *)input.data + (input.data ? first * in.size() : 0), in.size()};
}

template <typename In, typename Out>
CPRIM_DEVICE void transform(const cprim_elementwise_args &args)
{
    const cprim_cut cut = cut_of(args.cut, args.input, args.faults);
    for_tiles(cut.tiles, [&](unsigned tile) {
        const uint64_t first = (uint64_t)tile * cut.tile_items;
        const unsigned count = items_in_tile(cut.items, first, cut.tile_items);
        if (args.is_direct && count == cut.tile_items)
            return compute_tile(args, unstaged<In>(args.a, args.a_type, first),
                                unstaged<In>(args.b, args.b_type, first), (Out *)args.out + first, count);
        char *shared = cprim_dynamic_shared();
        const tile_operand<In> a =
            start_loading<In>(shared, args.a, args.a_type, args.a_is_broadcast, first, count);
        const tile_operand<In> b =
            start_loading<In>(shared + args.b_offset, args.b, args.b_type, args.b_is_broadcast, first, count);
        cprim_block_wait_for_loads();
        compute_tile(args, a, b, (Out *)args.out + first, count);
    });
}

/* Two packets of bytes unpack into 32 registers. */
template <typename In, typename Out>
constexpr int resident_for = output_packet_items<source<In>, Out> > 8 ? 4 : CPRIM_LIGHT_RESIDENT;

#define INSTANCE(family, variant, ...)                                                                       \
    CPRIM_INSTANCE(cprim_elementwise_args, (resident_for<__VA_ARGS__>), family, variant, __VA_ARGS__)
CPRIM_KERNELS_transform(INSTANCE)
