/* A GPU that is not there, behind the stand-ins for both vendors' drivers. Work waits in one queue until
 * something synchronises, so a result that is read too early is wrong. It refuses what real drivers refuse
 * during a capture. Handles are pointers. */
#ifndef CPRIM_STANDIN_MACHINE_HH
#define CPRIM_STANDIN_MACHINE_HH

#include <cstddef>
#include <cstdint>

#include "hooks.h"

extern "C" __attribute__((visibility("default"))) standin_hooks standin_test_hooks;

namespace standin
{

/* Both vendors give these the same numbers. */
enum result {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NO_DEVICE = 100,
    INVALID_IMAGE = 200,
    NO_BINARY_FOR_GPU = 209,
    NOT_FOUND = 500,
    LAUNCH_OUT_OF_RESOURCES = 701,
    STREAM_CAPTURE_UNSUPPORTED = 900,
    UNKNOWN = 999
};
constexpr int RELAXED_CAPTURE = 2;

constexpr int PROCESSORS = 3;
constexpr size_t DEVICE_BYTES = (size_t)4 << 30;

enum class memory_kind { HOST, PINNED, MANAGED, DEVICE };

result may_fail(result outcome = SUCCESS); /* counts towards calls_until_failure */
bool has_defect(const char *name);         /* the one that CPRIM_TEST_DEFECT names */

memory_kind kind_at(const void *address);
result allocate(void **memory, size_t bytes, memory_kind kind);
result free_memory(void *memory);
result allocate_in_stream(void **memory, size_t bytes, void *stream);
result free_in_stream(void *memory, void *stream);
result copy(void *to, const void *from, size_t bytes, void *stream);
result set_bytes(void *to, int byte, size_t bytes, void *stream);

/* Pools, events and modules hold nothing here, but one that is not given back still counts as a leak. */
result make_handle(void **handle);
result make_pool(void **pool);
result drop_handle(void *handle);

result make_stream(void **stream);
result drop_stream(void *stream);
result identify_stream(void *stream, unsigned long long *id);
result synchronize_stream(void *stream);
result synchronize_device();

int exchange_capture_mode(int mode);
result begin_capture(void *stream);
uint64_t capture_of(void *stream); /* its id, or 0 */
result end_capture(void *stream, void **graph);
result copy_graph(void **executable, void *graph);
result launch_graph(void *graph, void *stream);
result drop_graph(void *graph);

result load_module(void **module, const void *image);
result load_kernel(void **function, const char *name);
result launch(void *function, unsigned blocks, unsigned threads, unsigned shared_bytes, const void *args,
              void *stream);

template <typename T, typename Value>
result answer(T *to, Value value)
{
    *to = value;
    return SUCCESS;
}

} // namespace standin

#endif
