/* Prints the board: its rows, each primitive's summary, and the targets. */
#include "driver.h"

#include <inttypes.h>

#define MOST_SPEEDUP 10.0 /* in a mean, so that one huge win cannot hide a loss */
#define MOST_BEHIND 1.03  /* the fastest peer, for a row with a target */

void name_result(bench_result *result, const bench_job *job, bool back_to_back)
{
    static const char *const types[] = {"",    "i8",  "u8",  "i16",  "u16", "i32", "u32",
                                        "i64", "u64", "f16", "bf16", "f32", "f64"};
    static const char *const ops[] = {"",    "sum/", "product/",  "min/",    "max/",     "and/",
                                      "or/", "xor/", "subtract/", "divide/", "convert/", "abs/"};
#define SHAPE_NAME(id, name) name,
    static const char *const shapes[] = {BENCH_SHAPES(SHAPE_NAME)};

    const row_spec *row = job->row;
    bool two_types = row->second_type != row->type || job->out[1].data;
    result->primitive = row->primitive;
    result->n = job->n;
    snprintf(result->types, sizeof result->types, "%s%s%s", types[row->type], two_types ? ":" : "",
             two_types ? types[row->second_type] : "");
    snprintf(result->shape, sizeof result->shape, "%s%s%s%s", ops[row->op], shapes[job->shape],
             row->flags & IN_PLACE ? "/in-place" : "", back_to_back ? "/back-to-back" : "");
    snprintf(result->label, sizeof result->label, "%s %s %s %" PRIu64, primitives[row->primitive].name,
             result->types, result->shape, job->n);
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
        printf("%-19s %-7s %-29s %9s %9s %-17s %9s %9s %8s %6s\n", "primitive", "types", "shape", "n",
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
               : "%-19s %-7s %-29s %9" PRIu64 " %9s %-17s %9.2f %9.2f",
           primitives[result->primitive].name, result->types, result->shape, result->n, time, result->peer,
           result->peer_us, result->limit_us);
    if (!csv && !result->failed)
        printf(" %7.2fx %5.0f%%", speedup(result), percent_of_limit(result));
    putchar('\n');
    fflush(stdout);
}

/* Returns the primitive's mean speed-up, or 0 if it has no timed row. */
static double summarize(FILE *to, primitive_id primitive, const bench_result *results, size_t count)
{
    const bench_result *worst = NULL;
    double log_speedup = 0, log_percent = 0;
    int rows = 0;
    for (const bench_result *result = results; result < results + count; result++) {
        if (result->primitive != primitive || result->failed)
            continue;
        rows++;
        log_speedup += log(fmin(speedup(result), MOST_SPEEDUP));
        log_percent += log(percent_of_limit(result));
        if (!worst || speedup(result) < speedup(worst))
            worst = result;
    }
    if (!worst)
        return 0;
    fprintf(to, "%-19s %4d %7.2fx %5.0f%% %7.2fx  %s %s %" PRIu64 "\n", primitives[primitive].name, rows,
            exp(log_speedup / rows), exp(log_percent / rows), speedup(worst), worst->types, worst->shape,
            worst->n);
    return exp(log_speedup / rows);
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

void report_summary(FILE *to, const bench_result *results, size_t count)
{
    fprintf(to, "\nGeometric means, with a row counting for at most %.0fx\n%-19s %4s %8s %6s %8s\n",
            MOST_SPEEDUP, "primitive", "rows", "speed-up", "limit", "worst");
    double log_sum = 0;
    int timed = 0;
    for (int primitive = 0; primitive < PRIMITIVE_COUNT; primitive++) {
        double mean = summarize(to, primitive, results, count);
        if (mean > 0) {
            log_sum += log(mean);
            timed++;
        }
    }
    if (timed)
        fprintf(to, "%-24s %7.2fx\n", "over primitives", exp(log_sum / timed));
    report_targets(to, results, count);
    for (size_t i = 0; i < count; i++)
        if (results[i].failed)
            fprintf(to, "FAILED %s\n", results[i].label);
}
