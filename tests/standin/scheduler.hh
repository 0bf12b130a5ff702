/* Runs a kernel on the host, with a fiber for each thread. */
#ifndef CPRIM_STANDIN_SCHEDULER_HH
#define CPRIM_STANDIN_SCHEDULER_HH

#include <cstddef>
#include <cstdint>

/* For AMD's GPUs, warps are wide and blocks start in any order. */
#ifndef STANDIN_AMD
#define STANDIN_AMD 0
#endif
#define STANDIN_WARP (STANDIN_AMD ? 64 : 32)

namespace standin
{

/* Making one, at file scope, lets find_kernel find it. */
struct kernel {
    const char *name;
    void (*body)(const void *args);
    size_t args_bytes;
    unsigned threads;
    const kernel *next;

    kernel(const char *its_name, void (*its_body)(const void *), size_t its_args_bytes, unsigned its_threads);
};

const kernel *find_kernel(const char *name);

/* Blocks run a few at a time, and their warps take turns in an order that CPRIM_TEST_SEED fixes. A block's
 * dynamic shared memory and variables together must fit shared_limit. */
void run_grid(const kernel &code, unsigned blocks, size_t shared_bytes, size_t shared_limit,
              const void *args);

[[noreturn]] void fail(const char *what);

/* The rest is for the running thread. */

struct position {
    unsigned thread, block, blocks;
    char *dynamic_shared;
};
extern position here;

/* The block's own copy of the variable that key stands for. Like all shared memory, it starts as garbage. */
void *shared_variable(const void *key, size_t bytes);

void sync_block();

/* Waits for the whole warp, and returns what each lane gave. */
const uint32_t *exchange(uint32_t word);

/* Lets other warps and blocks run. A thread that only polls makes no progress. */
void yield(bool is_polling);

/* The copy happens at the wait and no sooner. */
void start_copy(void *to, const void *from, size_t bytes);
void wait_for_copies();

} // namespace standin

#endif
