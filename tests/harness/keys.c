/* Keys to sort: the distributions of real data, and some that mislead a sample or a choice of buckets. */
#include "harness.h"

/* What one array's keys have in common. */
typedef struct theme {
    cprim_type type;
    unsigned width;
    uint64_t count, period, pool[16];
} theme;

static uint64_t from_real(const theme *t, double x)
{
    return encode(t->type, convert((number){.real = x}, CPRIM_F64, t->type));
}

/* Ascends as step goes up to steps. */
static uint64_t ramp(const theme *t, uint64_t step, uint64_t steps)
{
    double low = from_real(t, -1) ? -0.5 : 0;
    return from_real(t, ldexp(low + (double)step / (double)steps, is_float(t->type) ? 10 : (int)t->width));
}

static uint64_t near(uint64_t centre, unsigned bits)
{
    return centre ^ random_below((uint64_t)1 << bits);
}

static double random_normal(void)
{
    double radius = sqrt(-2 * log(1 - random_unit()));
    return radius * cos(2 * M_PI * random_unit());
}

static uint64_t draw(const theme *t, key_distribution distribution, uint64_t i)
{
    switch (distribution) {
    case UNIFORM: return random_bits();
    case FEW_BITS: return random_bits() & random_bits() & random_bits() & random_bits() & random_bits();
    case NORMAL: return from_real(t, ldexp(random_normal(), is_float(t->type) ? 0 : (int)t->width - 4));
    case FEW_DISTINCT: return PICK(t->pool);
    case ZIPF: return (uint64_t)pow((double)t->count, random_unit()) * (t->pool[0] | 1);
    case SMALL_INTEGERS: return from_real(t, (double)random_below(t->width == 8 ? 100 : 1000));
    case RISING: return ramp(t, i, t->count);
    case FALLING: return ramp(t, t->count - 1 - i, t->count);
    case ALL_EQUAL: return t->pool[0];
    case HALF_EQUAL: return one_in(2) ? t->pool[0] : random_bits();
    case TWO_CLUSTERS: return near(one_in(2) ? t->pool[0] : ~t->pool[0], t->width * 3 / 8);
    case ONE_OUTLIER: return i == t->pool[1] % t->count ? ~t->pool[0] : near(t->pool[0], t->width / 2);
    case SPECIAL_VALUES: return random_item(t->type, true);
    case SAWTOOTH: return ramp(t, i % t->period, t->period);
    case PERIODIC_DECOYS: return i % t->period ? near(t->pool[0], t->width / 2) : random_bits();
    case EXPONENTIAL_CLUSTERS: return near((uint64_t)1 << random_below(t->width), t->width / 4);
    default: return random_item(t->type, false);
    }
}

void generate_keys(array *a, key_distribution distribution)
{
    theme t = {a->type, 8 * (unsigned)size_of(a->type), a->count, .period = (uint64_t)2 << random_below(13)};
    random_bytes(t.pool, sizeof t.pool);
    for (uint64_t i = 0; i < a->count; i++)
        put_bits(a, i, draw(&t, distribution, i));
}
