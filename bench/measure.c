/* Checks and times cprim, its peers and the limit on one job, all in the same way. */
#define _POSIX_C_SOURCE 200809L
#include "driver.h"

#include <stdlib.h>
#include <time.h>

enum {
    SAMPLES = 11,
    /* A peer gets fewer if its first is slow, and only that one if it is far behind the best so far. */
    SLOW_SAMPLES = 3,
    SLOW_US = 20000,
    FAR_BEHIND = 3,
    POISON = 0xA5,
    WIDEST_ITEM = 16, /* a key and its value */
    /* The host's clock times small calls in bursts, which end at this many items or about this long. */
    BURST_ITEMS = 1 << 19,
    BURST_US = 2000
};

bench_arena inputs, outputs, expected;
static bench_arena scratch;
static bench_arena *const arenas[] = {&inputs, &outputs, &expected};

static struct {
    cprim_backend backend;
    peer_offer *const *offers;
} peer_files[64];
static size_t peer_file_count;

static bool cprim_failed;

bool register_peers(cprim_backend backend, peer_offer *const *offers)
{
    if (peer_file_count == sizeof peer_files / sizeof *peer_files)
        die("peers", "too many files");
    peer_files[peer_file_count].backend = backend;
    peer_files[peer_file_count++].offers = offers;
    return true;
}

contender *add_contender(contender_list *list, const char *name, void (*run)(bench_job *job))
{
    if (list->count == sizeof list->at / sizeof *list->at)
        die(name, "too many peers for one row");
    list->at[list->count] = (contender){name, run, CHECKED_AND_TIMED, UINT64_MAX};
    return &list->at[list->count++];
}

void allocate_arenas(uint64_t most_items)
{
    for (size_t i = 0; i < sizeof arenas / sizeof *arenas; i++) {
        arenas[i]->capacity = most_items * WIDEST_ITEM + 65536;
        arenas[i]->base = machine->allocate(arenas[i]->capacity);
        machine->set(arenas[i]->base, POISON, arenas[i]->capacity);
    }
}

void release_arenas(void)
{
    for (size_t i = 0; i < sizeof arenas / sizeof *arenas; i++)
        machine->release(arenas[i]->base);
    machine->release(scratch.base);
}

void *borrow_scratch(size_t bytes)
{
    if (bytes >= scratch.capacity) {
        machine->release(scratch.base);
        scratch.capacity = bytes + bytes / 4 + (1 << 20);
        scratch.base = machine->allocate(scratch.capacity);
    }
    return scratch.base;
}

static void run_cprim(bench_job *job)
{
    cprim_failed |= primitives[job->row->primitive].call(job) != CPRIM_OK;
}

const contender cprim_contender = {.name = "cprim", .run = run_cprim};

static void restore_input(const bench_job *job)
{
    if (job->original)
        machine->copy(job->out[0].data, job->original, job->n * width_of(job->row->type));
}

static void run_afresh(contender who, bench_job *job)
{
    machine->set(outputs.base, POISON, outputs.used);
    restore_input(job);
    job->scratch = nullptr;
    who.run(job);
}

/* Whether a run leaves exactly what the reference left. If not, says why. */
static bool check(contender who, const char *reference, bench_job *job, const bench_result *result)
{
    run_afresh(who, job);
    if (who.role == TIMED_ONLY)
        return true;
    if (cprim_failed || cprim_synchronize(context) != CPRIM_OK) {
        fprintf(stderr, "%s: %s failed: %s\n", result->label, who.name, cprim_last_error(context));
        cprim_failed = false;
        return false;
    }
    size_t at = machine->first_difference(outputs.base, expected.base, outputs.used);
    if (at == SIZE_MAX)
        return true;
    int slot = MOST_ARRAYS - 1;
    while (slot && !(job->out[slot].data && outputs.base + at + 8 > (char *)job->out[slot].data))
        slot--;
    ptrdiff_t byte = outputs.base + at - (char *)job->out[slot].data;
    fprintf(stderr, "%s: %s differs from %s in output %d, in the 8 bytes from item %td\n", result->label,
            who.name, reference, slot, byte / (ptrdiff_t)width_of(job->out[slot].type));
    return false;
}

double clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double host_clock_us(void)
{
    machine->wait();
    return clock_us();
}

static double sample_us(contender who, bench_job *job, bool cold, uint64_t calls)
{
    restore_input(job);
    if (cold) {
        machine->start_cold();
        who.run(job);
        return machine->stop_cold();
    }
    double start = host_clock_us();
    for (uint64_t i = 0; i < calls; i++)
        who.run(job);
    return (host_clock_us() - start) / (double)calls;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* best_peer_us is NULL unless a peer is being timed. */
static double median_us(contender who, bench_job *job, bool cold, const double *best_peer_us)
{
    uint64_t calls = cold || job->original ? 0 : BURST_ITEMS / job->n;
    if (calls > 1)
        calls = (uint64_t)fmin((double)calls, BURST_US / sample_us(who, job, cold, 1));
    double samples[SAMPLES];
    size_t count = SAMPLES;
    for (size_t i = 0; i < count; i++) {
        samples[i] = sample_us(who, job, cold, calls ? calls : 1);
        if (best_peer_us)
            count = samples[0] > FAR_BEHIND * *best_peer_us ? 1
                    : samples[0] > SLOW_US                  ? SLOW_SAMPLES
                                                            : SAMPLES;
    }
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}

/* Only a run shows how much a compaction writes. */
static void count_results(bench_job *job)
{
    if (!job->bytes_per_result)
        return;
    int32_t results;
    machine->copy(&results, job->out[COUNT_SLOT].data, sizeof results);
    machine->wait();
    job->bytes_written += (size_t)results * job->bytes_per_result;
    job->bytes_per_result = 0;
}

double time_alone(contender who, uint64_t items)
{
    return median_us(who, &(bench_job){.n = items}, machine->start_cold, nullptr);
}

double time_by_host(contender who, uint64_t items)
{
    return median_us(who, &(bench_job){.n = items}, false, nullptr);
}

void expect_what_cprim_gives(bench_job *job)
{
    run_afresh(cprim_contender, job);
    machine->copy(expected.base, outputs.base, outputs.used);
}

double time_cprim(bench_job *job)
{
    bench_result named;
    name_result(&named, job, false);
    return check(cprim_contender, "its usual result", job, &named)
               ? median_us(cprim_contender, job, machine->start_cold, nullptr)
               : INFINITY;
}

void measure(bench_job *job, size_t line, bool back_to_back, bench_result *result)
{
    contender_list peers = {0}, limits = {0};
    for (size_t i = 0; i < peer_file_count; i++)
        if (peer_files[i].backend == machine->backend)
            peer_files[i].offers[line](&peers);
    offer_built_in(job, &peers);
    if (peers.count == 0)
        die("peers", "there is none to check the result against");
    machine->offer_limits(&limits);
    bool cold = machine->start_cold && !back_to_back;

    const char *reference = result->peer = peers.at[0].name;
    run_afresh(peers.at[0], job);
    machine->copy(expected.base, outputs.base, outputs.used);
    count_results(job);

    result->peer_us = result->limit_us = INFINITY;
    for (size_t i = 0; i < peers.count; i++) {
        if (peers.at[i].role == REFERENCE_ONLY || job->n > peers.at[i].most_items || (i && job->size == TINY))
            continue;
        bool right = check(peers.at[i], reference, job, result);
        double us = right ? median_us(peers.at[i], job, cold, &result->peer_us) : INFINITY;
        result->failed |= !right;
        if (us < result->peer_us) {
            result->peer_us = us;
            result->peer = peers.at[i].name;
        }
    }
    for (size_t i = 0; i < limits.count; i++) {
        limits.at[i].run(job);
        result->limit_us = fmin(result->limit_us, median_us(limits.at[i], job, cold, nullptr));
    }

    /* The second check catches state that a call leaves behind for the next. */
    bool right = check(cprim_contender, reference, job, result);
    if (right)
        result->cprim_us = median_us(cprim_contender, job, cold, nullptr);
    result->failed |= !right || !check(cprim_contender, reference, job, result);
}
