/* What every kernel file starts from. */
#ifndef CPRIM_KERNELS_KERNEL_CUH
#define CPRIM_KERNELS_KERNEL_CUH

#include <cprim/device/load_store.cuh>
#include <cprim/device/look_back.cuh>

#include "backend_cuda/kernels/args.h"
#include "backend_cuda/kernels/instances.h"

/* Defines one row of instances.h as a call of the template named after its family. */
#define CPRIM_INSTANCE(args_type, resident, family, variant, ...)                                            \
    CPRIM_KERNEL(cprim_##family##_##variant, args_type, CPRIM_THREADS, resident)                             \
    {                                                                                                        \
        family<__VA_ARGS__>(args);                                                                           \
    }

constexpr int THREADS = CPRIM_THREADS, WARPS = CPRIM_THREADS / CPRIM_WARP;

struct alignas(16) unit_128 {
    uint32_t words[4];
};

/* Calls use with a value of the type that has this many bytes, which is at most WIDEST. */
template <int WIDEST, typename Use>
CPRIM_DEVICE void with_unit(unsigned bytes, const Use &use)
{
    if (bytes == 4)
        use(uint32_t());
    else if (bytes == 8)
        use(uint64_t());
    else if (bytes == 2)
        use(uint16_t());
    else if (WIDEST < 16 || bytes == 1)
        use(uint8_t());
    else if constexpr (WIDEST == 16)
        use(unit_128());
}

/* A block of BLOCK threads calls use(item, unit) for each unit of count items, in order and without dividing.
 */
template <int BLOCK, typename Use>
CPRIM_DEVICE void for_each_unit(unsigned count, uint64_t units, const Use &use)
{
    const unsigned per_item = (unsigned)cprim_lesser(units, BLOCK + 1);
    unsigned item = cprim_thread() / per_item;
    CPRIM_NO_UNROLL
    for (uint64_t unit = cprim_thread() % per_item; item < count;) {
        use(item, unit);
        item += BLOCK / per_item;
        unit += BLOCK % per_item;
        if (unit >= units) {
            unit -= units;
            item++;
        }
    }
}

template <typename T>
CPRIM_DEVICE T from_bits(uint64_t bits)
{
    cprim_words<T> item;
    CPRIM_UNROLL
    for (int word = 0; word < item.COUNT; word++)
        item.words[word] = (uint32_t)(bits >> 32 * word);
    return item.value;
}

template <typename T>
CPRIM_DEVICE T scalar_of(const cprim_input_arg &input)
{
    return input.data ? *(const T *)input.data : from_bits<T>(input.bits);
}

CPRIM_DEVICE unsigned lesser(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

CPRIM_DEVICE unsigned greater(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

CPRIM_DEVICE uint32_t warp_max(uint32_t key)
{
    return cprim_warp_max(key);
}

CPRIM_DEVICE uint64_t warp_max(uint64_t key)
{
    const uint32_t high = cprim_warp_max((uint32_t)(key >> 32));
    return (uint64_t)high << 32 | cprim_warp_max(key >> 32 == high ? (uint32_t)key : 0);
}

template <typename Key>
CPRIM_DEVICE Key lowest_of_lanes(Key key, bool takes_part)
{
    return ~warp_max(takes_part ? (Key)~key : (Key)0);
}

struct lower_key {
    template <typename Key>
    CPRIM_DEVICE Key operator()(Key a, Key b) const
    {
        return b < a ? b : a;
    }
};

template <typename Key>
CPRIM_DEVICE Key cprim_warp_reduce(Key key, const lower_key &, unsigned count = CPRIM_WARP)
{
    return lowest_of_lanes(key, cprim_lane() < count);
}

/* How many of count items fall in the tile that starts at first. */
CPRIM_DEVICE unsigned items_in_tile(uint64_t count, uint64_t first, unsigned tile_items)
{
    return (unsigned)cprim_lesser(count - first, tile_items);
}

CPRIM_DEVICE cprim_cut cut_of(const cprim_cut &known, const cprim_tiled_input &input,
                              const cprim_fault_sink &faults)
{
    if (CPRIM_LIKELY(known.tile_items))
        return known;
    return cprim_cut_input(&input, cprim_read_length(&input.length, &faults));
}

/* Calls work(tile) for this block's share of tiles that do not wait for each other. Only under a live count
 * is that more than one. */
template <typename Work>
CPRIM_DEVICE void for_tiles(unsigned tiles, const Work &work)
{
    cprim_for_tiles_in_order({nullptr, 0}, tiles, work);
}

/* A segment's offsets as stored. Fetching them is apart from using them, so that other work can go between.
 */
struct stored_offsets {
    uint64_t begin = 1, end = 0;

    CPRIM_DEVICE stored_offsets(const cprim_segment_view &view, uint64_t segment)
    {
        if (segment < view.count) {
            begin = cprim_segment_begin(&view, segment);
            end = cprim_segment_end(&view, segment);
        }
    }
};

/* Order keys are at least a word wide. */
template <typename Bits>
using key_for = decltype(Bits() + 0U);

template <typename Bits>
constexpr key_for<Bits> sign_of = (key_for<Bits>)1 << (8 * sizeof(Bits) - 1);

template <bool IS_FLOAT, typename Bits>
CPRIM_DEVICE key_for<Bits> key_of(const cprim_order &order, Bits bits)
{
    typedef key_for<Bits> Key;
    return IS_FLOAT ? cprim_float_key<Key>(&order, bits, sign_of<Bits>) : bits ^ (Key)order.flip;
}

template <typename Bits>
CPRIM_DEVICE bool orders_floats(const cprim_order &order)
{
    return sizeof(Bits) > 1 && order.infinity;
}

#endif
