/* Seeded randomness. Each point has its own sequence, so that it can be repeated alone. */
#include "harness.h"

static uint64_t state;
static const uint8_t *steering;
static size_t steering_bytes;

void seed_random(uint64_t seed, const char *salt)
{
    for (state = seed; *salt; salt++)
        state = random_bits() + (unsigned char)*salt;
}

void steer_random(const uint8_t *bytes, size_t count)
{
    size_t seed_bytes = count < sizeof state ? count : sizeof state;
    state = 0;
    memcpy(&state, bytes, seed_bytes);
    steering = bytes + seed_bytes;
    steering_bytes = count - seed_bytes;
}

/* SplitMix64. */
static uint64_t next_bits(void)
{
    uint64_t x = state += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

uint64_t random_bits(void)
{
    if (steering_bytes < 2)
        return next_bits();
    uint64_t top = (uint64_t)steering[0] << 8 | steering[1];
    steering += 2;
    steering_bytes -= 2;
    return top << 48 | next_bits() >> 16;
}

uint64_t random_below(uint64_t limit)
{
    return (uint64_t)((unsigned __int128)random_bits() * limit >> 64);
}

bool one_in(uint64_t odds)
{
    return random_below(odds) == 0;
}

double random_unit(void)
{
    return (double)(int32_t)(random_bits() >> 40) * 0x1p-24;
}

void random_bytes(void *bytes, size_t count)
{
    unsigned char *at = bytes;
    for (; count >= 8; count -= 8, at += 8)
        memcpy(at, &(uint64_t){next_bits()}, 8);
    memcpy(at, &(uint64_t){next_bits()}, count);
}

uint64_t random_size(uint64_t limit)
{
    uint64_t size = (uint64_t)pow((double)limit + 2, random_unit()) - 1;
    if (size >= 256 && one_in(3))
        size = size / 256 * 256 + random_below(3) - 1;
    return size < limit ? size : limit;
}
