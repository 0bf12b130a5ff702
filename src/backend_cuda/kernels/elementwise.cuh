/* What transform and adjacent difference share: out = a op b, for tiles that wait in shared memory. */
#ifndef CPRIM_KERNELS_ELEMENTWISE_CUH
#define CPRIM_KERNELS_ELEMENTWISE_CUH

#include "backend_cuda/kernels/number.cuh"

/* Each is for an item of 1, 2, 4 or 8 bytes. */
CPRIM_DEVICE uint64_t load_bits(const char *item, unsigned size)
{
    return size == 1   ? *(const uint8_t *)item
           : size == 2 ? *(const uint16_t *)item
                       : cprim_load_index(item, size == 8, 0);
}

CPRIM_DEVICE void store_bits(char *item, unsigned size, uint64_t bits)
{
    if (size == 1)
        *(uint8_t *)item = (uint8_t)bits;
    else if (size == 2)
        *(uint16_t *)item = (uint16_t)bits;
    else
        cprim_store_index(item, size == 8, 0, bits);
}

template <typename In>
struct tile_operand {
    source<In> in;
    const char *items;
    unsigned stride; /* between items: 0 for a broadcast, whose packet stands at `items` */

    template <int N>
    CPRIM_DEVICE auto load(unsigned first) const
    {
        return in.template load<N>(items + first * stride);
    }
};

/* Branches on the operator once for a whole packet. */
template <typename Value, int N>
CPRIM_DEVICE void apply(const arithmetic<Value> &math, unsigned op, Value (&a)[N], const Value (&b)[N])
{
    auto each = [&](auto operate) {
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            a[i] = (Value)operate(a[i], b[i]);
    };
    if (op == CPRIM_SUBTRACT)
        each([](Value x, Value y) { return x - y; });
    else if (op == CPRIM_SUM)
        each([&](Value x, Value y) { return math.combine(CPRIM_SUM, x, y); });
    else if (op == CPRIM_PRODUCT)
        each([&](Value x, Value y) { return math.combine(CPRIM_PRODUCT, x, y); });
    else if (op == CPRIM_ABS)
        each([&](Value x, Value) { return math.absolute(x); });
    else if (op == CPRIM_DIVIDE)
        each([&](Value x, Value y) { return math.divide(x, y); });
    else if (op != CPRIM_CONVERT)
        each([&](Value x, Value y) { return math.combine(op, x, y); });
}

/* The sums or differences of the narrow integers in two words. Each one's top bit goes apart, to stop its
 * carry. */
template <typename Bits>
CPRIM_DEVICE uint32_t add_packed(bool subtracts, uint32_t a, uint32_t b)
{
    constexpr uint32_t TOPS = ~0U / (Bits)-1 * sign_of<Bits>;
    return subtracts ? ((a | TOPS) - (b & ~TOPS)) ^ ((a ^ ~b) & TOPS)
                     : ((a & ~TOPS) + (b & ~TOPS)) ^ ((a ^ b) & TOPS);
}

template <typename Out, int N, typename In>
CPRIM_DEVICE cprim_packet<Out, N> compute_packet(const cprim_elementwise_args &args,
                                                 const tile_operand<In> &a, const tile_operand<In> &b,
                                                 unsigned first)
{
    cprim_packet<Out, N> results = {};
    if constexpr (source<In>::IS_TYPED && sizeof(Out) < 4 && !is_float<Out>) {
        if (args.op == CPRIM_SUM || args.op == CPRIM_SUBTRACT) {
            const auto a_packet = a.template load<N>(first), b_packet = b.template load<N>(first);
            CPRIM_UNROLL
            for (int i = 0; i < results.WORDS; i++)
                results.words[i] =
                    add_packed<Out>(args.op == CPRIM_SUBTRACT, a_packet.words[i], b_packet.words[i]);
            return results;
        }
    }
    const arithmetic<value_of<Out>> math(args.out_type);
    value_of<Out> left[N], right[N] = {};
    const auto a_packet = a.template load<N>(first); /* converted last, so that both loads are in flight */
    if (args.op < CPRIM_CONVERT)
        b.in.template convert<value_of<Out>>(math, b.template load<N>(first), right);
    a.in.template convert<value_of<Out>>(math, a_packet, left);
    apply(math, args.op, left, right);
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        results.set(i, narrow<Out>(left[i]));
    return results;
}

/* The last row may read past count, but stays inside the tile's room. */
template <typename In, typename Out>
CPRIM_DEVICE void compute_tile(const cprim_elementwise_args &args, const tile_operand<In> &a,
                               const tile_operand<In> &b, Out *out, unsigned count)
{
    constexpr int N = output_packet_items<source<In>, Out>;
    CPRIM_NO_UNROLL
    for (unsigned row = cprim_warp() * CPRIM_WARP * N; row < count; row += THREADS * N)
        cprim_warp_store_row(out + row, compute_packet<Out, N>(args, a, b, row + cprim_lane() * N),
                             (int)(count - row));
}

#endif
