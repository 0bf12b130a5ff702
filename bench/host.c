/* --host: what a GPU call costs the host. First the time to queue each primitive, beside that of as many bare
 * launches. Then a scan of ordinary host arrays, beside a user's own copies round the same scan. */
#include "driver.h"

#include <stdlib.h>
#include <string.h>

enum { BURST = 100, BURSTS = 21, SMALLEST = 12 };

/* The least of several bursts, each too short to fill the stream's queue. */
static double queueing_us(contender who, bench_job *job)
{
    double least = INFINITY;
    for (int burst = 0; burst < BURSTS; burst++) {
        machine->wait();
        const double start = clock_us();
        for (int i = 0; i < BURST; i++)
            who.run(job);
        least = fmin(least, (clock_us() - start) / BURST);
    }
    return least;
}

static uint64_t launches_so_far(void)
{
    cprim_stats stats;
    require(cprim_get_stats(context, &stats));
    return stats.kernel_launches;
}

static void time_queueing(void)
{
    contender_list limits = {};
    machine->offer_limits(&limits);
    printf("%-24s %8s %9s %11s %8s\n", "2^12 items", "launches", "queued_us", "launches_us", "ours_us");
    for (const row_spec *row = rows; row < rows + row_count; row++) {
        if (row > rows && row[-1].primitive == row->primitive)
            continue;
        bench_job job = job_for(row, (bench_shape)__builtin_ctzll(row->shapes), SMALLEST);
        lay_out_job(&job);
        const uint64_t before = launches_so_far();
        cprim_contender.run(&job);
        const unsigned launches = (unsigned)(launches_so_far() - before);
        const double us = queueing_us(cprim_contender, &job),
                     bare_us = launches * queueing_us(limits.at[limits.count - 1], &job);
        require(cprim_synchronize(context));
        printf("%-24s %8u %9.2f %11.2f %8.2f\n", primitives[row->primitive].name, launches, us, bare_us,
               us - bare_us);
    }
}

static uint32_t *host_in, *host_out;

static void scan_staged(bench_job *job)
{
    require(cprim_inclusive_scan(context, CPRIM_IN(host_in, job->n), CPRIM_OUT(host_out, job->n), CPRIM_SUM,
                                 nullptr));
}

static void scan_copied(bench_job *job)
{
    uint32_t *in = (uint32_t *)inputs.base, *out = (uint32_t *)outputs.base;
    machine->copy(in, host_in, job->n * sizeof *in);
    require(cprim_inclusive_scan(context, CPRIM_IN(in, job->n), CPRIM_OUT(out, job->n), CPRIM_SUM, nullptr));
    machine->copy(host_out, out, job->n * sizeof *out);
    machine->wait();
}

static bool holds_scan(uint64_t n)
{
    uint32_t total = 0;
    for (uint64_t i = 0; i < n; i++)
        if (host_out[i] != (total += host_in[i]))
            return false;
    return true;
}

static bool time_staging(uint64_t most_items)
{
    host_in = malloc(most_items * sizeof *host_in);
    host_out = malloc(most_items * sizeof *host_out);
    if (!host_in || !host_out)
        die("--host", "out of memory");
    for (uint64_t i = 0; i < most_items; i++)
        host_in[i] = (uint32_t)random_word(1, i);
    bool is_right = true;
    printf("\n%-16s %11s %11s %8s\n", "u32 on the host", "staged_us", "copied_us", "speed-up");
    for (uint64_t n = BIT(SMALLEST); n <= most_items; n *= 4) {
        const double copied_us = time_by_host((contender){.run = scan_copied}, n);
        memset(host_out, 0, n * sizeof *host_out);
        const double staged_us = time_by_host((contender){.run = scan_staged}, n);
        is_right &= holds_scan(n);
        printf("%-16llu %11.1f %11.1f %7.2fx%s\n", (unsigned long long)n, staged_us, copied_us,
               copied_us / staged_us, is_right ? "" : "  results differ");
    }
    free(host_in);
    free(host_out);
    return is_right;
}

bool time_host_costs(uint64_t most_items)
{
    if (machine->backend == CPRIM_BACKEND_CPU)
        die("--host", "it times calls to a GPU");
    time_queueing();
    return time_staging(most_items);
}
