#ifndef TESTS_WORKER_H
#define TESTS_WORKER_H

#include "harness.h"

#include <pthread.h>
#include <stdatomic.h>

/* A thread with its own context and stream. It leaves the harness's state to the main thread. */
typedef struct worker {
    pthread_t thread;
    call *call;
    void *stream;
    atomic_bool stop;
    bool ok;
} worker;

void hire(worker *w, call spec, bool own_stream);
void start_worker(worker *w); /* it repeats its call until told to stop, but at least five times */
void dismiss(worker *w);      /* and checks its results */

#endif
