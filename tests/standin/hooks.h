/* What tests can make the stand-in do that a real driver will not. They find this struct with dlsym. */
#ifndef CPRIM_STANDIN_HOOKS_H
#define CPRIM_STANDIN_HOOKS_H

#include <stddef.h>

typedef struct standin_hooks {
    /* A countdown: the event that brings it from 1 to 0 goes wrong. */
    unsigned calls_until_failure; /* any call that does not give something back */

    unsigned is_silent;      /* launches succeed, but no kernel runs */
    unsigned live_resources; /* allocations, pools, events and modules */
    unsigned shared_bytes;   /* the most for a block: an H100's, unless a test changes it */
    unsigned compilations;   /* by NVRTC, so far */
    int capability;          /* 90, unless a test changes it */
    size_t free_bytes;       /* of device memory */
} standin_hooks;

#endif
