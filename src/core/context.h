#ifndef CPRIM_CORE_CONTEXT_H
#define CPRIM_CORE_CONTEXT_H

#include "core/backend.h"

enum { CPRIM_MESSAGE_BYTES = 4096 };

/* Waiting calls and queued work report faults apart, so that neither is blamed for the other's. */
enum { CPRIM_FAULTS_OF_THIS_CALL, CPRIM_FAULTS_OF_QUEUED_WORK, CPRIM_FAULTS_IGNORED, CPRIM_FAULT_WORDS };

/* What became of a call, for the log. Writing it costs less than asking whether anyone reads it. */
typedef struct cprim_run_record {
    const cprim_backend_vtable *backend; /* NULL if it ran nowhere */
    bool is_queued;
    size_t scratch_bytes[2]; /* on the CPU and on the GPU: verify mode uses both */
    size_t queried_bytes;
} cprim_run_record;

struct cprim_context {
    cprim_context_options options;    /* with the environment applied */
    const cprim_backend_vtable *home; /* NULL until a default context needs to know */
    cprim_stats stats;

    /* The API function in progress. Its first failure is the one that it reports. */
    const char *function;
    cprim_status status;
    char message[CPRIM_MESSAGE_BYTES];

    /* The primitive in progress. */
    struct {
        const cprim_backend_vtable *backend;
        cprim_fault_sink faults;
        size_t need, taken;
        char *scratch;     /* NULL until the backend takes some */
        bool is_rehearsal; /* the backend only compiles its kernels */
    } job;
    bool only_compiles; /* between cprim_compile_begin and cprim_compile_end */

    struct {
        const cprim_backend_vtable *backend; /* NULL until the context meets a GPU: see vendors.h */
        void *state;                         /* the backend's own; NULL until it is open */
        uint64_t *faults;                    /* CPRIM_FAULT_WORDS that host and device both reach */
        void *stream;
        bool capturing, has_safe_tuning;
        unsigned loaded;                   /* a bit for each built backend whose driver the process has */
        unsigned long long libraries_seen; /* the loader's count when drivers were last looked for */
    } gpu;

    struct {
        void *cache;
        size_t cache_bytes;
        cprim_isa isa;
    } cpu;

    struct {
        char *buffer;
        size_t buffer_bytes;
        cprim_allocator allocator;
        bool querying;
        size_t largest_need;
    } workspace;

    struct {
        bool is_on, logs;
        cprim_stats stats_before;
        cprim_run_record run;
    } trace;
};

/* Starts an API function. False if there is no context: the function then returns cprim_result(NULL). */
bool cprim_begin(cprim_context *ctx, const char *function);

static inline cprim_status cprim_result(const cprim_context *ctx)
{
    return ctx ? ctx->status : CPRIM_ERROR_ARGUMENT;
}

/* Whether work should go on. */
static inline bool cprim_is_ok(const cprim_context *ctx)
{
    return ctx->status == CPRIM_OK && !ctx->job.is_rehearsal;
}

/* Records a failure of the function in progress. */
__attribute__((format(printf, 3, 4), cold)) void cprim_record_failure(cprim_context *ctx, cprim_status status,
                                                                      const char *format, ...);
/* The same as a false expression, so that checks chain with && and ||. */
#define cprim_fail(ctx, ...) (cprim_record_failure(ctx, __VA_ARGS__), cprim_false())
#define cprim_refuse(ctx, ...) cprim_fail(ctx, CPRIM_ERROR_ARGUMENT, __VA_ARGS__)

static inline bool cprim_false(void)
{
    return false;
}

/* Keeps the failure of a context that the caller will never see, for cprim_last_error(NULL). */
void cprim_keep_for_thread(const cprim_context *ctx);

/* Fails if *word holds a fault, and clears it. */
bool cprim_collect_fault(cprim_context *ctx, uint64_t *word);

/* The home backend. In a default context, the first use looks for a usable GPU. */
const cprim_backend_vtable *cprim_home(cprim_context *ctx);

/* Round any use of a backend's vtable. Entering a GPU backend opens it if need be. */
bool cprim_enter(cprim_context *ctx, const cprim_backend_vtable *backend);
void cprim_leave(cprim_context *ctx, const cprim_backend_vtable *backend);

#endif
