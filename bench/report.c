/* Prints the board: its rows, each primitive's summary, and the targets. */
#include "driver.h"

#include <inttypes.h>
#include <string.h>

#define MOST_SPEEDUP 10.0 /* in a mean, so that one huge win cannot hide a loss */
#define MOST_BEHIND 1.03  /* the fastest peer, for a row with a target */

#define SORTS (BIT(P_sort) | BIT(P_sort_pairs) | BIT(P_argsort))
#define HISTOGRAMS (BIT(P_histogram_even) | BIT(P_histogram_edges))
#define SEARCHES (BIT(P_lower_bound) | BIT(P_upper_bound) | BIT(P_segmented_lower_bound))
#define SEGMENTED_SORTS (BIT(P_segmented_sort) | BIT(P_segmented_sort_pairs))
#define COMPACTIONS (BIT(P_segmented_scan) - BIT(P_select))
#define NARROW_TYPES "u8,u16,u8:u8,u16:u16,u8:i32,u16:i32"
#define USER_FUNCTORS ((BIT(P_spmv) - BIT(P_user_reduce)) & ~OVERHEADS)

/* Picks rows. NULL lists and a size of 0 match any. */
typedef struct row_filter {
    uint64_t primitives;
    int size;
    const char *types, *shapes;
} row_filter;

/* Geometric means and the worst of the timed rows; all zero without any. */
typedef struct tally {
    int timed, failed;
    double speedup, percent;
    const bench_result *worst;
} tally;

/* On the GPU: the least speed-up of some rows' mean, or of their worst. */
static const struct speedup_target {
    const char *name;
    row_filter rows;
    double least;
    bool of_worst;
} speedup_targets[] = {
    {"sort u32, uniform, 2^28", {BIT(P_sort), 28, "u32", "uniform"}, 2.0, false},
    {"sort u64, uniform, 2^28", {BIT(P_sort), 28, "u64", "uniform"}, 2.7, false},
    {"sort_pairs u32, uniform, 2^28", {BIT(P_sort_pairs), 28, "u32:u32", "uniform"}, 1.6, false},
    {"sort_pairs u64, uniform, 2^28", {BIT(P_sort_pairs), 28, "u64:u64", "uniform"}, 2.4, false},
    {"sorts, mean", {.primitives = SORTS}, 2.0, false},
    {"sorts, worst row", {.primitives = SORTS}, 0.97, true},
    {"segmented sorts, mean", {.primitives = SEGMENTED_SORTS}, 4.0, false},
    {"segmented sorts, worst row", {.primitives = SEGMENTED_SORTS}, 1.3, true},
    {"histogram, 2^20 bins, 2^28",
     {BIT(P_histogram_even), 28, "f32:u32", "fractions/bins=1048576"},
     5.0,
     false},
    {"histograms, worst row", {.primitives = HISTOGRAMS}, 0.97, true},
    {"searches, mean", {.primitives = SEARCHES}, 2.0, false},
    {"searches, worst row", {.primitives = SEARCHES}, 0.97, true},
    {"decode and batch copy, worst row",
     {.primitives = BIT(P_run_length_decode) | BIT(P_batch_copy)},
     0.97,
     true},
    {"topk, mean", {.primitives = BIT(P_topk)}, 1.7, false},
    {"topk, mean at 2^28", {.primitives = BIT(P_topk), .size = 28}, 1.9, false},
    {"user's sum to built-in, worst row", {.primitives = OVERHEADS}, 1 / 1.05, true},
    {"users' functions, worst row", {.primitives = USER_FUNCTORS}, 0.97, true},
    {"spmv, banded, worst row", {.primitives = BIT(P_spmv), .shapes = "sum/banded"}, 0.97, true},
    {"spmv, power law, worst row", {.primitives = BIT(P_spmv), .shapes = "sum/power-law"}, 1.03, true},
    {"compaction of 1 and 2 bytes, 2^28", {COMPACTIONS, 28, NARROW_TYPES, nullptr}, 1.5, true},
    {"compaction and by key, worst row", {.primitives = COMPACTIONS | BIT(P_segmented_scan)}, 0.97, true},
};

bool is_listed(const char *text, const char *list)
{
    if (!list)
        return true;
    for (;; list++) {
        size_t length = strcspn(list, ",");
        if (length == strlen(text) && strncmp(text, list, length) == 0)
            return true;
        list += length;
        if (!*list)
            return false;
    }
}

/* The job need not be laid out yet, though that may still lower its n. */
void name_result(bench_result *result, const bench_job *job, bool back_to_back)
{
    static const char *const types[] = {"",    "i8",  "u8",  "i16",  "u16", "i32", "u32",
                                        "i64", "u64", "f16", "bf16", "f32", "f64"};
    static const char *const ops[] = {"",     "sum/",      "product/", "min/",     "max/", "and/", "or/",
                                      "xor/", "subtract/", "divide/",  "convert/", "abs/", "user/"};
#define SHAPE_NAME(id, name) name,
    static const char *const shapes[] = {BENCH_SHAPES(SHAPE_NAME)};

    const row_spec *row = job->row;
    const char *name = primitives[row->primitive].name;
    bool two_types = row->second_type != row->type || strstr(name, "pairs") || strstr(name, "arg") ||
                     strstr(name, "by_key");
    char k[24] = "";
    if (K_OF(row))
        snprintf(k, sizeof k, "%s/%s=%" PRIu32, row->flags & RGBA ? "/rgba" : "",
                 BIT(row->primitive) & HISTOGRAMS ? "bins"
                 : row->primitive == P_find       ? "percent"
                                                  : "k",
                 K_OF(row));
    result->primitive = row->primitive;
    result->size = job->size;
    result->n = job->n;
    snprintf(result->types, sizeof result->types, "%s%s%s", types[row->type], two_types ? ":" : "",
             two_types ? types[row->second_type] : "");
    snprintf(result->shape, sizeof result->shape, "%s%s%s%s%s", ops[row->op], shapes[job->shape], k,
             row->flags & IN_PLACE     ? "/in-place"
             : row->flags & FLAGGED    ? "/flags"
             : row->flags & ONE_OUTPUT ? "/one-output"
                                       : "",
             back_to_back ? "/back-to-back" : "");
    snprintf(result->label, sizeof result->label, "%s %s %s %" PRIu64, name, result->types, result->shape,
             job->n);
}

static double speedup(const bench_result *result)
{
    return result->peer_us / result->cprim_us;
}

static double percent_of_limit(const bench_result *result)
{
    return 100 * result->limit_us / result->cprim_us;
}

void report_header(bool csv)
{
    if (csv)
        puts("backend,primitive,types,shape,n,cprim_us,peer,peer_us,limit_us");
    else
        printf("%-20s %-7s %-29s %9s %9s %-17s %9s %9s %8s %6s\n", "primitive", "types", "shape", "n",
               "cprim_us", "peer", "peer_us", "limit_us", "speed-up", "limit");
}

void report_row(const bench_result *result, bool csv)
{
    char time[32] = "FAILED";
    if (!result->failed)
        snprintf(time, sizeof time, "%.*f", csv ? 3 : 2, result->cprim_us);
    if (csv)
        printf("%s,", cprim_backend_name(machine->backend));
    printf(csv ? "%s,%s,%s,%" PRIu64 ",%s,%s,%.3f,%.3f"
               : "%-20s %-7s %-29s %9" PRIu64 " %9s %-17s %9.2f %9.2f",
           primitives[result->primitive].name, result->types, result->shape, result->n, time, result->peer,
           result->peer_us, result->limit_us);
    if (!csv && !result->failed)
        printf(" %7.2fx %5.0f%%", speedup(result), percent_of_limit(result));
    putchar('\n');
    fflush(stdout);
}

static tally tally_rows(row_filter filter, const bench_result *results, size_t count)
{
    tally sum = {0};
    for (const bench_result *result = results; result < results + count; result++) {
        if (!(filter.primitives & BIT(result->primitive)) || !is_listed(result->types, filter.types) ||
            !is_listed(result->shape, filter.shapes) ||
            (filter.size ? result->size != filter.size : result->size == TINY))
            continue;
        sum.failed += result->failed;
        if (result->failed)
            continue;
        sum.timed++;
        sum.speedup += log(fmin(speedup(result), MOST_SPEEDUP));
        sum.percent += log(percent_of_limit(result));
        if (!sum.worst || speedup(result) < speedup(sum.worst))
            sum.worst = result;
    }
    if (sum.timed) {
        sum.speedup = exp(sum.speedup / sum.timed);
        sum.percent = exp(sum.percent / sum.timed);
    }
    return sum;
}

/* Returns the primitive's mean speed-up, or 0 if it has no timed row. */
static double summarize(FILE *to, primitive_id primitive, const bench_result *results, size_t count)
{
    tally sum = tally_rows((row_filter){.primitives = BIT(primitive)}, results, count);
    if (sum.timed)
        fprintf(to, "%-20s %4d %7.2fx %5.0f%% %7.2fx  %s %s %" PRIu64 "\n", primitives[primitive].name,
                sum.timed, sum.speedup, sum.percent, speedup(sum.worst), sum.worst->types, sum.worst->shape,
                sum.worst->n);
    return sum.speedup;
}

static void report_speedup_targets(FILE *to, const struct speedup_target *list, size_t length,
                                   const bench_result *results, size_t count)
{
    int targets = 0;
    for (size_t i = 0; i < length; i++) {
        const struct speedup_target *target = &list[i];
        tally sum = tally_rows(target->rows, results, count);
        if (!sum.timed && !sum.failed)
            continue;
        if (targets++ == 0)
            fputs("\nTargets: speed-ups over the peer, among the rows that ran\n", to);
        double reached = sum.timed && target->of_worst ? speedup(sum.worst) : sum.speedup;
        fprintf(to, "%-6s %-34s %5.2fx (needs %.2fx) %4d timed",
                !sum.failed && reached >= target->least ? "met" : "missed", target->name, reached,
                target->least, sum.timed);
        if (sum.failed)
            fprintf(to, ", %d FAILED", sum.failed);
        if (sum.timed && target->of_worst)
            fprintf(to, ": %s", sum.worst->label);
        fputc('\n', to);
    }
}

static void report_targets(FILE *to, const bench_result *results, size_t count)
{
    int targets = 0, met = 0;
    for (const bench_result *result = results; result < results + count; result++) {
        if (!result->target)
            continue;
        if (targets++ == 0)
            fprintf(to, "\nTargets: a share of the limit, and at most %.0f%% slower than the peer\n",
                    100 * (MOST_BEHIND - 1));
        bool ok = !result->failed && percent_of_limit(result) >= result->target &&
                  result->cprim_us <= MOST_BEHIND * result->peer_us;
        met += ok;
        fprintf(to, "%-6s %-52s ", ok ? "met" : "missed", result->label);
        if (result->failed)
            fputs("FAILED\n", to);
        else
            fprintf(to, "%5.1f%% (needs %" PRIu32 "%%) %7.2fx\n", percent_of_limit(result), result->target,
                    speedup(result));
    }
    if (targets)
        fprintf(to, "%d of %d targets met\n", met, targets);
}

#define BRANCHY                                                                                              \
    (BIT(P_unique) | BIT(P_run_length_encode) | BIT(P_reduce_by_key) | BIT(P_merge) | BIT(P_merge_pairs) |   \
     BIT(P_topk))
static const struct speedup_target cpu_speedup_targets[] = {
    {"runs, merge, topk, mean at 2^24", {.primitives = BRANCHY, .size = 24}, 4.0, false},
    {"runs, merge, topk, worst at 2^24", {.primitives = BRANCHY, .size = 24}, 2.0, true},
    {"sort u32, uniform, 2^24", {BIT(P_sort), 24, "u32", "uniform"}, 2.0, false},
    {"sort f32, normal, 2^24", {BIT(P_sort), 24, "f32", "normal"}, 2.0, false},
    {"sort u64, uniform, 2^24", {BIT(P_sort), 24, "u64", "uniform"}, 2.5, false},
    {"sort_pairs, uniform, 2^24", {BIT(P_sort_pairs), 24, "u32:u32,u64:u64", "uniform"}, 6.0, true},
    {"sort, worst at 2^12", {.primitives = BIT(P_sort), .size = 12}, 1.0, true},
    {"sort, worst at 2^16", {.primitives = BIT(P_sort), .size = 16}, 1.0, true},
    {"sort, ordered or few keys, worst", {BIT(P_sort), 0, nullptr, "sorted,reversed,16-values"}, 1.0, true},
    {"user's integer sum to built-in", {OVERHEADS, 0, "u32,u64", nullptr}, 1 / 1.5, true},
};

static void report_cpu_target(FILE *to, bool met, const char *label, double reached, const char *needs)
{
    fprintf(to, "%-6s %-56s %7.2f%s\n", met ? "met" : "missed", label, reached, needs);
}

static void report_cpu_targets(FILE *to, double mean, const bench_result *results, size_t count)
{
    const uint64_t streaming = BIT(P_reduce) | BIT(P_inclusive_scan) | BIT(P_exclusive_scan) |
                               BIT(P_adjacent_difference) | BIT(P_select);
    tally all = tally_rows((row_filter){.primitives = UINT64_MAX}, results, count);
    report_speedup_targets(to, cpu_speedup_targets, sizeof cpu_speedup_targets / sizeof *cpu_speedup_targets,
                           results, count);
    fputs("\nTargets on the CPU, among the rows that ran\n", to);
    if (all.timed) {
        report_cpu_target(to, !all.failed && mean >= 2.5, "mean over primitives", mean, "x (needs 2.5x)");
        report_cpu_target(to, !all.failed && speedup(all.worst) >= 0.95, all.worst->label, speedup(all.worst),
                          "x (the worst row; needs 0.95x)");
    }
    for (const bench_result *result = results; result < results + count; result++)
        if (result->size == 24 && streaming & BIT(result->primitive) && !result->failed)
            report_cpu_target(to, percent_of_limit(result) >= 80, result->label, percent_of_limit(result),
                              "% of the limit (needs 80%)");
    for (const bench_result *result = results; result < results + count; result++)
        if (result->size == TINY && !result->failed)
            report_cpu_target(to, result->cprim_us < 0.1, result->label, 1e3 * result->cprim_us,
                              " ns (needs under 100)");
}

void report_summary(FILE *to, const bench_result *results, size_t count)
{
    fprintf(to, "\nGeometric means, with a row counting for at most %.0fx\n%-20s %4s %8s %6s %8s\n",
            MOST_SPEEDUP, "primitive", "rows", "speed-up", "limit", "worst");
    double log_sum = 0;
    int timed = 0;
    for (int primitive = 0; primitive < PRIMITIVE_COUNT; primitive++) {
        double mean = summarize(to, primitive, results, count);
        if (mean > 0 && !(BIT(primitive) & OVERHEADS)) {
            log_sum += log(mean);
            timed++;
        }
    }
    if (timed)
        fprintf(to, "%-25s %7.2fx\n", "over primitives", exp(log_sum / timed));
    report_targets(to, results, count);
    if (machine->backend != CPRIM_BACKEND_CPU)
        report_speedup_targets(to, speedup_targets, sizeof speedup_targets / sizeof *speedup_targets, results,
                               count);
    else
        report_cpu_targets(to, timed ? exp(log_sum / timed) : 0, results, count);
    for (size_t i = 0; i < count; i++)
        if (results[i].failed)
            fprintf(to, "FAILED %s\n", results[i].label);
}
