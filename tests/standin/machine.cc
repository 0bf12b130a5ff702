#include "machine.hh"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "scheduler.hh"

standin_hooks standin_test_hooks = {0, 0, 0, (STANDIN_AMD ? 64 : 227) * 1024, 0, 90, standin::DEVICE_BYTES};

namespace standin
{
namespace
{

using steps = std::vector<std::function<void()>>;

struct stream_state {
    unsigned long long id;
    std::unique_ptr<steps> capture;
    uint64_t capture_id;
};

struct allocation {
    size_t bytes;
    memory_kind kind;
    bool belongs_to_graph;
};

std::recursive_mutex big_lock;
std::map<uintptr_t, allocation> allocations;
steps queue;
unsigned long long last_id;
stream_state legacy_stream;
thread_local int capture_mode;
thread_local unsigned open_captures;

#define LOCK std::lock_guard<std::recursive_mutex> held(big_lock)
#define REQUIRE(condition, error)                                                                            \
    if (!(condition))                                                                                        \
    return error
#define NEEDS_NO_CAPTURE                                                                                     \
    REQUIRE(!open_captures || capture_mode == RELAXED_CAPTURE, STREAM_CAPTURE_UNSUPPORTED)
#define MAY_FAIL(error) REQUIRE(!runs_out(standin_test_hooks.calls_until_failure), error)

bool runs_out(unsigned &countdown)
{
    return countdown && --countdown == 0;
}

/* The handles 1 and 2 name default streams too. */
stream_state &stream_of(void *stream)
{
    return (uintptr_t)stream > 2 ? *(stream_state *)stream : legacy_stream;
}

result enqueue(void *stream, std::function<void()> step)
{
    stream_state &target = stream_of(stream);
    (target.capture ? *target.capture : queue).push_back(std::move(step));
    return SUCCESS;
}

result drain()
{
    for (const auto &step : queue)
        step();
    queue.clear();
    return SUCCESS;
}

void spoil(void *memory, size_t bytes)
{
    memset(memory, 0xFF, bytes);
}

size_t device_bytes(allocation what)
{
    return what.kind == memory_kind::DEVICE ? what.bytes : 0;
}

result reserve(void **memory, allocation what)
{
    LOCK;
    MAY_FAIL(OUT_OF_MEMORY);
    REQUIRE(what.bytes > 0, INVALID_VALUE);
    REQUIRE(device_bytes(what) <= standin_test_hooks.free_bytes &&
                posix_memalign(memory, 256, what.bytes) == 0,
            OUT_OF_MEMORY);
    standin_test_hooks.free_bytes -= device_bytes(what);
    spoil(*memory, what.bytes);
    allocations[(uintptr_t)*memory] = what;
    standin_test_hooks.live_resources++;
    return SUCCESS;
}

} // namespace

result may_fail(result outcome)
{
    LOCK;
    MAY_FAIL(UNKNOWN);
    return outcome;
}

bool has_defect(const char *name)
{
    const char *defect = getenv("CPRIM_TEST_DEFECT");
    return defect && strcmp(defect, name) == 0;
}

memory_kind kind_at(const void *address)
{
    LOCK;
    auto after = allocations.upper_bound((uintptr_t)address);
    if (after == allocations.begin())
        return memory_kind::HOST;
    const auto &[start, found] = *std::prev(after);
    return (uintptr_t)address - start < found.bytes ? found.kind : memory_kind::HOST;
}

result allocate(void **memory, size_t bytes, memory_kind kind)
{
    NEEDS_NO_CAPTURE;
    return reserve(memory, {bytes, kind, false});
}

result free_memory(void *memory)
{
    LOCK;
    NEEDS_NO_CAPTURE;
    drain();
    return drop_handle(memory);
}

result allocate_in_stream(void **memory, size_t bytes, void *stream)
{
    LOCK;
    bool is_captured = stream_of(stream).capture != nullptr;
    result outcome = reserve(memory, {bytes, memory_kind::DEVICE, is_captured});
    if (outcome != SUCCESS || !is_captured)
        return outcome;
    std::shared_ptr<void> owner(*memory, drop_handle);
    return enqueue(stream, [owner, bytes] { spoil(owner.get(), bytes); });
}

result free_in_stream(void *memory, void *stream)
{
    LOCK;
    auto found = allocations.find((uintptr_t)memory);
    REQUIRE(found != allocations.end(), INVALID_VALUE);
    return found->second.belongs_to_graph ? SUCCESS : enqueue(stream, [=] { drop_handle(memory); });
}

result copy(void *to, const void *from, size_t bytes, void *stream)
{
    LOCK;
    MAY_FAIL(UNKNOWN);
    enqueue(stream, [=] { memmove(to, from, bytes); });
    bool is_pageable = kind_at(to) == memory_kind::HOST || kind_at(from) == memory_kind::HOST;
    return is_pageable && !stream_of(stream).capture ? drain() : SUCCESS;
}

result set_bytes(void *to, int byte, size_t bytes, void *stream)
{
    LOCK;
    MAY_FAIL(UNKNOWN);
    return enqueue(stream, [=] { memset(to, byte, bytes); });
}

result make_handle(void **handle)
{
    return reserve(handle, {1, memory_kind::PINNED, false});
}

result make_pool(void **pool)
{
    NEEDS_NO_CAPTURE;
    return make_handle(pool);
}

result drop_handle(void *handle)
{
    LOCK;
    auto found = allocations.extract((uintptr_t)handle);
    REQUIRE(found, INVALID_VALUE);
    standin_test_hooks.free_bytes += device_bytes(found.mapped());
    free(handle);
    standin_test_hooks.live_resources--;
    return SUCCESS;
}

result make_stream(void **stream)
{
    LOCK;
    return answer(stream, new stream_state{++last_id, nullptr, 0});
}

result drop_stream(void *stream)
{
    delete (stream_state *)stream;
    return SUCCESS;
}

result identify_stream(void *stream, unsigned long long *id)
{
    REQUIRE(!capture_of(stream), STREAM_CAPTURE_UNSUPPORTED);
    return may_fail(answer(id, stream_of(stream).id));
}

result synchronize_stream(void *stream)
{
    LOCK;
    REQUIRE(!capture_of(stream), STREAM_CAPTURE_UNSUPPORTED);
    return may_fail(drain());
}

result synchronize_device()
{
    LOCK;
    REQUIRE(!open_captures, STREAM_CAPTURE_UNSUPPORTED);
    return drain();
}

int exchange_capture_mode(int mode)
{
    return std::exchange(capture_mode, mode);
}

result begin_capture(void *stream)
{
    LOCK;
    stream_state &target = stream_of(stream);
    REQUIRE(&target != &legacy_stream, STREAM_CAPTURE_UNSUPPORTED);
    target.capture = std::make_unique<steps>();
    target.capture_id = ++last_id;
    open_captures++;
    return SUCCESS;
}

uint64_t capture_of(void *stream)
{
    LOCK;
    return stream_of(stream).capture ? stream_of(stream).capture_id : 0;
}

result end_capture(void *stream, void **graph)
{
    LOCK;
    open_captures--;
    return answer(graph, stream_of(stream).capture.release());
}

result copy_graph(void **executable, void *graph)
{
    LOCK;
    return answer(executable, new steps(*(steps *)graph));
}

result launch_graph(void *graph, void *stream)
{
    LOCK;
    for (const auto &step : *(steps *)graph)
        enqueue(stream, step);
    return SUCCESS;
}

result drop_graph(void *graph)
{
    LOCK;
    delete (steps *)graph;
    return SUCCESS;
}

/* The library's own kernels are linked in. One from nvrtc.cc is the path of a shared object. */
result load_module(void **module, const void *image)
{
    LOCK;
    NEEDS_NO_CAPTURE;
    REQUIRE(!has_defect("no_image"), NO_BINARY_FOR_GPU);
    if (*(const char *)image == '/' && !dlopen((const char *)image, RTLD_NOW)) {
        fprintf(stderr, "stand-in: %s\n", dlerror());
        return INVALID_IMAGE;
    }
    return make_handle(module);
}

result load_kernel(void **function, const char *name)
{
    LOCK;
    REQUIRE(find_kernel(name), NOT_FOUND);
    MAY_FAIL(UNKNOWN);
    return answer(function, (void *)find_kernel(name));
}

result launch(void *function, unsigned blocks, unsigned threads, unsigned shared_bytes, const void *args,
              void *stream)
{
    LOCK;
    MAY_FAIL(LAUNCH_OUT_OF_RESOURCES);
    const auto *code = (const kernel *)function;
    const unsigned limit = standin_test_hooks.shared_bytes;
    REQUIRE(blocks > 0 && threads == code->threads && shared_bytes <= limit, INVALID_VALUE);
    if (standin_test_hooks.is_silent)
        return SUCCESS;
    std::vector<char> kept((const char *)args, (const char *)args + code->args_bytes);
    return enqueue(stream, [=] { run_grid(*code, blocks, shared_bytes, limit, kept.data()); });
}

} // namespace standin
