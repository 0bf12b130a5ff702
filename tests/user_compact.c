/* Users' predicates and equalities. */
#include "harness/user.h"

static void selections(void)
{
    for (EACH_ITEM(item, KIND(WORD) | KIND(BYTES_128)))
        sweep_user((call){&user_select, item->type, .function = item->is_low});
}

static void finds(void)
{
    for (EACH_ITEM(item, KIND(BYTES_12)))
        sweep_user((call){&user_find, item->type, .function = item->is_low});
}

static void partitions(void)
{
    for (EACH_ITEM(item, KIND(WORD)))
        sweep_user((call){&user_partition, item->type, .function = item->is_low});
    for (EACH_ITEM(item, KIND(BYTES_3)))
        sweep_user((call){&user_partition3, item->type, .function = item->is_low, .relation = item->is_odd});
}

static void runs(void)
{
    for (EACH_ITEM(item, KIND(BYTES_12))) {
        sweep_user((call){&user_unique, item->type, .relation = item->follows});
        sweep_user((call){&user_unique_by_key, item->type, PICK(opaque_types), .relation = item->follows});
    }
    for (EACH_ITEM(item, KIND(BYTES_3)))
        sweep_user((call){&user_run_length_encode, item->type, .relation = item->follows});
}

static void sums_by_key(void)
{
    for (EACH_ITEM(key, KIND(BYTES_24)))
        sweep_user((call){&user_reduce_by_key, CPRIM_U32, .other = key->type, .relation = key->follows});
    for (EACH_ITEM(key, 0))
        sweep_user((call){&user_scan_by_key, CPRIM_U32, .other = key->type, .relation = key->follows});
}

static void operators_by_key(void)
{
    const user_item *value = &user_items[BYTES_12], *key = &user_items[BYTES_3];
    call spec = {&user_scan_by_key, value->type, .other = key->type, .function = value->combine,
                 .relation = key->follows};
    sweep_user(spec);
    spec.primitive = &user_reduce_by_key;
    if (!on_standin())
        sweep_user(spec);
}

static void bindings(void)
{
    const user_item *item = &user_items[BYTES_12];
    cprim_function is_low = without_loops(item->is_low), follows = without_loops(item->follows);
    sweep_user_sizes((call){&user_select, item->type, .function = &is_low});
    sweep_user_sizes((call){&user_unique, item->type, .relation = &follows});
}

static const point points[] = {
    {"select", selections, 0},
    {"find", finds, 0},
    {"partition in two and in three", partitions, 0},
    {"unique and run-length encode", runs, 0},
    {"sums by keys that a user compares", sums_by_key, 0},
    {"a user's operator and equality together", operators_by_key, 0},
    {"functions without loops, as bindings give them", bindings, CPU_ONLY},
};
TEST_MAIN(points, FUNCTIONS)
