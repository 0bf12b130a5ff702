/* Histograms. A slot is a bin of a channel, and one more takes the samples that are not counted.
 *
 * With few slots, each thread counts its own samples in a table. With many, threads first list the slots of a
 * stretch of samples, and then each counts those of its own part of the output. */
#include <string.h>

#include "backend_cpu/bins.h"

enum {
    MOST_WORDS = 1 << 21,       /* of all threads' tables, or of the list */
    MOST_TABLED_BINS = 1 << 18, /* more edges are searched where they lie */
    LINE_WORDS = 16,
    SAMPLE_BYTES = 16, /* that take as long to read as a sample to count */
    /* Samples take turns with this many copies of a table, so that a frequent slot's additions overlap. */
    COPIES = 4,
    MOST_COPIED_SLOTS = 4096,
    MOST_CACHED_SLOTS = 1 << 17, /* up to here, tables beat the list even on fewer threads */
    BYTE_VALUES = 256
};

typedef struct histogram {
    const cprim_call *call;
    const cprim_fault_sink *faults;
    const cprim_cpu_bin_loops *loops;
    cprim_cpu_binning binning;
    cprim_count_output counts;
    uint64_t row_length, row_pitch;
    bool by_value; /* bytes are counted by value, and the values then put in bins */
    uint32_t slots, channel_slots;
    uint32_t *words;
    /* The stretch in hand. Samples are numbered without the gaps between rows. */
    uint64_t first, samples;
    uint64_t table_words, copy_words;
    unsigned parts;
} histogram;

static uint32_t table_cells(const cprim_call *call)
{
    uint64_t edges = call->operands[CPRIM_ROLE_EDGES].count;
    return (uint32_t)cprim_lesser(cprim_lesser(4 * edges, call->operands[CPRIM_ROLE_IN].count / 8 + 1),
                                  MOST_TABLED_BINS);
}

/* Larger tables would take longer to clear and add up than they save. */
static uint64_t words_for(uint64_t samples)
{
    return cprim_lesser(2 * samples + 2 * LINE_WORDS, MOST_WORDS);
}

static size_t carve(cprim_context *ctx, const cprim_call *call, histogram *h)
{
    size_t need = 0, edges = cprim_lesser(call->operands[CPRIM_ROLE_EDGES].count, MOST_TABLED_BINS + 1);
    size_t words = words_for(call->operands[CPRIM_ROLE_IN].count);
    h->words = cprim_carve_scratch(ctx, &need, words * sizeof *h->words);
    h->binning.bars = cprim_carve_scratch(ctx, &need, edges ? (edges + 1) * sizeof(double) : 0);
    h->binning.guide = cprim_carve_scratch(ctx, &need, table_cells(call) * sizeof(uint32_t));
    return need;
}

size_t cprim_cpu_histogram_need(const cprim_context *, const cprim_call *call)
{
    histogram h;
    return carve(nullptr, call, &h);
}

static void make_edge_table(cprim_cpu_binning *table)
{
    const uint32_t bins = table->rule.bins;
    for (uint32_t i = 0; i <= bins; i++)
        cprim_set_bar(&table->rule, &table->bars[i], i);
    table->bars[bins + 1] = __builtin_nan("");
    table->scale = cprim_fit_cells(table->bars, bins, table->cells, &table->origin);

    /* The guide first counts the bars of each cell. One that is NaN is never reached. */
    memset(table->guide, 0, table->cells * sizeof *table->guide);
    for (const double *bar = table->bars; !__builtin_isnan(*bar); bar++)
        table->guide[cprim_cell_of(*bar, table->origin, table->scale, table->cells - 1)]++;
    uint32_t fullest = 1;
    for (uint32_t cell = 0, before = 0; cell < table->cells; cell++) {
        uint32_t own = table->guide[cell];
        table->guide[cell] = before;
        before += own;
        fullest |= own;
    }
    table->first_step = 1U << (31 - __builtin_clz(fullest));
}

static uint32_t shift_for(const cprim_bin_rule *rule)
{
    if (rule->method != CPRIM_BY_FRACTION || rule->whole_range >> 33)
        return CPRIM_CPU_NO_SHIFT;
    const uint64_t range = (uint64_t)rule->whole_range;
    const uint32_t shift =
        range < rule->bins ? 0 : (uint32_t)(__builtin_clzll(rule->bins) - __builtin_clzll(range));
    return shift < CPRIM_CPU_NO_SHIFT && (uint64_t)rule->bins << shift == range ? shift : CPRIM_CPU_NO_SHIFT;
}

static bool prepare_bins(const cprim_context *ctx, histogram *h)
{
    cprim_cpu_binning *binning = &h->binning;
    const cprim_operand *low = &h->call->operands[CPRIM_ROLE_LOW],
                        *high = &h->call->operands[CPRIM_ROLE_HIGH];
    cprim_view_bins(h->call, &binning->rule);
    binning->to_words = cprim_cpu_loops_for(ctx, CPRIM_U32);
    binning->to_doubles = cprim_cpu_loops_for(ctx, CPRIM_F64);
    binning->cells = table_cells(h->call);
    if (!binning->rule.edges)
        cprim_set_bounds(&binning->rule, cprim_exact_at(low->data, low->type, 0),
                         cprim_exact_at(high->data, high->type, 0), h->faults);
    for (uint32_t bin = 0; binning->rule.edges && bin < binning->rule.bins; bin++)
        cprim_check_edge(&binning->rule, bin, h->faults);
    if (*h->faults->word)
        return false;
    binning->shift = shift_for(&binning->rule);
    const uint64_t samples = h->call->operands[CPRIM_ROLE_IN].count;
    if (binning->rule.bins > cprim_lesser(MOST_TABLED_BINS, 8 * samples))
        binning->bars = nullptr;
    if (binning->bars)
        make_edge_table(binning);
    return true;
}

/* Hands over the slots of samples [begin, end) of the stretch, a block at a time. */
typedef void slot_user(const histogram *h, uint32_t *to, uint64_t done, const uint32_t *slots, size_t n);

CPRIM_ALWAYS_INLINE void for_slots(const histogram *h, uint64_t begin, uint64_t end, slot_user *use,
                                   uint32_t *to)
{
    const cprim_operand *in = &h->call->operands[CPRIM_ROLE_IN];
    const unsigned channels = h->call->channels;
    const uint32_t channel_slots = h->channel_slots, uncounted = h->slots;
    alignas(64) uint32_t slots[CPRIM_CPU_BLOCK], starts[CPRIM_CPU_BLOCK + CPRIM_MOST_CHANNELS];
    for (size_t i = 0; channels > 1 && i < cprim_lesser(end - begin, CPRIM_CPU_BLOCK) + channels; i++)
        starts[i] =
            i >= channels ? starts[i - channels] : (uint32_t)cprim_lesser(i * channel_slots, uncounted);

    uint64_t row = (h->first + begin) / h->row_length, column = (h->first + begin) % h->row_length;
    for (uint64_t at = begin; at < end;) {
        const size_t n = cprim_lesser(cprim_lesser(end - at, h->row_length - column), CPRIM_CPU_BLOCK);
        const char *samples = cprim_cpu_item(in, row * h->row_pitch + column);
        if (h->by_value)
            h->binning.to_words->convert(slots, samples, CPRIM_U8, n);
        else
            h->loops->find(&h->binning, samples, n, slots);
        if (channels > 1)
            h->loops->place(slots, n, starts + column % channels, channel_slots, uncounted);
        use(h, to, at, slots, n);
        at += n;
        column += n;
        if (column == h->row_length) {
            column = 0;
            row++;
        }
    }
}

static void add_count(const histogram *h, uint64_t slot, uint64_t amount)
{
    cprim_store_count(&h->counts, h->faults, slot,
                      cprim_load_index(h->counts.data, h->counts.wide, slot) + amount);
}

/* Whether counts have 32 bits, and cannot yet overflow. */
static bool has_narrow_room(const histogram *h)
{
    return !h->counts.wide && h->first + h->samples <= h->counts.highest;
}

/* ---- A table for each thread ---- */

static void count_block(const histogram *h, uint32_t *table, uint64_t done, const uint32_t *slots, size_t n)
{
    (void)done;
    const size_t copy_words = h->copy_words;
    size_t i = 0;
    for (; i + COPIES <= n; i += COPIES)
#pragma GCC unroll 4
        for (size_t copy = 0; copy < COPIES; copy++)
            (table + copy * copy_words)[slots[i + copy]]++;
    for (; i < n; i++)
        table[slots[i]]++;
}

/* Bytes without gaps, in one channel or four, need no list of slots: each copy or channel has a table. */
static void count_bytes(const histogram *h, uint32_t *table, uint64_t begin, uint64_t end)
{
    const uint8_t *bytes = (const uint8_t *)h->call->operands[CPRIM_ROLE_IN].data + h->first;
    const bool has_channels = h->call->channels > 1;
    const unsigned active = has_channels ? h->call->active_channels : COPIES;
    uint32_t ignored[BYTE_VALUES] = {}, *tables[COPIES];
    for (unsigned turn = 0; turn < COPIES; turn++) {
        const uint64_t own = (h->first + begin + turn) % COPIES;
        tables[turn] = own >= active ? ignored : table + own * (has_channels ? BYTE_VALUES : h->copy_words);
    }
    for (; begin + COPIES <= end; begin += COPIES)
#pragma GCC unroll 4
        for (unsigned turn = 0; turn < COPIES; turn++)
            tables[turn][bytes[begin + turn]]++;
    for (unsigned turn = 0; begin + turn < end; turn++)
        tables[turn][bytes[begin + turn]]++;
}

static void count_part(const void *job, unsigned part, uint64_t begin, uint64_t end)
{
    const histogram *h = job;
    uint32_t *table = h->words + part * h->table_words;
    memset(table, 0, h->table_words * sizeof *table);
    if (h->by_value && !h->call->row_pitch && (h->call->channels == 1 || h->call->channels == COPIES))
        count_bytes(h, table, begin, end);
    else
        for_slots(h, begin, end, count_block, table);
}

/* Adds all tables' counts of these slots into the first table. */
static void total_tables(const histogram *h, uint64_t begin, uint64_t end)
{
    const size_t stride = h->copy_words ? h->copy_words : h->table_words;
    uint32_t *totals = h->words;
    for (const uint32_t *table = totals + stride; table < totals + h->parts * h->table_words; table += stride)
#pragma omp simd
        for (uint64_t slot = begin; slot < end; slot++)
            totals[slot] += table[slot];
}

static void add_totals(const void *job, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const histogram *h = job;
    total_tables(h, begin, end);
    if (has_narrow_room(h)) { /* then this is the only stretch */
        memcpy((uint32_t *)h->counts.data + begin, h->words + begin, (end - begin) * sizeof *h->words);
        return;
    }
    for (uint64_t slot = begin; slot < end; slot++)
        add_count(h, slot, h->words[slot]);
}

static void add_totals_by_value(const histogram *h)
{
    const uint32_t bin_count = h->binning.rule.bins;
    uint8_t values[BYTE_VALUES];
    uint32_t bins[BYTE_VALUES];
    for (unsigned value = 0; value < BYTE_VALUES; value++)
        values[value] = (uint8_t)value;
    h->loops->find(&h->binning, values, BYTE_VALUES, bins);
    total_tables(h, 0, h->slots);
    for (uint32_t slot = 0; slot < h->slots; slot++)
        if (bins[slot % BYTE_VALUES] < bin_count)
            add_count(h, slot / BYTE_VALUES * bin_count + bins[slot % BYTE_VALUES], h->words[slot]);
}

/* Sizes the tables, and says whether they are worth their clearing and adding. */
static bool plan_tables(histogram *h, bool by_value, uint64_t samples)
{
    h->by_value = by_value;
    h->channel_slots = by_value ? BYTE_VALUES : h->binning.rule.bins;
    h->slots = h->channel_slots * h->call->active_channels;
    h->table_words = cprim_round_up(h->slots + 1, LINE_WORDS);
    const uint64_t fitting = words_for(samples) / h->table_words;
    if (fitting == 0 || (fitting < h->parts && h->slots > MOST_CACHED_SLOTS))
        return false;
    h->parts = (unsigned)cprim_lesser(h->parts, fitting);
    const uint64_t room = words_for(samples) / h->parts;
    h->copy_words = h->slots <= MOST_COPIED_SLOTS && 4 * h->table_words * COPIES <= room ? h->table_words : 0;
    h->table_words *= h->copy_words ? COPIES : 1;
    return true;
}

static void count_in_tables(const cprim_context *ctx, const histogram *h)
{
    cprim_cpu_for_parts(h->parts, h->samples, count_part, h);
    if (h->by_value)
        add_totals_by_value(h);
    else
        cprim_cpu_for_parts(
            cprim_cpu_parts_for_bytes(ctx, 2 * sizeof *h->words * h->parts * h->table_words, h->slots),
            h->slots, add_totals, h);
}

/* ---- A part of the output for each thread ---- */

static void list_block(const histogram *h, uint32_t *list, uint64_t done, const uint32_t *slots, size_t n)
{
    (void)h;
    memcpy(list + done, slots, n * sizeof *slots);
}

static void list_part(const void *job, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const histogram *h = job;
    for_slots(h, begin, end, list_block, h->words);
}

static void count_listed(const void *job, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const histogram *h = job;
    uint32_t own[CPRIM_CPU_BLOCK + LINE_WORDS], *narrow = h->counts.data;
    uint64_t *wide = h->counts.data;
    for (uint64_t at = 0; at < h->samples; at += CPRIM_CPU_BLOCK) {
        const size_t n = h->loops->keep(h->words + at, cprim_lesser(h->samples - at, CPRIM_CPU_BLOCK),
                                        (uint32_t)begin, (uint32_t)(end - begin), own);
        if (h->counts.wide)
            for (size_t i = 0; i < n; i++)
                wide[own[i]]++;
        else if (has_narrow_room(h))
            for (size_t i = 0; i < n; i++)
                narrow[own[i]]++;
        else
            for (size_t i = 0; i < n; i++)
                add_count(h, own[i], 1);
    }
}

static void count_by_list(const cprim_context *ctx, const histogram *h)
{
    const unsigned parts = cprim_cpu_parts(ctx, h->samples);
    cprim_cpu_for_parts(parts, h->samples, list_part, h);
    cprim_cpu_for_parts(parts, h->slots, count_listed, h);
}

static void clear_counts(const void *job, unsigned part, uint64_t begin, uint64_t end)
{
    (void)part;
    const cprim_operand *counts = job;
    memset(cprim_cpu_item(counts, begin), 0, (end - begin) * cprim_size_of(counts->type));
}

void cprim_cpu_histogram(cprim_context *ctx, const cprim_call *call)
{
    const uint64_t items = call->operands[CPRIM_ROLE_IN].count;
    histogram h = {.call = call,
                   .faults = &ctx->job.faults,
                   .loops = CPRIM_FOR_ISA(ctx->cpu.isa, cprim_cpu_bins),
                   .counts = cprim_view_count_output(call, CPRIM_ROLE_OUT),
                   .row_length = call->row_pitch ? call->row_length : UINT64_MAX,
                   .row_pitch = call->row_pitch ? call->row_pitch : UINT64_MAX};
    carve(ctx, call, &h);
    if (!cprim_is_ok(ctx) || !prepare_bins(ctx, &h))
        return;
    cprim_cpu_for_parts(cprim_cpu_parts(ctx, call->count / 4), call->count, clear_counts,
                        &call->operands[CPRIM_ROLE_OUT]);

    const uint64_t samples =
        items / h.row_pitch * h.row_length + cprim_lesser(items % h.row_pitch, h.row_length);
    h.parts = cprim_cpu_parts_for_bytes(ctx, samples * SAMPLE_BYTES, samples);
    const bool has_tables =
        (cprim_key_bytes(call) == 1 && plan_tables(&h, true, samples)) || plan_tables(&h, false, samples);
    const uint64_t stretch = has_tables ? UINT32_MAX : MOST_WORDS;
    for (; h.first < samples; h.first += stretch) {
        h.samples = cprim_lesser(samples - h.first, stretch);
        (has_tables ? count_in_tables : count_by_list)(ctx, &h);
    }
}
