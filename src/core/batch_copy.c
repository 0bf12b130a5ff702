/* Batch copy. Its arrays are tables of pointers, so routing, staging and verify mode must follow those to the
 * buffers. That takes the host, and so only a call that waits anyway. */
#include <inttypes.h>
#include <string.h>

#include "core/route.h"
#include "core/stage.h"
#include "core/workspace.h"

typedef enum side { SOURCES, DESTINATIONS, SIDES } side;
static const cprim_role roles[SIDES] = {CPRIM_ROLE_IN, CPRIM_ROLE_IN_B};

enum { PLACES = CPRIM_PLACE_DEVICE + 1, ANY_PLACE = PLACES, PAGE_BYTES = 4096, KNOWN_PAGES = 256 };

typedef struct batch {
    cprim_context *ctx;
    cprim_call call; /* with tables that the host can read, and a plain count */
    cprim_length_view sizes;
    bool has_driver, on_gpu;
    cprim_roles host; /* the tables that the GPU cannot reach */
    size_t bytes[SIDES][PLACES + 1];
    /* Asking the driver costs more than copying a small buffer, and a page lies in one place. */
    struct {
        uintptr_t page;
        cprim_place place;
    } known[KNOWN_PAGES];
} batch;

static char *pointer_of(const batch *b, side s, uint64_t i)
{
    return (char *)((const uintptr_t *)b->call.operands[roles[s]].data)[i];
}

/* 0 for an invalid buffer, which the backend will report. */
static size_t bytes_of(const batch *b, uint64_t i)
{
    uint64_t size = cprim_load_index(b->sizes.data, b->sizes.wide, i);
    return size <= b->sizes.highest && pointer_of(b, SOURCES, i) && pointer_of(b, DESTINATIONS, i)
               ? size * b->sizes.scale
               : 0;
}

/* Refuses another device's memory. */
static cprim_place place_of(batch *b, side s, uint64_t i)
{
    const char *pointer = pointer_of(b, s, i);
    uintptr_t page = (uintptr_t)pointer / PAGE_BYTES, slot = page % KNOWN_PAGES;
    if (b->has_driver && b->known[slot].page != page) {
        b->known[slot].page = page;
        cprim_locate(b->ctx, s == SOURCES ? "a source" : "a destination", pointer, &b->known[slot].place);
    }
    return b->known[slot].place;
}

static bool survey(batch *b)
{
    b->sizes = cprim_view_lengths(&b->call);
    for (uint64_t i = 0; i < b->call.count; i++) {
        size_t bytes = bytes_of(b, i);
        for (side s = 0; s < SIDES && bytes; s++) {
            size_t *total = &b->bytes[s][place_of(b, s, i)];
            *total = cprim_add_lengths(*total, bytes);
            b->bytes[s][ANY_PLACE] = cprim_add_lengths(b->bytes[s][ANY_PLACE], bytes);
        }
    }
    return cprim_is_ok(b->ctx);
}

static size_t bytes_in(const batch *b, unsigned place)
{
    return b->bytes[SOURCES][place] + b->bytes[DESTINATIONS][place];
}

/* ---- A pack holds, end to end, the buffers of one side that lie in one place. The GPU is entered. ---- */

typedef enum direction { INTO_PACK, OUT_OF_PACK } direction;

static bool move_pack(batch *b, side s, unsigned place, char *pack, direction way)
{
    const cprim_gpu_runtime *gpu = b->ctx->gpu.backend->gpu;
    for (uint64_t i = 0; i < b->call.count && cprim_is_ok(b->ctx); i++) {
        size_t bytes = bytes_of(b, i);
        if (!bytes || (place != ANY_PLACE && place != place_of(b, s, i)))
            continue;
        char *buffer = pointer_of(b, s, i), *to = way == INTO_PACK ? pack : buffer,
             *from = way == INTO_PACK ? buffer : pack;
        if (place_of(b, s, i) == CPRIM_PLACE_HOST)
            memcpy(to, from, bytes);
        else
            gpu->copy(b->ctx, to, from, bytes);
        pack += bytes;
    }
    return gpu->synchronize(b->ctx) && cprim_is_ok(b->ctx);
}

/* Writes a table in which the packed buffers point into their pack. */
static void redirect(batch *b, side s, cprim_place place, const char *pack, uintptr_t *table)
{
    for (uint64_t i = 0; i < b->call.count; i++) {
        size_t bytes = bytes_of(b, i);
        bool is_packed = bytes && place_of(b, s, i) == place;
        table[i] = (uintptr_t)(is_packed ? pack : pointer_of(b, s, i));
        pack += is_packed ? bytes : 0;
    }
}

static bool run(const batch *b, cprim_call call, cprim_roles host)
{
    return b->on_gpu ? cprim_run_on_gpu(b->ctx, &call, host, true)
                     : b->ctx->gpu.backend->gpu->synchronize(b->ctx) && cprim_run_on_cpu(b->ctx, &call);
}

/* Runs the call on packs of the buffers that its backend cannot reach. */
static void run_staged(batch *b, cprim_place unreached)
{
    cprim_context *ctx = b->ctx;
    const cprim_backend_vtable *gpu = ctx->gpu.backend;
    size_t table_bytes = b->call.count * sizeof(uintptr_t), pack_bytes = bytes_in(b, unreached);
    size_t starts[SIDES] = {0, b->bytes[SOURCES][unreached]};
    char *tables = cprim_cpu_backend.alloc(ctx, SIDES * table_bytes + pack_bytes);
    if (!tables)
        return;
    char *packs = tables + SIDES * table_bytes,
         *reached = b->on_gpu ? gpu->pool_take(ctx, pack_bytes) : packs;
    if (reached && move_pack(b, SOURCES, unreached, packs, INTO_PACK) &&
        (!b->on_gpu || !starts[DESTINATIONS] || gpu->gpu->copy(ctx, reached, packs, starts[DESTINATIONS]))) {
        cprim_call staged = b->call;
        for (side s = 0; s < SIDES; s++) {
            staged.operands[roles[s]].data = tables + s * table_bytes;
            redirect(b, s, unreached, reached + starts[s], staged.operands[roles[s]].data);
        }
        ctx->stats.staged_bytes += pack_bytes;
        size_t first = starts[DESTINATIONS];
        if (run(b, staged, b->host | CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B)) && first < pack_bytes &&
            (!b->on_gpu || (gpu->gpu->copy(ctx, packs + first, reached + first, pack_bytes - first) &&
                            gpu->gpu->synchronize(ctx))))
            move_pack(b, DESTINATIONS, unreached, packs + first, OUT_OF_PACK);
    }
    if (b->on_gpu && reached)
        gpu->pool_return(ctx, reached);
    cprim_cpu_backend.free(ctx, tables);
}

/* What the CPU would have written is the sources themselves. */
static void compare_packs(const batch *b, const uint8_t *sources, const uint8_t *destinations)
{
    b->ctx->stats.verified_calls++;
    for (uint64_t i = 0, at = 0; i < b->call.count; at += bytes_of(b, i++)) {
        if (memcmp(sources + at, destinations + at, bytes_of(b, i)) == 0)
            continue;
        size_t byte = 0;
        while (sources[at + byte] == destinations[at + byte])
            byte++;
        cprim_fail(b->ctx, CPRIM_ERROR_MISMATCH,
                   "byte %zu of destinations[%" PRIu64 "] is %u on the GPU, but %u on the CPU", byte, i,
                   destinations[at + byte], sources[at + byte]);
        return;
    }
}

static void run_entered(batch *b)
{
    cprim_context *ctx = b->ctx;
    cprim_place unreached = b->on_gpu ? CPRIM_PLACE_HOST : CPRIM_PLACE_DEVICE;
    size_t bytes = b->bytes[SOURCES][ANY_PLACE];
    char *snapshots =
        b->on_gpu && ctx->options.verify ? cprim_cpu_backend.alloc(ctx, 2 * bytes + 1) : nullptr;
    if (cprim_is_ok(ctx) && (!snapshots || move_pack(b, SOURCES, ANY_PLACE, snapshots, INTO_PACK))) {
        if (bytes_in(b, unreached))
            run_staged(b, unreached);
        else
            run(b, b->call, b->host);
    }
    if (snapshots && move_pack(b, DESTINATIONS, ANY_PLACE, snapshots + bytes, INTO_PACK))
        compare_packs(b, (uint8_t *)snapshots, (uint8_t *)snapshots + bytes);
    cprim_cpu_backend.free(ctx, snapshots);
}

/* ---- Routing ---- */

/* Whether a call is queued on the GPU, verify mode aside. The GPU is entered. */
static bool is_queued(cprim_context *ctx, const cprim_places *tables)
{
    return cprim_home(ctx)->gpu && !cprim_must_wait(ctx, tables);
}

/* False if all lies on the host and stays there. */
static bool route_surveyed(batch *b, const cprim_places *tables)
{
    cprim_context *ctx = b->ctx;
    bool uses_gpu_memory = tables->shared || tables->device || bytes_in(b, CPRIM_PLACE_SHARED) ||
                           bytes_in(b, CPRIM_PLACE_DEVICE);
    const cprim_backend_vtable *backend = cprim_backend_for(ctx, uses_gpu_memory);
    b->on_gpu = backend->gpu;
    if (!b->on_gpu && !uses_gpu_memory)
        return false;
    if (cprim_check_workspace(ctx, backend, &b->call) && cprim_enter(ctx, ctx->gpu.backend)) {
        if (ctx->gpu.capturing && b->host)
            cprim_refuse(ctx, "%s lies in ordinary host memory, which cannot be staged during graph capture",
                         b->call.operands[__builtin_ctz(b->host)].name);
        else if (bytes_in(b, CPRIM_PLACE_HOST) && is_queued(ctx, tables))
            cprim_refuse(ctx, "a buffer lies in ordinary host memory, which a queued call cannot stage");
        else if (cprim_check_not_capturing(ctx))
            run_entered(b);
        cprim_leave(ctx, ctx->gpu.backend);
        cprim_count_call(ctx, backend);
    }
    return true;
}

/* Fetches the tables that lie on the GPU. False if the call is to go its way without a look at them. */
static bool fetch_tables(cprim_context *ctx, cprim_stage *stage, const cprim_call *call,
                         const cprim_places *tables)
{
    *stage = (cprim_stage){.call = *call};
    if (call->count == 0 || (!tables->shared && !tables->device))
        return call->count > 0;
    if (!cprim_enter(ctx, ctx->gpu.backend))
        return false;
    bool looks = !ctx->gpu.capturing && (ctx->options.verify || !is_queued(ctx, tables));
    if (looks) {
        cprim_stage_in(ctx, stage, call, tables->device, CPRIM_STAGE_TO_CPU);
        ctx->gpu.backend->gpu->synchronize(ctx);
    }
    cprim_leave(ctx, ctx->gpu.backend);
    return looks;
}

bool cprim_route_buffers(cprim_context *ctx, const cprim_call *call, const cprim_places *tables)
{
    bool has_driver = cprim_driver_is_loaded(ctx), is_routed = false;
    cprim_stage stage;
    if (fetch_tables(ctx, &stage, call, tables) && (has_driver || ctx->options.verify) && cprim_is_ok(ctx)) {
        batch b = {.ctx = ctx, .call = stage.call, .has_driver = has_driver};
        if (cprim_apply_live_counts(ctx, &b.call, b.call.present) && survey(&b)) {
            b.host = (tables->host | tables->device) & b.call.present;
            is_routed = route_surveyed(&b, tables);
        }
    }
    cprim_stage_free(ctx, &stage);
    return is_routed || !cprim_is_ok(ctx);
}

static bool add_table(cprim_context *ctx, cprim_call *call, side s, const char *name, cprim_in table)
{
    return cprim_add_input(ctx, call, roles[s], name, table, CPRIM_ANY_ITEMS) &&
           (table.type == CPRIM_TYPE_OF((uintptr_t *)nullptr) ||
            cprim_refuse(ctx, "%s must hold pointers, as from CPRIM_POINTERS, not %s", name,
                         cprim_type_name(table.type))) &&
           cprim_check_same_count(ctx, call, roles[s], CPRIM_ROLE_IN);
}

cprim_status cprim_batch_copy(cprim_context *ctx, cprim_in sources, cprim_in destinations, cprim_in sizes,
                              const cprim_batch_copy_options *options)
{
    static const cprim_batch_copy_options defaults;
    options = options ? options : &defaults;
    cprim_call call = {.primitive = CPRIM_CALL_batch_copy,
                       .count = sources.count,
                       .item_bytes = options->item_bytes,
                       .followers = {CPRIM_ROLE(IN) | CPRIM_ROLE(IN_B) | CPRIM_ROLE(LENGTHS) | CPRIM_WORK}};
    if (CPRIM_BEGIN_CALL(ctx, &call, options) && add_table(ctx, &call, SOURCES, "sources", sources) &&
        add_table(ctx, &call, DESTINATIONS, "destinations", destinations) &&
        cprim_add_input(ctx, &call, CPRIM_ROLE_LENGTHS, "sizes", sizes, CPRIM_INDICES) &&
        cprim_check_same_count(ctx, &call, CPRIM_ROLE_LENGTHS, CPRIM_ROLE_IN) &&
        (!call.computed || cprim_refuse(ctx, "%s cannot be computed: write it out with cprim_transform",
                                        call.operands[__builtin_ctz(call.computed)].name)))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}
