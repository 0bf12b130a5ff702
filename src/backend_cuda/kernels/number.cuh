/* Conversions and operators. An integer is held as unsigned bits, and its sign is known at run time. */
#ifndef CPRIM_KERNELS_NUMBER_CUH
#define CPRIM_KERNELS_NUMBER_CUH

#include "backend_cuda/kernels/kernel.cuh"

/* An item as arithmetic sees it: itself, or f32 for the two half types. */
template <typename T>
CPRIM_DEVICE T widen(T item)
{
    return item;
}

CPRIM_DEVICE float widen(cprim_f16 item)
{
    return cprim_widen_f16(item);
}

CPRIM_DEVICE float widen(cprim_bf16 item)
{
    return cprim_widen_bf16(item);
}

template <typename T>
using value_of = decltype(widen(T()));

template <typename T>
constexpr bool is_float = (value_of<T>)0.5 != 0;

template <typename Out, typename Value>
CPRIM_DEVICE Out narrow(Value value)
{
    return (Out)value;
}

template <>
CPRIM_DEVICE cprim_f16 narrow<cprim_f16, float>(float value)
{
    return cprim_narrow_f16(value);
}

template <>
CPRIM_DEVICE cprim_bf16 narrow<cprim_bf16, float>(float value)
{
    return cprim_narrow_bf16(value);
}

/* And, or or xor, without a branch. */
template <typename Bits>
CPRIM_DEVICE Bits bitwise(unsigned op, Bits a, Bits b)
{
    const Bits where_both = op == CPRIM_XOR ? 0 : (Bits)-1, where_one = op == CPRIM_AND ? 0 : (Bits)-1;
    return (a & b & where_both) | ((a ^ b) & where_one);
}

/* The operators on Value, which is float, double or an unsigned integer. */
template <typename Value>
struct arithmetic {
    bool is_signed;

    CPRIM_DEVICE explicit arithmetic(cprim_type out_type) : is_signed(cprim_is_signed_integer(out_type)) {}

    CPRIM_DEVICE Value sign() const { return is_signed ? (Value)sign_of<Value> : 0; }

    template <typename From>
    CPRIM_DEVICE Value convert(From from) const
    {
        if constexpr (is_float<Value> || !is_float<From>) {
            return (Value)from;
        } else {
            /* The limits are powers of two, which every float type holds exactly. */
            From half_range = (From)sign_of<Value>;
            if (from >= (is_signed ? half_range : 2 * half_range))
                return (Value)~sign();
            if (from <= (is_signed ? -half_range : 0))
                return sign();
            Value magnitude = from == from ? (Value)(key_for<Value>)(from < 0 ? -from : from) : 0;
            return from < 0 ? (Value)-magnitude : magnitude;
        }
    }

    CPRIM_DEVICE bool is_negative(Value a) const
    {
        if constexpr (is_float<Value>) {
            return cprim_words<Value>(a).words[sizeof a / 4 - 1] >> 31;
        } else {
            return a & sign();
        }
    }

    CPRIM_DEVICE Value absolute(Value a) const { return is_negative(a) ? (Value)-a : a; }

    CPRIM_DEVICE Value extremum(bool lowest, Value a, Value b) const
    {
        if constexpr (is_float<Value>)
            return a != a || (lowest ? a < b : a > b) || (a == b && is_negative(a) == lowest) ? a : b;
        else
            return ((a ^ sign()) < (b ^ sign())) == lowest ? a : b;
    }

    CPRIM_DEVICE Value divide(Value a, Value b) const
    {
        if constexpr (is_float<Value>) {
            return a / b;
        } else {
            Value quotient = b == 0 ? 0 : absolute(a) / absolute(b);
            return is_negative(a ^ b) ? (Value)-quotient : quotient;
        }
    }

    /* The associative operators. */
    CPRIM_DEVICE Value combine(unsigned op, Value a, Value b) const
    {
        if (op == CPRIM_SUM)
            return (Value)(a + b);
        if (op == CPRIM_MIN || op == CPRIM_MAX)
            return extremum(op == CPRIM_MIN, a, b);
        if constexpr (is_float<Value>) {
            return a * b;
        } else {
            return op == CPRIM_PRODUCT ? (Value)((key_for<Value>)a * b) : bitwise(op, a, b);
        }
    }
};

/* A source reads packets of an input in two steps, so that several loads can be in flight before the first
 * is used: load fetches, and convert gives values. */
struct any_number;

template <typename In>
struct source {
    static constexpr bool IS_TYPED = true;
    static constexpr int MOST_ITEMS = 16 / sizeof(In); /* in a packet */
    bool is_signed;

    CPRIM_DEVICE explicit source(cprim_type type) : is_signed(cprim_is_signed_integer(type)) {}

    CPRIM_DEVICE unsigned size() const { return sizeof(In); }

    template <int N>
    using loaded = cprim_packet<In, N>;

    template <int N, bool ALIGNED = false, cprim_cache_hint HINT = CPRIM_CACHED>
    CPRIM_DEVICE loaded<N> load(const char *from) const
    {
        return ALIGNED ? cprim_load_aligned_packet<N, HINT>((const In *)from)
                       : cprim_load_packet<N>((const In *)from);
    }

    /* Reads only the first count items. */
    template <int N>
    CPRIM_DEVICE loaded<N> load_first(const char *from, int count) const
    {
        return count >= N ? load<N>(from) : cprim_load_partial_packet<N>((const In *)from, count);
    }

    /* For results of type Out, which is of the same kind and at least as wide. */
    template <typename Out, typename Value, int N>
    CPRIM_DEVICE void convert(const arithmetic<Value> &, const loaded<N> &packet, Value (&values)[N]) const
    {
        CPRIM_UNROLL
        for (int i = 0; i < N; i++) {
            values[i] = (Value)widen(packet.get(i));
            if constexpr (!is_float<In> && sizeof(In) < sizeof(Out)) {
                In sign = is_signed ? sign_of<In> : 0;
                values[i] = (Value)(packet.get(i) ^ sign) - sign;
            }
        }
    }
};

/* An input whose type is known only at run time. It branches once for each packet. */
template <>
struct source<any_number> {
    static constexpr bool IS_TYPED = false;
    static constexpr int MOST_ITEMS = 4;
    unsigned type, item_bytes;

    CPRIM_DEVICE explicit source(cprim_type of) : type((unsigned)of), item_bytes((unsigned)cprim_size_of(of))
    {
    }

    CPRIM_DEVICE unsigned size() const { return item_bytes; }

    template <int N>
    struct loaded {
        uint64_t bits[N];
    };

    template <typename Bits, int N>
    static CPRIM_DEVICE void load_as(loaded<N> &packet, const char *from, int count)
    {
        CPRIM_UNROLL
        for (int i = 0; i < N; i++)
            packet.bits[i] = i < count ? ((const Bits *)from)[i] : 0;
    }

    template <int N>
    CPRIM_DEVICE loaded<N> load_first(const char *from, int count) const
    {
        loaded<N> packet;
        if (item_bytes == 4)
            load_as<uint32_t>(packet, from, count);
        else if (item_bytes == 8)
            load_as<uint64_t>(packet, from, count);
        else if (item_bytes == 2)
            load_as<uint16_t>(packet, from, count);
        else
            load_as<uint8_t>(packet, from, count);
        return packet;
    }

    template <int N, bool ALIGNED = false, cprim_cache_hint HINT = CPRIM_CACHED>
    CPRIM_DEVICE loaded<N> load(const char *from) const
    {
        return load_first<N>(from, N);
    }

    template <typename Out, typename Value, int N>
    CPRIM_DEVICE void convert(const arithmetic<Value> &math, const loaded<N> &packet,
                              Value (&values)[N]) const
    {
        auto each = [&](auto from) {
            CPRIM_UNROLL
            for (int i = 0; i < N; i++)
                values[i] = math.convert(from(packet.bits[i]));
        };
        if (type < CPRIM_F16) {
            uint64_t sign = cprim_is_signed_integer(type) ? (uint64_t)1 << (8 * item_bytes - 1) : 0;
            if (is_float<Value> && type == CPRIM_U64)
                each([](uint64_t bits) { return bits; });
            else
                each([=](uint64_t bits) { return (int64_t)((bits ^ sign) - sign); });
        } else if (type == CPRIM_F64) {
            each([](uint64_t bits) { return from_bits<double>(bits); });
        } else {
            each([&](uint64_t bits) {
                return type == CPRIM_F32   ? from_bits<float>(bits)
                       : type == CPRIM_F16 ? widen(from_bits<cprim_f16>(bits))
                                           : widen(from_bits<cprim_bf16>(bits));
            });
        }
    }
};

/* The items that a lane turns into one packet of output. */
template <typename Source, typename Out>
constexpr int output_packet_items =
    Source::MOST_ITEMS < 16 / sizeof(Out) ? Source::MOST_ITEMS : 16 / sizeof(Out);

#endif
