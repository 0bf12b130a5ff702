/* The launch plan of a sort by buckets. kernels/sort_args.h gives the method. */
#include "backend_cuda/sort.h"

/* Where shared memory is short, all but one-byte keys take half tiles. */
enum { HALF_TILE = CPRIM_SORT_TILE / 2, KERNEL_OWN_SHARED_BYTES = 4608 };

static size_t item_bytes_of(const cprim_call *call)
{
    return cprim_key_bytes(call) + cprim_size_of(cprim_sorted_values(call)->type);
}

/* Enough levels for evenly filled bins, and one more if they would leave little slack. */
static unsigned levels_for(uint64_t longest, uint32_t block_items, unsigned key_bits)
{
    if (longest <= block_items)
        return 0;
    if (key_bits <= 8)
        return 1;
    unsigned levels = 1;
    uint64_t reach = (uint64_t)block_items * 9 / 16 * CPRIM_SORT_BINS;
    for (; reach < longest; reach *= CPRIM_SORT_BINS)
        levels++;
    return levels + (levels > 1 && 16 * longest > reach);
}

/* The most entries that each list can get, on any GPU. */
typedef struct list_sizes {
    uint64_t buckets, sure_buckets, chunks, jobs;
} list_sizes;

static list_sizes list_sizes_of(const cprim_sort_tuning *tuning, const cprim_call *call)
{
    uint64_t count = call->operands[CPRIM_ROLE_IN].count;
    size_t item_bytes = item_bytes_of(call);
    uint64_t least_tile = item_bytes > 1 ? HALF_TILE : CPRIM_SORT_TILE;
    /* A bucket's tables take about 10 KB, and for wide items they may add up to 4% of the arrays. */
    uint64_t affordable = tuning->free_buckets + (item_bytes >= 4 ? count * item_bytes >> 18 : count >> 24);
    list_sizes sizes = {.sure_buckets = cprim_divide_up(affordable, 8)};
    sizes.buckets = cprim_lesser(affordable, count / least_tile + 1);
    sizes.chunks = sizes.buckets +
                   cprim_greater(cprim_lesser(cprim_divide_up(count, tuning->tile.smallest), tuning->chunks),
                                 cprim_divide_up(count, CPRIM_SORT_CHUNK_TILES * least_tile));
    /* Jobs are at least a quarter full on average, but for those at a bucket's edges. */
    cprim_tiling job = tuning->job;
    job.largest = least_tile;
    sizes.jobs = 4 * cprim_most_tiles(&job, count) + (uint64_t)2 * CPRIM_SORT_MOST_LEVELS * sizes.buckets +
                 2 * (uint64_t)CPRIM_SORT_BINS;
    return sizes;
}

/* Only as much as the call can use, which for a small one is little or nothing. */
static size_t take_scratch(cprim_context *ctx, const cprim_sort_tuning *tuning, const cprim_call *call,
                           bool has_lists, cprim_sort_args *args)
{
    uint64_t count = call->operands[CPRIM_ROLE_IN].count;
    size_t total = 0;
    if (!cprim_has(call, CPRIM_ROLE_OUT))
        args->keys[CPRIM_SORT_OUTPUT] = cprim_carve_scratch(ctx, &total, count * cprim_key_bytes(call));
    if (has_lists || !ctx || args->value.units > 1)
        args->values[CPRIM_SORT_SPARE] =
            cprim_carve_scratch(ctx, &total, count * cprim_size_of(cprim_sorted_values(call)->type));
    if (!has_lists)
        return total;
    list_sizes sizes = list_sizes_of(tuning, call);
    args->keys[CPRIM_SORT_SPARE] = cprim_carve_scratch(ctx, &total, count * cprim_key_bytes(call));
    args->tallies = cprim_carve_scratch(ctx, &total, sizeof *args->tallies);
    args->buckets[0] = cprim_carve_scratch(ctx, &total, sizes.buckets * sizeof(cprim_sort_bucket));
    args->buckets[1] = cprim_carve_scratch(ctx, &total, sizes.buckets * sizeof(cprim_sort_bucket));
    args->bins = cprim_carve_scratch(ctx, &total, sizes.buckets * sizeof *args->bins);
    args->chunks = cprim_carve_scratch(ctx, &total, sizes.chunks * sizeof *args->chunks);
    args->counts = cprim_carve_scratch(ctx, &total, sizes.chunks * sizeof *args->counts);
    args->jobs = cprim_carve_scratch(ctx, &total, sizes.jobs * sizeof *args->jobs);
    args->most_buckets = (uint32_t)sizes.buckets;
    args->most_chunks = (uint32_t)sizes.chunks;
    args->most_jobs = (uint32_t)sizes.jobs;
    /* With room for every bucket there can be, none is optional. */
    bool may_fill = sizes.buckets <= count / args->block_items;
    args->sure_bucket_items = may_fill ? cprim_divide_up(count, sizes.sure_buckets) : 0;
    args->optional_buckets = may_fill ? (uint32_t)(sizes.buckets - sizes.sure_buckets) : 0;
    return total;
}

size_t cprim_bucket_sort_need(const cprim_sort_tuning *tuning, const cprim_call *call)
{
    cprim_sort_args unused = {.block_items = HALF_TILE};
    return take_scratch(nullptr, tuning, call, call->operands[CPRIM_ROLE_IN].count > HALF_TILE, &unused);
}

/* Each of these two also sets the shared layout for its kernels. */
static size_t on_chip_bytes(cprim_sort_plan *plan, bool is_divided)
{
    size_t word_bytes = CPRIM_SORT_WORD_BYTES(plan->key_bytes, plan->is_stable, is_divided);
    plan->args.room_bytes =
        plan->args.block_items * (uint32_t)cprim_greater(plan->widest_bytes, word_bytes) + 256;
    return plan->args.room_bytes + plan->args.block_items * sizeof(uint16_t);
}

static size_t scatter_bytes(cprim_sort_plan *plan)
{
    cprim_sort_args *args = &plan->args;
    size_t rest = CPRIM_SORT_RANK_BYTES + args->tile_items * (plan->is_stable ? sizeof(uint32_t) : 0);
    size_t keys = args->tile_items * plan->key_bytes + 128,
           values = (size_t)args->tile_items * args->value.unit_bytes + 128;
    /* Values load along with the keys if two blocks still fit a multiprocessor. */
    size_t half = (size_t)cprim_cuda_of(plan->ctx)->limits.shared_bytes / 2 - KERNEL_OWN_SHARED_BYTES;
    bool together = args->value.units == 1 && keys + rest + values <= half;
    args->room_bytes = (uint32_t)(together ? keys : args->tile_items * plan->widest_bytes + 128);
    args->values_offset = together ? (uint32_t)(keys + rest) : 0;
    return args->room_bytes + rest + (together ? values : 0);
}

static void choose_sizes(cprim_sort_plan *plan)
{
    const cprim_sort_tuning *tuning = plan->tuning;
    cprim_sort_args *args = &plan->args;
    size_t shared_bytes = (size_t)cprim_cuda_of(plan->ctx)->limits.shared_bytes - KERNEL_OWN_SHARED_BYTES;
    args->block_items = CPRIM_SORT_BLOCK_ITEMS;
    args->tile_items = CPRIM_SORT_TILE;
    if (cprim_greater(on_chip_bytes(plan, args->is_segmented), scatter_bytes(plan)) > shared_bytes)
        args->block_items = HALF_TILE;
    args->tile_items = (uint32_t)cprim_lesser(cprim_tile_size(&tuning->tile, args->count), args->block_items);
    args->chunk_tiles = cprim_sort_chunk_tiles(args, args->count);
    args->job_items = (uint32_t)cprim_lesser(cprim_tile_size(&tuning->job, args->count), args->block_items);
    args->bin_items = args->job_items / 2;

    /* The rest of a tile is for the segment that crosses its window's end. Whole rows have none. */
    uint64_t pitch = args->segments.row_pitch;
    if (pitch > 0 && pitch <= args->block_items)
        args->window_items = (uint32_t)(cprim_greater(args->job_items / pitch, 1) * pitch);
    else
        args->window_items = (uint32_t)cprim_lesser(args->job_items, (uint64_t)args->block_items * 3 / 4);
}

static void launch_windows(cprim_sort_plan *plan)
{
    cprim_sort_args *args = &plan->args;
    uint64_t windows = cprim_greater(cprim_divide_up(args->count, args->window_items), 1);
    if (args->tallies) {
        const unsigned searches_per_block = CPRIM_SORT_THREADS / 32; /* at least */
        args->segments_before = (uint64_t *)args->counts;            /* which no level has used yet */
        cprim_launch_sort(plan, CPRIM_KERNEL_sort_windows_starts, windows / searches_per_block + 1, 0);
    }
    cprim_launch_sort(plan, CPRIM_KERNEL_sort_segments_alone_8 + plan->variant, windows,
                      on_chip_bytes(plan, true));
}

static void launch_level(cprim_sort_plan *plan, uint64_t resident_blocks)
{
    cprim_sort_args *args = &plan->args;
    uint64_t buckets = cprim_lesser(args->count / args->block_items, args->most_buckets);
    if (args->level <= 1) /* blocks with no tile cost time too */
        buckets = cprim_lesser(buckets, args->segments.count << 8 * args->level);
    uint64_t chunks = args->count / ((uint64_t)args->chunk_tiles * args->tile_items) + buckets;
    bool is_live = args->length.live;
    if (is_live) /* fewer items may make as many chunks as there are tiles */
        chunks = args->count / args->tile_items + buckets;
    cprim_launch_sort(plan, CPRIM_KERNEL_sort_plan_alone_8 + plan->variant,
                      cprim_lesser(buckets, resident_blocks), CPRIM_SORT_PLAN_BYTES);
    cprim_launch_sort(plan, CPRIM_KERNEL_sort_count_alone_8 + plan->variant,
                      cprim_lesser(chunks, (is_live ? 1 : 8) * resident_blocks), 0);
    cprim_launch_sort(plan, CPRIM_KERNEL_sort_place_alone + plan->is_stable,
                      cprim_lesser(chunks, resident_blocks - 1), 0);
    /* With a block for each tile, neighbours run together and complete each other's cache lines. A level that
     * may well be idle gets few blocks: an odd number, so that each has first and last tiles of chunks alike.
     */
    bool is_likely_busy =
        !is_live && args->count / args->segments.count >> 8 * args->level > args->block_items;
    cprim_launch_sort(
        plan, CPRIM_KERNEL_sort_scatter_alone_8 + plan->variant,
        cprim_lesser(chunks * args->chunk_tiles, is_likely_busy ? INT32_MAX : resident_blocks - 1),
        scatter_bytes(plan));
}

void cprim_bucket_sort(cprim_sort_plan *plan, const cprim_call *call)
{
    cprim_context *ctx = plan->ctx;
    cprim_sort_args *args = &plan->args;
    choose_sizes(plan);
    bool has_rows = call->segmented && !args->segments.begins;
    bool windows_hold_all =
        has_rows && (args->segments.count == 0 || args->segments.row_pitch <= args->block_items);
    bool has_lists = args->count > args->block_items && !windows_hold_all;
    args->levels = has_lists && args->segments.count
                       ? levels_for(has_rows ? call->row_length : args->count, args->block_items,
                                    call->end_bit - call->begin_bit)
                       : 0;
    take_scratch(ctx, plan->tuning, call, has_lists, args);

    if (call->segmented)
        launch_windows(plan);
    uint64_t resident_blocks = 2 * (uint64_t)cprim_cuda_of(ctx)->limits.processors;
    for (; args->level < args->levels; args->level++)
        launch_level(plan, resident_blocks);
    if (has_lists || !call->segmented)
        cprim_launch_sort(
            plan, CPRIM_KERNEL_sort_finish_alone_8 + plan->variant,
            has_lists ? cprim_lesser(cprim_divide_up(args->count, args->bin_items), resident_blocks) : 1,
            on_chip_bytes(plan, false));
}
