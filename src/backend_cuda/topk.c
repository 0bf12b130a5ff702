/* Launch plans of top-k: through each block's pool if k fits one, and else by a radix select and a sort. */
#include "backend_cuda/kernels/topk_args.h"
#include "backend_cuda/plan.h"

static bool has_offsets(const cprim_call *call)
{
    return cprim_has(call, CPRIM_ROLE_OFFSETS);
}

static uint64_t longest_segment(const cprim_call *call)
{
    return call->segmented && !has_offsets(call) ? call->row_length : call->operands[CPRIM_ROLE_IN].count;
}

static bool fits_pool(const cprim_call *call)
{
    return call->k <= CPRIM_TOPK_POOLED_K && longest_segment(call) <= CPRIM_TOPK_POOLED_LENGTH;
}

/* ---- Splitting long segments ---- */

static uint64_t longest_unsplit(const cprim_context *ctx, const cprim_call *call)
{
    return cprim_cuda_tuning(ctx, call)->topk_unsplit_tiles * CPRIM_TOPK_TILE_ITEMS(cprim_key_bytes(call));
}

/* Unlike the number of helpers, this never shrinks as the keys grow. */
static uint64_t most_helpers(const cprim_context *ctx, const cprim_call *call)
{
    uint64_t count = call->operands[CPRIM_ROLE_IN].count;
    return count <= longest_unsplit(ctx, call)
               ? 0
               : cprim_lesser(2 * count / CPRIM_TOPK_TILE_ITEMS(cprim_key_bytes(call)),
                              cprim_cuda_tuning(ctx, call)->topk_helpers);
}

/* Returns the number of helpers. */
static uint32_t split_segments(const cprim_context *ctx, const cprim_call *call, cprim_topk_args *args)
{
    uint64_t length = longest_segment(call), tile = CPRIM_TOPK_TILE_ITEMS(cprim_key_bytes(call));
    args->row_parts = 1;
    args->helper_spacing = UINT64_MAX;
    if (length <= longest_unsplit(ctx, call))
        return 0;
    if (has_offsets(call)) {
        args->helper_spacing = cprim_greater(cprim_divide_up(length, most_helpers(ctx, call)), 2 * tile);
        return (uint32_t)cprim_divide_up(length, args->helper_spacing);
    }
    uint64_t parts =
        cprim_topk_row_parts(length, (uint32_t)tile, most_helpers(ctx, call) / call->segment_count);
    if (parts < 2)
        return 0;
    args->row_parts = (uint32_t)parts;
    return (uint32_t)(parts * call->segment_count);
}

/* ---- Launching ---- */

typedef struct launcher {
    cprim_context *ctx;
    cprim_topk_args args;
    size_t key_bytes;
    bool can_chain; /* the last thing queued was one of these kernels */
} launcher;

static void launch(launcher *queue, cprim_kernel first_variant, uint32_t helpers, uint64_t other_blocks)
{
    bool has_pool =
        first_variant == CPRIM_KERNEL_topk_rows_key_8 || first_variant == CPRIM_KERNEL_topk_offsets_key_8;
    size_t pool_bytes = has_pool ? CPRIM_TOPK_POOL * CPRIM_TOPK_ENTRY_BYTES(queue->key_bytes) : 0;
    cprim_launch_shape shape = {helpers + other_blocks, CPRIM_TOPK_THREADS, pool_bytes, queue->can_chain};
    if (shape.blocks == 0)
        return;
    queue->args.helper_blocks = helpers;
    cprim_cuda_launch_shaped(queue->ctx, first_variant + cprim_by_width(queue->key_bytes), shape,
                             &queue->args);
    queue->can_chain = true;
}

/* ---- Through pools ---- */

static size_t candidate_bytes(const cprim_call *call, uint64_t helpers)
{
    return helpers * cprim_lesser(call->k, CPRIM_TOPK_POOLED_K) *
           CPRIM_TOPK_ENTRY_BYTES(cprim_key_bytes(call));
}

static void select_in_pools(launcher *queue, const cprim_call *call, uint32_t helpers)
{
    uint64_t owners = call->segment_count;
    uint64_t mean_length = longest_segment(call) / (has_offsets(call) ? owners : 1);
    if (owners >= cprim_cuda_tuning(queue->ctx, call)->topk_owners && mean_length <= CPRIM_TOPK_SHORT) {
        launch(queue, CPRIM_KERNEL_topk_short_key_8, 0, cprim_divide_up(owners, CPRIM_TOPK_SHORT_SEGMENTS));
        queue->args.skips_short = true;
        owners =
            longest_segment(call) > CPRIM_TOPK_SHORT ? cprim_cuda_tuning(queue->ctx, call)->topk_owners : 0;
    }
    if (helpers)
        queue->args.candidates = cprim_take_scratch(queue->ctx, candidate_bytes(call, helpers));
    if (queue->args.row_parts > 1)
        queue->args.row_quota = cprim_topk_quota(
            (uint32_t)call->k, (uint32_t)(mean_length / CPRIM_TOPK_TILE_ITEMS(queue->key_bytes)),
            queue->args.row_parts);
    cprim_kernel kernel = has_offsets(call) || queue->args.length.live ? CPRIM_KERNEL_topk_offsets_key_8
                                                                       : CPRIM_KERNEL_topk_rows_key_8;
    launch(queue, kernel, helpers, 0);
    launch(queue, kernel, 0, owners);
}

/* ---- By radix ---- */

static uint64_t winner_count(const cprim_call *call)
{
    return has_offsets(call) ? cprim_lesser(call->count, call->operands[CPRIM_ROLE_IN].count)
                             : call->segment_count * cprim_lesser(call->k, longest_segment(call));
}

static cprim_type winner_index_type(const cprim_call *call)
{
    return longest_segment(call) > UINT32_MAX ? CPRIM_U64 : CPRIM_U32;
}

/* Sorts each segment's winners in place. */
static cprim_call sort_of_winners(const cprim_call *call, const cprim_topk_args *args)
{
    uint64_t count = winner_count(call), row = cprim_lesser(call->k, longest_segment(call));
    cprim_type key_type = call->operands[CPRIM_ROLE_IN].type;
    cprim_call sort = {.primitive = call->segmented ? CPRIM_CALL_segmented_sort_pairs : CPRIM_CALL_sort_pairs,
                       .count = count,
                       .segmented = call->segmented,
                       .descending = call->descending,
                       .end_bit = call->end_bit,
                       .segment_count = call->segment_count};
    cprim_cuda_add_operand(&sort, CPRIM_ROLE_IN, args->winner_keys, count, key_type);
    cprim_cuda_add_operand(&sort, CPRIM_ROLE_OUT, args->winner_keys, count, key_type);
    cprim_cuda_add_operand(&sort, CPRIM_ROLE_VALUES, args->winner_indices, count, winner_index_type(call));
    cprim_cuda_add_operand(&sort, CPRIM_ROLE_OUT_VALUES, args->winner_indices, count,
                           winner_index_type(call));
    if (has_offsets(call)) {
        cprim_cuda_add_operand(&sort, CPRIM_ROLE_OFFSETS, args->winner_begins, call->segment_count,
                               CPRIM_U64);
        cprim_cuda_add_operand(&sort, CPRIM_ROLE_ENDS, args->winner_ends, call->segment_count, CPRIM_U64);
        sort.count += call->segment_count;
    } else if (call->segmented) {
        sort.row_length = sort.row_pitch = row;
    } else if (cprim_has(call, CPRIM_ROLE_LIVE)) {
        sort.followers[0] = CPRIM_ROLE(IN);
        cprim_cuda_add_operand(&sort, CPRIM_ROLE_LIVE, args->winner_ends, 1, CPRIM_U64);
    }
    return sort;
}

static bool sorts_winners(const cprim_call *call)
{
    return !call->unsorted && winner_count(call) > 0;
}

static size_t total_count_bytes(const cprim_call *call, const cprim_topk_args *args)
{
    return args->total_tables * CPRIM_TOPK_PASSES(cprim_key_bytes(call)) * CPRIM_TOPK_DIGITS *
           sizeof(uint64_t);
}

static size_t carve_for_radix(cprim_context *ctx, const cprim_call *call, uint64_t helpers,
                              cprim_topk_args *args)
{
    size_t need = 0;
    args->total_tables = (uint32_t)cprim_lesser(call->segment_count, helpers / 2);
    args->searches = cprim_carve_scratch(ctx, &need, helpers * sizeof *args->searches);
    /* The tables are done with before the first winner is written, so they share a piece. */
    size_t table_bytes =
        total_count_bytes(call, args) + helpers * CPRIM_TOPK_DIGITS * sizeof *args->part_counts;
    size_t index_bytes = winner_count(call) * cprim_size_of(winner_index_type(call));
    char *piece = cprim_carve_scratch(ctx, &need, cprim_greater(table_bytes, index_bytes));
    args->winner_indices = piece;
    args->total_counts = (uint64_t *)piece;
    args->part_counts = piece ? (uint32_t *)(piece + total_count_bytes(call, args)) : nullptr;
    if (!sorts_winners(call))
        return need;
    args->winner_keys = cprim_carve_scratch(ctx, &need, winner_count(call) * cprim_key_bytes(call));
    if (has_offsets(call) || !call->segmented) { /* a live count may leave fewer than k */
        args->winner_begins =
            cprim_carve_scratch(ctx, &need, call->segment_count * sizeof *args->winner_begins);
        args->winner_ends = cprim_carve_scratch(ctx, &need, call->segment_count * sizeof *args->winner_ends);
    }
    return need;
}

static size_t radix_need(const cprim_context *ctx, const cprim_call *call)
{
    cprim_topk_args args = {0};
    size_t need = carve_for_radix(nullptr, call, most_helpers(ctx, call), &args);
    cprim_call sort = sort_of_winners(call, &args);
    return need + (sorts_winners(call) ? cprim_cuda_sort_need(ctx, &sort) : 0);
}

static void select_by_radix(launcher *queue, const cprim_call *call, uint32_t helpers)
{
    cprim_context *ctx = queue->ctx;
    cprim_topk_args *args = &queue->args;
    carve_for_radix(ctx, call, helpers, args);
    args->has_wide_winners = winner_index_type(call) == CPRIM_U64;
    args->winner_pitch = !has_offsets(call)                  ? cprim_lesser(call->k, longest_segment(call))
                         : winner_count(call) == call->count ? call->k
                                                             : 0;
    if (helpers && cprim_is_ok(ctx))
        cprim_cuda_clear(ctx, args->total_counts, total_count_bytes(call, args));
    for (args->pass = 0; args->pass <= CPRIM_TOPK_PASSES(queue->key_bytes); args->pass++)
        launch(queue, CPRIM_KERNEL_topk_radix_key_8, helpers, 0);
    launch(queue, CPRIM_KERNEL_topk_radix_key_8, helpers, call->segment_count);
    if (sorts_winners(call) && cprim_is_ok(ctx)) {
        cprim_call sort = sort_of_winners(call, args);
        cprim_cuda_sort(ctx, &sort);
        queue->can_chain = false;
    }
    launch(queue, CPRIM_KERNEL_topk_results_key_8, 0, cprim_divide_up(call->count, CPRIM_TOPK_THREADS));
}

/* A radix select is granted the pools' need too, so that the need does not shrink where it takes over. */
size_t cprim_cuda_topk_need(const cprim_context *ctx, const cprim_call *call)
{
    return cprim_greater(cprim_scratch_piece(candidate_bytes(call, most_helpers(ctx, call))),
                         fits_pool(call) ? 0 : radix_need(ctx, call));
}

void cprim_cuda_topk(cprim_context *ctx, const cprim_call *call)
{
    const cprim_operand *values = &call->operands[CPRIM_ROLE_VALUES];
    void *out_values = call->operands[CPRIM_ROLE_OUT_VALUES].data;
    launcher queue = {
        .ctx = ctx,
        .key_bytes = cprim_key_bytes(call),
        .args = {.keys = call->operands[CPRIM_ROLE_IN].data,
                 .values = values->data,
                 .out_values = out_values,
                 .out = cprim_view_index_output(call),
                 .k = call->k,
                 .order = cprim_view_order(call),
                 .value = cprim_cuda_item_shape(cprim_size_of(values->type),
                                                (uintptr_t)values->data | (uintptr_t)out_values),
                 .segments = cprim_view_segments(call),
                 .faults = ctx->job.faults,
                 .unsorted = call->unsorted,
                 .length = cprim_view_length(call, CPRIM_ROLE_IN),
                 .longest_unsplit = (uint32_t)longest_unsplit(ctx, call)}};
    uint32_t helpers = split_segments(ctx, call, &queue.args);
    (fits_pool(call) ? select_in_pools : select_by_radix)(&queue, call, helpers);
}
