/* Guarded arrays in any memory, each with a model on the host. Items are taken to be little-endian. */
#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include "core/poison.h"

enum { GUARD_BYTES = 256 };

/* Device arrays have a context of their own, so that moving them leaves the one under test undisturbed. */
static cprim_context *device_context;

static void require(cprim_status status)
{
    if (status != CPRIM_OK)
        bail_out("device memory: %s", cprim_last_error(device_context));
}

void free_device_context(void)
{
    cprim_destroy(device_context);
    device_context = nullptr;
}

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(size_t bytes)
{
    return (bytes + page_bytes() - 1) / page_bytes() * page_bytes();
}

/* A host block is followed by a page that faults. */
static void *allocate_block(memory where, size_t bytes, bool at_end)
{
    if (where == HOST) {
        size_t span = whole_pages(bytes);
        char *pages =
            mmap(nullptr, span + page_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED || mprotect(pages + span, page_bytes(), PROT_NONE))
            bail_out("cannot map %zu bytes", bytes);
        return at_end ? pages + span - bytes : pages;
    }
    if (where != DEVICE)
        return driver.allocate(where, bytes);
    if (!device_context)
        require(cprim_create(&device_context, &(cprim_context_options){.backend = gpu_backend}));
    void *block = nullptr;
    require(cprim_alloc(device_context, &block, bytes));
    return block;
}

/* Between the harness's own copies, ASan reports any access to a host array's guards, reads too. */
static void close_guards(const array *a)
{
    if (a->where != HOST)
        return;
    ASAN_POISON_MEMORY_REGION(a->block, (size_t)(a->model - a->image));
    ASAN_POISON_MEMORY_REGION(a->block + a->block_bytes - a->rear_bytes, a->rear_bytes);
}

static void open_guards(const array *a)
{
    if (a->where == HOST)
        ASAN_UNPOISON_MEMORY_REGION(a->block, a->block_bytes);
}

static void free_block(const array *a)
{
    open_guards(a);
    if (a->where == HOST)
        munmap(a->block - (uintptr_t)a->block % page_bytes(), whole_pages(a->block_bytes) + page_bytes());
    else if (a->where == DEVICE)
        require(cprim_free(device_context, a->block));
    else
        driver.free(a->where, a->block);
}

static void copy_block(const array *a, unsigned char *to, const unsigned char *from)
{
    open_guards(a);
    if (a->where == DEVICE)
        require(cprim_copy(device_context, CPRIM_IN(from, a->block_bytes), CPRIM_OUT(to, a->block_bytes)));
    else
        memcpy(to, from, a->block_bytes);
    close_guards(a);
}

array *new_array(cprim_type type, uint64_t count, memory where, size_t skew, bool at_end)
{
    if (where == HOME)
        where = backend == CPRIM_BACKEND_CPU ? HOST : DEVICE;
    if (where == ANYWHERE)
        where = (memory)(HOST + random_below(4));
    array *a = allocate(sizeof *a);
    *a = (array){.count = count, .type = type, .where = where};
    if (where == NOWHERE)
        return a;
    size_t front = GUARD_BYTES + skew;
    a->rear_bytes = at_end ? 0 : GUARD_BYTES;
    a->block_bytes = front + bytes_of(a) + a->rear_bytes;
    a->block = allocate_block(where, a->block_bytes, at_end);
    a->image = allocate(a->block_bytes);
    random_bytes(a->image, a->block_bytes);
    a->data = a->block + front;
    a->model = a->image + front;
    return a;
}

typedef struct computed_array {
    cprim_computation computation;
    array *reversed;
    uint64_t last;
} computed_array;

void compute_array(array *a, const cprim_function *reversed, memory where)
{
    computed_array *source = a->source = allocate(sizeof *source);
    source->reversed = new_array(a->type, a->count, where, 0, true);
    source->last = a->count - 1;
    source->computation =
        (cprim_computation){reversed, {in_of(source->reversed), CPRIM_IN(&source->last, 1)}};
}

void shorten_array(array *a, uint64_t slack)
{
    a->count -= slack;
    a->slack = slack;
}

array *new_view(const array *of, cprim_type type)
{
    array *a = allocate(sizeof *a);
    *a = (array){.data = of->data, .count = of->count, .type = type, .model = of->model, .where = of->where};
    return a;
}

array *new_workspace(size_t bytes, size_t skew)
{
    array *a = new_array(CPRIM_U8, bytes, HOME, skew, false);
    memset(a->model, 0xFF, bytes);
    upload_array(a);
    a->unspecified = true;
    return a;
}

array copy_model(const array *a)
{
    if (!a)
        return (array){0};
    return (array){
        .count = a->count, .type = a->type, .model = memcpy(allocate(bytes_of(a)), a->model, bytes_of(a))};
}

void free_array(array *a)
{
    if (a && a->source) {
        free_array(a->source->reversed);
        free(a->source);
    }
    if (a && a->block) {
        free_block(a);
        free(a->image);
    }
    free(a);
}

void upload_array(const array *a)
{
    if (a->source) {
        for (uint64_t i = 0; i < a->count; i++)
            copy_item(a->source->reversed, a->source->last - i, a, i);
        upload_array(a->source->reversed);
    }
    if (a->block)
        copy_block(a, a->block, a->image);
}

static bool item_matches(const array *got, const array *want, uint64_t i)
{
    if (!memcmp(item_at(got, i), item_at(want, i), size_of(want->type)))
        return true;
    if (!want->computed || !is_float(want->type))
        return false;
    double x = get(got, i, CPRIM_F64).real, y = get(want, i, CPRIM_F64).real;
    return (isnan(x) && isnan(y)) ||
           (want->tolerance > 0 && isfinite(y) && fabs(x - y) <= want->tolerance * fabs(y));
}

static void compare_items(const array *got, const array *want, const char *name)
{
    for (uint64_t i = 0; i < want->count; i++)
        if (!item_matches(got, want, i)) {
            fail("%s[%" PRIu64 "] has bits %#" PRIx64 ", not %#" PRIx64, name, i, get_bits(got, i),
                 get_bits(want, i));
            return;
        }
}

void compare_array(array *a, const char *name)
{
    if (!a->block)
        return;
    size_t front = (size_t)(a->model - a->image), rear = front + bytes_of(a);
    array actual = {.type = a->type, .image = allocate(a->block_bytes)};
    actual.model = actual.image + front;
    copy_block(a, actual.image, a->block);
    if (memcmp(actual.image, a->image, front) != 0)
        fail("bytes before %s were overwritten", name);
    if (memcmp(actual.image + rear, a->image + rear, a->block_bytes - rear) != 0)
        fail("bytes after %s were overwritten", name);
    if (memcmp(actual.model, a->model, bytes_of(a)) != 0) {
        if (!a->unspecified)
            compare_items(&actual, a, name);
        memcpy(a->model, actual.model, bytes_of(a));
    }
    free(actual.image);
    a->computed = a->unspecified = false;
    a->tolerance = 0;
}

cprim_in in_of(const array *a)
{
    if (!a)
        return CPRIM_NO_IN;
    cprim_in in = CPRIM_IN_AS(a->data, a->count + a->slack, a->type);
    if (a->source)
        in = cprim_computed(&a->source->computation, in.count);
    return a->live ? cprim_live(in, a->live->data, a->live->type) : in;
}

cprim_out out_of(const array *a)
{
    return a ? CPRIM_OUT_AS(a->data, a->count + a->slack, a->type) : CPRIM_NO_OUT;
}

size_t bytes_of(const array *a)
{
    return a->count * size_of(a->type);
}

unsigned char *item_at(const array *a, uint64_t i)
{
    return a->model + i * size_of(a->type);
}

/* Up to 8 bytes. The common sizes are spelt out so that they are copied inline. */
static inline void copy_bits(void *to, const void *from, size_t size)
{
    if (size >= 8)
        memcpy(to, from, 8);
    else if (size == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, size);
}

uint64_t get_bits(const array *a, uint64_t i)
{
    uint64_t bits = 0;
    copy_bits(&bits, item_at(a, i), size_of(a->type));
    return bits;
}

void put_bits(array *a, uint64_t i, uint64_t bits)
{
    copy_bits(item_at(a, i), &bits, size_of(a->type));
}

number get(const array *a, uint64_t i, cprim_type as)
{
    number x = decode(a->type, get_bits(a, i));
    return as == a->type ? x : convert(x, a->type, as);
}

void put(array *a, uint64_t i, number x)
{
    put_bits(a, i, encode(a->type, x));
}

void put_real(array *a, uint64_t i, double x)
{
    put(a, i, convert((number){.real = x}, CPRIM_F64, a->type));
}

void copy_item(array *to, uint64_t i, const array *from, uint64_t j)
{
    memcpy(item_at(to, i), item_at(from, j), size_of(to->type));
}
