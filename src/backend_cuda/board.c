/* Boards for kernels whose blocks pass values on. */
#include "backend_cuda/plan.h"

/* Holds the board of any call short enough for a second launch, to clear one, to matter. */
enum { CONTROL_BYTES = 1 << 20 };

/* The stream's control block, made on first use. NULL if it cannot have one. */
static cprim_cuda_control *control_for_stream(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    const cprim_driver *driver = cprim_driver_of(ctx);
    uint64_t id = 0;
    if (!driver->identify_stream || !CPRIM_DRIVE(ctx, identify_stream, ctx->gpu.stream, &id))
        return nullptr;
    for (unsigned i = 0; i < cuda->control_count; i++)
        if (cuda->controls[i].stream_id == id)
            return &cuda->controls[i];
    if (cuda->control_count == CPRIM_CUDA_MOST_CONTROLS)
        return nullptr;

    cprim_cuda_control control = {.stream_id = id, .last_tag = UINT32_MAX};
    int mode = driver->allow_set_up();
    cprim_outcome code = driver->allocate(&control.memory, CONTROL_BYTES);
    driver->end_set_up(mode);
    if (code) /* a caller's workspace may still serve */
        return nullptr;
    cuda->controls[cuda->control_count] = control;
    return &cuda->controls[cuda->control_count++];
}

cprim_board cprim_cuda_take_board(cprim_context *ctx, uint64_t blocks, size_t bytes)
{
    const cprim_board none = {nullptr, 0};
    if (blocks <= 1 || !cprim_is_ok(ctx))
        return none;
    /* A graph repeats its tag at each replay, and may run on any stream. */
    cprim_cuda_control *control =
        !ctx->gpu.capturing && bytes <= CONTROL_BYTES ? control_for_stream(ctx) : nullptr;
    if (control) {
        if (control->last_tag == UINT32_MAX) {
            if (!cprim_cuda_clear(ctx, control->memory, CONTROL_BYTES))
                return none;
            control->last_tag = 0;
        }
        return (cprim_board){control->memory, ++control->last_tag};
    }
    uint64_t *words = cprim_take_scratch(ctx, bytes);
    return words && cprim_cuda_clear(ctx, words, bytes) ? (cprim_board){words, 1} : none;
}

void cprim_cuda_clear_board(cprim_context *ctx, cprim_board board, size_t bytes)
{
    if (board.words)
        cprim_cuda_clear(ctx, board.words, bytes);
}
