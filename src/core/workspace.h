/* Scratch memory: where it comes from, and how a backend takes it. */
#ifndef CPRIM_CORE_WORKSPACE_H
#define CPRIM_CORE_WORKSPACE_H

#include "core/context.h"

enum { CPRIM_SCRATCH_ALIGNMENT = 256 };

/* What a piece of scratch adds to a call's need. */
static inline size_t cprim_scratch_piece(size_t bytes)
{
    return cprim_round_up(bytes, CPRIM_SCRATCH_ALIGNMENT);
}

/* For a family's run: the next piece, with any contents, valid for the work that this call queues. NULL if
 * it failed. A call that takes none costs no allocation. */
void *cprim_take_scratch(cprim_context *ctx, size_t bytes);

/* So that one routine can both size and carve: adds a piece to *need, and takes it unless ctx is NULL. */
static inline void *cprim_carve_scratch(cprim_context *ctx, size_t *need, size_t bytes)
{
    *need += cprim_scratch_piece(bytes);
    return ctx && bytes ? cprim_take_scratch(ctx, bytes) : nullptr;
}

/* For routing. */
void cprim_note_need(cprim_context *ctx, const cprim_call *call);
bool cprim_check_workspace(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call);
void cprim_open_scratch(cprim_context *ctx, const cprim_backend_vtable *backend, const cprim_call *call);
void cprim_close_scratch(cprim_context *ctx);

#endif
