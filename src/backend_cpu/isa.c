/* Chooses a context's instruction set. */
#include "backend_cpu/isa.h"

#include <stdlib.h>
#include <string.h>

#include "core/context.h"

const char *cprim_isa_name(cprim_isa isa)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

/* The features are those of the flags in m4/cprim_isa.m4. */
static cprim_isa best_isa(void)
{
#ifdef CPRIM_WITH_AVX
#define HAS __builtin_cpu_supports
    __builtin_cpu_init();
    if (HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("popcnt"))
        return HAS("avx512f") && HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512vl") &&
                       HAS("avx512vbmi") && HAS("avx512vbmi2")
                   ? CPRIM_ISA_AVX512
                   : CPRIM_ISA_AVX2;
#endif
    return CPRIM_ISA_BASELINE;
}

bool cprim_cpu_choose_isa(cprim_context *ctx)
{
    const char *cap = getenv("CPRIM_ISA");
    for (cprim_isa isa = CPRIM_ISA_BASELINE; isa <= CPRIM_ISA_AVX512; isa++)
        if (cap && *cap ? strcmp(cap, cprim_isa_name(isa)) == 0 : isa == CPRIM_ISA_AVX512) {
            ctx->cpu.isa = (cprim_isa)cprim_lesser(isa, best_isa());
            return true;
        }
    return cprim_refuse(ctx, "CPRIM_ISA is \"%.40s\", not baseline, avx2 or avx512", cap);
}
