/* Fill and iota: the kernels that only write. */
#include "backend_cuda/kernels/number.cuh"

CPRIM_DEVICE uint8_t value_byte(const cprim_fill_args &args, uint64_t place)
{
    return args.value.data ? ((const uint8_t *)args.value.data)[place]
                           : (uint8_t)(args.value.bits >> 8 * place);
}

CPRIM_DEVICE uint64_t place_in_item(const cprim_fill_args &args, uint64_t offset)
{
    const uint64_t size = args.item_bytes;
    return (size & (size - 1)) == 0 ? offset & (size - 1) : offset % size;
}

/* Items of any size and alignment go out as aligned vectors. A thread builds its vector once. */
template <typename Vector>
CPRIM_DEVICE void fill(const cprim_fill_args &args)
{
    constexpr int N = sizeof(Vector);
    const uint64_t thread = (uint64_t)cprim_tile() * THREADS + cprim_thread();
    const uint64_t head = cprim_lesser(-(uintptr_t)args.out % N, args.bytes),
                   vectors = (args.bytes - head) / N;
    if (uint64_t edge = thread < head ? thread : thread + vectors * N; !CPRIM_LIKELY(edge >= args.bytes))
        args.out[edge] = (char)value_byte(args, place_in_item(args, edge));
    if (thread >= cprim_lesser(args.stride, vectors))
        return;

    cprim_packet<uint8_t, N> pattern = {};
    if (CPRIM_LIKELY(args.is_repeated_word)) {
        CPRIM_UNROLL
        for (int i = 0; i < pattern.WORDS; i++)
            pattern.words[i] = (uint32_t)(args.value.bits >> i % 2 * 32);
    } else {
        uint64_t place = place_in_item(args, head + thread * N);
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            pattern.set(i, value_byte(args, place));
            place = place + 1 == args.item_bytes ? 0 : place + 1;
        }
    }
    CPRIM_NO_UNROLL
    for (uint64_t vector = thread; vector < vectors; vector += args.stride)
        cprim_store_aligned_packet((uint8_t *)args.out + head + vector * N, pattern);
}

template <typename Out>
CPRIM_DEVICE void iota(const cprim_elementwise_args &args)
{
    typedef value_of<Out> Value;
    constexpr int N = 16 / sizeof(Out);
    const arithmetic<Value> math(args.out_type);
    const Value start = widen(scalar_of<Out>(args.a)), step = widen(scalar_of<Out>(args.b));
    const uint64_t first = (uint64_t)cprim_tile() * args.cut.tile_items;
    const unsigned count = items_in_tile(args.cut.items, first, args.cut.tile_items);
    for (unsigned row = cprim_warp() * CPRIM_WARP * N; row < count; row += THREADS * N) {
        cprim_packet<Out, N> results = {};
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            Value index = (Value)(first + (row + cprim_lane() * N + i));
            results.set(
                i, narrow<Out>(math.combine(CPRIM_SUM, start, math.combine(CPRIM_PRODUCT, index, step))));
        }
        cprim_warp_store_row((Out *)args.out + first + row, results, (int)(count - row));
    }
}

typedef cprim_fill_args fill_args;
typedef cprim_elementwise_args iota_args;
#define INSTANCE(family, ...) CPRIM_INSTANCE(family##_args, 8, family, __VA_ARGS__)
CPRIM_KERNELS_fill(INSTANCE)
