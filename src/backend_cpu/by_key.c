/* Reduce and scan by key, and segmented scan. Each scans its values afresh from every head, which keys or
 * offsets mark. A reduction keeps only the results at the tails. */
#include "backend_cpu/marks.h"

typedef struct folding {
    cprim_cpu_marking plan;
    cprim_cpu_arithmetic math;
    const cprim_operand *in, *out, *keys;
    cprim_scalar initial;
    cprim_segment_view segments;
} folding;

typedef struct carry {
    uint64_t ended;
    cprim_cpu_prefix prefix; /* of the latest run */
} carry;

/* A stretch's marks, and what a scan of it needs from earlier ones. */
typedef struct runs {
    cprim_cpu_stretch stretch;
    cprim_cpu_marks heads, tails;
    cprim_cpu_prefix prefix;
} runs;

/* Adds the last run of the stretch to the carry. Returns the number of runs that ended before it. */
static uint64_t pass_on(const folding *job, runs *r, const cprim_cpu_link *link, uint64_t ended)
{
    const uint64_t begin = r->stretch.begin, end = begin + r->stretch.n,
                   head = cprim_cpu_last_mark(r->heads, r->stretch.n);
    const bool has_head = head != CPRIM_NO_INDEX, is_final = end == job->in->count;
    cprim_scalar total =
        is_final ? job->initial : cprim_cpu_fold(&job->math, job->in, begin + (has_head ? head : 0), end);

    carry *c = cprim_cpu_await_stretch(&r->stretch, link);
    const carry start = *c;
    c->ended += ended;
    if (has_head)
        c->prefix = cprim_cpu_start_prefix(job->initial);
    cprim_cpu_extend_prefix(&job->math, &c->prefix, total);
    cprim_cpu_pass_carry(link);
    r->prefix = cprim_cpu_start_prefix(cprim_cpu_prefix_value(&job->math, &start.prefix));
    return start.ended;
}

/* Scans the block that begins i items into the stretch. Without `to`, it only totals one that has no head. */
static void scan_block(const folding *job, runs *r, size_t i, size_t n, void *to)
{
    const cprim_cpu_arithmetic *math = &job->math;
    const bool exclusive = job->plan.call->exclusive;
    cprim_cpu_buffer buffer;
    const void *from = cprim_cpu_read(math, job->in, r->stretch.begin + i, n, &buffer);
    cprim_scalar total, prefix = cprim_cpu_prefix_value(math, &r->prefix);
    if (cprim_cpu_last_mark(r->heads + i / 64, n) == CPRIM_NO_INDEX) {
        total = to ? math->loops->scan(math->op, exclusive, prefix, from, to, n)
                   : math->loops->fold(math->op, from, n);
    } else {
        cprim_cpu_runs block = {
            r->heads + i / 64,
            job->initial,
            prefix,
            exclusive,
            {cprim_cpu_ahead(&r->stretch, job->in, i), cprim_cpu_ahead(&r->stretch, job->keys, i)},
            cprim_size_of(job->keys->type)};
        total = math->loops->scan_runs(math->op, &block, from, to, n);
        r->prefix = cprim_cpu_start_prefix(job->initial);
    }
    cprim_cpu_extend_prefix(math, &r->prefix, total);
}

/* Integer sums can be undone, so theirs are the differences of a plain scan, which is much less work. */
static void write_differences(const folding *job, const runs *r, const cprim_cpu_results *tails)
{
    const cprim_cpu_loops *loops = job->math.loops;
    const size_t size = cprim_size_of(loops->type);
    cprim_scalar running = cprim_cpu_is_marked(r->heads, 0) ? job->initial : r->prefix.settled;
    cprim_cpu_buffer scanned, at_tails; /* which follow the sum at the tail before */
    memset(at_tails.bytes, 0, sizeof running);
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, job->out, tails->place, true, job->plan.stream);
    for (size_t i = 0, left = tails->count; left; i += CPRIM_CPU_BLOCK) {
        const size_t n = cprim_lesser(CPRIM_CPU_BLOCK, r->stretch.n - i);
        const void *from = cprim_cpu_read(&job->math, job->in, r->stretch.begin + i, n, &scanned);
        running =
            loops->combine(CPRIM_SUM, running, loops->scan(CPRIM_SUM, false, running, from, &scanned, n));
        size_t kept = job->plan.loops->keep(at_tails.bytes + size, n, &scanned, size, r->tails + i / 64, n,
                                            cprim_cpu_ahead(&r->stretch, job->in, i));
        if (!kept)
            continue;
        loops->apply(CPRIM_SUBTRACT, at_tails.bytes + size, &at_tails, cprim_cpu_next_block(&writer), kept);
        cprim_cpu_end_block(&writer, kept, nullptr, nullptr);
        memcpy(&at_tails, at_tails.bytes + kept * size, size);
        left -= kept;
    }
    cprim_cpu_stop_writing(&writer);
}

static void write_totals(const folding *job, runs *r, const cprim_cpu_results *tails)
{
    const size_t size = cprim_size_of(job->math.loops->type);
    cprim_cpu_buffer scanned;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, job->out, tails->place, true, job->plan.stream);
    for (size_t i = 0, left = tails->count; left; i += CPRIM_CPU_BLOCK) {
        const size_t n = cprim_lesser(CPRIM_CPU_BLOCK, r->stretch.n - i);
        const bool is_inside =
            cprim_cpu_last_mark(r->tails + i / 64, n) == CPRIM_NO_INDEX && !cprim_cpu_is_marked(r->heads, i);
        scan_block(job, r, i, n, is_inside ? nullptr : &scanned);
        if (is_inside)
            continue;
        size_t kept = job->plan.loops->keep(cprim_cpu_next_block(&writer),
                                            cprim_cpu_writes_directly(&writer) ? left : n, &scanned, size,
                                            r->tails + i / 64, n, (uintptr_t)&scanned);
        cprim_cpu_end_block(&writer, kept, nullptr, nullptr);
        left -= kept;
    }
    cprim_cpu_stop_writing(&writer);
}

static void reduce_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const folding *job = erased;
    runs r;
    r.stretch = cprim_cpu_stretch_of(&job->plan, begin, end);
    cprim_cpu_mark_runs(&r.stretch, job->keys, r.heads, r.tails);
    const bool is_within = !cprim_cpu_is_marked(r.heads, 0),
               goes_on = !cprim_cpu_is_marked(r.tails, r.stretch.n - 1);
    cprim_cpu_results tails = {r.tails, .count = job->plan.loops->count(r.tails, r.stretch.n)};
    tails.place = pass_on(job, &r, link, tails.count);
    bool can_undo = job->math.op == CPRIM_SUM && !cprim_is_float(job->out->type) && job->initial.u64 == 0;
    bool has_long_runs = tails.count < r.stretch.n / CPRIM_CPU_BLOCK;
    if (cprim_cpu_takes(job->out, &tails) && can_undo && !has_long_runs)
        write_differences(job, &r, &tails);
    else if (cprim_cpu_takes(job->out, &tails))
        write_totals(job, &r, &tails);
    cprim_cpu_keep_items(
        &r.stretch, &(cprim_cpu_results){r.heads, tails.place + is_within, tails.count + goes_on - is_within},
        CPRIM_ROLE_KEYS, CPRIM_ROLE_OUT_KEYS);
}

static void write_scan(const folding *job, runs *r)
{
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, job->out, r->stretch.begin, true, job->plan.stream);
    for (size_t i = 0; i < r->stretch.n; i += CPRIM_CPU_BLOCK) {
        size_t n = cprim_lesser(CPRIM_CPU_BLOCK, r->stretch.n - i);
        scan_block(job, r, i, n, cprim_cpu_next_block(&writer));
        cprim_cpu_end_block(
            &writer, n, (const void *)cprim_cpu_ahead(&r->stretch, job->in, i),
            (const void *)cprim_cpu_ahead(&r->stretch, job->keys, i)); // NOLINT(performance-no-int-to-ptr)
    }
    cprim_cpu_stop_writing(&writer);
}

static void scan_keyed_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const folding *job = erased;
    runs r;
    r.stretch = cprim_cpu_stretch_of(&job->plan, begin, end);
    cprim_cpu_mark_runs(&r.stretch, job->keys, r.heads, r.tails);
    pass_on(job, &r, link, 0);
    write_scan(job, &r);
}

/* Sets bit begin - origin for each of these segments. is_wide and has_offsets are constants. */
CPRIM_ALWAYS_INLINE void mark_begins(cprim_segment_view segments, bool has_offsets, bool is_wide,
                                     uint64_t first, uint64_t last, uint64_t origin, uint64_t *heads)
{
    for (uint64_t s = first, word = 0, marks = 0; s < last; s++) {
        uint64_t i =
            (has_offsets ? cprim_load_index(segments.begins, is_wide, s) : s * segments.row_pitch) - origin;
        /* Kept in a register, as each update in memory would wait for the last. */
        marks = (marks & (0 - (uint64_t)(i / 64 == word))) | (uint64_t)1 << i % 64;
        heads[word = i / 64] = marks;
    }
}

/* Segments [first, last) are those that reach into the stretch. Returns whether they are sure to cover it. */
static bool mark_segments(const cprim_segment_view *segments, uint64_t first, uint64_t last, runs *r)
{
    const uint64_t begin = r->stretch.begin, earliest = cprim_segment_begin(segments, first),
                   inside = first + (earliest < begin);
    memset(r->heads, 0, cprim_divide_up(r->stretch.n, 64) * sizeof *r->heads);
    if (!segments->begins)
        mark_begins(*segments, false, false, inside, last, begin, r->heads);
    else if (segments->wide)
        mark_begins(*segments, true, true, inside, last, begin, r->heads);
    else
        mark_begins(*segments, true, false, inside, last, begin, r->heads);
    bool has_gaps = segments->begins ? segments->has_gaps : segments->row_pitch != segments->row_length;
    return earliest <= begin && cprim_segment_end(segments, last - 1) >= begin + r->stretch.n &&
           (last - first == 1 || !has_gaps);
}

/* Scans through the gaps between segments [s, last), but leaves them unwritten. */
static void write_segments(const folding *job, runs *r, uint64_t s, uint64_t last)
{
    const size_t size = cprim_size_of(job->math.loops->type);
    cprim_cpu_buffer scanned;
    for (size_t i = 0; i < r->stretch.n && s < last; i += CPRIM_CPU_BLOCK) {
        const uint64_t begin = r->stretch.begin + i,
                       end = begin + cprim_lesser(CPRIM_CPU_BLOCK, r->stretch.n - i);
        if (cprim_segment_begin(&job->segments, s) >= end)
            continue;
        scan_block(job, r, i, end - begin, &scanned);
        for (; s < last; s++) {
            uint64_t from = cprim_greater(cprim_segment_begin(&job->segments, s), begin),
                     to = cprim_segment_end(&job->segments, s);
            if (from < cprim_lesser(to, end)) {
                const char *results = scanned.bytes + (from - begin) * size;
                if (job->out->type == job->math.loops->type)
                    memcpy(cprim_cpu_item(job->out, from), results, (cprim_lesser(to, end) - from) * size);
                else
                    cprim_cpu_write(job->out, from, cprim_lesser(to, end) - from, results);
            }
            if (to > end)
                break;
        }
    }
}

static void scan_segmented_stretch(const void *erased, const cprim_cpu_link *link, uint64_t begin,
                                   uint64_t end)
{
    const folding *job = erased;
    const cprim_segment_view *segments = &job->segments;
    runs r;
    r.stretch = cprim_cpu_stretch_of(&job->plan, begin, end);
    uint64_t first = cprim_cpu_segments_below(segments, 0, begin + 1),
             last = cprim_cpu_segments_below(segments, 0, end);
    last += last < segments->count && cprim_segment_begin(segments, last) < end;
    if (first == last) {
        cprim_cpu_take_carry(link);
        cprim_cpu_pass_carry(link);
        return;
    }
    bool is_covered = mark_segments(segments, first, last, &r);
    pass_on(job, &r, link, 0);
    if (is_covered)
        write_scan(job, &r);
    else
        write_segments(job, &r, first, last);
}

void cprim_cpu_by_key(cprim_context *ctx, const cprim_call *call)
{
    const bool reduces = call->primitive == CPRIM_CALL_reduce_by_key;
    folding job = {cprim_cpu_plan_marking(ctx, call),
                   cprim_cpu_arithmetic_of(ctx, call),
                   &call->operands[CPRIM_ROLE_IN],
                   &call->operands[CPRIM_ROLE_OUT],
                   &call->operands[call->segmented ? CPRIM_ROLE_IN : CPRIM_ROLE_KEYS],
                   .initial = {0}};
    job.initial = cprim_cpu_get(&job.math, &call->operands[CPRIM_ROLE_INITIAL], 0);
    if (call->segmented) {
        job.segments = cprim_view_segments(call);
        if (!cprim_cpu_check_segments(ctx, &job.segments))
            return;
    }
    carry c = {0, cprim_cpu_start_prefix(job.initial)};
    cprim_cpu_for_chain(job.plan.team, job.in->count, job.plan.stretch_items, &c, sizeof c,
                        reduces           ? reduce_stretch
                        : call->segmented ? scan_segmented_stretch
                                          : scan_keyed_stretch,
                        &job);
    if (reduces) {
        cprim_cpu_check_room(&job.plan, CPRIM_ROLE(OUT) | CPRIM_ROLE(OUT_KEYS), c.ended);
        cprim_cpu_write_count(&job.plan, 0, c.ended);
    }
}
