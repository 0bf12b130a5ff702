/* Kernels that are compiled at run time link against these. */
#pragma GCC visibility push(default)
#include "scheduler.hh"
#pragma GCC visibility pop

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>
#include <utility>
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

struct context {
    void *registers[5]; /* as __builtin_setjmp keeps them */
    const void *stack = nullptr;
    size_t stack_bytes = 0;
};

struct pending_copy {
    void *to;
    const void *from;
    size_t bytes;
};

struct fiber {
    context saved;
    std::unique_ptr<char[]> stack;
    std::vector<pending_copy> copies;
};

using lanes = uint64_t;
constexpr lanes ALL_LANES = ~lanes(0) >> (64 - STANDIN_WARP);

struct warp {
    lanes ready = ALL_LANES, at_exchange = 0, at_barrier = 0;
    unsigned exchanges = 0;
    uint32_t words[2][STANDIN_WARP]; /* a lane may be one exchange ahead of the slowest */
};

using memory = std::unique_ptr<char, decltype(&free)>;

struct block {
    unsigned number = 0, live_threads = 0, at_barrier = 0;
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
bool made_progress;

/* A warp runs as far ahead of the others as barriers let it, which is what exposes a missing one. Its lanes
 * go round in a shuffled order, and each hands over straight to the next. */
struct {
    warp *owner;
    unsigned first_thread, lane_shuffle, step;
    bool is_last_round;
} turn;

context &next_in_turn()
{
    for (; turn.owner->ready && (turn.step % STANDIN_WARP || !turn.is_last_round); turn.step++) {
        const unsigned lane = turn.step % STANDIN_WARP ^ turn.lane_shuffle;
        if (turn.owner->ready >> lane & 1) {
            turn.step++;
            here.thread = turn.first_thread + lane;
            running_fiber = running_block->fibers[here.thread].get();
            return running_fiber->saved;
        }
    }
    return scheduler;
}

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

[[gnu::noinline, gnu::no_sanitize_address]] void jump_to(context &to)
{
    __builtin_longjmp(to.registers, 1);
}

/* Switching is most of a test's time. swapcontext makes a system call and libc's longjmp looks for cleanups,
 * so the compiler's own jumps do it, and setcontext only starts fibers. */
[[gnu::noinline, gnu::no_sanitize_address]] void switch_context(context &from, context &to,
                                                                ucontext_t *first_start = nullptr)
{
    static context *left;
    void *sanitizer_state = nullptr;
    if (&from == &to)
        return;
    announce_switch(&sanitizer_state, to);
    left = &from;
    if (__builtin_setjmp(from.registers) == 0) {
        if (first_start)
            setcontext(first_start);
        jump_to(to);
    }
    confirm_switch(sanitizer_state, left);
}

void suspend()
{
    context &own = running_fiber->saved;
    switch_context(own, next_in_turn());
}

/* Takes the running thread out of those that are ready, and returns its lane. */
lanes stop_running()
{
    const lanes own = lanes(1) << here.thread % STANDIN_WARP;
    turn.owner->ready &= ~own;
    return own;
}

bool open_barrier_if_complete(block &owner)
{
    if (owner.at_barrier != owner.live_threads)
        return false;
    owner.at_barrier = 0;
    for (warp &each : owner.warps)
        each.ready |= std::exchange(each.at_barrier, 0);
    return true;
}

void fiber_main()
{
    confirm_switch(nullptr, &scheduler);
    switch_context(running_fiber->saved, scheduler);
    for (;;) {
        running_kernel->body(running_args);
        if (!running_fiber->copies.empty())
            fail("a thread ended without waiting for its copies");
        made_progress = true;
        stop_running();
        running_block->live_threads--;
        open_barrier_if_complete(*running_block);
        suspend();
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
}

void run_warp(block &owner, unsigned number, unsigned lane_shuffle)
{
    running_block = &owner;
    here.block = owner.number;
    here.dynamic_shared = owner.dynamic_shared;
    turn = {&owner.warps[number], number * STANDIN_WARP, lane_shuffle, 0, false};
    switch_context(scheduler, next_in_turn());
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
    turn.owner->at_barrier |= stop_running();
    running_block->at_barrier++;
    if (!open_barrier_if_complete(*running_block))
        suspend();
}

const uint32_t *exchange(uint32_t word)
{
    warp &own = *turn.owner;
    uint32_t *words = own.words[own.exchanges % 2];
    words[here.thread % STANDIN_WARP] = word;
    own.at_exchange |= stop_running();
    if (own.at_exchange == ALL_LANES) {
        own.ready = std::exchange(own.at_exchange, 0);
        own.exchanges++;
    } else {
        suspend();
    }
    return words;
}

void yield(bool is_polling)
{
    turn.is_last_round = true;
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
