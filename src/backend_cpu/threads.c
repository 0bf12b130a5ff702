/* The only file that starts threads. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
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
    pthread_atfork(nullptr, nullptr, note_fork);
}

#ifdef _OPENMP
/* The latest answer of cprim_cpu_threads, from which every team is cut. A region takes that many threads even
 * for a smaller team: GNU OpenMP would end those left out, and the next region would have to start them
 * again. */
static thread_local unsigned allowed_threads;
#endif

unsigned cprim_cpu_threads(const cprim_context *ctx)
{
#ifdef _OPENMP
    if (!in_forked_child && !omp_in_parallel())
        return allowed_threads =
                   ctx->options.threads ? ctx->options.threads : (unsigned)omp_get_max_threads();
#endif
    (void)ctx;
    return 1;
}

typedef void member_work(void *state, unsigned member, unsigned members);

#ifdef _OPENMP
/* Asking is a system call, so the answer is kept. Only a higher one can matter, so a team that it would cut
 * asks again now and then, in case the thread has been given more. */
static unsigned processors(unsigned wanted)
{
    static thread_local unsigned known, cuts;
    if (wanted > known && cuts++ % 64 == 0)
        known = (unsigned)omp_get_num_procs();
    return known;
}
#endif

/* Runs up to team members at once, but no more than there are processors: the others would only take turns.
 */
static void run_team(unsigned team, member_work *work, void *state)
{
#ifdef _OPENMP
    unsigned region = team > 1 ? (unsigned)cprim_greater(team, allowed_threads) : 1;
    if (region > 1)
        region = (unsigned)cprim_lesser(region, processors(region));
    if (region > 1) {
#pragma omp parallel num_threads(region)
        {
            unsigned member = (unsigned)omp_get_thread_num(),
                     members = (unsigned)cprim_lesser(team, (unsigned)omp_get_num_threads());
            if (member < members)
                work(state, member, members);
        }
        return;
    }
#endif
    (void)team;
    work(state, 0, 1);
}

unsigned cprim_cpu_team(const cprim_context *ctx, uint64_t items)
{
    uint64_t whole_shares = items / CPRIM_CPU_SHARE;
    return whole_shares < 2 ? 1 : (unsigned)cprim_lesser(cprim_cpu_threads(ctx), whole_shares);
}

typedef struct share_loop {
    uint64_t items;
    cprim_cpu_share_work *work;
    const void *job;
} share_loop;

static void take_shares(void *state, unsigned member, unsigned members)
{
    const share_loop *loop = state;
    uint64_t shares = cprim_cpu_share_count(loop->items),
             last = cprim_cpu_part_begin(members, shares, member + 1);
    for (uint64_t share = cprim_cpu_part_begin(members, shares, member); share < last; share++)
        loop->work(loop->job, share * CPRIM_CPU_SHARE,
                   cprim_lesser((share + 1) * CPRIM_CPU_SHARE, loop->items));
}

void cprim_cpu_for_shares(const cprim_context *ctx, uint64_t items, cprim_cpu_share_work *work,
                          const void *job)
{
    run_team(cprim_cpu_team(ctx, items), take_shares, &(share_loop){items, work, job});
}

typedef struct task_loop {
    uint64_t tasks;
    cprim_cpu_task_work *work; /* or else */
    cprim_cpu_thread_task_work *thread_work;
    const void *job;
    _Atomic uint64_t next;
} task_loop;

static void take_tasks(void *state, unsigned member, unsigned members)
{
    task_loop *loop = state;
    for (uint64_t task = member; task < loop->tasks; task = members == 1 ? task + 1 : members + loop->next++)
        loop->work ? loop->work(loop->job, task) : loop->thread_work(loop->job, member, task);
}

void cprim_cpu_for_tasks(unsigned team, uint64_t tasks, cprim_cpu_task_work *work, const void *job)
{
    run_team(team, take_tasks, &(task_loop){tasks, work, nullptr, job, 0});
}

void cprim_cpu_for_thread_tasks(unsigned team, uint64_t tasks, cprim_cpu_thread_task_work *work,
                                const void *job)
{
    run_team(team, take_tasks, &(task_loop){tasks, nullptr, work, job, 0});
}

uint64_t cprim_cpu_most_parts(uint64_t items)
{
    return cprim_lesser(items / CPRIM_CPU_SHARE, CPRIM_CPU_MOST_PARTS);
}

unsigned cprim_cpu_parts(const cprim_context *team, uint64_t items)
{
    uint64_t most = cprim_cpu_most_parts(items);
    return team && most > 1 ? (unsigned)cprim_lesser(cprim_cpu_threads(team), most) : 1;
}

typedef struct part_loop {
    unsigned parts;
    uint64_t items;
    cprim_cpu_part_work *work;
    const void *job;
} part_loop;

static void take_parts(void *state, unsigned member, unsigned members)
{
    const part_loop *loop = state;
    for (unsigned part = member; part < loop->parts; part += members)
        loop->work(loop->job, part, cprim_cpu_part_begin(loop->parts, loop->items, part),
                   cprim_cpu_part_begin(loop->parts, loop->items, part + 1));
}

void cprim_cpu_for_parts(unsigned parts, uint64_t items, cprim_cpu_part_work *work, const void *job)
{
    if (parts == 1)
        work(job, 0, 0, items);
    else
        run_team(parts, take_parts, &(part_loop){parts, items, work, job});
}

/* One cache line, so that a hand-over moves only that. */
typedef struct baton {
    alignas(64) _Atomic uint32_t turn;
    uint32_t retired;
    char carry[CPRIM_CPU_CARRY_BYTES];
} baton;

/* Each block is handed the baton at its own place in a ring, so that few threads watch any one line. */
enum { RING = 32 };

typedef struct chain {
    baton *ring;
    uint64_t ring_mask, items, block_items;
    cprim_cpu_link_work *work;
    const void *job;
} chain;

/* A thread's place in a chain. */
typedef struct cprim_cpu_runner {
    baton held;
    chain chain;
    uint64_t next_block;
    unsigned members, stalls;
} runner;

#define RETIRED UINT64_MAX

static void take_blocks(void *state, unsigned member, unsigned members)
{
    runner self;
    self.chain = *(const chain *)state;
    self.members = members;
    self.stalls = 0;
    self.next_block = RETIRED;
    const uint64_t items = self.chain.items, size = self.chain.block_items;
    for (cprim_cpu_link link = {&self, member, member}; link.block != RETIRED && link.block * size < items;
         link.block = self.next_block)
        self.chain.work(self.chain.job, &link, link.block * size,
                        cprim_lesser((link.block + 1) * size, items));
}

void cprim_cpu_for_chain(unsigned team, uint64_t items, uint64_t block_items, void *carry, size_t carry_bytes,
                         cprim_cpu_link_work *work, const void *job)
{
    baton ring[RING];
    chain c = {ring, team > 1 ? RING - 1 : 0, items, block_items, work, job};
    for (uint64_t place = 0; place <= c.ring_mask; place++)
        atomic_init(&ring[place].turn, 0);
    ring[0].retired = 0;
    memcpy(ring[0].carry, carry, carry_bytes);
    run_team(team, take_blocks, &c);
    memcpy(carry, ring[team > 1 ? cprim_divide_up(items, block_items) % RING : 0].carry, carry_bytes);
}

static baton *place_of(const cprim_cpu_link *link, uint64_t block)
{
    return &link->runner->chain.ring[block & link->runner->chain.ring_mask];
}

static bool has_turn(const cprim_cpu_link *link)
{
    return atomic_load_explicit(&place_of(link, link->block)->turn, memory_order_acquire) ==
           (uint32_t)link->block;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* True if the wait was so long that some thread must have lost its core, perhaps to this one. */
static bool wait_for_turn(const cprim_cpu_link *link)
{
    const unsigned patience = 1000;
    const double stall = 5e-4;
    for (unsigned spins = 0; spins < patience; spins++) {
        if (has_turn(link))
            return false;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    double start = seconds();
    while (!has_turn(link))
        sched_yield();
    return seconds() - start > stall;
}

/* On busy cores, each hand-over can cost a time slice. A thread that keeps meeting that leaves the rest of
 * the chain to the others. */
void *cprim_cpu_take_carry(const cprim_cpu_link *link)
{
    const unsigned most_stalls = 3;
    runner *self = link->runner;
    self->stalls = wait_for_turn(link) ? self->stalls + 1 : 0;
    const baton *handed = place_of(link, link->block);
    unsigned running = self->members - handed->retired;
    bool retires = self->stalls >= most_stalls && running > 1;
    self->held.retired = handed->retired + retires;
    self->next_block = retires ? RETIRED : link->block + running;
    return memcpy(self->held.carry, handed->carry, sizeof handed->carry);
}

void cprim_cpu_pass_carry(const cprim_cpu_link *link)
{
    baton *next = place_of(link, link->block + 1);
    next->retired = link->runner->held.retired;
    memcpy(next->carry, link->runner->held.carry, sizeof next->carry);
    atomic_store_explicit(&next->turn, (uint32_t)link->block + 1, memory_order_release);
}

uint64_t cprim_cpu_next_in_chain(const cprim_cpu_link *link)
{
    const runner *self = link->runner;
    return self->next_block == RETIRED ? (uint64_t)INT64_MAX : self->next_block * self->chain.block_items;
}
