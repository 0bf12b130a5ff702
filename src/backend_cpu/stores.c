/* Loops that only store. */
#include "backend_cpu/vector.h"
#include "backend_cpu/writer.h"

void CPRIM_THIS_ISA(cprim_cpu_stream)(void *to, const void *from, size_t lines, const void *const ahead[2])
{
    if (!lines) {
        cprim_vector_fence();
        return;
    }
    const uintptr_t a = (uintptr_t)ahead[0], b = (uintptr_t)ahead[1];
    for (size_t at = 0; at < lines * CPRIM_CPU_LINE; at += CPRIM_CPU_LINE) {
        __builtin_prefetch((const void *)(a + at), 0, 2);
        __builtin_prefetch((const void *)(b + at), 0, 2);
#pragma GCC unroll 4
        for (size_t i = 0; i < CPRIM_CPU_LINE; i += CPRIM_VECTOR_BYTES)
            cprim_vector_stream((char *)to + at + i, cprim_vector_load((const char *)from + at + i));
    }
}
