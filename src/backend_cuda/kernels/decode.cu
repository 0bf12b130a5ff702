/* Run-length decode. Threads share out a window's output, and look up the run of each item. */
#include "backend_cuda/kernels/expand.cuh"

typedef window<CPRIM_DECODE_THREAD_RUNS> decode_window;

struct decode_storage {
    run_map map;
    uint16_t runs_by_rank[CPRIM_DECODE_THREAD_RUNS * THREADS + 1];

    CPRIM_DEVICE unsigned build(const decode_window &w, unsigned first)
    {
        if (cprim_thread() == 0)
            runs_by_rank[0] = 0; /* before the first position */
        return map.build(w.pieces, first, [&](int k, unsigned rank, unsigned) {
            runs_by_rank[rank] = (uint16_t)(cprim_thread() * CPRIM_DECODE_THREAD_RUNS + k);
        });
    }
};

/* Items of one unit wait in shared memory, and go out in packets. */
template <typename T>
struct decode_units {
    static constexpr int RUNS = CPRIM_DECODE_THREAD_RUNS, N = 16 / sizeof(T);
    static constexpr bool HAS_PLACES = true;
    const cprim_expand_args &args;
    const T *items = NULL;

    CPRIM_DEVICE explicit decode_units(const cprim_expand_args &launch) : args(launch) {}

    CPRIM_DEVICE void prefetch(uint64_t first, unsigned count) const
    {
        cprim_warp_prefetch((const T *)args.in + first, count * sizeof(T));
    }

    CPRIM_DEVICE void start_loading(const decode_window &w)
    {
        items = (const T *)cprim_block_load_async<THREADS>(
            cprim_dynamic_shared(), (const T *)args.in + w.first_run, w.runs * sizeof(T));
    }

    CPRIM_DEVICE void write(const decode_window &w) const
    {
        CPRIM_SHARED(storage, decode_storage);
        /* Positions count from the start of a line, so that warps store whole ones. */
        const unsigned first = (uintptr_t)((T *)args.out + w.place) % CPRIM_LINE_BYTES / sizeof(T);
        T *out = (T *)args.out + w.place - first;
        const unsigned end = storage.build(w, first);
        CPRIM_NO_UNROLL
        for (unsigned at = cprim_thread() * N; at < end; at += THREADS * N) {
            uint32_t later;
            unsigned rank = storage.map.rank_at(at, later);
            cprim_packet<T, N> packet = {};
            if (N > 4 && later % (1U << (N - 1)) == 0) {
                const uint32_t word =
                    (uint32_t)items[storage.runs_by_rank[rank]] * (uint32_t)(UINT32_MAX / (T)-1);
                packet = {{word, word, word, word}};
            } else {
                CPRIM_UNROLL
                for (int i = 0; i < N; i++) {
                    packet.set(i, items[storage.runs_by_rank[rank]]);
                    rank += later >> i & 1;
                }
            }
            if (CPRIM_LIKELY(at >= first && at + N <= end)) {
                cprim_store_aligned_packet(out + at, packet);
            } else {
                CPRIM_UNROLL
                for (int i = 0; i < N; i++)
                    if (at + i >= first && at + i < end)
                        out[at + i] = packet.get(i);
            }
        }
    }
};

/* Items of any size come straight from global memory. */
struct decode_items {
    static constexpr int RUNS = CPRIM_DECODE_THREAD_RUNS;
    static constexpr bool HAS_PLACES = true;
    const cprim_expand_args &args;

    CPRIM_DEVICE explicit decode_items(const cprim_expand_args &launch) : args(launch) {}

    CPRIM_DEVICE void prefetch(uint64_t, unsigned) const {}
    CPRIM_DEVICE void start_loading(const decode_window &) const {}

    CPRIM_DEVICE void write(const decode_window &w) const
    {
        CPRIM_SHARED(storage, decode_storage);
        const uint64_t units = args.item.units;
        storage.build(w, 0);
        with_unit<16>(args.item.unit_bytes, [&](auto kind) {
            typedef decltype(kind) Unit;
            const Unit *in = (const Unit *)args.in + w.first_run * units;
            Unit *out = (Unit *)args.out + w.place * units;
            for_each_unit<THREADS>(w.length, units, [&](unsigned at, uint64_t unit) {
                out[at * units + unit] = in[storage.runs_by_rank[storage.map.rank_at(at)] * units + unit];
            });
        });
    }
};

template <typename Job>
CPRIM_DEVICE void decode(const cprim_expand_args &args)
{
    expand<Job>(args);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_expand_args, CPRIM_DECODE_RESIDENT, __VA_ARGS__)
CPRIM_KERNELS_decode(INSTANCE)
