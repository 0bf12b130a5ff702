/* Sorts and top-k, whole or by segment. OUT takes the keys, and OUT2 the values or indices, of type result.
 */
#include "harness.h"

const primitive *const sorts[3] = {&sort, &sort_pairs, &argsort};
const primitive *const segmented_sorts[3] = {&segmented_sort, &segmented_sort_pairs, &segmented_argsort};

static bool is_segmented(const call *c)
{
    return c->primitive->variations & PARTIAL;
}

static bool is_topk(const call *c)
{
    return c->primitive->variations & SMALLEST;
}

static bool has_values(const call *c)
{
    return c->primitive->arg_names[VALUES];
}

static bool sorts_keys_alone(const call *c)
{
    return !c->primitive->arg_names[OUT2];
}

static uint64_t segment_count(const call *c)
{
    return is_segmented(c) ? c->other_count : 1;
}

static range range_at(const call *c, uint64_t s)
{
    return is_segmented(c) ? segment_at(c, s) : (range){0, c->count};
}

call random_ordering(const primitive *p, uint64_t count)
{
    static const cprim_type keys[] = {CPRIM_U8,  CPRIM_I16, CPRIM_BF16, CPRIM_U32, CPRIM_I32,
                                      CPRIM_F32, CPRIM_U64, CPRIM_I64,  CPRIM_F64};
    static const cprim_type values[] = {CPRIM_U8,  CPRIM_F16, CPRIM_U32,
                                        CPRIM_F32, CPRIM_I64, CPRIM_OPAQUE(12)};
    call spec = {p, PICK(keys), .count = count};
    spec.result = has_values(&spec) ? PICK(values) : PICK(index_types);
    spec.other = PICK(index_types);
    spec.keys = (key_distribution)random_below(DISTRIBUTIONS);
    return spec;
}

static void create_ordering(call *c)
{
    uint64_t results = is_topk(c) ? segment_count(c) * c->k : c->count;
    add_live_count(c, SLOT(IN) | SLOT(VALUES) | (is_topk(c) ? 0 : SLOT(OUT) | SLOT(OUT2)));
    if (!(c->flags & NO_KEYS))
        add_output(c, OUT, c->type, results);
    if (!sorts_keys_alone(c) && (c->flags & NO_KEYS || !(c->flags & NO_INDICES)))
        add_output(c, OUT2, c->result, results);
    add_source(c, IN, c->type, OUT, c->flags & IN_PLACE);
    if (has_values(c))
        add_source(c, VALUES, c->result, OUT2, c->flags & VALUES_IN_PLACE);
    if (is_segmented(c))
        add_segments(c);
}

static void generate(call *c)
{
    generate_keys(c->arg[IN], c->keys);
    if (is_segmented(c))
        generate_segments(c);
}

static cprim_status run_sort(cprim_context *ctx, const call *c)
{
    cprim_sort_options fields = {c->flags & DESCENDING, c->flags & ABSOLUTE, c->begin_bit,
                                 .end_bit = c->end_bit};
    const cprim_sort_options *options = OPTIONS(c, fields);
    cprim_in keys = in_of(c->arg[IN]), values = in_of(c->arg[VALUES]);
    cprim_out out = out_of(c->arg[OUT]), out2 = out_of(c->arg[OUT2]);
    if (sorts_keys_alone(c))
        return is_segmented(c) ? cprim_segmented_sort(ctx, keys, segments_of(c), out, options)
                               : cprim_sort(ctx, keys, out, options);
    if (has_values(c))
        return is_segmented(c)
                   ? cprim_segmented_sort_pairs(ctx, keys, values, segments_of(c), out, out2, options)
                   : cprim_sort_pairs(ctx, keys, values, out, out2, options);
    return is_segmented(c) ? cprim_segmented_argsort(ctx, keys, segments_of(c), out2, out, options)
                           : cprim_argsort(ctx, keys, out2, out, options);
}

static cprim_status run_topk(cprim_context *ctx, const call *c)
{
    cprim_topk_options fields = {c->flags & SMALLEST, c->flags & UNSORTED, c->flags & ABSOLUTE, {0}};
    const cprim_topk_options *options = OPTIONS(c, fields);
    cprim_in keys = in_of(c->arg[IN]), values = in_of(c->arg[VALUES]);
    cprim_out out = out_of(c->arg[OUT]), out2 = out_of(c->arg[OUT2]);
    if (has_values(c))
        return is_segmented(c)
                   ? cprim_segmented_topk_pairs(ctx, keys, values, segments_of(c), out, out2, c->k, options)
                   : cprim_topk_pairs(ctx, keys, values, out, out2, c->k, options);
    return is_segmented(c) ? cprim_segmented_topk(ctx, keys, segments_of(c), out, out2, c->k, options)
                           : cprim_topk(ctx, keys, out, out2, c->k, options);
}

/* ---- The model: a stable merge sort ---- */

typedef struct entry {
    uint64_t rank, index;
} entry;

static bool descends(const call *c)
{
    return is_topk(c) ? !(c->flags & SMALLEST) : c->flags & DESCENDING;
}

/* Ascends with the key, and is equal for equal keys. */
static uint64_t rank_of(const call *c, uint64_t i)
{
    const uint64_t middle = (uint64_t)1 << 63;
    number x = get(c->arg[IN], i, c->type);
    if (is_float(c->type)) {
        uint64_t size = (number){.real = fabs(x.real)}.integer;
        return isnan(x.real) ? UINT64_MAX : x.real < 0 ? middle - size : middle + size;
    }
    uint64_t above_lowest = x.integer - identity(CPRIM_MAX, c->type).integer;
    if (c->begin_bit == c->end_bit)
        return c->end_bit ? 0 : above_lowest;
    return above_lowest << (64 - c->end_bit) >> (64 - c->end_bit + c->begin_bit);
}

static bool precedes(const call *c, bool orders_equal_floats, entry x, entry y)
{
    if (x.rank != y.rank || !orders_equal_floats)
        return x.rank < y.rank;
    /* NaNs ascend by their bits, but -0 has higher bits than +0. */
    uint64_t x_bits = get_bits(c->arg[IN], x.index), y_bits = get_bits(c->arg[IN], y.index);
    return x_bits != y_bits && (x_bits < y_bits) == (is_nan(c->type, decode(c->type, x_bits)) != descends(c));
}

static void merge_sort(const call *c, entry *entries, entry *spare, uint64_t count)
{
    if (count < 2)
        return;
    uint64_t half = count / 2;
    merge_sort(c, entries, spare, half);
    merge_sort(c, entries + half, spare, count - half);
    memcpy(spare, entries, half * sizeof *spare);
    bool orders_equal_floats = sorts_keys_alone(c) && is_float(c->type);
    for (uint64_t i = 0, j = half, to = 0; i < half; to++)
        entries[to] =
            j < count && precedes(c, orders_equal_floats, entries[j], spare[i]) ? entries[j++] : spare[i++];
}

/* An entry for each key, sorted inside each segment. The caller frees them. */
static entry *sort_segments(const call *c)
{
    entry *entries = allocate((c->count + c->count / 2) * sizeof *entries);
    for (uint64_t i = 0; i < c->count; i++)
        entries[i] = (entry){descends(c) ? ~rank_of(c, i) : rank_of(c, i), i};
    for (uint64_t s = 0; s < segment_count(c); s++) {
        range r = range_at(c, s);
        merge_sort(c, entries + r.begin, entries + c->count, r.end - r.begin);
    }
    return entries;
}

/* The inputs as they were, for the outputs may lie on top of them. */
typedef struct originals {
    array keys, values;
} originals;

static void put_result(call *c, const originals *from, uint64_t to, uint64_t index, uint64_t begin)
{
    if (c->arg[OUT])
        copy_item(c->arg[OUT], to, &from->keys, index);
    if (has_values(c))
        copy_item(c->arg[OUT2], to, &from->values, index);
    else if (c->arg[OUT2])
        put_bits(c->arg[OUT2], to, c->flags & ABSOLUTE ? index : index - begin);
}

static void model(call *c)
{
    originals from = {copy_model(c->arg[IN]), copy_model(c->arg[VALUES])};
    entry *entries = sort_segments(c);
    for (uint64_t i = 0; !is_topk(c) && is_segmented(c) && i < c->count; i++)
        put_result(c, &from, i, i, i); /* this remains in the gaps */
    for (uint64_t s = 0; s < segment_count(c); s++) {
        range r = range_at(c, s), out = is_topk(c) ? (range){s * c->k, (s + 1) * c->k} : r;
        for (uint64_t i = r.begin, to = out.begin; to < out.end; i++, to++)
            if (i < r.end)
                put_result(c, &from, to, entries[i].index, r.begin);
            else if (c->arg[OUT2] && !has_values(c))
                put_bits(c->arg[OUT2], to, UINT64_MAX);
    }
    for (slot s = OUT; s < SLOTS; s++)
        if (c->arg[s])
            c->arg[s]->unspecified = c->flags & UNSORTED;
    free(entries);
    free(from.keys.model);
    free(from.values.model);
}

#define KEYS [IN] = "keys", [OFFSETS] = "offsets begins", [ENDS] = "ends"
static const char *const key_names[SLOTS] = {KEYS, [OUT] = "out"};
static const char *const pair_names[SLOTS] = {KEYS, [VALUES] = "values", [OUT] = "out_keys",
                                              [OUT2] = "out_values"};
static const char *const index_names[SLOTS] = {KEYS, [OUT] = "out_keys", [OUT2] = "indices"};

#define SORT(names, variations)                                                                              \
    names, SPARE | DESCENDING | IN_PLACE | (variations), create_ordering, generate, run_sort, model
#define TOPK(names, variations)                                                                              \
    names, SPARE | SMALLEST | NO_KEYS | (variations), create_ordering, generate, run_topk, model

const primitive sort = {"sort", SORT(key_names, LIVE)};
const primitive sort_pairs = {"sort_pairs", SORT(pair_names, VALUES_IN_PLACE | LIVE)};
const primitive argsort = {"argsort", SORT(index_names, NO_KEYS | ABSOLUTE | LIVE)};
const primitive segmented_sort = {"segmented_sort", SORT(key_names, PARTIAL)};
const primitive segmented_sort_pairs = {"segmented_sort_pairs", SORT(pair_names, PARTIAL | VALUES_IN_PLACE)};
const primitive segmented_argsort = {"segmented_argsort", SORT(index_names, PARTIAL | NO_KEYS | ABSOLUTE)};
const primitive topk = {"topk", TOPK(index_names, NO_INDICES | ABSOLUTE | LIVE)};
const primitive topk_pairs = {"topk_pairs", TOPK(pair_names, LIVE)};
const primitive segmented_topk = {"segmented_topk", TOPK(index_names, PARTIAL | NO_INDICES | ABSOLUTE)};
const primitive segmented_topk_pairs = {"segmented_topk_pairs", TOPK(pair_names, PARTIAL)};
