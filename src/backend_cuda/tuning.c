#include "backend_cuda/tuning.h"

#define KB UINT64_C(1024)

enum { SAFE = CPRIM_TUNED_WIDTHS, HOPPER_SHARED_BYTES = 227 * KB };

// NOLINTBEGIN(bugprone-macro-parentheses): a designator takes none
#define SETTING(name, one, two, four, eight, safe)                                                           \
    [0].name = one, [1].name = two, [2].name = four, [3].name = eight, [SAFE].name = safe,
// NOLINTEND(bugprone-macro-parentheses)
#define COMMON(name, value) SETTING(name, value, value, value, value, value)
static const cprim_tuning table[] = {
#include "backend_cuda/tuning_table.h"
};

void cprim_cuda_choose_tuning(cprim_tuning by_width[CPRIM_TUNED_WIDTHS], const cprim_limits *limits,
                              bool is_safe)
{
    bool is_hopper = limits->capability / 10 == 9 && limits->shared_bytes >= HOPPER_SHARED_BYTES;
    for (int width = 0; width < CPRIM_TUNED_WIDTHS; width++)
        by_width[width] = table[is_hopper && !is_safe ? width : SAFE];
}
