/* Histograms. Include <cprim/cprim.h>, which has the rules that all calls share. */
#ifndef CPRIM_COUNT_H
#define CPRIM_COUNT_H

#include <cprim/runtime.h>

/* counts[i] becomes the number of samples x with edge i <= x < edge i + 1. NaN and samples outside the edges
 * are not counted. counts holds 32- or 64-bit integers, and its length, from 1 to 2^31 - 1, gives the number
 * of bins. A count too large for its type fails with CPRIM_ERROR_DATA. Samples, bounds and edges may each
 * have any number type, and are compared exactly. Every backend gives the same counts. */

typedef struct cprim_histogram_options {
    bool closed; /**< the last bin also takes the samples equal to the last edge */
    /** Samples belong to this many channels in turn, at most 32. The first active_channels are counted, by
     * default all, and counts holds their histograms one after another. RGBA without alpha is 4 and 3. For
     * other bins in one channel, start in at its first sample and make one channel active. */
    uint16_t channels, active_channels;
    /** Rows start every row_pitch samples, each with channel 0, and only their first row_length count. The
     * last may be cut short by the end of in. */
    uint64_t row_length, row_pitch;
    uint64_t reserved[5];
} cprim_histogram_options;

/** Bins of equal width between two scalars. If the samples are integers and the bounds are whole numbers of
 * size up to 2^64, edge i is exactly low + i * (high - low) / bins. Otherwise it is
 * low + i * ((high - low) / bins) computed in double, and the last edge is high.
 * Fails with CPRIM_ERROR_DATA unless low <= high and high - low is finite. */
CPRIM_API cprim_status cprim_histogram_even(cprim_context *ctx, cprim_in in, cprim_out counts, cprim_in low,
                                            cprim_in high, const cprim_histogram_options *options);

/** edges has one item more than there are bins. They may repeat or be infinite.
 * Fails with CPRIM_ERROR_DATA if they descend or one is NaN. */
CPRIM_API cprim_status cprim_histogram_edges(cprim_context *ctx, cprim_in in, cprim_in edges,
                                             cprim_out counts, const cprim_histogram_options *options);

#endif
