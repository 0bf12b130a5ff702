/* The only file that starts threads. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "backend_cpu/backend.h"

/* GNU OpenMP hangs in a forked child once the parent has used it, even outside cprim. */
static bool in_forked_child;

static void note_fork(void)
{
    in_forked_child = true;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

unsigned cprim_cpu_threads(const cprim_context *ctx)
{
#ifdef _OPENMP
    if (!in_forked_child && !omp_in_parallel())
        return ctx->options.threads ? ctx->options.threads : (unsigned)omp_get_max_threads();
#endif
    (void)ctx;
    return 1;
}

unsigned cprim_cpu_team(const cprim_context *ctx, uint64_t items)
{
    uint64_t whole_shares = items / CPRIM_CPU_SHARE;
    return whole_shares < 2 ? 1 : (unsigned)cprim_lesser(cprim_cpu_threads(ctx), whole_shares);
}

static void run_share(uint64_t share, uint64_t items, cprim_cpu_share_work *work, const void *job)
{
    work(job, share * CPRIM_CPU_SHARE, cprim_lesser((share + 1) * CPRIM_CPU_SHARE, items));
}

void cprim_cpu_for_shares(const cprim_context *ctx, uint64_t items, cprim_cpu_share_work *work,
                          const void *job)
{
    uint64_t shares = cprim_cpu_share_count(items);
    unsigned team = cprim_cpu_team(ctx, items);
    if (team == 1) {
        for (uint64_t share = 0; share < shares; share++)
            run_share(share, items, work, job);
        return;
    }
#pragma omp parallel for num_threads(team) schedule(static)
    for (uint64_t share = 0; share < shares; share++)
        run_share(share, items, work, job);
}

void cprim_cpu_for_tasks(unsigned team, uint64_t tasks, cprim_cpu_task_work *work, const void *job)
{
    if (team == 1) {
        for (uint64_t task = 0; task < tasks; task++)
            work(job, task);
        return;
    }
#pragma omp parallel for num_threads(team) schedule(dynamic)
    for (uint64_t task = 0; task < tasks; task++)
        work(job, task);
}

uint64_t cprim_cpu_most_parts(uint64_t items)
{
    /* Scratch is sized without knowing the thread count, so that has a limit here. */
    const uint64_t most = 256;
    return cprim_lesser(items / CPRIM_CPU_SHARE, most);
}

unsigned cprim_cpu_parts(const cprim_context *team, uint64_t items)
{
    uint64_t most = cprim_cpu_most_parts(items);
    return team && most > 1 ? (unsigned)cprim_lesser(cprim_cpu_threads(team), most) : 1;
}

void cprim_cpu_for_parts(unsigned parts, uint64_t items, cprim_cpu_part_work *work, const void *job)
{
    if (parts == 1) {
        work(job, 0, 0, items);
        return;
    }
#pragma omp parallel for num_threads(parts) schedule(static)
    for (unsigned part = 0; part < parts; part++)
        work(job, part, items * part / parts, items * (part + 1) / parts);
}

/* One cache line, so that a hand-over moves only that. */
typedef struct cprim_cpu_baton {
    _Alignas(64) _Atomic uint64_t turn;
    char carry[CPRIM_CPU_CARRY_BYTES];
} baton;

typedef struct chain {
    baton baton;
    _Atomic uint64_t next_block;
    _Atomic unsigned next_thread;
    uint64_t items, block_items;
    cprim_cpu_link_work *work;
    const void *job;
} chain;

/* A block is taken only by a thread that is running, so the lowest one can always go on. */
static void take_blocks(chain *c)
{
    cprim_cpu_link link = {&c->baton, .thread = c->next_thread++};
    for (uint64_t begin; (begin = (link.block = c->next_block++) * c->block_items) < c->items;)
        c->work(c->job, &link, begin, cprim_lesser(begin + c->block_items, c->items));
}

void cprim_cpu_for_chain(unsigned team, uint64_t items, uint64_t block_items, void *carry, size_t carry_bytes,
                         cprim_cpu_link_work *work, const void *job)
{
    chain c = {.items = items, .block_items = block_items, .work = work, .job = job};
    memcpy(c.baton.carry, carry, carry_bytes);
    if (team == 1) {
        cprim_cpu_link link = {.baton = &c.baton};
        for (uint64_t begin = 0; begin < items; begin += block_items, link.block++)
            work(job, &link, begin, cprim_lesser(begin + block_items, items));
    } else {
#pragma omp parallel num_threads(team)
        take_blocks(&c);
    }
    memcpy(carry, c.baton.carry, carry_bytes);
}

void *cprim_cpu_take_carry(const cprim_cpu_link *link)
{
    /* A long wait means that the holder has lost its core, perhaps to this thread. */
    const unsigned patience = 200;
    for (unsigned spins = 0; atomic_load_explicit(&link->baton->turn, memory_order_acquire) != link->block;)
        if (spins++ >= patience)
            sched_yield();
#ifdef __x86_64__
        else
            __builtin_ia32_pause();
#endif
    return link->baton->carry;
}

void cprim_cpu_pass_carry(const cprim_cpu_link *link)
{
    atomic_store_explicit(&link->baton->turn, link->block + 1, memory_order_release);
}
