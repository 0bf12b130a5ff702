/* Functions that users write, as the library sees them. Bindings fill these structs in; C programs use the
 * macros of <cprim/define.h>. Include <cprim/cprim.h>. */
#ifndef CPRIM_FUNCTION_H
#define CPRIM_FUNCTION_H

#include <cprim/runtime.h>

/** C source text that defines some functions, and the types and helpers that they need. */
typedef struct cprim_code {
    const char *text;
    const char *file; /**< where it was written, for messages; or NULL */
    uint32_t line;
} cprim_code;

typedef enum cprim_function_kind {
    CPRIM_KIND_OPERATOR = 1, /**< T f(T, T), associative, with an identity */
    CPRIM_KIND_PREDICATE,    /**< bool f(T) */
    CPRIM_KIND_COMPARATOR, /**< bool f(T, T): whether the first goes before the second, a strict weak order */
    CPRIM_KIND_EQUALITY,   /**< bool f(T, T): whether an item continues the run of the one before it, which
                              comes first */
    CPRIM_KIND_MAP,        /**< R f(A), or R f(A, B) */
    CPRIM_KIND_INPUT       /**< R f(uint64_t index, ...), whose further parameters are arrays and values */
} cprim_function_kind;

enum {
    CPRIM_MOST_PARAMETERS = 6,
    CPRIM_MOST_USER_BYTES = 128, /**< of an item that a function takes or returns */
    CPRIM_MOST_USER_ALIGNMENT = 16
};

typedef struct cprim_parameter {
    cprim_type type; /**< a number type, or CPRIM_OPAQUE for a struct; CPRIM_NO_TYPE ends a list */
    uint32_t alignment;
    bool is_array; /**< a computed input takes a pointer to const items of this type */
} cprim_parameter;

typedef struct cprim_function {
    cprim_function_kind kind;
    const char *name; /**< in code's text */
    const cprim_code *code;
    cprim_parameter result;
    cprim_parameter parameters[CPRIM_MOST_PARAMETERS]; /**< not counting a computed input's index */
    const void *identity;                              /**< of an operator */
    /** The function on the host. Each argument points at its value, or is the array itself. A computed
     * input's index comes first. Several threads may call it at once. */
    void (*call)(void *result, const void *const *arguments);
    const struct cprim_host_loops *loops; /**< the macros' loops, with the function inlined; or NULL */
    void (*clear_padding)(void *result);  /**< zeroes a struct's padding, for verify mode; or NULL */
    uint64_t reserved[3];
} cprim_function;

/** A computed input's function with its arguments: an array for each array, and one item for each value. */
typedef struct cprim_computation {
    const cprim_function *function;
    cprim_in arguments[CPRIM_MOST_PARAMETERS];
} cprim_computation;

/** The input whose item i is the function of i and the arguments. A call takes at most one. */
static inline cprim_in cprim_computed(const cprim_computation *computation, uint64_t count)
{
    cprim_in in = cprim_make_in(NULL, count, CPRIM_NO_TYPE);
    if (computation && computation->function)
        in.type = computation->function->result.type;
    in.computation = computation;
    return in;
}

/** Those items for which a predicate holds. */
static inline cprim_condition cprim_satisfying(const cprim_function *predicate)
{
    cprim_condition condition = {CPRIM_SATISFYING, CPRIM_NO_IN, predicate};
    return condition;
}

#endif
