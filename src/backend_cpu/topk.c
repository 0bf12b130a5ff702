#include "backend_cpu/backend.h"

size_t cprim_cpu_topk_need(const cprim_call *call)
{
    (void)call;
    return 0;
}

void cprim_cpu_topk(cprim_context *ctx, const cprim_call *call)
{
    (void)call;
    cprim_refuse(ctx, "not written yet");
}
