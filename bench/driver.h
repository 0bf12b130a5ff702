/* What the parts of the driver share. */
#ifndef BENCH_DRIVER_H
#define BENCH_DRIVER_H

#include "bench.h"

#include <stdio.h>

typedef struct bench_primitive {
    const char *name;
    void (*lay_out)(bench_job *job);
    cprim_status (*call)(const bench_job *job);
} bench_primitive;

/* On the CPU, each primitive's first row also runs at this size, to time the call itself. No mean counts
 * that. */
enum { TINY = 4 };

/* A row of the board. Times are in microseconds. */
typedef struct bench_result {
    primitive_id primitive;
    char types[16], shape[48], label[112];
    int size;
    uint64_t n;
    uint32_t target;
    bool failed;
    const char *peer;
    double cprim_us, peer_us, limit_us;
} bench_result;

/* main.c */
extern const row_spec rows[];
extern const size_t row_count;
extern const bench_machine *machine;
extern cprim_context *context;
bench_job job_for(const row_spec *row, bench_shape shape, int size);
void require(cprim_status status);

/* primitives.c */
extern const bench_primitive primitives[PRIMITIVE_COUNT];
void lay_out_job(bench_job *job); /* makes its arrays */
/* The two inputs of a merge. */
cprim_in left(const bench_job *job, int slot);
cprim_in right(const bench_job *job, int slot);

/* user.c */
#define DECLARE_USER_CALL(name, lay_out, call) cprim_status call_##call(const bench_job *job);
BENCH_USER_PRIMITIVES(DECLARE_USER_CALL)
void offer_built_in(const bench_job *job, contender_list *peers);

/* measure.c */
extern bench_arena expected;
void allocate_arenas(uint64_t most_items);
void release_arenas(void);
void measure(bench_job *job, size_t line, bool back_to_back, bench_result *result);
/* These two are for a contender that brings its own arrays. */
double time_alone(contender who, uint64_t items);
double time_by_host(contender who, uint64_t items);
double clock_us(void);
extern const contender cprim_contender;
void expect_what_cprim_gives(bench_job *job);
double time_cprim(bench_job *job); /* infinite unless it gives what is expected */

/* host.c: returns whether the results were right. */
bool time_host_costs(uint64_t most_items);

/* tune.c */
void tune(uint64_t wanted_primitives);

/* live.c: returns whether each call gave what the plain one did. */
bool time_live_counts(uint64_t count, uint64_t capacity);

/* report.c */
bool is_listed(const char *text, const char *list); /* among its commas; a NULL list holds everything */
void name_result(bench_result *result, const bench_job *job, bool back_to_back);
void report_header(bool csv);
void report_row(const bench_result *result, bool csv);
void report_summary(FILE *to, const bench_result *results, size_t count);

#endif
