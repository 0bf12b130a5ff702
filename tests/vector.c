/* Holds the CPU backend's vector layer to plain loops. It is built once for each instruction set. */
#include <stdio.h>
#include <stdlib.h>

#include "backend_cpu/vector.h"

static unsigned failures;

static void expect(bool holds, size_t size, int line)
{
    if (!holds && failures++ < 5)
        printf("# line %d fails for lanes of %zu bytes\n", line, size);
}

#define EXPECT(condition) expect(condition, size, __LINE__)
#define LANE(v, i) lane_of(size, v, i)

__attribute__((noinline)) static uint64_t lane_of(size_t size, cprim_vector v, unsigned i)
{
    uint64_t bits = 0;
    memcpy(&bits, (char *)&v + i * size, size);
    return bits;
}

/* Few distinct bytes, so that lanes often tie. */
static cprim_vector random_vector(void)
{
    cprim_u8s bytes = {0};
    for (unsigned i = 0; i < CPRIM_VECTOR_BYTES; i++)
        bytes[i] = random() % 4 ? 1 : random();
    return (cprim_vector)bytes;
}

CPRIM_ALWAYS_INLINE void check_lanewise(size_t size, bool is_signed, cprim_vector a, cprim_vector b)
{
    uint64_t ones = UINT64_MAX >> (64 - 8 * size), flip = is_signed ? ones / 2 + 1 : 0;
    cprim_mask equal = 0, unequal = 0, less = 0, tops = 0;
    for (unsigned i = 0; i < cprim_lanes(size); i++) {
        uint64_t x = LANE(a, i), y = LANE(b, i);
        bool is_less = (x ^ flip) < (y ^ flip);
        equal |= (cprim_mask)(x == y) << i;
        unequal |= (cprim_mask)(x != y) << i;
        less |= (cprim_mask)is_less << i;
        tops |= x >> (8 * size - 1) << i;
        EXPECT(cprim_vector_lane(size, a, i) == x && LANE(cprim_vector_splat(size, x), i) == x);
        EXPECT(LANE(cprim_vector_add(size, a, b), i) == ((x + y) & ones));
        EXPECT(LANE(cprim_vector_subtract(size, a, b), i) == ((x - y) & ones));
        EXPECT(LANE(cprim_vector_min(size, is_signed, a, b), i) == (is_less ? x : y));
        EXPECT(LANE(cprim_vector_max(size, is_signed, a, b), i) == (is_less ? y : x));
    }
    EXPECT(cprim_mask_equal(size, a, b) == equal && cprim_mask_unequal(size, a, b) == unequal);
    EXPECT(cprim_mask_less(size, is_signed, a, b) == less && cprim_mask_of(size, a) == tops);
}

CPRIM_ALWAYS_INLINE void check_moves(size_t size, cprim_vector a, cprim_vector b)
{
    unsigned lanes = cprim_lanes(size), n = random() % (lanes + 1), kept = 0;
    cprim_mask mask =
        ((uint64_t)random() << 42 ^ (uint64_t)random() << 21 ^ random()) & cprim_mask_first(lanes);
    cprim_vector order = (random_vector() ^ cprim_vector_indices(size)) & cprim_vector_splat(size, lanes - 1);
    cprim_vector stored = b, streamed;
    cprim_vector_store_first(size, &stored, n, a);
    cprim_vector_stream(&streamed, a);
    cprim_vector_fence();
    for (unsigned i = 0; i < lanes; i++) {
        EXPECT(LANE(cprim_vector_indices(size), i) == i && LANE(streamed, i) == LANE(a, i));
        EXPECT(LANE(stored, i) == LANE(i < n ? a : b, i));
        EXPECT(LANE(cprim_vector_load_first(size, &a, n, b), i) == LANE(stored, i));
        EXPECT(LANE(cprim_vector_select(size, mask, a, b), i) == LANE(mask >> i & 1 ? a : b, i));
        EXPECT(LANE(cprim_vector_permute(size, a, order), i) == LANE(a, LANE(order, i)));
        EXPECT(LANE(cprim_vector_exchange(size, a, lanes - 1), i) == LANE(a, lanes - 1 - i));
        EXPECT(LANE(cprim_vector_splat_last(size, a), i) == LANE(a, lanes - 1));
        EXPECT(LANE(cprim_vector_shift_in(size, a, b, 1), i) == (i ? LANE(b, i - 1) : LANE(a, lanes - 1)));
        if (mask >> i & 1)
            EXPECT(LANE(cprim_vector_compress(size, mask, a), kept++) == LANE(a, i));
    }
    EXPECT(cprim_vector_store_compressed(size, &stored, mask, a) == kept);
}

CPRIM_ALWAYS_INLINE void check_size(size_t size)
{
    for (int round = 0; round < 2000; round++) {
        check_lanewise(size, round % 2, random_vector(), random_vector());
        check_moves(size, random_vector(), random_vector());
    }
}

__attribute__((noinline)) static void check_sizes(void)
{
    check_size(1);
    check_size(2);
    check_size(4);
    check_size(8);
}

int main(void)
{
#ifdef CPRIM_X86
    if (CPRIM_VECTOR_BYTES == 64 ? !__builtin_cpu_supports("avx512vbmi2") : !__builtin_cpu_supports("avx2"))
        return puts("1..0 # SKIP the processor lacks this instruction set") == EOF;
#endif
    check_sizes();
    printf("%sok 1 - vectors of %d bytes\n1..1\n", failures ? "not " : "", CPRIM_VECTOR_BYTES);
    return failures != 0;
}
