/* The launch plan of histograms. */
#include "backend_cuda/kernels/histogram_args.h"
#include "backend_cuda/plan.h"

enum {
    BOARD_BYTES = CPRIM_SLOT_BYTES(sizeof(uint32_t)),
    CACHE_BYTES = 2 * sizeof(uint32_t) << CPRIM_CACHE_BITS
};

size_t cprim_cuda_histogram_need(const cprim_context *, const cprim_call *)
{
    return cprim_scratch_piece(sizeof(cprim_bin_rule)) + cprim_scratch_piece(BOARD_BYTES);
}

static bool plan_bounds(cprim_context *ctx, const cprim_call *call, cprim_histogram_args *args)
{
    const cprim_operand *low = &call->operands[CPRIM_ROLE_LOW], *high = &call->operands[CPRIM_ROLE_HIGH];
    if (call->by_value & CPRIM_ROLE(LOW) && call->by_value & CPRIM_ROLE(HIGH)) {
        uint64_t fault = 0;
        cprim_set_bounds(&args->rule, cprim_exact_at(low->data, low->type, 0),
                         cprim_exact_at(high->data, high->type, 0),
                         &(cprim_fault_sink){&fault, call->primitive});
        return cprim_collect_fault(ctx, &fault);
    }
    cprim_bounds_args bounds = {.rule = args->rule,
                                .stored_rule = cprim_take_scratch(ctx, sizeof args->rule),
                                .low = cprim_cuda_input(call, CPRIM_ROLE_LOW),
                                .high = cprim_cuda_input(call, CPRIM_ROLE_HIGH),
                                .low_type = (uint8_t)low->type,
                                .high_type = (uint8_t)high->type,
                                .faults = args->faults};
    args->stored_rule = bounds.stored_rule;
    cprim_cuda_launch(ctx, CPRIM_KERNEL_histogram_bounds, 1, 0, &bounds);
    return cprim_is_ok(ctx);
}

/* Returns the number of blocks. */
static uint64_t plan_walk(const cprim_context *ctx, const cprim_call *call, cprim_sample_walk *walk)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN];
    const uint64_t endless = (uint64_t)1 << 50, packet_items = CPRIM_PACKET_BYTES / cprim_key_bytes(call);
    /* The packets after which the channels repeat. A block takes whole cache lines of such cycles. */
    const unsigned cycle = call->channels >> __builtin_ctzll(call->channels | packet_items);
    const unsigned width = CPRIM_HISTOGRAM_THREADS / (8 * cycle) * (8 * cycle);
    const uint64_t pitch = call->row_pitch;
    const uint64_t padded_length = pitch ? cprim_round_up(call->row_length, cycle * packet_items) : endless;
    const uint64_t padded_samples = pitch ? cprim_divide_up(in->count, pitch) * padded_length : in->count;

    uint64_t work = cprim_greater(padded_samples, call->operands[CPRIM_ROLE_EDGES].count);
    uint64_t blocks =
        cprim_lesser(cprim_divide_up(work, width * packet_items), cprim_cuda_of(ctx)->limits.processors);
    blocks = cprim_greater(blocks, (in->count >> 30) + 1); /* so that a block's counts fit 32 bits */
    const uint64_t stride = blocks * width * packet_items;
    *walk = (cprim_sample_walk){.in = in->data,
                                .length = cprim_view_length(call, CPRIM_ROLE_IN),
                                .row_length = pitch ? call->row_length : endless,
                                .row_pitch = pitch,
                                .padded_length = padded_length,
                                .column_step = stride % padded_length,
                                .step = stride / padded_length * pitch + stride % padded_length,
                                .width = width,
                                .channels = call->channels,
                                .active_channels = call->active_channels,
                                .is_plain = !pitch && (uintptr_t)in->data % CPRIM_PACKET_BYTES == 0};
    return blocks;
}

static uint32_t whole_units(uint64_t bytes)
{
    return (uint32_t)cprim_round_up(bytes, CPRIM_PACKET_BYTES);
}

/* Returns the bytes of the bars. They and the guide may each take a quarter of shared memory. */
static uint32_t plan_edge_table(const cprim_histogram_tuning *tuning, cprim_histogram_args *args,
                                uint64_t block_samples, size_t room)
{
    const cprim_bin_rule *rule = &args->rule;
    const size_t sample_bytes = cprim_size_of(rule->type);
    const size_t bar_bytes = sample_bytes < 4 || rule->type == CPRIM_F32 ? sizeof(float) : sizeof(double);
    for (args->table_bins = rule->bins; args->table_bins + 2 > room / 4 / bar_bytes; args->table_shift++)
        args->table_bins = (args->table_bins + 1) / 2;
    uint64_t wanted = cprim_lesser(args->table_bins * tuning->cells_per_bin, block_samples / 32);
    if (sample_bytes > 1)
        args->cells = (uint32_t)cprim_lesser(cprim_greater(wanted, CPRIM_HISTOGRAM_THREADS / 2),
                                             room / 4 / sizeof(uint32_t) - 1);
    return whole_units((args->table_bins + 2) * bar_bytes);
}

/* Returns the bytes of the counters of bytes' values. Copies of them pay when each gets several samples. */
static uint32_t plan_byte_counters(const cprim_call *call, cprim_histogram_args *args, uint64_t block_samples,
                                   size_t room)
{
    const uint64_t counters = cprim_lesser(call->active_channels + 1U, call->channels) * CPRIM_BYTE_VALUES;
    const uint64_t most = cprim_lesser(block_samples / 8, room * 3 / 4 / sizeof(uint32_t)), banks = 32;
    for (unsigned i = 0, channel = 0, four = 0; i < call->channels + CPRIM_PACKET_BYTES - 1U; i++) {
        four = four >> 8 | (uint32_t)cprim_lesser(channel, call->active_channels) << 24;
        args->byte_tables[i < 3 ? 0 : i - 3] = four;
        channel = channel + 1 < call->channels ? channel + 1 : 0;
    }
    args->copies = 1;
    while (args->copies < banks && counters * args->copies * 2 <= most)
        args->copies *= 2;
    return (uint32_t)(counters * args->copies * sizeof(uint32_t));
}

/* Returns the tally's bytes. A counter for each slot does not pay for far fewer samples. */
static uint32_t plan_tally(const cprim_histogram_tuning *tuning, cprim_histogram_args *args,
                           uint64_t block_samples, size_t room)
{
    const uint64_t counters = args->slots + UINT64_C(1);
    const bool is_of_bytes = cprim_size_of(args->rule.type) == 1;
    const bool pays =
        args->slots <= tuning->cleared_slots || (!is_of_bytes && block_samples >= args->slots / 8);
    args->tally = CPRIM_TALLY_WORDS;
    if (pays && counters * sizeof(uint32_t) <= room)
        return whole_units(counters * sizeof(uint32_t));
    args->tally = CPRIM_TALLY_HALVES;
    if (pays && !is_of_bytes && !args->may_overflow && counters * sizeof(uint16_t) <= room)
        return whole_units(counters * sizeof(uint16_t));
    args->tally = CPRIM_TALLY_CACHE;
    return is_of_bytes ? 0 : CACHE_BYTES;
}

static size_t plan_shared_memory(const cprim_context *ctx, const cprim_call *call, cprim_histogram_args *args,
                                 uint64_t block_samples)
{
    size_t room = (size_t)cprim_cuda_of(ctx)->limits.shared_bytes / CPRIM_PACKET_BYTES * CPRIM_PACKET_BYTES;
    const uint32_t bars = args->rule.edges ? plan_edge_table(&cprim_cuda_tuning(ctx, call)->histogram, args,
                                                             block_samples, room)
                                           : 0;
    const uint32_t guide = bars ? whole_units((args->cells + 1) * sizeof(uint32_t)) : 0;
    room -= bars + guide;
    const uint32_t bytes =
        cprim_key_bytes(call) == 1 ? plan_byte_counters(call, args, block_samples, room) : 0;
    args->bytes_offset =
        plan_tally(&cprim_cuda_tuning(ctx, call)->histogram, args, block_samples, room - bytes);
    args->bars_offset = args->bytes_offset + bytes;
    args->guide_offset = args->bars_offset + bars;
    return args->guide_offset + guide;
}

static cprim_kernel kernel_for(const cprim_histogram_args *args)
{
    const cprim_bin_rule *rule = &args->rule;
    const cprim_bin_method usual = cprim_is_float(rule->type) ? CPRIM_BY_NEAREST_EDGE : CPRIM_BY_FRACTION;
    const bool is_basic = args->walk.is_plain && args->tally == CPRIM_TALLY_WORDS && !args->may_overflow &&
                          (rule->edges ? args->table_shift == 0 : rule->method == usual);
    const cprim_kernel even = is_basic ? CPRIM_KERNEL_even_bins_basic_8 : CPRIM_KERNEL_even_bins_full_8;
    const cprim_kernel given = is_basic ? CPRIM_KERNEL_given_bins_basic_8 : CPRIM_KERNEL_given_bins_full_8;
    return (rule->edges ? given : even) + cprim_by_type(rule->type);
}

void cprim_cuda_histogram(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *in = &call->operands[CPRIM_ROLE_IN], *counts = &call->operands[CPRIM_ROLE_OUT];
    cprim_histogram_args args = {.counts = cprim_view_count_output(call, CPRIM_ROLE_OUT),
                                 .faults = ctx->job.faults,
                                 .slots = (uint32_t)call->count,
                                 .may_overflow = in->count > cprim_highest(counts->type)};
    cprim_view_bins(call, &args.rule);
    if (!args.rule.edges && !plan_bounds(ctx, call, &args))
        return;
    const uint64_t blocks = plan_walk(ctx, call, &args.walk);
    const size_t shared_bytes = plan_shared_memory(ctx, call, &args, in->count / blocks);

    /* Other blocks then wait for block 0. A graph would have to clear the board instead. */
    args.clears_counts =
        args.tally == CPRIM_TALLY_WORDS &&
        args.slots <= cprim_cuda_tuning(ctx, call)->histogram.cleared_slots &&
        (blocks == 1 || (!ctx->gpu.capturing && cprim_driver_of(ctx)->starts_blocks_in_order));
    if (args.clears_counts)
        args.board = cprim_cuda_take_board(ctx, blocks, BOARD_BYTES);
    else
        cprim_cuda_clear(ctx, counts->data, cprim_operand_bytes(counts));
    cprim_cuda_launch_shaped(ctx, kernel_for(&args),
                             (cprim_launch_shape){blocks, CPRIM_HISTOGRAM_THREADS, shared_bytes, false},
                             &args);
}
