#include "backend_cuda/plan.h"

size_t cprim_cuda_sort_need(const cprim_call *call)
{
    (void)call;
    return 0;
}

void cprim_cuda_sort(cprim_context *ctx, const cprim_call *call)
{
    (void)call;
    cprim_refuse(ctx, "not written yet");
}
