/* A call, described once. Checks, routing, staging, verify mode and the backends all work from this. */
#ifndef CPRIM_CORE_CALL_H
#define CPRIM_CORE_CALL_H

#include <cprim/function.h>

#include "core/compact_view.h"
#include "core/length_view.h"
#include "core/live.h"
#include "core/order.h"
#include "core/scalar.h"
#include "core/segment_view.h"

/* X(function's name, family): a family is one entry of the backend vtable. */
#define CPRIM_PRIMITIVES(X)                                                                                  \
    X(reduce, REDUCE)                                                                                        \
    X(argmin, REDUCE)                                                                                        \
    X(argmax, REDUCE)                                                                                        \
    X(segmented_reduce, REDUCE)                                                                              \
    X(segmented_argmin, REDUCE)                                                                              \
    X(segmented_argmax, REDUCE)                                                                              \
    X(reduce_by_key, BY_KEY)                                                                                 \
    X(scan_by_key, BY_KEY)                                                                                   \
    X(segmented_scan, BY_KEY)                                                                                \
    X(inclusive_scan, SCAN)                                                                                  \
    X(exclusive_scan, SCAN)                                                                                  \
    X(adjacent_difference, ADJACENT_DIFFERENCE)                                                              \
    X(sort, SORT)                                                                                            \
    X(sort_pairs, SORT)                                                                                      \
    X(argsort, SORT)                                                                                         \
    X(segmented_sort, SORT)                                                                                  \
    X(segmented_sort_pairs, SORT)                                                                            \
    X(segmented_argsort, SORT)                                                                               \
    X(topk, TOPK)                                                                                            \
    X(topk_pairs, TOPK)                                                                                      \
    X(segmented_topk, TOPK)                                                                                  \
    X(segmented_topk_pairs, TOPK)                                                                            \
    X(merge, MERGE)                                                                                          \
    X(merge_pairs, MERGE)                                                                                    \
    X(lower_bound, SEARCH)                                                                                   \
    X(upper_bound, SEARCH)                                                                                   \
    X(segmented_lower_bound, SEARCH)                                                                         \
    X(segmented_upper_bound, SEARCH)                                                                         \
    X(select, SELECT)                                                                                        \
    X(partition, SELECT)                                                                                     \
    X(partition3, SELECT)                                                                                    \
    X(unique, SELECT)                                                                                        \
    X(unique_by_key, SELECT)                                                                                 \
    X(run_length_encode, RUN_LENGTH)                                                                         \
    X(find, FIND)                                                                                            \
    X(histogram_even, HISTOGRAM)                                                                             \
    X(histogram_edges, HISTOGRAM)                                                                            \
    X(run_length_decode, DECODE)                                                                             \
    X(batch_copy, BATCH_COPY)                                                                                \
    X(transform, TRANSFORM)                                                                                  \
    X(fill, FILL)                                                                                            \
    X(iota, IOTA)                                                                                            \
    X(copy, GATHER) /* under a live count that only the GPU reads: no indices */                             \
    X(gather, GATHER)                                                                                        \
    X(scatter, SCATTER)

#define CPRIM_PRIMITIVE_ENUMERATOR(name, family) CPRIM_CALL_##name,
typedef enum cprim_primitive { CPRIM_PRIMITIVES(CPRIM_PRIMITIVE_ENUMERATOR) } cprim_primitive;

typedef enum cprim_family {
    CPRIM_FAMILY_REDUCE,
    CPRIM_FAMILY_BY_KEY,
    CPRIM_FAMILY_SCAN,
    CPRIM_FAMILY_ADJACENT_DIFFERENCE,
    CPRIM_FAMILY_SORT,
    CPRIM_FAMILY_TOPK,
    CPRIM_FAMILY_MERGE,
    CPRIM_FAMILY_SEARCH,
    CPRIM_FAMILY_SELECT,
    CPRIM_FAMILY_RUN_LENGTH,
    CPRIM_FAMILY_FIND,
    CPRIM_FAMILY_HISTOGRAM,
    CPRIM_FAMILY_DECODE,
    CPRIM_FAMILY_BATCH_COPY,
    CPRIM_FAMILY_TRANSFORM,
    CPRIM_FAMILY_FILL,
    CPRIM_FAMILY_IOTA,
    CPRIM_FAMILY_GATHER,
    CPRIM_FAMILY_SCATTER,
    CPRIM_FAMILY_COUNT
} cprim_family;

/* What an operand is to its call. */
typedef enum cprim_role {
    CPRIM_ROLE_IN,
    CPRIM_ROLE_IN_B,
    CPRIM_ROLE_VALUES,
    CPRIM_ROLE_VALUES_B,
    CPRIM_ROLE_INDICES,
    CPRIM_ROLE_OFFSETS,
    CPRIM_ROLE_ENDS,
    CPRIM_ROLE_OFFSETS_B, /* the segments of IN_B */
    CPRIM_ROLE_ENDS_B,
    CPRIM_ROLE_LENGTHS, /* of runs or buffers */
    CPRIM_ROLE_INITIAL,
    CPRIM_ROLE_CONDITION, /* flags, or the value to compare with */
    CPRIM_ROLE_CONDITION_B,
    CPRIM_ROLE_KEYS,     /* whose runs divide the input */
    CPRIM_ROLE_ARGUMENT, /* the first of the computed input's */
    CPRIM_ROLE_LAST_ARGUMENT = CPRIM_ROLE_ARGUMENT + CPRIM_MOST_PARAMETERS - 1,
    CPRIM_ROLE_LIVE,
    CPRIM_ROLE_LIVE_B,
    CPRIM_ROLE_OUT,   /* outputs come last */
    CPRIM_ROLE_OUT_B, /* the further parts of a partition */
    CPRIM_ROLE_OUT_C,
    CPRIM_ROLE_OUT_KEYS,
    CPRIM_ROLE_OUT_COUNT,
    CPRIM_ROLE_OUT_VALUES,
    CPRIM_ROLE_OUT_INDICES,
    CPRIM_ROLE_COUNT,
    /* A histogram's names for roles that it does not otherwise use. */
    CPRIM_ROLE_EDGES = CPRIM_ROLE_IN_B,
    CPRIM_ROLE_LOW = CPRIM_ROLE_CONDITION,
    CPRIM_ROLE_HIGH = CPRIM_ROLE_CONDITION_B
} cprim_role;

/* A set of roles. */
typedef unsigned cprim_roles;
#define CPRIM_BIT(role) (1U << (role))
#define CPRIM_ROLE(name) CPRIM_BIT(CPRIM_ROLE_##name)
#define CPRIM_WORK CPRIM_BIT(CPRIM_ROLE_COUNT) /* among a live count's followers: the call's own count */
#define CPRIM_OUTPUT_ROLES (CPRIM_BIT(CPRIM_ROLE_COUNT) - CPRIM_BIT(CPRIM_ROLE_OUT))
#define CPRIM_FOR_EACH_ROLE(role, set)                                                                       \
    for (unsigned role##s_left = (set), role;                                                                \
         role##s_left && ((role) = (unsigned)__builtin_ctz(role##s_left), true);                             \
         role##s_left &= role##s_left - 1)

/* What a user's function is to its call. */
typedef enum cprim_duty {
    CPRIM_DUTY_OP,   /* an operator or a map */
    CPRIM_DUTY_TEST, /* the predicate of CONDITION */
    CPRIM_DUTY_TEST_B,
    CPRIM_DUTY_ORDER, /* a comparator or an equality */
    CPRIM_DUTY_INPUT,
    CPRIM_DUTY_COUNT
} cprim_duty;

/* A set of duties. */
typedef unsigned cprim_duties;
#define CPRIM_DUTY(name) CPRIM_BIT(CPRIM_DUTY_##name)
#define CPRIM_ARGUMENT_ROLES (2 * CPRIM_ROLE(LAST_ARGUMENT) - CPRIM_ROLE(ARGUMENT))

static inline unsigned cprim_parameter_count(const cprim_function *function)
{
    unsigned count = 0;
    while (count < CPRIM_MOST_PARAMETERS && function->parameters[count].type != CPRIM_NO_TYPE)
        count++;
    return count;
}

typedef struct cprim_operand {
    const char *name; /* as the header calls it */
    void *data;
    uint64_t count; /* of an output: the items that the call writes, or at most may write */
    cprim_type type;
} cprim_operand;

typedef struct cprim_call {
    cprim_primitive primitive;
    cprim_op op;
    uint64_t count; /* the units of work, such as items or results. With none, no backend runs. */

    cprim_roles present;
    cprim_roles scalars; /* one-item inputs that may go by value */
    /* Scalars in host memory, which the backend reads during the call. They have at most 8 bytes, but up to
     * CPRIM_MOST_USER_BYTES if a user's function takes them: a kernel gets those among its arguments. */
    cprim_roles by_value;
    cprim_roles partial;                      /* outputs of which some items may be left untouched */
    cprim_role may_replace[CPRIM_ROLE_COUNT]; /* for an input: the output that may lie on top of it, or 0 */
    cprim_roles followers[2]; /* of LIVE and LIVE_B: these inputs may carry it, and all shrink with it */

    bool segmented, exclusive, right, descending, absolute_indices, unsorted, with_total, repeats_only;
    uint8_t tests[2];           /* of CONDITION and CONDITION_B */
    uint8_t begin_bit, end_bit; /* of a sort's keys */
    uint8_t channels, active_channels;
    bool one_based; /* see one_based.h */
    bool closed;    /* a histogram's last bin */
    uint64_t segment_count;
    uint64_t row_length, row_pitch, row_length_b, row_pitch_b;
    uint64_t item_bytes; /* that the lengths of a batch copy count */
    uint64_t k;

    const cprim_function *functions[CPRIM_DUTY_COUNT];
    cprim_duties duties; /* those that have a function */
    /* The input, if any, that CPRIM_DUTY_INPUT computes. It has no data. Parameter i is the operand ARGUMENT
     * + i: an array, or a scalar, which like any other may lie on the device. */
    cprim_roles computed;
    /* A user's operator with no initial value: INITIAL is absent, or is the identity and this is set. The
     * identity is then the result of no items, and the operator must never see it. */
    bool initial_is_identity;

    cprim_operand operands[CPRIM_ROLE_COUNT];
} cprim_call;

static inline bool cprim_has(const cprim_call *call, cprim_role role)
{
    return call->present & CPRIM_BIT(role);
}

static inline size_t cprim_operand_bytes(const cprim_operand *operand)
{
    return operand->count * cprim_size_of(operand->type);
}

static inline size_t cprim_key_bytes(const cprim_call *call)
{
    return cprim_size_of(call->operands[CPRIM_ROLE_IN].type);
}

/* LIVE or LIVE_B, whichever an array would follow; or 0. */
static inline cprim_role cprim_live_role_of(const cprim_call *call, cprim_role array)
{
    return call->followers[0] & CPRIM_BIT(array)   ? CPRIM_ROLE_LIVE
           : call->followers[1] & CPRIM_BIT(array) ? CPRIM_ROLE_LIVE_B
                                                   : 0;
}

#define CPRIM_LIVE_ROLES (CPRIM_ROLE(LIVE) | CPRIM_ROLE(LIVE_B))

const char *cprim_primitive_name(cprim_primitive primitive);
cprim_family cprim_family_of(cprim_primitive primitive);

/* Views of a call that backends share. A whole array is one row. */
cprim_length cprim_view_length(const cprim_call *call, cprim_role input);
cprim_segment_view cprim_view_segments(const cprim_call *call);
cprim_segment_view cprim_view_segments_b(const cprim_call *call);
cprim_length_view cprim_view_lengths(const cprim_call *call);
cprim_index_output cprim_view_index_output(const cprim_call *call);
cprim_count_output cprim_view_count_output(const cprim_call *call, cprim_role role);
struct cprim_bin_rule;
void cprim_view_bins(const cprim_call *call,
                     struct cprim_bin_rule *rule); /* even bins still lack their bounds */
cprim_order
cprim_view_order(const cprim_call *call); /* of a sort or a top-k; with zero_gap, for cprim_distinct_key */

#endif
