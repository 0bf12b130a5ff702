/* What the top-k kernels share: which block takes which segment, and writing a result. */
#ifndef CPRIM_KERNELS_TOPK_CUH
#define CPRIM_KERNELS_TOPK_CUH

#include "backend_cuda/kernels/kernel.cuh"
#include "backend_cuda/kernels/topk_args.h"

constexpr int TOPK_THREADS = CPRIM_TOPK_THREADS;

#define TOPK_INSTANCE(family, variant, Bits)                                                                 \
    CPRIM_KERNEL(cprim_##family##_##variant, cprim_topk_args, TOPK_THREADS, 2)                               \
    {                                                                                                        \
        family<Bits>(args);                                                                                  \
    }

/* The lowest keys win. */
template <typename Bits>
CPRIM_DEVICE key_for<Bits> topk_key(const cprim_topk_args &args, Bits bits)
{
    return orders_floats<Bits>(args.order) ? key_of<true>(args.order, bits) : key_of<false>(args.order, bits);
}

/* An invalid segment is reported, and then counts as empty. */
struct topk_segment {
    uint64_t number, begin, length;
    unsigned first_helper, parts; /* one part has no helper */

    CPRIM_DEVICE topk_segment(const cprim_topk_args &args, uint64_t segment, bool is_row)
        : number(segment), begin(segment * args.segments.row_pitch), length(args.segments.row_length),
          first_helper((unsigned)segment * args.row_parts), parts(args.row_parts)
    {
        if (is_row)
            return;
        begin = cprim_segment_begin(&args.segments, segment);
        uint64_t end = cprim_segment_end(&args.segments, segment);
        if (!cprim_segment_is_valid(&args.segments, segment, begin, end)) {
            cprim_report_fault(&args.faults, CPRIM_FAULT_SEGMENT, segment);
            begin = end = 0;
        }
        length = end - begin;
        if (length > args.helper_spacing) {
            first_helper = (unsigned)cprim_divide_up(begin, args.helper_spacing);
            parts = (unsigned)cprim_divide_up(end, args.helper_spacing) - first_helper;
        }
    }

    CPRIM_DEVICE topk_segment(const cprim_topk_args &args, uint64_t segment)
        : topk_segment(args, segment, !args.segments.begins)
    {
    }

    /* Shortens a whole array to its live count. Returns false in a helper that this leaves idle. */
    template <typename Bits>
    CPRIM_DEVICE bool follow_live_count(const cprim_topk_args &args)
    {
        if (CPRIM_LIKELY(!args.length.live))
            return true;
        length = cprim_read_length(&args.length, &args.faults);
        parts = length > args.longest_unsplit
                    ? cprim_topk_row_parts(length, CPRIM_TOPK_TILE_ITEMS(sizeof(Bits)), parts)
                    : 1;
        return cprim_tile() >= args.helper_blocks || (is_split() && own_part() < parts);
    }

    CPRIM_DEVICE bool is_split() const { return parts > 1; }
    CPRIM_DEVICE unsigned own_part() const { return cprim_tile() - first_helper; }
};

CPRIM_DEVICE bool is_helper(const cprim_topk_args &args)
{
    return cprim_tile() < args.helper_blocks;
}

/* The only segment that this helper may belong to. */
CPRIM_DEVICE uint64_t helped_segment(const cprim_topk_args &args)
{
    if (!args.segments.begins)
        return cprim_tile() / args.row_parts;
    uint64_t low = 0, high = args.segments.count;
    while (high - low > 1) {
        const uint64_t middle = (low + high) / 2;
        if (cprim_segment_begin(&args.segments, middle) <= cprim_tile() * args.helper_spacing)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* The block calls take(segment) for the segment that it helps with, or for each that it owns. Invalid offsets
 * can leave a part with no helper, so nothing that a helper should have written is trusted as an address. */
template <typename Take>
CPRIM_DEVICE void for_each_segment(const cprim_topk_args &args, const Take &take)
{
    struct long_segments {
        uint32_t count;
        uint16_t threads[TOPK_THREADS];
    };
    CPRIM_SHARED(found, long_segments);
    const bool helps = is_helper(args), sifts = args.skips_short && !helps;
    const uint64_t owners = cprim_tile_count() - args.helper_blocks;
    uint64_t first = helps ? helped_segment(args) : cprim_tile() - args.helper_blocks;
    do {
        if (sifts) {
            cprim_sync_block();
            found.count = 0;
            cprim_sync_block();
            const uint64_t number = first + cprim_thread() * owners;
            if (number < args.segments.count && topk_segment(args, number).length > CPRIM_TOPK_SHORT)
                found.threads[cprim_atomic_add(&found.count, 1)] = (uint16_t)cprim_thread();
            cprim_sync_block();
        }
        CPRIM_NO_UNROLL
        for (unsigned i = 0; i < (sifts ? found.count : 1); i++) {
            const topk_segment segment(args, sifts ? first + found.threads[i] * owners : first);
            if (!helps || (segment.is_split() && segment.own_part() < segment.parts))
                take(segment);
        }
        first += TOPK_THREADS * owners;
    } while (sifts && first < args.segments.count);
}

/* Writes the segment's result of this rank. An index past the segment's end means that there is none. bits
 * is its key, unless that must be read. */
template <typename Bits>
CPRIM_DEVICE void write_result(const cprim_topk_args &args, const topk_segment &segment, uint64_t rank,
                               uint64_t index, bool has_bits = false, Bits bits = 0)
{
    const uint64_t to = segment.number * args.k + rank, from = segment.begin + index;
    const bool exists = index < segment.length;
    if (args.out.indices)
        cprim_store_index(args.out.indices, args.out.wide, to,
                          !exists             ? CPRIM_NO_INDEX
                          : args.out.absolute ? from
                                              : index);
    if (exists && args.out.keys)
        ((Bits *)args.out.keys)[to] = has_bits ? bits : ((const Bits *)args.keys)[from];
    if (CPRIM_LIKELY(!exists || !args.value.units))
        return;
    with_unit<16>(args.value.unit_bytes, [&](auto unit) {
        typedef decltype(unit) Unit;
        CPRIM_NO_UNROLL
        for (uint64_t i = 0; i < args.value.units; i++)
            ((Unit *)args.out_values)[to * args.value.units + i] =
                ((const Unit *)args.values)[from * args.value.units + i];
    });
}

#endif
