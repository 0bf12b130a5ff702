/* For verify mode: an unsorted top-k may give each segment's winners in any order. */
#ifndef CPRIM_CORE_UNSORTED_H
#define CPRIM_CORE_UNSORTED_H

#include "core/call.h"

/* Rewrites cpu's outputs so that they equal gpu's wherever the two have the same winners. In a segment where
 * they do not, they differ at the first of gpu's that is wrong. Both calls lie in host memory. Returns false
 * if there was no memory for it. */
bool cprim_match_unsorted(const cprim_call *cpu, const cprim_call *gpu);

#endif
