#include "backend_cuda/tuning.h"

#define KB 1024

cprim_tuning cprim_cuda_tuning = {
    .reduce = {16 * KB, 1024 * KB, 2048},
    .one_block_reduce_bytes = 32 * KB,
    .rows = {4 * KB, 32 * KB, 1024},
    .x = {2048, 1024, 4096, 0},
    .scan = {4 * KB, 32 * KB, 256},
    .elementwise = {4 * KB, 16 * KB, 512},
    .segmented_reduce = {2048, 1 << 19, 528},
    .merge = {{512, 7680, 512}, {512, 5632, 512}, {512, 3584, 512}, {512, 2560, 512}},
    .fill = {256, 4096, 1024},
};

/* TEMPORARY */
#include <stdlib.h>
__attribute__((constructor)) static void tune(void)
{
    char *s = getenv("TUNE");
    while (s && *s) {
        long i = strtol(s, &s, 10);
        ((uint64_t *)&cprim_cuda_tuning)[i] = strtoull(s + 1, &s, 10);
        s += *s == ',';
    }
}
