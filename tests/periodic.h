/* Calls too large for a model on the host. The serial model runs on one period of the data, and a rule for
 * each array then gives the large call's inputs, and its results at any place. */
#ifndef TESTS_PERIODIC_H
#define TESTS_PERIODIC_H

#include "harness/harness.h"

/* It divides 2^31 - 2 and 2^32 - 4, and is odd, so that an index cut to 32 bits lands out of step. */
enum { SEGMENTS = 151, PERIOD = SEGMENTS * 331 };

/* How a large array follows from that of one period. */
typedef enum rule {
    KEPT,
    SCALED,  /* times the number of periods */
    SHIFTED, /* places in the last period */
    /* These have as many times the items as there are periods. */
    REPEATED,
    SEAMED,       /* repeated, and ending in a zero that it does not begin with */
    ADVANCING,    /* places in each period in turn */
    CHAINED,      /* the same for offsets, whose last is the next period's first */
    POINTING,     /* the same for a batch copy's pointers */
    ACCUMULATING, /* plus the sum of the periods before */
    LAST,         /* blank until the last period */
    STRETCHED,    /* each item once for each period */
    TIED,         /* the values of equal keys, once for each period */
    TIED_PLACES
} rule;

#define PLACE CPRIM_OPAQUE(99) /* stands for the narrowest type that holds the size */

/* spec is of one period, and its count is PERIOD unless given. Skips the point if memory is short. */
void check_periodic(call spec, const rule its_rules[SLOTS], uint64_t size);
void free_kept_memory(void);

#endif
