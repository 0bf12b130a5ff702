/* The only file that starts threads. */
#include <pthread.h>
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
