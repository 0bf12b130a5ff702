/* The inner loops of run-length decode and batch copy, for one instruction set. */
#include "backend_cpu/expand.h"
#include "backend_cpu/vector.h"

enum { VECTOR = CPRIM_VECTOR_BYTES };

CPRIM_ALWAYS_INLINE uint64_t total_sized(const cprim_cpu_expand_job *job, bool wide, uint64_t begin,
                                         uint64_t end)
{
    const cprim_length_view lengths = job->lengths;
    uint64_t sum = 0, bits = 0;
#pragma omp simd reduction(+ : sum) reduction(| : bits)
    for (uint64_t i = begin; i < end; i++) {
        uint64_t length = cprim_load_index(lengths.data, wide, i);
        sum += length;
        bits |= length;
    }
    for (uint64_t i = begin; bits > lengths.highest && i < end; i++)
        if (cprim_load_index(lengths.data, wide, i) > lengths.highest) {
            cprim_report_fault(&job->ctx->job.faults, CPRIM_FAULT_LENGTH, i);
            return 0;
        }
    return cprim_lesser(sum * lengths.scale, CPRIM_LONGEST);
}

static uint64_t total(const cprim_cpu_expand_job *job, uint64_t begin, uint64_t end)
{
    return job->lengths.wide ? total_sized(job, true, begin, end) : total_sized(job, false, begin, end);
}

/* Writes the window's next n items, and may spoil slack bytes after them. A run is written in whole steps,
 * whose excess the next runs overwrite. A step that covers most runs leaves no branch to mispredict. */
CPRIM_ALWAYS_INLINE void decode_block(cprim_cpu_expand_job job, cprim_cpu_window *w, size_t size, size_t step,
                                      char *out, size_t n, size_t slack)
{
    const char *end = out + n * size;
    for (uint64_t run = w->first_run, skipped = w->skipped;; run++, skipped = 0) {
        size_t bytes = (cprim_load_index(job.lengths.data, job.lengths.wide, run) - skipped) * size,
               room = end - out;
        uint64_t bits = 0;
        memcpy(&bits, (const char *)job.in + run * size, size);
        cprim_vector items = cprim_vector_splat(size, bits);
        size_t at = 0, part = cprim_lesser(bytes, room);
        if (__builtin_expect(part + step <= room + slack, 1)) {
            do
#pragma GCC unroll 16
                for (size_t i = 0; i < step; i += VECTOR)
                    memcpy(out + at + i, &items, cprim_lesser(step, VECTOR));
            while ((at += step) < part);
        } else {
            for (; at + VECTOR <= part; at += VECTOR)
                cprim_vector_store(out + at, items);
            cprim_vector_store_first(1, out + at, part - at, items);
        }
        if (bytes >= room) {
            w->first_run = run;
            w->skipped = skipped + room / size;
            return;
        }
        out += bytes;
    }
}

CPRIM_ALWAYS_INLINE void decode_sized(const cprim_cpu_expand_job *job, cprim_cpu_window w, size_t size)
{
    enum { LONGEST_STEP = 256 };
    const uint64_t usual_bytes = 2 * w.length * size / w.runs, slack = job->stream ? LONGEST_STEP : 0;
    const uint64_t block = job->stream ? (CPRIM_CPU_BLOCK * sizeof(cprim_scalar) - slack) / size : w.length;
    cprim_cpu_writer writer;
    cprim_cpu_start_writing(&writer, &(cprim_operand){.data = job->out, .type = CPRIM_OPAQUE(size)}, w.place,
                            false, job->stream);
    for (uint64_t left = w.length, n; (n = cprim_lesser(left, block)); left -= n) {
        char *out = cprim_cpu_next_block(&writer);
        if (usual_bytes <= 32)
            decode_block(*job, &w, size, 32, out, n, slack);
        else if (usual_bytes <= 64)
            decode_block(*job, &w, size, 64, out, n, slack);
        else
            decode_block(*job, &w, size, LONGEST_STEP, out, n, slack);
        cprim_cpu_end_block(&writer, n, nullptr, nullptr);
    }
    cprim_cpu_stop_writing(&writer);
}

static void decode_opaque(const cprim_cpu_expand_job *job, cprim_cpu_window w)
{
    size_t size = job->item_bytes;
    char *out = (char *)job->out + w.place * size;
    for (uint64_t run = w.first_run; w.length; run++, w.skipped = 0) {
        uint64_t count =
            cprim_lesser(cprim_load_index(job->lengths.data, job->lengths.wide, run) - w.skipped, w.length);
        if (count)
            cprim_cpu_repeat(job->ctx, out, (const char *)job->in + run * size, size, count);
        out += count * size;
        w.length -= count;
    }
}

static void decode(const cprim_cpu_expand_job *job, cprim_cpu_window w)
{
    switch (job->item_bytes) {
    case 1: decode_sized(job, w, 1); break;
    case 2: decode_sized(job, w, 2); break;
    case 4: decode_sized(job, w, 4); break;
    case 8: decode_sized(job, w, 8); break;
    default: decode_opaque(job, w);
    }
}

CPRIM_ALWAYS_INLINE void copy_buffer(char *to, const char *from, size_t bytes)
{
#ifdef CPRIM_BUILD_AVX512
    if (bytes <= VECTOR) {
        cprim_vector_store_first(1, to, bytes, cprim_vector_load_first(1, from, bytes, (cprim_vector){0}));
        return;
    }
#endif
    /* Moves that overlap cover a range of sizes with no branch between them. */
    if (bytes - 4 <= 12) {
        const size_t inner = bytes / 8 * 4, places[] = {0, inner, bytes - 4 - inner, bytes - 4};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            memcpy(to + places[i], from + places[i], 4);
    } else if (bytes - 16 <= 16) {
        memcpy(to, from, 16);
        memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes) {
        memcpy(to, from, bytes);
    }
}

static void copy(const cprim_cpu_expand_job *shared, cprim_cpu_window w)
{
    const cprim_cpu_expand_job job = *shared;
    const uintptr_t *sources = job.in, *destinations = job.out;
    /* Sources may lie anywhere, where no hardware prefetcher would look. */
    const uint64_t ahead = 16, end = w.first_run + w.runs;
    for (uint64_t i = w.first_run; w.length; i++, w.skipped = 0) {
        if (i + ahead < end)
            __builtin_prefetch((const void *)sources[i + ahead]);
        uint64_t bytes = cprim_lesser(
            cprim_load_index(job.lengths.data, job.lengths.wide, i) * job.lengths.scale - w.skipped,
            w.length);
        if (sources[i] && destinations[i])
            copy_buffer((char *)(destinations[i] + w.skipped), (const char *)(sources[i] + w.skipped), bytes);
        else if (bytes)
            cprim_report_fault(&job.ctx->job.faults, CPRIM_FAULT_POINTER, i);
        w.length -= bytes;
    }
}

const cprim_cpu_expand_loops CPRIM_THIS_ISA(cprim_cpu_expand) = {total, decode, copy};
