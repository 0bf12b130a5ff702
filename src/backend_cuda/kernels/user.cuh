/* Users' functions, as kernels see them. A program that is compiled at run time defines user_op, user_test,
 * user_test_b, user_order and user_input from these templates, for a kernel to take as template arguments. */
#ifndef CPRIM_KERNELS_USER_CUH
#define CPRIM_KERNELS_USER_CUH

#include "backend_cuda/kernels/kernel.cuh"
#include "backend_cuda/kernels/user_args.h"

template <typename A, typename B>
constexpr bool is_same = false;
template <typename A>
constexpr bool is_same<A, A> = true;

/* Two pieces of code each have their own definition of a struct that they share. */
template <typename To, typename From>
CPRIM_DEVICE To by_bits(const From &from)
{
    static_assert(sizeof(To) == sizeof(From), "the items differ in size");
    if constexpr (is_same<To, From>) {
        return from;
    } else {
        const union {
            From given;
            To wanted;
        } both = {from};
        return both.wanted;
    }
}

/* The item at data, or else the one that came by value. */
template <typename T>
CPRIM_DEVICE T scalar_of(const void *data, const uint32_t *words)
{
    if (data)
        return *(const T *)data;
    cprim_words<T> item;
    CPRIM_UNROLL
    for (int word = 0; word < item.COUNT; word++)
        item.words[word] = words[word];
    return item.value;
}

template <typename T>
CPRIM_DEVICE T scalar_of(const cprim_user_arg &input)
{
    return scalar_of<T>(input.data, input.words);
}

/* One cprim_parameter. */
template <cprim_type TYPE, size_t BYTES, size_t ALIGNMENT, bool IS_ARRAY>
struct declared {
    template <typename T>
    static constexpr bool IS_LIKE =
        sizeof(T) == BYTES && alignof(T) <= ALIGNMENT &&
        (TYPE > CPRIM_F64 || (TYPE >= CPRIM_F32) == (is_same<T, float> || is_same<T, double>));

    template <typename T>
    static constexpr bool fits(const T *)
    {
        return !IS_ARRAY && IS_LIKE<T>;
    }

    template <typename T>
    static constexpr bool fits(const T *const *)
    {
        return IS_ARRAY && IS_LIKE<T>;
    }
};

/* What a predicate, a comparator or an equality returns: as in C, anything that is true or false. */
struct declared_truth {
    static constexpr bool fits(const void *) { return true; }
};

template <typename Function, typename... Declared>
constexpr bool is_as_declared = false;

template <typename R, typename... P, typename DeclaredResult, typename... Declared>
constexpr bool is_as_declared<R (*)(P...), DeclaredResult, Declared...> = [] {
    if constexpr (sizeof...(P) == sizeof...(Declared))
        return (DeclaredResult::fits((const R *)nullptr) && ... && Declared::fits((const P *)nullptr));
    return false;
}();

template <typename A, typename B = void, typename...>
struct first_two {
    typedef A First;
    typedef B Second;
};

/* Has the types Result, First and Second, which is void for a function of one parameter. */
template <auto FUNCTION>
struct user_function;

template <typename R, typename... P, R (*FUNCTION)(P...)>
struct user_function<FUNCTION> : first_two<P...> {
    typedef R Result;

    /* Takes any items of the right sizes. */
    template <typename... Items>
    static CPRIM_DEVICE R call(const Items &...items)
    {
        return FUNCTION(by_bits<P>(items)...);
    }
};

template <typename P>
constexpr bool is_array = false;
template <typename T>
constexpr bool is_array<T *> = true;

template <typename... P>
struct argument_list {
    CPRIM_DEVICE argument_list(const void *const *, const uint32_t *) {}

    template <auto FUNCTION, typename... Earlier>
    CPRIM_DEVICE auto pass(const Earlier &...earlier) const
    {
        return FUNCTION(earlier...);
    }
};

template <typename P, typename... Later>
struct argument_list<P, Later...> {
    P argument;
    argument_list<Later...> later;

    CPRIM_DEVICE argument_list(const void *const *data, const uint32_t *words)
        : later(data + 1, words + (is_array<P> ? 0 : cprim_words<P>::COUNT))
    {
        if constexpr (is_array<P>)
            argument = (P)*data;
        else
            argument = scalar_of<P>(*data, words);
    }

    template <auto FUNCTION, typename... Earlier>
    CPRIM_DEVICE auto pass(const Earlier &...earlier) const
    {
        return later.template pass<FUNCTION>(earlier..., argument);
    }
};

/* A computed input. Making one fetches its values, so make it once, outside any loop. */
template <auto FUNCTION>
struct user_computation;

template <typename R, typename Index, typename... P, R (*FUNCTION)(Index, P...)>
struct user_computation<FUNCTION> {
    typedef R Result;
    argument_list<P...> arguments;

    CPRIM_DEVICE explicit user_computation(const cprim_computation_arg &arg) : arguments(arg.data, arg.words)
    {
    }

    CPRIM_DEVICE R at(uint64_t index) const { return arguments.template pass<FUNCTION>(index); }
};

#endif
