/* Macros that define a user's functions once, in C, for every backend. They go at file scope.
 *
 *     CPRIM_CODE(maps,
 *         typedef struct { float a, b; } affine;
 *         static affine compose(affine f, affine g) { affine h = {f.a * g.a, f.b * g.a + g.b}; return h; }
 *     );
 *     CPRIM_OPERATOR(maps, compose, affine, {1, 0});
 *
 * CPRIM_FUNCTION(compose) is then a const cprim_function *. A function whose signature is not exactly the
 * declared one does not compile. */
#ifndef CPRIM_DEFINE_H
#define CPRIM_DEFINE_H

#include <cprim/cprim.h>
#include <cprim/host_loops.h>

/** Compiles its text here, and keeps it for the GPU as the cprim_code called name. The GPU sees nothing else
 * of the program: no macro, type or function from outside the text. */
#define CPRIM_CODE(name, ...)                                                                                \
    __VA_ARGS__                                                                                              \
    __extension__ static const cprim_code name = {#__VA_ARGS__, __FILE__, __LINE__}

/** T name(T, T), which must be associative. What follows T initialises its identity. */
#define CPRIM_OPERATOR(code, name, T, ...)                                                                   \
    static const T cprim_identity_of_##name = __VA_ARGS__;                                                   \
    CPRIM_PREPARE_(name, T, T, T, CPRIM_VALUE(T), CPRIM_NOTHING_)                                            \
    CPRIM_TWO_LOOPS_(name, map)                                                                              \
    CPRIM_TWO_LOOPS_(name, fold)                                                                             \
    CPRIM_LOOP_(name, scan, scan, )                                                                          \
    CPRIM_LOOPS_(name, CPRIM_BOTH_(name, map), {NULL}, CPRIM_BOTH_(name, fold), cprim_scan_with_##name,      \
                 NULL, NULL, NULL)                                                                           \
    CPRIM_DESCRIBE_(code, name, OPERATOR, &cprim_identity_of_##name, T, CPRIM_VALUE(T), CPRIM_VALUE(T),      \
                    CPRIM_NOTHING_)

/** bool name(T). */
#define CPRIM_PREDICATE(code, name, T) CPRIM_MAPPING_(code, name, PREDICATE, bool, T, T, (NONE, T))

/** bool name(T a, T b): whether a goes before b. It must be a strict weak order. */
#define CPRIM_COMPARATOR(code, name, T)                                                                      \
    CPRIM_PREPARE_(name, bool, T, T, CPRIM_VALUE(T), CPRIM_NOTHING_)                                         \
    CPRIM_LOOP_(name, sort, sort, )                                                                          \
    CPRIM_LOOP_(name, merge, merge, )                                                                        \
    CPRIM_LOOP_(name, search, search, )                                                                      \
    CPRIM_LOOPS_(name, {NULL}, {NULL}, {NULL}, NULL, cprim_sort_with_##name, cprim_merge_with_##name,        \
                 cprim_search_with_##name)                                                                   \
    CPRIM_DESCRIBE_(code, name, COMPARATOR, NULL, bool, CPRIM_VALUE(T), CPRIM_VALUE(T), CPRIM_NOTHING_)

/** bool name(T previous, T item): whether item continues the run of the item just before it. */
#define CPRIM_EQUALITY(code, name, T) CPRIM_MAPPING_(code, name, EQUALITY, bool, T, T, CPRIM_VALUE(T))

/** CPRIM_MAP(code, name, R, A) for R name(A), and CPRIM_MAP(code, name, R, A, B) for R name(A, B). */
#define CPRIM_MAP(code, name, R, ...)                                                                        \
    CPRIM_THIRD_(__VA_ARGS__, CPRIM_MAP_OF_TWO_, CPRIM_MAP_OF_ONE_, )(code, name, R, __VA_ARGS__)

/** CPRIM_INPUT(code, name, R, ...) for R name(uint64_t index, ...), with up to six further parameters. */
#define CPRIM_INPUT(code, name, ...) CPRIM_INPUT_(code, name, __VA_ARGS__, CPRIM_NOTHING_)
#define CPRIM_ARRAY(T) (ARRAY, T) /**< a parameter const T * */
#define CPRIM_VALUE(T) (VALUE, T) /**< a parameter T */

#define CPRIM_FUNCTION(name) (&cprim_function_of_##name)

/** Describe count structs at a typed pointer. */
#define CPRIM_IN_STRUCTS(pointer, count) cprim_make_in(pointer, count, CPRIM_OPAQUE(sizeof *(pointer)))
#define CPRIM_OUT_STRUCTS(pointer, count) cprim_make_out(pointer, count, CPRIM_OPAQUE(sizeof *(pointer)))

/* ---- The rest is how they work. ---- */

#ifdef __cplusplus
extern "C++" template <class T>
constexpr cprim_type cprim_type_or_opaque(const T *)
{
    return CPRIM_OPAQUE(sizeof(T));
}
#define CPRIM_NUMBER_OVERLOAD_(c_type, type)                                                                 \
    extern "C++" constexpr cprim_type cprim_type_or_opaque(const c_type *)                                   \
    {                                                                                                        \
        return (type);                                                                                       \
    }
CPRIM_C_TYPES(CPRIM_NUMBER_OVERLOAD_)
#define CPRIM_TYPE_(T) cprim_type_or_opaque(static_cast<T const *>(nullptr))
#define CPRIM_CHECK_SIGNATURE_(name, pointer) static_assert(sizeof(static_cast<pointer>(name)) > 0, #name);
#else
#define CPRIM_TYPE_(T)                                                                                       \
    ((cprim_type) _Generic(*(T *)0 CPRIM_C_TYPES(CPRIM_TYPE_ASSOCIATION), default: CPRIM_OPAQUE(sizeof(T))))
#define CPRIM_CHECK_SIGNATURE_(name, pointer)                                                                \
    _Static_assert(_Generic(&name, pointer: 1, default: 0), #name " does not have the declared "             \
                                                                  "signature");
#endif

/* A parameter is a pair (form, type). Lists of them are padded to a fixed length. */
#define CPRIM_NOTHING_ (NONE, char), (NONE, char), (NONE, char), (NONE, char), (NONE, char), (NONE, char), ~
#define CPRIM_THIRD_(a, b, c, ...) c
#define CPRIM_OPEN_(form, T) form, T
#define CPRIM_BY_FORM_(what, i, form, T) CPRIM_##what##_##form##_(i, T)
#define CPRIM_EXPANDED_(macro, ...) macro(__VA_ARGS__)
#define CPRIM_ONE_(what, i, pair) CPRIM_EXPANDED_(CPRIM_BY_FORM_, what, i, CPRIM_OPEN_ pair)
#define CPRIM_SIX_(what, a, b, c, d, e, f, ...)                                                              \
    CPRIM_ONE_(what, 1, a)                                                                                   \
    CPRIM_ONE_(what, 2, b)                                                                                   \
    CPRIM_ONE_(what, 3, c) CPRIM_ONE_(what, 4, d) CPRIM_ONE_(what, 5, e) CPRIM_ONE_(what, 6, f)

/* The way to an item that may lie in memory of any type. */
#define CPRIM_BOX_(box, T)                                                                                   \
    struct __attribute__((may_alias)) box {                                                                  \
        T cprim_item;                                                                                        \
    };

#define CPRIM_SIGN_NONE_(i, T)
#define CPRIM_SIGN_VALUE_(i, T) , T
#define CPRIM_SIGN_ARRAY_(i, T) , T const *
#define CPRIM_FETCH_NONE_(i, T)
#define CPRIM_FETCH_VALUE_(i, T)                                                                             \
    CPRIM_BOX_(cprim_box_##i, T)                                                                             \
    T cprim_##i = ((const struct cprim_box_##i *)cprim_arguments[i])->cprim_item;
#define CPRIM_FETCH_ARRAY_(i, T) T const *cprim_##i = (T const *)cprim_arguments[i];
#define CPRIM_PASS_NONE_(i, T)
#define CPRIM_PASS_VALUE_(i, T) , cprim_##i
#define CPRIM_PASS_ARRAY_(i, T) , cprim_##i
#define CPRIM_LIST_NONE_(i, T) {CPRIM_NO_TYPE, 0, false},
#define CPRIM_LIST_VALUE_(i, T) {CPRIM_TYPE_(T), __alignof__(T), false},
#define CPRIM_LIST_ARRAY_(i, T) {CPRIM_TYPE_(T), __alignof__(T), true},

/* Only some compilers can say where a struct's padding is. */
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDACC__)
#define CPRIM_PADDING_CLEARER_(name, R)                                                                      \
    static void cprim_clear_padding_of_##name(void *cprim_item)                                              \
    {                                                                                                        \
        __builtin_clear_padding((R *)cprim_item);                                                            \
    }
#define CPRIM_CLEAR_PADDING_(name) cprim_clear_padding_of_##name
#endif
#endif
#ifndef CPRIM_CLEAR_PADDING_
#define CPRIM_PADDING_CLEARER_(name, R)
#define CPRIM_CLEAR_PADDING_(name) NULL
#endif

/* Defines the function's call, and what its loops know. Its first parameter is A, and the rest are pairs. */
#define CPRIM_PREPARE_(name, R, A, B, ...)                                                                   \
    typedef R (*cprim_signature_of_##name)(A CPRIM_SIX_(SIGN, __VA_ARGS__));                                 \
    CPRIM_CHECK_SIGNATURE_(name, cprim_signature_of_##name)                                                  \
    CPRIM_BOX_(cprim_box_of_##name, R)                                                                       \
    static inline void cprim_call_of_##name(void *cprim_to, const void *const *cprim_arguments)              \
    {                                                                                                        \
        CPRIM_FETCH_VALUE_(0, A)                                                                             \
        CPRIM_SIX_(FETCH, __VA_ARGS__)                                                                       \
        ((struct cprim_box_of_##name *)cprim_to)->cprim_item = name(cprim_0 CPRIM_SIX_(PASS, __VA_ARGS__));  \
    }                                                                                                        \
    static inline void *cprim_copy_of_##name(void *cprim_to, const void *cprim_from, size_t cprim_bytes)     \
    {                                                                                                        \
        (void)cprim_bytes;                                                                                   \
        ((struct cprim_box_of_##name *)cprim_to)->cprim_item =                                               \
            ((const struct cprim_box_of_##name *)cprim_from)->cprim_item;                                    \
        return cprim_to;                                                                                     \
    }                                                                                                        \
    CPRIM_PADDING_CLEARER_(name, R)                                                                          \
    static const cprim_host_function cprim_shape_of_##name = {                                               \
        cprim_call_of_##name,        cprim_copy_of_##name,      sizeof(R), sizeof(A), sizeof(B),             \
        CPRIM_TYPE_(R) <= CPRIM_U64, CPRIM_TYPE_(R) > CPRIM_F64};

/* At -O2, GCC leaves loops of unknown length as they are. */
#if defined(__OPTIMIZE__) && !defined(__clang__)
#define CPRIM_VECTORISED_ __attribute__((optimize("O3", "fp-contract=off")))
#else
#define CPRIM_VECTORISED_
#endif
/* Not AVX-512, which brings fused multiply-add and so could change results. */
#ifdef __x86_64__
#define CPRIM_WIDE_ __attribute__((target("avx2")))
#else
#define CPRIM_WIDE_
#endif

#define CPRIM_LOOP_(name, loop, copy, attributes)                                                            \
    CPRIM_VECTORISED_ attributes static void cprim_##copy##_with_##name(const cprim_host_function *cprim_f,  \
                                                                        const cprim_host_work *cprim_work)   \
    {                                                                                                        \
        (void)cprim_f;                                                                                       \
        cprim_host_##loop(cprim_shape_of_##name, *cprim_work);                                               \
    }
#define CPRIM_TWO_LOOPS_(name, loop)                                                                         \
    CPRIM_LOOP_(name, loop, loop, ) CPRIM_LOOP_(name, loop, wide_##loop, CPRIM_WIDE_)
#define CPRIM_BOTH_(name, loop) {cprim_##loop##_with_##name, cprim_wide_##loop##_with_##name}
#define CPRIM_LOOPS_(name, ...)                                                                              \
    static const cprim_host_loops cprim_loops_of_##name = {CPRIM_HOST_LOOPS_VERSION, __VA_ARGS__};

#define CPRIM_DESCRIBE_(code, name, kind, identity, R, ...)                                                  \
    __attribute__((unused)) static const cprim_function cprim_function_of_##name = {                         \
        CPRIM_KIND_##kind,                                                                                   \
        #name,                                                                                               \
        &code,                                                                                               \
        {CPRIM_TYPE_(R), __alignof__(R), false},                                                             \
        {CPRIM_SIX_(LIST, __VA_ARGS__)},                                                                     \
        identity,                                                                                            \
        cprim_call_of_##name,                                                                                \
        &cprim_loops_of_##name,                                                                              \
        CPRIM_CLEAR_PADDING_(name),                                                                          \
        {0}}

#define CPRIM_MAPPING_(code, name, kind, R, A, B, second)                                                    \
    CPRIM_PREPARE_(name, R, A, B, second, CPRIM_NOTHING_)                                                    \
    CPRIM_TWO_LOOPS_(name, map)                                                                              \
    CPRIM_LOOPS_(name, CPRIM_BOTH_(name, map), {NULL}, {NULL}, NULL, NULL, NULL, NULL)                       \
    CPRIM_DESCRIBE_(code, name, kind, NULL, R, CPRIM_VALUE(A), second, CPRIM_NOTHING_)
#define CPRIM_MAP_OF_ONE_(code, name, R, A) CPRIM_MAPPING_(code, name, MAP, R, A, A, (NONE, A))
#define CPRIM_MAP_OF_TWO_(code, name, R, A, B) CPRIM_MAPPING_(code, name, MAP, R, A, B, CPRIM_VALUE(B))

#define CPRIM_INPUT_(code, name, R, ...)                                                                     \
    CPRIM_PREPARE_(name, R, uint64_t, uint64_t, __VA_ARGS__)                                                 \
    CPRIM_TWO_LOOPS_(name, compute)                                                                          \
    CPRIM_LOOPS_(name, {NULL}, CPRIM_BOTH_(name, compute), {NULL}, NULL, NULL, NULL, NULL)                   \
    CPRIM_DESCRIBE_(code, name, INPUT, NULL, R, __VA_ARGS__)

#endif
