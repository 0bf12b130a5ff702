/* What launch plans share. A plan turns a call into kernel arguments and launches. */
#ifndef CPRIM_CUDA_PLAN_H
#define CPRIM_CUDA_PLAN_H

#include "backend_cuda/device.h"
#include "backend_cuda/kernels/user_args.h"
#include "core/workspace.h"

bool cprim_cuda_has_kernels(cprim_context *ctx);

static inline const cprim_tuning *cprim_cuda_tuning(const cprim_context *ctx, const cprim_call *call)
{
    return &cprim_cuda_of(ctx)->tuning[cprim_tuned_width(cprim_key_bytes(call))];
}

/* Loads *module from an image, unless it is loaded, and finds a kernel in it. */
bool cprim_cuda_load(cprim_context *ctx, void **module, const void *image, const char *name,
                     cprim_loaded_kernel *kernel);

/* The kernel for the row X(family, any variant, arguments) of kernels/MODULE.cu, compiled if it is new. The
 * arguments are text, formatted as by printf, and may name the call's functions as in kernels/user.cuh.
 *
 * A plan asks for all such kernels before anything else. Then a call that does not compile changes nothing,
 * and cprim_compile_begin finds them: it runs the plan with any pointers, and with cprim_is_ok false. */
__attribute__((format(printf, 5, 6))) cprim_kernel cprim_cuda_user_kernel(cprim_context *ctx,
                                                                          const cprim_call *call,
                                                                          const char *module,
                                                                          const char *family,
                                                                          const char *arguments, ...);

/* Queues a kernel, unless the call has already failed. */
void cprim_cuda_launch_shaped(cprim_context *ctx, cprim_kernel kernel, cprim_launch_shape shape, void *args);

/* The same for a kernel that takes with_extras<args>, where args has that many bytes. */
void cprim_cuda_launch_with_extras(cprim_context *ctx, const cprim_call *call, cprim_kernel kernel,
                                   cprim_launch_shape shape, void *args, size_t bytes);

static inline void cprim_cuda_launch(cprim_context *ctx, cprim_kernel kernel, uint64_t blocks,
                                     size_t shared_bytes, void *args)
{
    cprim_cuda_launch_shaped(ctx, kernel, (cprim_launch_shape){blocks, CPRIM_THREADS, shared_bytes, false},
                             args);
}

/* The blocks for the tiles of an input's capacity. A live count may fill few of them, so it gets only as many
 * as a GPU runs at once, which loop. */
static inline uint64_t cprim_cuda_blocks_for(const cprim_context *ctx, const cprim_length *length,
                                             uint64_t tiles)
{
    uint64_t resident = (uint64_t)cprim_cuda_of(ctx)->limits.processors * 8;
    return length->live ? cprim_lesser(tiles, cprim_lesser(resident, cprim_cuda_of(ctx)->tuning->live_blocks))
                        : tiles;
}

/* The same for blocks that stride over their tiles. A second wave would run with the GPU half empty, so there
 * are only as many as the kernel keeps resident. */
static inline uint64_t cprim_cuda_striding_blocks(const cprim_context *ctx, bool is_live, uint64_t tiles,
                                                  unsigned resident)
{
    return is_live ? cprim_lesser(tiles, (uint64_t)cprim_cuda_of(ctx)->limits.processors * resident) : tiles;
}

/* An input to be cut by a tiling in bytes, at item_bytes an item. Up to one_tile_bytes make a single tile. */
static inline cprim_tiled_input cprim_cuda_tile_input(cprim_length length, bool has_extra_item,
                                                      const cprim_tiling *tiling, size_t item_bytes,
                                                      uint64_t one_tile_bytes)
{
    unsigned shift = (unsigned)__builtin_ctzll(item_bytes);
    cprim_tiled_input input = {.length = length,
                               .tiling = {tiling->smallest >> shift, tiling->largest >> shift, tiling->tiles},
                               .one_tile_items = (uint32_t)(one_tile_bytes >> shift),
                               .extra_items = has_extra_item};
    input.full = cprim_cut_input(&input, length.capacity);
    return input;
}

/* What to launch for and make room for. A live count's tiles are smaller than the capacity's, and may be
 * more. */
static inline uint64_t cprim_cuda_tiles_of(const cprim_tiled_input *input)
{
    return input->length.live && input->full.tiles > 1 ? cprim_most_tiles(&input->tiling, input->full.items)
                                                       : cprim_greater(input->full.tiles, 1);
}

/* A board for one launch, of which the plan's need counts cprim_scratch_piece(bytes). One block needs none.
 */
cprim_board cprim_cuda_take_board(cprim_context *ctx, uint64_t blocks, size_t bytes);

/* Readies a board, if it is one, for another launch. */
void cprim_cuda_clear_board(cprim_context *ctx, cprim_board board, size_t bytes);

static inline cprim_input_arg cprim_cuda_input(const cprim_call *call, cprim_role role)
{
    const cprim_operand *input = &call->operands[role];
    cprim_input_arg arg = {input->data, 0};
    if (call->by_value & CPRIM_BIT(role)) {
        arg.data = nullptr;
        __builtin_memcpy(&arg.bits, input->data, cprim_size_of(input->type));
    }
    return arg;
}

static inline cprim_user_arg cprim_cuda_user_input(const cprim_call *call, cprim_role role)
{
    const cprim_operand *input = &call->operands[role];
    cprim_user_arg arg = {input->data, {0}};
    static_assert(sizeof arg.words == CPRIM_MOST_USER_BYTES, "an item must fit");
    if (call->by_value & CPRIM_BIT(role)) {
        arg.data = nullptr;
        __builtin_memcpy(arg.words, input->data, cprim_size_of(input->type));
    }
    return arg;
}

static inline cprim_computation_arg cprim_cuda_computation(const cprim_call *call)
{
    cprim_computation_arg arg = {{nullptr}, {0}};
    uint32_t *words = arg.words;
    CPRIM_FOR_EACH_ROLE (role, call->present & CPRIM_ARGUMENT_ROLES) {
        const cprim_operand *input = &call->operands[role];
        if (call->by_value & CPRIM_BIT(role))
            __builtin_memcpy(words, input->data, cprim_size_of(input->type));
        else
            arg.data[role - CPRIM_ROLE_ARGUMENT] = input->data;
        if (call->scalars & CPRIM_BIT(role))
            words += cprim_divide_up(cprim_size_of(input->type), sizeof *words);
    }
    return arg;
}

/* For a plan that makes a call of another family. */
static inline void cprim_cuda_add_operand(cprim_call *call, cprim_role role, void *data, uint64_t count,
                                          cprim_type type)
{
    call->present |= CPRIM_BIT(role);
    call->operands[role] = (cprim_operand){"scratch", data, count, type};
}

/* Turns a list of instances.h into the texts of its template arguments. */
#define CPRIM_TEXT(...) #__VA_ARGS__
#define CPRIM_ARGUMENTS_AS_TEXT(family, variant, ...) CPRIM_TEXT(__VA_ARGS__),

/* The least that is not below n, which is at least 2. */
static inline uint64_t cprim_power_of_two_from(uint64_t n)
{
    return UINT64_C(1) << (64 - __builtin_clzll(n - 1));
}

/* Places in the lists of instances.h. */
static inline unsigned cprim_by_width(size_t bytes)
{
    return (unsigned)__builtin_ctzll(bytes);
}

static inline unsigned cprim_by_type(cprim_type type)
{
    return cprim_is_float(type) ? 4 + (unsigned)(type - CPRIM_F16) : cprim_by_width(cprim_size_of(type));
}

/* The widest units that suit an item's size and every address, all ored together. */
static inline cprim_item_shape cprim_cuda_item_shape(size_t item_bytes, uintptr_t addresses)
{
    uint32_t unit_bytes = 1U << __builtin_ctzll(item_bytes | addresses | 16);
    return (cprim_item_shape){item_bytes / unit_bytes, item_bytes ? unit_bytes : 0};
}

/* Whether there is an initial value that a user's operator may see. */
static inline bool cprim_cuda_has_initial(const cprim_call *call)
{
    return cprim_has(call, CPRIM_ROLE_INITIAL) && !call->initial_is_identity;
}

/* The kernel of reduce.cu or scan.cu for a user's operator. */
static inline cprim_kernel cprim_cuda_ordered_kernel(cprim_context *ctx, const cprim_call *call,
                                                     const char *family)
{
    return cprim_cuda_user_kernel(ctx, call, family, family, "ordered_fold<user_op, %d>",
                                  cprim_cuda_has_initial(call));
}

/* The arguments that reduce and scan share, and the kernel's place in CPRIM_REDUCTIONS. */
unsigned cprim_cuda_describe_fold(cprim_context *ctx, const cprim_call *call, cprim_fold_args *args);

/* For the families whose inputs all wait in shared memory, where a computed one can be put instead. */
cprim_roles cprim_cuda_fuses_any_array(const cprim_call *call);

cprim_roles cprim_cuda_reduce_fuses(const cprim_call *call);

size_t cprim_cuda_reduce_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_select_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_run_length_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_by_key_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_scan_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_adjacent_difference_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_sort_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_find_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_histogram_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_topk_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_expand_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_merge_need(const cprim_context *ctx, const cprim_call *call);
size_t cprim_cuda_scatter_need(const cprim_context *ctx, const cprim_call *call);

void cprim_cuda_reduce(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_select(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_run_length(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_by_key(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_scan(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_adjacent_difference(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_sort(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_topk(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_search(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_decode(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_batch_copy(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_merge(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_find(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_histogram(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_transform(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_fill(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_iota(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_gather(cprim_context *ctx, const cprim_call *call);
void cprim_cuda_scatter(cprim_context *ctx, const cprim_call *call);

/* The entries for calls with users' functions. */
extern const cprim_family_entry cprim_cuda_map, cprim_cuda_user_difference;
extern const cprim_family_entry cprim_cuda_user_sort, cprim_cuda_user_merge;

#endif
