/* Instruction sets. A file in per_isa_sources (src/local.mk) is compiled once for each, and names what it
 * exports with CPRIM_THIS_ISA. Other code declares that with CPRIM_DECLARE_PER_ISA and picks a copy with
 * CPRIM_FOR_ISA. */
#ifndef CPRIM_CPU_ISA_H
#define CPRIM_CPU_ISA_H

#include "config.h"

#include "core/backend.h"

#if defined(CPRIM_BUILD_AVX512)
#define CPRIM_THIS_ISA(name) name##_avx512
#elif defined(CPRIM_BUILD_AVX2)
#define CPRIM_THIS_ISA(name) name##_avx2
#else
#define CPRIM_THIS_ISA(name) name##_baseline
#endif

/* type is a function's or a table's. */
#define CPRIM_DECLARE_PER_ISA(type, name) extern type name##_baseline, name##_avx2, name##_avx512

/* The address of the copy for a cprim_isa, such as ctx->cpu.isa. */
#ifdef CPRIM_WITH_AVX
#define CPRIM_FOR_ISA(isa, name)                                                                             \
    ((isa) == CPRIM_ISA_AVX512 ? &name##_avx512 : (isa) == CPRIM_ISA_AVX2 ? &name##_avx2 : &name##_baseline)
#else
#define CPRIM_FOR_ISA(isa, name) ((void)(isa), &name##_baseline)
#endif

const char *cprim_isa_name(cprim_isa isa);

#endif
