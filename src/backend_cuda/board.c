/* Boards for kernels whose blocks pass values on. */
#include "backend_cuda/plan.h"

/* Holds the board of any call short enough for a second launch, to clear one, to matter. */
enum { CONTROL_BYTES = 1 << 20 };

static bool clear(cprim_context *ctx, CUdeviceptr memory, size_t bytes)
{
    return CPRIM_CU(ctx, MemsetD8Async, memory, 0, bytes, ctx->gpu.stream);
}

/* The stream's control block, made on first use. NULL if there is no room for one. */
static cprim_cuda_control *control_for_stream(cprim_context *ctx)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    unsigned long long id = 0;
    if (!CPRIM_CU(ctx, StreamGetId, ctx->gpu.stream, &id))
        return NULL;
    for (unsigned i = 0; i < cuda->control_count; i++)
        if (cuda->controls[i].stream_id == id)
            return &cuda->controls[i];
    if (cuda->control_count == CPRIM_CUDA_MOST_CONTROLS)
        return NULL;

    cprim_cuda_control control = {.stream_id = id, .last_tag = UINT32_MAX};
    CUstreamCaptureMode mode = cprim_cuda_allow_set_up();
    CUresult result = cprim_cu.MemAlloc(&control.memory, CONTROL_BYTES);
    cprim_cuda_end_set_up(mode);
    if (result != CUDA_SUCCESS) /* a caller's workspace may still serve */
        return NULL;
    cuda->controls[cuda->control_count] = control;
    return &cuda->controls[cuda->control_count++];
}

cprim_board cprim_cuda_take_board(cprim_context *ctx, uint64_t blocks, size_t bytes)
{
    const cprim_board none = {NULL, 0};
    if (blocks <= 1 || !cprim_is_ok(ctx))
        return none;
    /* A graph repeats its tag at each replay, and may run on any stream. */
    cprim_cuda_control *control =
        !ctx->gpu.capturing && bytes <= CONTROL_BYTES ? control_for_stream(ctx) : NULL;
    if (control) {
        if (control->last_tag == UINT32_MAX) {
            if (!clear(ctx, control->memory, CONTROL_BYTES))
                return none;
            control->last_tag = 0;
        }
        return (cprim_board){(uint64_t *)control->memory, ++control->last_tag};
    }
    uint64_t *words = cprim_take_scratch(ctx, bytes);
    return words && clear(ctx, (CUdeviceptr)words, bytes) ? (cprim_board){words, 1} : none;
}

void cprim_cuda_clear_board(cprim_context *ctx, cprim_board board, size_t bytes)
{
    if (board.words)
        clear(ctx, (CUdeviceptr)board.words, bytes);
}
