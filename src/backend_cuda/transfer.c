/* Copies to and from a GPU. The driver moves ordinary host memory on one thread, so a long copy goes through
 * pinned buffers of our own instead: several threads fill or empty one while the other travels. */
#include "backend_cuda/device.h"

enum { BUFFER_BYTES = 4 << 20, SHORTEST_BUFFERED = 1 << 20, SHORTEST_PIECE = 1 << 18, PIECES = 4 };

typedef struct transfer {
    cprim_context *ctx;
    cprim_cuda_buffers *buffers;
    char *to;
    const char *from;
    size_t bytes, piece_bytes;
} transfer;

void cprim_cuda_free_buffers(cprim_context *ctx)
{
    const cprim_driver *driver = cprim_driver_of(ctx);
    cprim_cuda_buffers *buffers = &cprim_cuda_of(ctx)->buffers;
    for (int i = 0; i < 2; i++)
        if (buffers->travelled[i])
            driver->destroy_event(buffers->travelled[i]);
    if (buffers->memory)
        driver->free_pinned(buffers->memory);
    *buffers = (cprim_cuda_buffers){};
}

/* Without them the driver can still copy, so a failure is no error. */
static bool has_buffers(cprim_context *ctx)
{
    const cprim_driver *driver = cprim_driver_of(ctx);
    cprim_cuda_buffers *buffers = &cprim_cuda_of(ctx)->buffers;
    if (buffers->memory)
        return true;
    int mode = driver->allow_set_up();
    if (driver->create_event(&buffers->travelled[0]) || driver->create_event(&buffers->travelled[1]) ||
        driver->allocate_pinned(&buffers->memory, 2 * (size_t)BUFFER_BYTES)) {
        buffers->memory = nullptr;
        cprim_cuda_free_buffers(ctx);
    }
    driver->end_set_up(mode);
    return buffers->memory;
}

static char *buffer_of(const transfer *t, size_t piece)
{
    return (char *)t->buffers->memory + piece % 2 * BUFFER_BYTES;
}

static size_t bytes_of(const transfer *t, size_t piece)
{
    return cprim_lesser(t->piece_bytes, t->bytes - piece * t->piece_bytes);
}

static bool send(const transfer *t, size_t piece, void *to, const void *from)
{
    return CPRIM_DRIVE(t->ctx, copy, to, from, bytes_of(t, piece), t->ctx->gpu.stream) &&
           CPRIM_DRIVE(t->ctx, record_event, t->buffers->travelled[piece % 2], t->ctx->gpu.stream);
}

static bool await(const transfer *t, size_t piece)
{
    return CPRIM_DRIVE(t->ctx, synchronize_event, t->buffers->travelled[piece % 2]);
}

static bool upload(const transfer *t)
{
    /* Earlier work on the stream may write the array. */
    bool is_ok = CPRIM_DRIVE(t->ctx, synchronize_stream, t->ctx->gpu.stream);
    for (size_t piece = 0, done = 0; is_ok && done < t->bytes; piece++, done += t->piece_bytes) {
        if (piece >= 2 && !await(t, piece))
            return false;
        cprim_cpu_copy(t->ctx, buffer_of(t, piece), t->from + done, bytes_of(t, piece));
        is_ok = send(t, piece, t->to + done, buffer_of(t, piece));
    }
    return is_ok && CPRIM_DRIVE(t->ctx, synchronize_stream, t->ctx->gpu.stream);
}

static bool download(const transfer *t)
{
    bool is_ok = send(t, 0, buffer_of(t, 0), t->from);
    for (size_t piece = 0, done = 0; is_ok && done < t->bytes; piece++, done += t->piece_bytes) {
        size_t next = done + t->piece_bytes;
        is_ok = (next >= t->bytes || send(t, piece + 1, buffer_of(t, piece + 1), t->from + next)) &&
                await(t, piece);
        if (is_ok)
            cprim_cpu_copy(t->ctx, t->to + done, buffer_of(t, piece), bytes_of(t, piece));
    }
    return is_ok;
}

static bool is_ordinary(const cprim_context *ctx, const void *memory)
{
    return cprim_driver_of(ctx)->vendor.locate(memory, &(uint32_t){0}) == CPRIM_PLACE_HOST;
}

bool cprim_cuda_copy(cprim_context *ctx, void *to, const void *from, size_t bytes)
{
    bool may_pay = bytes >= SHORTEST_BUFFERED && !ctx->gpu.capturing && cprim_cpu_threads(ctx) > 1;
    bool uploads = may_pay && is_ordinary(ctx, from), downloads = may_pay && is_ordinary(ctx, to);
    if (uploads == downloads || !has_buffers(ctx))
        return CPRIM_DRIVE(ctx, copy, to, from, bytes, ctx->gpu.stream);
    size_t piece_bytes = cprim_lesser(cprim_round_up(bytes / PIECES, SHORTEST_PIECE), BUFFER_BYTES);
    transfer t = {ctx, &cprim_cuda_of(ctx)->buffers, to, from, bytes, piece_bytes};
    if ((uploads ? upload : download)(&t))
        return true;
    cprim_driver_of(ctx)->synchronize_stream(ctx->gpu.stream); /* the next copy needs the buffers idle */
    return false;
}
