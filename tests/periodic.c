#include "periodic.h"

enum { POISON = 0xEE, GUARD_BYTES = 256, WINDOW = 1024, WINDOWS = 200, PIECE = 1 << 16 };

/* The running point's. */
static const rule *rules;
static uint64_t periods, period_sum;
static call *small, large;
static array models[SLOTS], arrays[SLOTS];

static uint64_t length_of(slot s, uint64_t times)
{
    uint64_t count = models[s].count;
    return rules[s] < REPEATED ? count : rules[s] == CHAINED ? (count - 1) * times + 1 : count * times;
}

static uint64_t tied_value_at(slot s, uint64_t i)
{
    const array *keys = &models[OUT];
    uint64_t begin = i / periods, end = end_of_run(keys, begin);
    while (begin && get_bits(keys, begin - 1) == get_bits(keys, begin))
        begin--;
    uint64_t rank = i - begin * periods, ties = end - begin;
    return get_bits(&models[s], begin + rank % ties) + (rules[s] == TIED_PLACES ? rank / ties * PERIOD : 0);
}

static uint64_t value_at(slot s, uint64_t i)
{
    const uint64_t length = models[s].count - (rules[s] == CHAINED), period = i / length;
    const uint64_t bits = get_bits(&models[s], i % length);
    const slot target = s == IN ? VALUES2 : OUT;
    switch (rules[s]) {
    case SCALED: return bits * periods;
    case SHIFTED: return bits + (periods - 1) * PERIOD;
    case ADVANCING:
    case CHAINED: return bits + period * PERIOD;
    case POINTING:
        return bits - (uintptr_t)small->arg[target]->data + (uintptr_t)arrays[target].data + period * PERIOD;
    case ACCUMULATING: return bits + period * period_sum;
    case LAST: return period + 1 == periods ? bits : s >= OUT ? POISON : 0;
    case STRETCHED: return get_bits(&models[s], i / periods);
    case TIED:
    case TIED_PLACES: return tied_value_at(s, i);
    default: return bits;
    }
}

static cprim_out stretch_of(const array *a, uint64_t begin, uint64_t end)
{
    return CPRIM_OUT_AS((char *)a->data + begin * size_of(a->type), end - begin, a->type);
}

static void copy(cprim_out from, cprim_out to)
{
    EXPECT_OK(cprim_copy(context, CPRIM_IN_AS(from.data, to.count, from.type), to));
}

static void set_items(cprim_out items, uint64_t bits)
{
    EXPECT_OK(cprim_fill(context, CPRIM_IN_AS(&bits, 1, items.type), items, nullptr));
}

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void write_values(slot s, uint64_t begin, uint64_t end)
{
    static uint64_t room[PIECE];
    array piece = {.data = room, .type = arrays[s].type, .model = (unsigned char *)room};
    for (uint64_t count; begin < end; begin += count) {
        count = lesser(PIECE, end - begin);
        for (uint64_t i = 0; i < count; i++)
            put_bits(&piece, i, value_at(s, begin + i));
        copy(stretch_of(&piece, 0, count), stretch_of(&arrays[s], begin, begin + count));
    }
}

static void write_input(slot s)
{
    const array *a = &arrays[s];
    const uint64_t period = models[s].count, piece = lesser(period * (1 + 16 * PIECE / period), a->count);
    if (rules[s] == REPEATED || rules[s] == SEAMED) {
        write_values(s, 0, piece);
        for (uint64_t at = piece; at < a->count; at += piece)
            copy(stretch_of(a, 0, piece), stretch_of(a, at, lesser(at + piece, a->count)));
    } else if (rules[s] == STRETCHED) {
        for (uint64_t i = 0; i < period; i++)
            set_items(stretch_of(a, i * periods, (i + 1) * periods), get_bits(&models[s], i));
    } else {
        uint64_t blank = rules[s] == LAST ? a->count - period : 0;
        set_items(stretch_of(a, 0, blank), 0);
        write_values(s, blank, a->count);
    }
}

/* Results are checked at both ends, round each multiple of 2^29 items, and evenly between. */
static range window_of(const array *a, uint64_t which)
{
    uint64_t middle = which < 9 ? which << 29 : a->count - a->count / WINDOWS * (which - 9);
    middle = lesser(middle, a->count);
    return (range){middle - lesser(middle, WINDOW), lesser(middle + WINDOW, a->count)};
}

static cprim_out bytes_of_range(const array *a, range r)
{
    return CPRIM_OUT((uint8_t *)stretch_of(a, r.begin, r.end).data, (r.end - r.begin) * size_of(a->type));
}

static cprim_out guard_of(const array *a)
{
    return CPRIM_OUT((uint8_t *)a->data + bytes_of(a), GUARD_BYTES);
}

static void poison_output(const array *a)
{
    for (uint64_t which = 0; which < WINDOWS; which++)
        set_items(bytes_of_range(a, window_of(a, which)), POISON);
    set_items(guard_of(a), POISON);
}

static void check_output(slot s)
{
    static uint64_t room[2 * WINDOW];
    const array *a = &arrays[s], got = {.data = room, .type = a->type, .model = (unsigned char *)room};
    const uint64_t mask = UINT64_MAX >> (64 - 8 * size_of(a->type));
    for (uint64_t which = 0; which < WINDOWS; which++) {
        range r = window_of(a, which);
        copy(stretch_of(a, r.begin, r.end), stretch_of(&got, 0, r.end - r.begin));
        for (uint64_t i = r.begin; i < r.end; i++)
            if (get_bits(&got, i - r.begin) != (value_at(s, i) & mask))
                fail("%s[%" PRIu64 "] is %" PRIu64 ", not %" PRIu64, large.primitive->arg_names[s], i,
                     get_bits(&got, i - r.begin), value_at(s, i) & mask);
    }
    copy(guard_of(a), CPRIM_OUT(got.model, GUARD_BYTES));
    EXPECT(got.model[0] == POISON && !memcmp(got.model, got.model + 1, GUARD_BYTES - 1));
}

/* Keeps the inputs as they were and the outputs as they are to be. */
static void model_period(call spec, uint64_t size)
{
    const cprim_type place = size <= INT32_MAX ? CPRIM_I32 : size <= UINT32_MAX ? CPRIM_U32 : CPRIM_U64;
    spec.result = spec.result == PLACE ? place : spec.result;
    spec.other = spec.other == PLACE ? place : spec.other;
    spec.count_type = place;
    spec.count = spec.count ? spec.count : PERIOD;
    spec.where = HOST;
    small = create(spec);
    for (slot s = OUT; s < SLOTS; s++)
        if (small->arg[s])
            memset(small->arg[s]->model, POISON, bytes_of(small->arg[s]));
    small->primitive->generate(small);
    if (rules[IN] == LAST)
        random_bytes(small->arg[IN]->model, PERIOD); /* which beat the blanks in either order */
    for (slot s = 0; s < OUT; s++) {
        if (rules[s] == SEAMED) {
            *item_at(small->arg[s], 0) |= 1;
            *item_at(small->arg[s], PERIOD - 1) = 0;
        }
        models[s] = copy_model(small->arg[s]);
    }
    period_sum = 0;
    for (uint64_t i = 0; i < models[IN].count; i++)
        period_sum += get_bits(&models[IN], i);
    small->primitive->model(small);
    for (slot s = OUT; s < SLOTS; s++) {
        models[s] = copy_model(small->arg[s]);
        if (small->arg[s] && small->arg[s]->bounded)
            models[s].count = results_in(small, s);
    }
}

/* Describes the call of so many periods, without its memory, and gives its need. */
static size_t enlarge(uint64_t times)
{
    large = *small;
    large.count *= times;
    large.other_count *= large.other_count > 1 ? times : 1;
    for (slot s = 0; s < SLOTS; s++)
        if (small->arg[s]) {
            arrays[s] = (array){.count = length_of(s, times), .type = models[s].type, .where = NOWHERE};
            large.arg[s] = &arrays[s];
        }
    return need_of(&large);
}

/* Lays the arrays out from start on, and gives their bytes. An input may lie under an output. */
static size_t lay_out(uintptr_t start)
{
    size_t used = 0;
    for (slot s = SLOTS; s-- > 0;) {
        if (!large.arg[s])
            continue;
        bool is_view = !small->arg[s]->block;
        arrays[s].data = is_view ? arrays[s == IN ? OUT : OUT2].data : (void *)(start + used);
        used += is_view ? 0 : (bytes_of(&arrays[s]) / GUARD_BYTES + 2) * GUARD_BYTES;
    }
    return used;
}

/* Memory is kept from point to point, as touching new pages would take most of the time. */
static struct {
    cprim_context *owner;
    cprim_backend backend;
    char *memory;
    size_t bytes;
} kept;

void free_kept_memory(void)
{
    if (kept.owner)
        EXPECT_OK(cprim_free(kept.owner, kept.memory));
    cprim_destroy(kept.owner);
    memset(&kept, 0, sizeof kept);
}

/* NULL if there is not so much. The host would promise more than it has, so it gets a limit. */
static char *borrow(size_t bytes)
{
    const char *gigabytes = getenv("CPRIM_TEST_GIGABYTES");
    const size_t limit = (size_t)(1e9 * strtod(gigabytes ? gigabytes : "13", nullptr));
    if (backend == CPRIM_BACKEND_CPU && bytes > limit)
        return nullptr;
    if (kept.backend != backend || kept.bytes < bytes) {
        free_kept_memory();
        kept.backend = backend;
        bytes = backend == CPRIM_BACKEND_CPU ? limit : bytes;
        EXPECT_OK(cprim_create(&kept.owner, &(cprim_context_options){.backend = backend}));
        if (cprim_alloc(kept.owner, (void **)&kept.memory, bytes) == CPRIM_OK)
            kept.bytes = bytes;
    }
    return kept.memory;
}

static void run_large(char *room, size_t need)
{
    EXPECT_OK(cprim_workspace_set(context, room + lay_out((uintptr_t)room), need));
    for (slot s = SLOTS; s-- > 0;)
        if (large.arg[s] && s >= OUT)
            poison_output(&arrays[s]);
        else if (large.arg[s])
            write_input(s);
    EXPECT_OK(cprim_synchronize(context));
    double start = clock_seconds();
    EXPECT_OK(run(&large));
    EXPECT_OK(cprim_synchronize(context));
    printf("# %.3f s, %zu bytes of scratch\n", clock_seconds() - start, need);
    for (slot s = OUT; s < SLOTS; s++)
        if (large.arg[s])
            check_output(s);
}

void check_periodic(call spec, const rule its_rules[SLOTS], uint64_t size)
{
    rules = its_rules;
    periods = size / PERIOD;
    model_period(spec, size);

    const size_t need_of_a_16th = enlarge(periods / 16 + 1), need = enlarge(periods),
                 bytes = lay_out(0) + need;
    if (need > (1 << 24) + 17 * need_of_a_16th)
        fail("%zu bytes of scratch, but %zu for a sixteenth of the items", need, need_of_a_16th);
    static char reason[40];
    snprintf(reason, sizeof reason, "needs %.1f GB", 1e-9 * (double)bytes);
    char *room = borrow(bytes);
    if (room)
        run_large(room, need);
    else
        skip(reason);
    for (slot s = 0; s < SLOTS; s++)
        free(models[s].model);
    release(small);
}
