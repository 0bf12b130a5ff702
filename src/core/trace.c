#include "config.h"

#include "core/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* ---- NVTX ranges ---- */

#ifdef CPRIM_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

static nvtxDomainHandle_t domain; /* only a profiler hands one out */

static void create_domain(void)
{
    domain = nvtxDomainCreateA("cprim");
}

static bool profiler_listens(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_domain);
    return domain != nullptr;
}

static void open_range(const char *name)
{
    nvtxDomainRangePushEx(domain, &(nvtxEventAttributes_t){.version = NVTX_VERSION,
                                                           .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                           .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                                           .message.ascii = name});
}

#define close_range() nvtxDomainRangePop(domain)
#else
#define profiler_listens() false
#define open_range(name)
#define close_range()
#endif

/* ---- The log ---- */

/* Written in one piece, so that threads and processes do not mix their lines. */
typedef struct log_line {
    char text[1024];
    size_t length;
    const char *separator; /* before the next argument */
} log_line;

__attribute__((format(printf, 2, 3))) static void append(log_line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line->text + line->length, sizeof line->text - 1 - line->length, format, arguments);
    va_end(arguments);
    line->length = strlen(line->text);
}

static log_line *next_argument(log_line *line)
{
    append(line, "%s", line->separator);
    line->separator = ", ";
    return line;
}

static void append_operands(log_line *line, const cprim_call *call)
{
    cprim_roles defaults = call->by_value & ~call->scalars; /* core's own, for options left out */
    CPRIM_FOR_EACH_ROLE (role, call->present & ~defaults) {
        const cprim_operand *operand = &call->operands[role];
        append(next_argument(line), "%s %s%s", operand->name,
               call->computed & CPRIM_BIT(role) ? "computed " : "", cprim_type_name(operand->type));
        if (operand->type > CPRIM_F64)
            append(line, "%zu", cprim_size_of(operand->type));
        append(line, "[%" PRIu64 "]", operand->count);
    }
}

static void append_parameters(log_line *line, const cprim_call *call)
{
    static const char *const ops[] = {[CPRIM_SUM] = "sum",       [CPRIM_PRODUCT] = "product",
                                      [CPRIM_MIN] = "min",       [CPRIM_MAX] = "max",
                                      [CPRIM_AND] = "and",       [CPRIM_OR] = "or",
                                      [CPRIM_XOR] = "xor",       [CPRIM_SUBTRACT] = "subtract",
                                      [CPRIM_DIVIDE] = "divide", [CPRIM_CONVERT] = "convert",
                                      [CPRIM_ABS] = "abs"};
    if (call->segmented)
        append(next_argument(line), "segments %" PRIu64, call->segment_count);
    if (cprim_family_of(call->primitive) == CPRIM_FAMILY_TOPK)
        append(next_argument(line), "k %" PRIu64, call->k);
    if (call->op >= CPRIM_SUM && call->op <= CPRIM_ABS)
        append(next_argument(line), "op %s", ops[call->op]);
    CPRIM_FOR_EACH_ROLE (duty, call->duties)
        append(next_argument(line), "function %s", call->functions[duty]->name);
}

static void append_run(log_line *line, const cprim_context *ctx)
{
    const cprim_run_record *run = &ctx->trace.run;
    const cprim_stats *now = &ctx->stats, *before = &ctx->trace.stats_before;
    bool on_gpu = run->backend->gpu != nullptr;
    append(line, " on %s", cprim_backend_name(run->backend->id));
    if (on_gpu)
        append(line, " %" PRIu32 ", %s, launches %" PRIu64, ctx->options.device,
               ctx->gpu.capturing                             ? "captured"
               : run->is_queued                               ? "queued"
               : now->verified_calls > before->verified_calls ? "verified"
                                                              : "waited",
               now->kernel_launches - before->kernel_launches);
    append(line, ", staged %" PRIu64 " B, scratch %zu B", now->staged_bytes - before->staged_bytes,
           run->scratch_bytes[on_gpu]);
}

static void append_outcome(log_line *line, const cprim_context *ctx)
{
    if (ctx->status != CPRIM_OK) {
        bool is_refused = ctx->status == CPRIM_ERROR_ARGUMENT || ctx->status == CPRIM_ERROR_WORKSPACE;
        const char *cause = strchr(ctx->message, ':'); /* after the function's name */
        if (ctx->trace.run.backend && !is_refused)
            append_run(line, ctx);
        append(line, " %s%.*s", is_refused ? "refused" : "failed", (int)strcspn(cause, "\n"), cause);
    } else if (ctx->workspace.querying) {
        append(line, " queried, scratch %zu B", ctx->trace.run.queried_bytes);
    } else if (ctx->only_compiles) {
        append(line, " only compiled");
    } else if (ctx->trace.run.backend) {
        append_run(line, ctx);
    } else {
        append(line, " had nothing to do");
    }
}

static void log_call(const cprim_context *ctx, const cprim_call *call)
{
    log_line line = {.separator = ""};
    append(&line, "%s(", cprim_primitive_name(call->primitive));
    append_operands(&line, call);
    append_parameters(&line, call);
    append(&line, ")");
    append_outcome(&line, ctx);
    line.text[line.length++] = '\n';
    fwrite(line.text, 1, line.length, stderr);
}

void cprim_trace_set_up(cprim_context *ctx)
{
    ctx->trace.is_on = profiler_listens() || ctx->trace.logs;
}

void cprim_trace_begin(cprim_context *ctx)
{
    ctx->trace.stats_before = ctx->stats;
    ctx->trace.run = (cprim_run_record){0};
    open_range(ctx->function);
}

void cprim_trace_end(cprim_context *ctx, const cprim_call *call)
{
    close_range();
    if (ctx->trace.logs)
        log_call(ctx, call);
}
