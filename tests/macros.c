/* Each macro of <cprim/define.h>, for .ci/run to compile as strict C and C++. With any other type for a WORD,
 * it must not compile. */
#include <cprim/define.h>

#ifndef PARAMETER_WORD
#define PARAMETER_WORD int
#endif
#ifndef RESULT_WORD
#define RESULT_WORD int
#endif

/* clang-format off */
CPRIM_CODE(code,
    typedef struct { char tag; double weight; } item;
    static item heavier(item a, item b) { return b.weight > a.weight ? b : a; }
    static bool is_odd(int x) { return x & 1; }
    static bool is_lighter(item a, item b) { return a.weight < b.weight; }
    static bool has_same_tag(item a, item b) { return a.tag == b.tag; }
    static int tag_of(item a) { return a.tag; }
    static double scaled(item a, float by) { return a.weight * by; }
    static uint64_t counting(uint64_t i) { return i; }
    static item strided(uint64_t i, const item *items, unsigned step) { return items[i * step]; }
);
/* clang-format on */
CPRIM_OPERATOR(code, heavier, item, {0, 0});
CPRIM_PREDICATE(code, is_odd, PARAMETER_WORD);
CPRIM_COMPARATOR(code, is_lighter, item);
CPRIM_EQUALITY(code, has_same_tag, item);
CPRIM_MAP(code, tag_of, RESULT_WORD, item);
CPRIM_MAP(code, scaled, double, item, float);
CPRIM_INPUT(code, counting, uint64_t);
CPRIM_INPUT(code, strided, item, CPRIM_ARRAY(item), CPRIM_VALUE(unsigned));
