#include "self_test.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "self_test_cases.h"

enum { UNTOUCHED = 0x55, MOST_KEYS = 150001 };

static const int32_t small_keys[] = {3, 3, 1, 4, 4, 9, 1, 5};

/* The first is the small problem. The largest takes many GPU blocks and several CPU threads. */
static const struct shape {
    const char *name;
    cprim_type type;
    size_t item_bytes;
    uint64_t count;
} shapes[] = {
    {"i32", CPRIM_I32, 4, sizeof small_keys / sizeof *small_keys},
    {"bf16", CPRIM_BF16, 2, 1009},
    {"i64", CPRIM_I64, 8, 10007},
    {"u8", CPRIM_U8, 1, 20011},
    {"f32", CPRIM_F32, 4, MOST_KEYS},
};
enum { SHAPES = sizeof shapes / sizeof *shapes };

typedef struct inputs {
    problem problem;
    uint64_t keys[MOST_KEYS], sorted[MOST_KEYS];
    int32_t draws[MOST_KEYS], values[MOST_KEYS], places[MOST_KEYS], lengths[MOST_KEYS], offsets[MOST_KEYS];
    uint8_t flags[MOST_KEYS];
} inputs;

typedef struct outputs {
    union {
        uint64_t widest[2 * MOST_KEYS];
        int32_t small[2 * MOST_KEYS];
    } keys;
    int32_t words[2 * MOST_KEYS], counts[2];
} outputs;

typedef struct trial {
    cprim_context *ctx, *reference; /* the CPU at its plainest */
    bool on_gpu;
    inputs inputs[SHAPES];
    outputs got, wanted;
    char reason[1024]; /* why the current case did not pass */
} trial;

typedef enum verdict { PASSED, SKIPPED, FAILED, VERDICTS } verdict;

/* ---- Problems ---- */

static bool pose(cprim_context *ctx, inputs *in, const struct shape *shape)
{
    const uint64_t n = shape->count, segments = 3 + n / 1000, prime = 7933;
    for (uint64_t i = 0, state = n; i < n; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        bool repeats = i > 0 && state >> 63;
        in->draws[i] = shape == shapes ? small_keys[i]
                       : repeats       ? in->draws[i - 1]
                                       : (int32_t)(state >> 32 & 0xFFFFFF) - 0x400000;
        in->values[i] = (int32_t)(10 + i % 1000);
        in->places[i] = (int32_t)((i * prime + 1) % n);
        in->lengths[i] = (int32_t)(i % 3);
        in->flags[i] = in->draws[i] & 1;
    }
    for (uint64_t s = 0; s <= segments; s++) /* from empty to thousands of items */
        in->offsets[s] = (int32_t)(n * s * s * s / (segments * segments * segments));

    const char *sorted = (const char *)in->sorted;
    in->problem = (problem){.keys = CPRIM_IN_AS(in->keys, n, shape->type),
                            .sorted = CPRIM_IN_AS(sorted, n, shape->type),
                            .low = CPRIM_IN_AS(sorted, 1, shape->type),
                            .mid = CPRIM_IN_AS(sorted + n / 2 * shape->item_bytes, 1, shape->type),
                            .high = CPRIM_IN_AS(sorted + (n - 1) * shape->item_bytes, 1, shape->type),
                            .values = CPRIM_IN(in->values, n),
                            .places = CPRIM_IN(in->places, n),
                            .lengths = CPRIM_IN(in->lengths, n),
                            .flags = CPRIM_IN(in->flags, n),
                            .segments = cprim_offsets(CPRIM_IN(in->offsets, segments + 1))};
    return cprim_transform(ctx, CPRIM_IN(in->draws, n), CPRIM_NO_IN, CPRIM_OUT_AS(in->keys, n, shape->type),
                           CPRIM_CONVERT, nullptr) == CPRIM_OK &&
           cprim_sort(ctx, in->problem.keys, CPRIM_OUT_AS(in->sorted, n, shape->type), nullptr) == CPRIM_OK;
}

static cprim_status solve(cprim_context *ctx, const test_case *test, const problem *p, outputs *out)
{
    uint64_t room = 2 * p->keys.count;
    memset(out->keys.widest, UNTOUCHED, room * sizeof *out->keys.widest);
    memset(out->words, UNTOUCHED, room * sizeof *out->words);
    memset(out->counts, UNTOUCHED, sizeof out->counts);
    return test->run(ctx, p,
                     &(results){CPRIM_OUT_AS(&out->keys, room, p->keys.type), CPRIM_OUT(out->words, room),
                                CPRIM_OUT(out->counts, 2)});
}

/* ---- Judging ---- */

__attribute__((format(printf, 2, 3))) static void note(trial *t, const char *format, ...)
{
    size_t length = strlen(t->reason);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(t->reason + length, sizeof t->reason - length, format, arguments);
    va_end(arguments);
}

static void note_items(trial *t, const int32_t *items, size_t count, const char *end)
{
    const int32_t untouched = UNTOUCHED * 0x01010101;
    while (count > 0 && items[count - 1] == untouched)
        count--;
    for (size_t i = 0; i < count; i++)
        if (items[i] == untouched)
            note(t, "%s_", i ? " " : "");
        else
            note(t, "%s%" PRId32, i ? " " : "", items[i]);
    note(t, "%s", end);
}

static verdict judge_by_answer(trial *t, const test_case *test)
{
    size_t start = strlen(t->reason), room = 2 * shapes[0].count;
    note_items(t, t->got.keys.small, room, "|");
    note_items(t, t->got.words, room, "|");
    note_items(t, t->got.counts, 2, "");
    if (strcmp(t->reason + start, test->answer) == 0)
        return PASSED;
    note(t, " is not the known answer, %s", test->answer);
    return FAILED;
}

static verdict judge_by_reference(trial *t, const test_case *test, const problem *p)
{
    if (solve(t->reference, test, p, &t->wanted) != CPRIM_OK) {
        note(t, "%s", cprim_last_error(t->reference));
        return FAILED;
    }
    uint64_t room = 2 * p->keys.count;
    if (memcmp(t->got.keys.widest, t->wanted.keys.widest, room * sizeof *t->got.keys.widest) == 0 &&
        memcmp(t->got.words, t->wanted.words, room * sizeof *t->got.words) == 0 &&
        memcmp(t->got.counts, t->wanted.counts, sizeof t->got.counts) == 0)
        return PASSED;
    note(t, "the result differs from that of baseline code on one thread");
    return FAILED;
}

static uint64_t verified_calls(cprim_context *ctx)
{
    cprim_stats stats = {0};
    cprim_get_stats(ctx, &stats);
    return stats.verified_calls;
}

static verdict try_shape(trial *t, const test_case *test, size_t shape)
{
    const problem *p = &t->inputs[shape].problem;
    uint64_t verified = verified_calls(t->ctx);
    t->reason[0] = '\0';
    cprim_status status = solve(t->ctx, test, p, &t->got);
    if (status == CPRIM_ERROR_UNAVAILABLE && test->is_optional) {
        note(t, "%s", cprim_last_error(t->ctx));
        return SKIPPED;
    }
    note(t, "%" PRIu64 " keys of %s: ", shapes[shape].count, shapes[shape].name);
    if (status != CPRIM_OK || (t->on_gpu && verified_calls(t->ctx) == verified)) {
        note(t, "%s", status != CPRIM_OK ? cprim_last_error(t->ctx) : "verify mode compared nothing");
        return FAILED;
    }
    return shape == 0 ? judge_by_answer(t, test) : t->on_gpu ? PASSED : judge_by_reference(t, test, p);
}

static bool try_cases(trial *t, const char *label)
{
    size_t totals[VERDICTS] = {0};
    for (size_t i = 0; i < test_case_count; i++) {
        printf("  %2zu/%zu %-22s ", i + 1, test_case_count, test_cases[i].name);
        fflush(stdout);
        verdict result = PASSED;
        for (size_t shape = 0; shape < SHAPES && result == PASSED; shape++)
            result = try_shape(t, &test_cases[i], shape);
        if (result == PASSED)
            puts("ok");
        else
            printf("%s: %s\n", result == SKIPPED ? "skipped" : "FAILED", t->reason);
        totals[result]++;
    }
    printf("%s: %zu passed, %zu skipped, %zu failed\n", label, totals[PASSED], totals[SKIPPED],
           totals[FAILED]);
    return totals[FAILED] == 0;
}

/* ---- Setting up ---- */

/* A context reads CPRIM_ISA when it is made. */
static cprim_status create_reference(cprim_context **ctx)
{
    const char *setting = getenv("CPRIM_ISA");
    char saved[32];
    snprintf(saved, sizeof saved, "%s", setting ? setting : "");
    setenv("CPRIM_ISA", "baseline", 1);
    cprim_status status =
        cprim_create(ctx, &(cprim_context_options){.backend = CPRIM_BACKEND_CPU, .threads = 1});
    setenv("CPRIM_ISA", saved, 1);
    return status;
}

/* Returns why it could not, or NULL. */
static const char *set_up(trial *t, cprim_context_options options)
{
    t->on_gpu = options.verify = options.backend != CPRIM_BACKEND_CPU;
    if (cprim_create(&t->ctx, &options) != CPRIM_OK || create_reference(&t->reference) != CPRIM_OK)
        return cprim_last_error(nullptr);
    for (size_t shape = 0; shape < SHAPES; shape++)
        if (!pose(t->reference, &t->inputs[shape], &shapes[shape]))
            return cprim_last_error(t->reference);
    return nullptr;
}

bool self_test(const cprim_context_options *device)
{
    char label[32];
    snprintf(label, sizeof label, "%s %" PRIu32, cprim_backend_name(device->backend), device->device);
    trial *t = calloc(1, sizeof *t);
    const char *obstacle = t ? set_up(t, *device) : "out of memory";
    if (obstacle)
        printf("%s: FAILED to start: %s\n", label, obstacle);
    else
        printf("  against known answers, and against %s\n",
               t->on_gpu ? "the CPU in verify mode" : "baseline code on one thread");
    bool passed = !obstacle && try_cases(t, label);
    if (t) {
        cprim_destroy(t->ctx);
        cprim_destroy(t->reference);
    }
    free(t);
    return passed;
}
