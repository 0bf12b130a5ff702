/* A fortified longjmp refuses to change stacks. */
#undef _FORTIFY_SOURCE

/* Kernels that are compiled at run time link against these. */
#pragma GCC visibility push(default)
#include "scheduler.hh"
#pragma GCC visibility pop

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>
#include <vector>

#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace standin
{
namespace
{

constexpr unsigned RESIDENT_BLOCKS = 4;
constexpr size_t STACK_BYTES = 96 * 1024 + 320; /* not a power of two, which would crowd a few cache sets */
constexpr unsigned MOST_IDLE_TURNS = 1000000;

struct barrier {
    unsigned arrived = 0, generation = 0;
};

struct context {
    jmp_buf registers;
    const void *stack = nullptr;
    size_t stack_bytes = 0;
};

struct pending_copy {
    void *to;
    const void *from;
    size_t bytes;
};

struct fiber {
    bool is_done = true;
    const barrier *waits_at = nullptr;
    unsigned waits_since = 0;
    context saved;
    std::unique_ptr<char[]> stack;
    std::vector<pending_copy> copies;

    bool can_run() const { return !is_done && !(waits_at && waits_at->generation == waits_since); }
};

struct warp {
    barrier meeting;
    uint32_t words[2][STANDIN_WARP]; /* a lane may be one exchange ahead of the slowest */
};

using memory = std::unique_ptr<char, decltype(&free)>;

struct block {
    unsigned number = 0, live_threads = 0;
    barrier meeting;
    std::vector<std::unique_ptr<fiber>> fibers;
    std::vector<warp> warps;
    std::map<const void *, memory> variables;
    char *dynamic_shared = nullptr;
    size_t shared_bytes = 0;
};

const kernel *all_kernels;
const kernel *running_kernel;
const void *running_args;
size_t running_shared_limit;
block *running_block;
fiber *running_fiber;
context scheduler;
bool turn_is_over, made_progress;

void announce_switch(void **own_state, const context &to)
{
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(own_state, to.stack, to.stack_bytes);
}

void confirm_switch(void *own_state, context *from)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(own_state, from ? &from->stack : nullptr,
                                        from ? &from->stack_bytes : nullptr);
}

/* swapcontext makes a system call each time, so it only starts fibers. */
__attribute__((noinline)) void switch_context(context &from, context &to, ucontext_t *first_start = nullptr)
{
    void *sanitizer_state = nullptr;
    announce_switch(&sanitizer_state, to);
    if (_setjmp(from.registers) == 0) {
        if (first_start)
            setcontext(first_start);
        _longjmp(to.registers, 1);
    }
    confirm_switch(sanitizer_state, &from == &scheduler ? nullptr : &scheduler);
}

void suspend()
{
    switch_context(running_fiber->saved, scheduler);
}

void open_if_complete(barrier &meeting, unsigned expected)
{
    if (meeting.arrived == expected)
        meeting = {0, meeting.generation + 1};
}

void meet(barrier &meeting, unsigned expected)
{
    running_fiber->waits_at = &meeting;
    running_fiber->waits_since = meeting.generation;
    meeting.arrived++;
    open_if_complete(meeting, expected);
    if (!running_fiber->can_run())
        suspend();
    running_fiber->waits_at = nullptr;
}

void fiber_main()
{
    confirm_switch(nullptr, &scheduler);
    for (;;) {
        suspend();
        running_kernel->body(running_args);
        if (!running_fiber->copies.empty())
            fail("a thread ended without waiting for its copies");
        running_fiber->is_done = made_progress = true;
        open_if_complete(running_block->meeting, --running_block->live_threads);
    }
}

std::unique_ptr<fiber> make_fiber()
{
    auto made = std::make_unique<fiber>();
    made->stack.reset(new char[STACK_BYTES]);
    made->saved.stack = made->stack.get();
    made->saved.stack_bytes = STACK_BYTES;
    static ucontext_t start;
    getcontext(&start);
    start.uc_stack = {made->stack.get(), 0, STACK_BYTES};
    makecontext(&start, fiber_main, 0);
    running_fiber = made.get();
    switch_context(scheduler, made->saved, &start);
    return made;
}

/* At its exact size, so that a sanitizer sees any overrun. */
char *add_shared(block &owner, const void *key, size_t bytes)
{
    owner.shared_bytes += bytes;
    if (owner.shared_bytes > running_shared_limit)
        fail("too much shared memory");
    void *shared = nullptr;
    if (posix_memalign(&shared, 128, bytes) != 0)
        fail("out of host memory");
    owner.variables.emplace(key, memory((char *)shared, free));
    return (char *)memset(shared, 0xFD, bytes);
}

void start_block(block &fresh, unsigned number, size_t shared_bytes)
{
    fresh.number = number;
    fresh.live_threads = running_kernel->threads;
    fresh.warps.assign(fresh.live_threads / STANDIN_WARP, warp());
    fresh.variables.clear();
    fresh.shared_bytes = 0;
    fresh.dynamic_shared = shared_bytes ? add_shared(fresh, nullptr, shared_bytes) : nullptr;
    while (fresh.fibers.size() < fresh.live_threads)
        fresh.fibers.push_back(make_fiber());
    for (unsigned thread = 0; thread < fresh.live_threads; thread++)
        fresh.fibers[thread]->is_done = false;
}

/* A warp runs as far ahead of the others as barriers let it, which is what exposes a missing one. */
void run_warp(block &owner, unsigned number, unsigned lane_shuffle)
{
    running_block = &owner;
    here.block = owner.number;
    here.dynamic_shared = owner.dynamic_shared;
    turn_is_over = false;
    for (bool any_ran = true; any_ran && !turn_is_over;) {
        any_ran = false;
        for (unsigned lane = 0; lane < STANDIN_WARP; lane++) {
            here.thread = number * STANDIN_WARP + (lane ^ lane_shuffle);
            running_fiber = owner.fibers[here.thread].get();
            if (running_fiber->can_run()) {
                any_ran = true;
                switch_context(scheduler, running_fiber->saved);
            }
        }
    }
}

} // namespace

position here;

kernel::kernel(const char *its_name, void (*its_body)(const void *), size_t its_args_bytes,
               unsigned its_threads)
    : name(its_name), body(its_body), args_bytes(its_args_bytes), threads(its_threads), next(all_kernels)
{
    all_kernels = this;
}

const kernel *find_kernel(const char *name)
{
    const kernel *found = all_kernels;
    while (found && strcmp(found->name, name) != 0)
        found = found->next;
    return found;
}

void fail(const char *what)
{
    fprintf(stderr, "stand-in: %s (kernel %s, block %u, thread %u)\n", what, running_kernel->name, here.block,
            here.thread);
    abort();
}

void run_grid(const kernel &code, unsigned blocks, size_t shared_bytes, size_t shared_limit, const void *args)
{
    static block resident[RESIDENT_BLOCKS];
    static const char *seed = getenv("CPRIM_TEST_SEED");
    static std::mt19937 random(seed ? strtoul(seed, nullptr, 0) : 1);
    running_kernel = &code;
    running_args = args;
    running_shared_limit = shared_limit;
    here.blocks = blocks;
    std::vector<unsigned> order(blocks);
    std::iota(order.begin(), order.end(), 0);
    if (STANDIN_AMD)
        std::shuffle(order.begin(), order.end(), random);
    for (unsigned started = 0, finished = 0, idle_turns = 0; finished < blocks;) {
        block &next = resident[random() % RESIDENT_BLOCKS];
        if (next.live_threads == 0 && started < blocks)
            start_block(next, order[started++], shared_bytes);
        if (next.live_threads == 0)
            continue;
        made_progress = false;
        run_warp(next, random() % next.warps.size(), random() % STANDIN_WARP);
        finished += next.live_threads == 0;
        idle_turns = made_progress ? 0 : idle_turns + 1;
        if (idle_turns > MOST_IDLE_TURNS)
            fail("deadlock");
    }
}

void *shared_variable(const void *key, size_t bytes)
{
    auto known = running_block->variables.find(key);
    return known != running_block->variables.end() ? known->second.get()
                                                   : add_shared(*running_block, key, bytes);
}

void sync_block()
{
    made_progress = true;
    meet(running_block->meeting, running_block->live_threads);
}

const uint32_t *exchange(uint32_t word)
{
    warp &own = running_block->warps[here.thread / STANDIN_WARP];
    uint32_t *words = own.words[own.meeting.generation % 2];
    words[here.thread % STANDIN_WARP] = word;
    meet(own.meeting, STANDIN_WARP);
    return words;
}

void yield(bool is_polling)
{
    turn_is_over = true;
    made_progress |= !is_polling;
    suspend();
}

void start_copy(void *to, const void *from, size_t bytes)
{
    running_fiber->copies.push_back({to, from, bytes});
}

void wait_for_copies()
{
    for (const pending_copy &copy : running_fiber->copies)
        memcpy(copy.to, copy.from, copy.bytes);
    running_fiber->copies.clear();
}

} // namespace standin
