/* Histograms. One block on each multiprocessor counts its share of the samples in shared memory, and then
 * adds its counts to the output. Bytes are counted by value, and only the values are put in bins.
 *
 * A short launch spends its time fetching code. So each kernel has a basic form, without what is rarely used.
 */
#include "backend_cuda/kernels/histogram_bins.cuh"

/* A thread's samples. It loads the next few packets while it works on those before. */
template <typename T, bool IS_BASIC>
class sample_reader
{
  public:
    static constexpr int N = CPRIM_PACKET_BYTES / sizeof(T);
    typedef cprim_packet<T, N> packet;

  private:
    static constexpr int AHEAD = 2;
    struct batch {
        packet packets[AHEAD];
        uint32_t counts; /* of each packet's samples, a byte each */
    };

    const cprim_sample_walk &walk;
    const uint64_t length;
    int64_t packets_left; /* from the block's next one on */
    uint64_t at, column;
    batch next;

    /* The shortest code for a rare case. */
    static CPRIM_DEVICE packet load_first(const T *from, int count)
    {
        packet items = {};
        CPRIM_NO_UNROLL
        for (int i = 0; i < N; i++) {
            items = without_first(items);
            items.set(N - 1, i < count ? from[i] : T());
        }
        return items;
    }

    /* Returns the number of samples. */
    CPRIM_DEVICE int load_next(packet &items)
    {
        const int64_t in_array = (int64_t)(length - at),
                      in_row = IS_BASIC ? N : (int64_t)(walk.row_length - column);
        const T *from = (const T *)walk.in + at;
        int count = N;
        if (CPRIM_LIKELY(in_array >= N && in_row >= N)) {
            items = IS_BASIC ? cprim_load_aligned_packet<N, CPRIM_STREAMING>(from)
                             : cprim_load_packet<N, CPRIM_STREAMING>(from);
        } else {
            count = in_array <= 0 || in_row <= 0 ? 0 : (int)cprim_lesser(in_array, in_row);
            items = count ? load_first(from, count) : packet{};
        }
        at += walk.step;
        column += walk.column_step;
        if (!IS_BASIC && column >= walk.padded_length) {
            column -= walk.padded_length;
            at += walk.row_pitch - walk.padded_length;
        }
        return count;
    }

    CPRIM_DEVICE void load()
    {
        const bool is_plain = !IS_BASIC && walk.is_plain && at + (AHEAD - 1) * walk.step + N <= length;
        next.counts = 0;
        if (CPRIM_LIKELY(is_plain)) {
            CPRIM_UNROLL
            for (int i = 0; i < AHEAD; i++, at += walk.step) {
                next.packets[i] = cprim_load_aligned_packet<N, CPRIM_STREAMING>((const T *)walk.in + at);
                next.counts |= N << 8 * i;
            }
        } else {
            CPRIM_UNROLL
            for (int i = 0; i < AHEAD; i++)
                next.counts |= load_next(next.packets[i]) << 8 * i;
        }
    }

  public:
    CPRIM_DEVICE explicit sample_reader(const cprim_histogram_args &args)
        : walk(args.walk), length(cprim_read_length(&walk.length, &args.faults))
    {
        const unsigned first = cprim_tile() * walk.width;
        uint64_t padded_samples = length;
        at = column = (first + cprim_thread()) * N;
        if (!IS_BASIC && walk.row_pitch) {
            padded_samples = cprim_divide_up(length, walk.row_pitch) * walk.padded_length;
            const unsigned row = at < walk.padded_length ? 0 : (unsigned)at / (unsigned)walk.padded_length;
            column -= row * walk.padded_length;
            at = row * walk.row_pitch + column;
        }
        if (cprim_thread() >= walk.width)
            at += 2 * length + walk.padded_length; /* out of reach for good */
        packets_left = (int64_t)(cprim_divide_up(padded_samples, N) - first);
        load();
    }

    CPRIM_DEVICE bool block_has_samples() const { return packets_left > 0; }

    CPRIM_DEVICE unsigned first_channel() const
    {
        return N >= walk.channels && (walk.channels & (walk.channels - 1)) == 0
                   ? 0
                   : cprim_thread() * N % walk.channels;
    }
    CPRIM_DEVICE unsigned channel_after(unsigned channel) const
    {
        return channel + 1 < walk.channels ? channel + 1 : 0;
    }

    /* Calls use(packet, its number of samples) equally often in each thread of the block. */
    template <typename Use>
    CPRIM_DEVICE void for_each_packet(const Use &use)
    {
        while (packets_left > 0) {
            batch now = next;
            load();
            CPRIM_NO_UNROLL
            for (int done = 0; done < AHEAD && packets_left > 0; done++) {
                use(now.packets[0], (int)(now.counts & 0xFF));
                CPRIM_UNROLL
                for (int i = 0; i + 1 < AHEAD; i++)
                    now.packets[i] = now.packets[i + 1];
                now.counts >>= 8;
                packets_left -= cprim_tile_count() * walk.width;
            }
        }
    }
};

template <typename T, bool IS_BASIC, typename Bins>
CPRIM_DEVICE void count_samples(const cprim_histogram_args &args, sample_reader<T, IS_BASIC> &reader,
                                const Bins &bins, tally<IS_BASIC> &counts)
{
    constexpr int N = sample_reader<T, IS_BASIC>::N;
    const unsigned first_channel = reader.first_channel();
    reader.for_each_packet([&](const cprim_packet<T, N> &packet, int count) {
        uint32_t slots[N] = {};
        bins.find(packet, slots);
        if (!CPRIM_LIKELY(count == N && args.walk.channels == 1)) {
            unsigned channel = first_channel;
            CPRIM_UNROLL
            for (int i = 0; i < N; i++) {
                const bool is_counted =
                    i < count && channel < args.walk.active_channels && slots[i] < args.rule.bins;
                slots[i] = is_counted ? channel * args.rule.bins + slots[i] : args.slots;
                channel = reader.channel_after(channel);
            }
        }
        counts.add(slots);
    });
}

/* With a copy of each counter for each lane, no two lanes meet in a bank. Inactive channels share a table. */
template <bool IS_BASIC, typename Bins>
CPRIM_DEVICE void count_samples(const cprim_histogram_args &args, sample_reader<uint8_t, IS_BASIC> &reader,
                                const Bins &bins, tally<IS_BASIC> &counts)
{
    typedef cprim_packet<uint8_t, CPRIM_PACKET_BYTES> bytes;
    const unsigned copies = args.copies, value_bytes = copies * sizeof(uint32_t);
    const unsigned own_copy = args.bytes_offset + (cprim_thread() & (copies - 1)) * sizeof(uint32_t);
    const uint32_t *from = args.byte_tables + reader.first_channel();
    const bytes tables = {{from[0], from[4], from[8], from[12]}};
    auto add = [&](const bytes &values, const bytes &their_tables, int i) {
        const unsigned counter = cprim_join_bytes(values.words[i / 4], their_tables.words[i / 4], i % 4);
        cprim_atomic_add(shared_at<uint32_t>(own_copy + counter * value_bytes), 1U);
    };
    reader.for_each_packet([&](bytes values, int count) {
        if (CPRIM_LIKELY(count == CPRIM_PACKET_BYTES)) {
            CPRIM_UNROLL
            for (int i = 0; i < CPRIM_PACKET_BYTES; i++)
                add(values, tables, i);
            return;
        }
        CPRIM_NO_UNROLL
        for (bytes rest = tables; count > 0;
             count--, values = without_first(values), rest = without_first(rest))
            add(values, rest, 0);
    });
    cprim_sync_block();

    FOR_BLOCK_SHARE(counter, args.walk.active_channels * CPRIM_BYTE_VALUES)
    {
        const uint32_t *own = shared_at<uint32_t>(args.bytes_offset + counter * value_bytes);
        uint32_t total = 0, bin[1] = {};
        CPRIM_UNROLL_FOUR_TIMES
        for (unsigned copy = 0; copy < copies; copy++)
            total += own[(copy + counter) & (copies - 1)];
        bins.find(cprim_packet<uint8_t, 1>{{counter % CPRIM_BYTE_VALUES}}, bin);
        if (bin[0] < args.rule.bins)
            counts.add_many(counter / CPRIM_BYTE_VALUES * args.rule.bins + bin[0], total);
    }
}

template <template <typename, bool> class Bins, typename T, bool IS_BASIC>
CPRIM_DEVICE void histogram(const cprim_histogram_args &args)
{
    sample_reader<T, IS_BASIC> reader(args);
    Bins<T, IS_BASIC>::check(args);
    if (cprim_tile() > 0 && !reader.block_has_samples())
        return;
    tally<IS_BASIC> counts(args);
    counts.start();
    count_samples(args, reader, Bins<T, IS_BASIC>(args), counts);
    counts.finish(sizeof(T) == 1);
}

#define INSTANCE(family, variant, ...)                                                                       \
    CPRIM_KERNEL(cprim_##family##_##variant, cprim_histogram_args, BLOCK, 1)                                 \
    {                                                                                                        \
        histogram<family, __VA_ARGS__>(args);                                                                \
    }
CPRIM_HISTOGRAMS(INSTANCE)

CPRIM_DEVICE cprim_exact bound_of(const cprim_input_arg &bound, cprim_type type)
{
    return bound.data ? cprim_exact_at(bound.data, type, 0) : cprim_exact_of(type, bound.bits);
}

/* For bounds that only the device can read. */
CPRIM_KERNEL(cprim_histogram_bounds, cprim_bounds_args, THREADS, 1)
{
    if (cprim_thread() > 0)
        return;
    cprim_bin_rule rule = args.rule;
    cprim_set_bounds(&rule, bound_of(args.low, args.low_type), bound_of(args.high, args.high_type),
                     &args.faults);
    *args.stored_rule = rule;
}
