/* Kernels with users' functions in them: compiled once for the process, and loaded once for each context.
 * They are known by their text, because a binding may free a descriptor and reuse its address. */
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend_cuda/plan.h"
#include "backend_cuda/program.h"

enum { MOST_ARGUMENT_BYTES = 256, MOST_NAME_BYTES = 96 };

/* All that a program's meaning depends on, as pieces of memory. */
typedef struct key {
    struct {
        const void *start;
        size_t bytes;
    } pieces[4 + 3 * CPRIM_DUTY_COUNT];
    unsigned count;
    size_t bytes;
    uint64_t signatures[CPRIM_DUTY_COUNT][1 + CPRIM_MOST_PARAMETERS];
} key;

/* Never freed. */
struct cprim_cuda_program {
    struct cprim_cuda_program *next;
    pthread_mutex_t compiling;
    char *image; /* NULL until it has compiled */
    char name[MOST_NAME_BYTES];
    size_t key_bytes;
    char key[];
};

static void add_piece(key *k, const void *start, size_t bytes)
{
    k->pieces[k->count].start = start;
    k->pieces[k->count++].bytes = bytes;
    k->bytes += bytes;
}

static void add_string(key *k, const char *string)
{
    add_piece(k, string, strlen(string) + 1);
}

/* Without the padding that the struct has. */
static uint64_t as_word(cprim_parameter parameter)
{
    return parameter.type << 24 ^ (uint64_t)parameter.alignment << 1 ^ parameter.is_array;
}

static void make_key(key *k, const cprim_program *program, const int *capability)
{
    k->count = 0;
    k->bytes = 0;
    add_piece(k, capability, sizeof *capability);
    add_string(k, program->module);
    add_string(k, program->family);
    add_string(k, program->arguments);
    for (int duty = 0; duty < CPRIM_DUTY_COUNT; duty++) {
        const cprim_function *function = program->functions[duty];
        if (!function)
            continue;
        uint64_t *signature = k->signatures[duty];
        unsigned count = 0;
        for (; count < CPRIM_MOST_PARAMETERS && function->parameters[count].type; count++)
            signature[1 + count] = as_word(function->parameters[count]);
        signature[0] = as_word(function->result) ^ (uint64_t)(count << 8 | duty << 4 | function->kind) << 52;
        add_piece(k, signature, (1 + count) * sizeof *signature);
        add_string(k, function->name);
        add_string(k, function->code->text);
    }
}

static bool has_key(const cprim_cuda_program *compiled, const key *k)
{
    if (compiled->key_bytes != k->bytes)
        return false;
    const char *stored = compiled->key;
    for (unsigned i = 0; i < k->count; stored += k->pieces[i++].bytes)
        if (memcmp(stored, k->pieces[i].start, k->pieces[i].bytes) != 0)
            return false;
    return true;
}

static cprim_cuda_program *find_or_add(const key *k)
{
    static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
    static cprim_cuda_program *all;
    pthread_mutex_lock(&listing);
    cprim_cuda_program *found = all;
    while (found && !has_key(found, k))
        found = found->next;
    if (!found && (found = malloc(sizeof *found + k->bytes))) {
        *found = (cprim_cuda_program){.next = all, .key_bytes = k->bytes};
        pthread_mutex_init(&found->compiling, nullptr);
        char *stored = found->key;
        for (unsigned i = 0; i < k->count; i++)
            stored = mempcpy(stored, k->pieces[i].start, k->pieces[i].bytes);
        all = found;
    }
    pthread_mutex_unlock(&listing);
    return found;
}

static void compile(cprim_context *ctx, const cprim_program *program, cprim_cuda_program *compiled)
{
    uint64_t hash = 0; /* tells kernels apart in a profile */
    for (size_t i = 0; i < compiled->key_bytes; i++)
        hash = ((hash << 23 | hash >> 41) ^ (unsigned char)compiled->key[i]) * 0x9E3779B97F4A7C15;
    char variant[32];
    snprintf(variant, sizeof variant, "user_%016" PRIx64, hash);
    snprintf(compiled->name, sizeof compiled->name, "cprim_%s_%s", program->family, variant);
    char *text = cprim_write_program(program, variant), *subject = cprim_name_functions(program);
    if (text && subject)
        compiled->image =
            cprim_driver_of(ctx)->compile(ctx, text, cprim_cuda_of(ctx)->limits.capability, subject);
    else
        cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory for a kernel's text");
    free(text);
    free(subject);
}

/* Adds a kernel to the context's list. */
static bool compile_and_load(cprim_context *ctx, const cprim_program *program, const key *k)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    cprim_cuda_program *compiled = find_or_add(k);
    cprim_cuda_user_module *list = realloc(cuda->user_modules, (cuda->user_module_count + 1) * sizeof *list);
    cuda->user_modules = list ? list : cuda->user_modules;
    if (!compiled || !list)
        return cprim_fail(ctx, CPRIM_ERROR_MEMORY, "no host memory for a kernel");

    pthread_mutex_lock(&compiled->compiling);
    if (!compiled->image)
        compile(ctx, program, compiled);
    const char *image = compiled->image;
    pthread_mutex_unlock(&compiled->compiling);
    if (!image)
        return false;

    cprim_cuda_user_module *added = &list[cuda->user_module_count];
    *added = (cprim_cuda_user_module){.program = compiled};
    if (cprim_cuda_load(ctx, &added->module, image, compiled->name, &added->kernel)) {
        cuda->user_module_count++;
        return true;
    }
    if (added->module)
        cprim_driver_of(ctx)->unload_module(added->module);
    return false;
}

cprim_kernel cprim_cuda_user_kernel(cprim_context *ctx, const cprim_call *call, const char *module,
                                    const char *family, const char *format, ...)
{
    cprim_cuda_device *cuda = cprim_cuda_of(ctx);
    if (ctx->status != CPRIM_OK)
        return CPRIM_KERNEL_COUNT;
    char arguments[MOST_ARGUMENT_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(arguments, sizeof arguments, format, values);
    va_end(values);
    cprim_program program = {.module = module, .family = family, .arguments = arguments};
    for (int duty = 0; duty < CPRIM_DUTY_COUNT; duty++)
        if (call->functions[duty] && strstr(arguments, cprim_duty_names[duty]))
            program.functions[duty] = call->functions[duty];

    key k;
    make_key(&k, &program, &cuda->limits.capability);
    unsigned place = 0;
    while (place < cuda->user_module_count && !has_key(cuda->user_modules[place].program, &k))
        place++;
    if (place == cuda->user_module_count)
        compile_and_load(ctx, &program, &k);
    return CPRIM_KERNEL_COUNT + place;
}
