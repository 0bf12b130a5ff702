/* The vector layer's one table. */
#include "backend_cpu/vector.h"

#define SET_BELOW(mask, i) __builtin_popcount((mask) & ((1 << (i)) - 1))
#define PLACE(mask, i) ((mask) >> (i)&1 ? SET_BELOW(mask, i) : SET_BELOW(mask, 8) + (i)-SET_BELOW(mask, i))
#define LANE(mask, i) ((uint64_t)(i) << 8 * PLACE(mask, i))
#define ORDER(m) (LANE(m, 1) | LANE(m, 2) | LANE(m, 3) | LANE(m, 4) | LANE(m, 5) | LANE(m, 6) | LANE(m, 7))
#define FOUR(m) ORDER(m), ORDER((m) + 1), ORDER((m) + 2), ORDER((m) + 3)
#define SIXTEEN(m) FOUR(m), FOUR((m) + 4), FOUR((m) + 8), FOUR((m) + 12)
#define SIXTY_FOUR(m) SIXTEEN(m), SIXTEEN((m) + 16), SIXTEEN((m) + 32), SIXTEEN((m) + 48)

const uint64_t cprim_lanes_set_first[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192)};
