/* Histograms. */
#include <inttypes.h>

#include "core/bins.h"
#include "core/route.h"

static const cprim_histogram_options defaults;

static bool add_layout(cprim_context *ctx, cprim_call *call, const cprim_histogram_options *options)
{
    unsigned channels = options->channels ? options->channels : 1;
    unsigned active = options->active_channels ? options->active_channels : channels;
    uint64_t length = options->row_length, pitch = options->row_pitch ? options->row_pitch : length;
    if (channels > CPRIM_MOST_CHANNELS)
        return cprim_refuse(ctx, "options->channels is %u, but at most %d are allowed", channels,
                            CPRIM_MOST_CHANNELS);
    if (active > channels)
        return cprim_refuse(ctx, "options->active_channels is %u, but there are only %u", active, channels);
    if (length > pitch || (pitch && !length))
        return cprim_refuse(ctx, "options->row_length is %" PRIu64 ", not from 1 to the pitch of %" PRIu64,
                            length, pitch);
    call->channels = (uint8_t)channels;
    call->active_channels = (uint8_t)active;
    call->closed = options->closed;

    /* Backends see rows only where they matter, and no longer than the input. */
    uint64_t samples = call->operands[CPRIM_ROLE_IN].count;
    if (length < samples && (pitch > length || length % channels)) {
        call->row_length = length;
        call->row_pitch = cprim_lesser(pitch, samples);
    }
    return true;
}

static bool add_counts(cprim_context *ctx, cprim_call *call, cprim_out counts)
{
    call->count = counts.count;
    if (!cprim_add_output(ctx, call, CPRIM_ROLE_OUT, "counts", counts, CPRIM_INDICES, counts.count))
        return false;
    if (counts.count == 0 || counts.count > INT32_MAX)
        return cprim_refuse(ctx, "counts has %" PRIu64 " items, not from 1 to 2^31 - 1", counts.count);
    return counts.count % call->active_channels == 0 ||
           cprim_refuse(ctx, "counts has %" PRIu64 " items, which %u active channels cannot share equally",
                        counts.count, call->active_channels);
}

static bool begin(cprim_context *ctx, cprim_call *call, cprim_in in, cprim_out counts,
                  const cprim_histogram_options *options)
{
    options = options ? options : &defaults;
    call->followers[0] = CPRIM_ROLE(IN);
    return CPRIM_BEGIN_CALL(ctx, call, options) &&
           cprim_add_input(ctx, call, CPRIM_ROLE_IN, "in", in, CPRIM_NUMBERS) &&
           add_layout(ctx, call, options) && add_counts(ctx, call, counts);
}

static bool add_bound(cprim_context *ctx, cprim_call *call, cprim_role role, const char *name, cprim_in bound)
{
    return cprim_add_input(ctx, call, role, name, bound, CPRIM_NUMBERS) &&
           cprim_check_scalar(ctx, call, role, role);
}

cprim_status cprim_histogram_even(cprim_context *ctx, cprim_in in, cprim_out counts, cprim_in low,
                                  cprim_in high, const cprim_histogram_options *options)
{
    cprim_call call = {.primitive = CPRIM_CALL_histogram_even};
    if (begin(ctx, &call, in, counts, options) && add_bound(ctx, &call, CPRIM_ROLE_LOW, "low", low) &&
        add_bound(ctx, &call, CPRIM_ROLE_HIGH, "high", high))
        cprim_dispatch(ctx, &call);
    return cprim_end_call(ctx, &call);
}

cprim_status cprim_histogram_edges(cprim_context *ctx, cprim_in in, cprim_in edges, cprim_out counts,
                                   const cprim_histogram_options *options)
{
    cprim_call call = {.primitive = CPRIM_CALL_histogram_edges};
    if (!begin(ctx, &call, in, counts, options) ||
        !cprim_add_input(ctx, &call, CPRIM_ROLE_EDGES, "edges", edges, CPRIM_NUMBERS))
        return cprim_end_call(ctx, &call);
    uint64_t bins = counts.count / call.active_channels;
    if (edges.count == bins + 1)
        cprim_dispatch(ctx, &call);
    else
        cprim_refuse(ctx, "edges has %" PRIu64 " items, but the %" PRIu64 " bins of counts need one more",
                     edges.count, bins);
    return cprim_end_call(ctx, &call);
}
