/* The vector layer's tables. */
#include "backend_cpu/order_vector.h"

#define SET_BELOW(mask, i) __builtin_popcount((mask) & ((1 << (i)) - 1))
#define PLACE(mask, i)                                                                                       \
    ((mask) >> (i) & 1 ? SET_BELOW(mask, i) : SET_BELOW(mask, 8) + (i) - SET_BELOW(mask, i))
#define LANE(mask, i) ((uint64_t)(i) << 8 * PLACE(mask, i))
#define ORDER(m) (LANE(m, 1) | LANE(m, 2) | LANE(m, 3) | LANE(m, 4) | LANE(m, 5) | LANE(m, 6) | LANE(m, 7))
#define SOURCE(m, i) ((uint64_t)((m) >> (i) & 1 ? SET_BELOW(m, i) : 8 + (i) - SET_BELOW(m, i)) << 8 * (i))
#define FOUR_SOURCES(m, i) (SOURCE(m, i) | SOURCE(m, (i) + 1) | SOURCE(m, (i) + 2) | SOURCE(m, (i) + 3))
#define SOURCES(m) (FOUR_SOURCES(m, 0) | FOUR_SOURCES(m, 4))

#define FOUR(X, m) X(m), X((m) + 1), X((m) + 2), X((m) + 3)
#define SIXTEEN(X, m) FOUR(X, m), FOUR(X, (m) + 4), FOUR(X, (m) + 8), FOUR(X, (m) + 12)
#define SIXTY_FOUR(X, m) SIXTEEN(X, m), SIXTEEN(X, (m) + 16), SIXTEEN(X, (m) + 32), SIXTEEN(X, (m) + 48)
#define EACH_MASK(X) SIXTY_FOUR(X, 0), SIXTY_FOUR(X, 64), SIXTY_FOUR(X, 128), SIXTY_FOUR(X, 192)

const uint64_t cprim_lanes_set_first[256] = {EACH_MASK(ORDER)};
const uint64_t cprim_interleaved_lanes[256] = {EACH_MASK(SOURCES)};
