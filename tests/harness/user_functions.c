#include "user.h"

/* clang-format off */
CPRIM_CODE(words,
    static uint32_t combine_words(uint32_t a, uint32_t b)
    {
        uint32_t x = (a + b) & 0xFF, y = ((a >> 8) + (b >> 8)) & 0xFFF;
        return x | y << 8 | (((a >> 20) + (b >> 20) + (a >> 8) * (b << 4 & 0xFF0)) << 20);
    }
    static bool word_is_low(uint32_t a) { return (a & 0xFF) < 128; }
    static bool word_is_odd(uint32_t a) { return a >> 8 & 1; }
    static bool word_is_less(uint32_t a, uint32_t b) { return (uint16_t)a < (uint16_t)b; }
    static bool word_follows(uint32_t a, uint32_t b) { return (uint8_t)(b - a) == 1; }
    static uint32_t reversed_word(uint64_t i, const uint32_t *restrict items, uint64_t last) { return items[last - i]; }
    static float reversed_float(uint64_t i, const float *items, uint64_t last) { return items[last - i]; }
);

CPRIM_CODE(tinies,
    typedef struct { uint8_t x, y, z; } tiny;
    static tiny combine_tinies(tiny a, tiny b)
    {
        tiny c = {(uint8_t)(a.x + b.x), (uint8_t)(a.y + b.y), (uint8_t)(a.z + b.z + a.x * b.y)};
        return c;
    }
    static bool tiny_is_low(tiny a) { return a.x < 128; }
    static bool tiny_is_odd(tiny a) { return a.y & 1; }
    static bool tiny_is_less(tiny a, tiny b) { return a.y != b.y ? a.y < b.y : a.x < b.x; }
    static bool tiny_follows(tiny a, tiny b) { return (uint8_t)(b.x - a.x) == 1; }
    static tiny reversed_tiny(uint64_t i, const tiny *items, uint64_t last) { return items[last - i]; }
);

CPRIM_CODE(triples,
    typedef struct { uint32_t x, y, z; } triple;
    static triple combine_triples(triple a, triple b)
    {
        triple c = {a.x + b.x, a.y + b.y, a.z + b.z + a.x * b.y};
        return c;
    }
    static bool triple_is_low(triple a) { return (a.x & 0xFF) < 128; }
    static bool triple_is_odd(triple a) { return a.x >> 8 & 1; }
    static bool triple_is_less(triple a, triple b) { return (uint16_t)a.x < (uint16_t)b.x; }
    static bool triple_follows(triple a, triple b) { return (uint8_t)(b.x - a.x) == 1; }
    static triple reversed_triple(uint64_t i, const triple *items, uint64_t last) { return items[last - i]; }
);

CPRIM_CODE(wides,
    typedef struct wide { uint64_t x, y, z; } wide;
    static wide combine_wides(wide a, wide b)
    {
        b.z += a.z + a.x * b.y;
        b.x += a.x;
        b.y += a.y;
        return b;
    }
    static bool wide_is_low(wide a) { return (a.x & 0xFF) < 128; }
    static bool wide_is_odd(wide a) { return a.x >> 8 & 1; }
    static bool wide_is_less(wide a, wide b) { return (uint16_t)a.x < (uint16_t)b.x; }
    static bool wide_follows(wide a, wide b) { return (uint8_t)(b.x - a.x) == 1; }
    static wide reversed_wide(uint64_t i, const wide *items, uint64_t last) { return items[last - i]; }
);

CPRIM_CODE(huges,
    typedef struct { uint32_t word[32]; } huge;
    static huge combine_huges(huge a, huge b)
    {
        a.word[31] += a.word[0] * b.word[1];
        for (int i = 0; i < 32; i++)
            a.word[i] += b.word[i];
        return a;
    }
    static bool huge_is_low(huge a) { return (a.word[0] & 0xFF) < 128; }
    static bool huge_is_odd(huge a) { return a.word[0] >> 8 & 1; }
    static bool huge_is_less(huge a, huge b) { return (uint16_t)a.word[0] < (uint16_t)b.word[0]; }
    static bool huge_follows(huge a, huge b) { return (uint8_t)(b.word[0] - a.word[0]) == 1; }
    static huge reversed_huge(uint64_t i, const huge *items, uint64_t last) { return items[last - i]; }
);
/* clang-format on */

#define DECLARE(code, item, T, ...)                                                                          \
    CPRIM_OPERATOR(code, combine_##code, T, __VA_ARGS__);                                                    \
    CPRIM_PREDICATE(code, item##_is_low, T);                                                                 \
    CPRIM_PREDICATE(code, item##_is_odd, T);                                                                 \
    CPRIM_COMPARATOR(code, item##_is_less, T);                                                               \
    CPRIM_EQUALITY(code, item##_follows, T);                                                                 \
    CPRIM_INPUT(code, reversed_##item, T, CPRIM_ARRAY(T), CPRIM_VALUE(uint64_t))
DECLARE(words, word, uint32_t, 0x01020304);
DECLARE(tinies, tiny, tiny, {1, 2, 3});
DECLARE(triples, triple, triple, {1, 2, 3});
DECLARE(wides, wide, wide, {1, 2, 3});
DECLARE(huges, huge, huge, {{1, 2, 3}});
CPRIM_INPUT(words, reversed_float, float, CPRIM_ARRAY(float), CPRIM_VALUE(uint64_t));

#define FUNCTIONS(code, item)                                                                                \
    CPRIM_FUNCTION(combine_##code), CPRIM_FUNCTION(item##_is_low), CPRIM_FUNCTION(item##_is_odd),            \
        CPRIM_FUNCTION(item##_is_less), CPRIM_FUNCTION(item##_follows), CPRIM_FUNCTION(reversed_##item)
const user_item user_items[] = {{CPRIM_U32, FUNCTIONS(words, word)},
                                {CPRIM_OPAQUE(3), FUNCTIONS(tinies, tiny)},
                                {CPRIM_OPAQUE(12), FUNCTIONS(triples, triple)},
                                {CPRIM_OPAQUE(24), FUNCTIONS(wides, wide)},
                                {CPRIM_OPAQUE(128), FUNCTIONS(huges, huge)}};
const cprim_function *const reversed_floats = CPRIM_FUNCTION(reversed_float);

const user_item *next_item(const user_item *previous, unsigned standin_kinds)
{
    for (size_t kind = previous ? previous - user_items + 1 : 0; kind < ITEM_KINDS; kind++)
        if (!on_standin() || standin_kinds & KIND(kind))
            return &user_items[kind];
    return nullptr;
}

cprim_function without_loops(const cprim_function *function)
{
    cprim_function copy = *function;
    copy.loops = nullptr;
    copy.clear_padding = nullptr;
    return copy;
}

void apply(const cprim_function *f, void *result, const void *a, const void *b)
{
    f->call(result, (const void *[]){a, b});
}

bool holds(const cprim_function *f, const void *a, const void *b)
{
    bool result;
    apply(f, &result, a, b);
    return result;
}

void generate_bytes(array *a)
{
    if (a)
        random_bytes(a->model, bytes_of(a));
}

void generate_user_runs(array *keys, const cprim_function *equal)
{
    static const uint64_t mean_lengths[] = {1, 2, 8, 8, 300, 10000, 1000000};
    uint64_t mean_length = PICK(mean_lengths);
    generate_bytes(keys);
    for (uint64_t i = 1; i < keys->count; i++) {
        if (one_in(mean_length))
            continue;
        if (equal)
            *item_at(keys, i) = *item_at(keys, i - 1) + 1;
        else
            copy_item(keys, i, keys, i - 1);
    }
}

bool continues_run(const array *keys, const cprim_function *equal, uint64_t i)
{
    return i > 0 && i < keys->count &&
           (equal ? holds(equal, item_at(keys, i - 1), item_at(keys, i))
                  : get_bits(keys, i - 1) == get_bits(keys, i));
}

void add_user_count(call *c, uint64_t count)
{
    add_output(c, OUT_COUNT, c->count % 3 ? CPRIM_U32 : CPRIM_I64, count);
}
