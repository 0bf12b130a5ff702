/* Batch copy. A piece is the part of a buffer that lies in the window. Its body is the 16-byte vectors of its
 * destination, and its edges the bytes before and after them. Threads share out the edges of all pieces, in
 * the widest unit that suits them all, and then the bodies. Where pieces are short, they are all edge. */
#include "backend_cuda/kernels/expand.cuh"

constexpr int RUNS = CPRIM_COPY_THREAD_RUNS, VECTOR = 16, LONGEST_EDGES = 36, SHORT_UNITS = 64;
static_assert(RUNS * THREADS * LONGEST_EDGES <= run_map::POSITIONS, "a map holds all edges, even as bytes");

struct alignas(16) route {
    uintptr_t from, to;

    CPRIM_DEVICE route operator+(intptr_t bytes) const { return {from + bytes, to + bytes}; }
};

/* From position `split` on, a piece's edge units lie past its body. */
struct alignas(4) gap {
    uint16_t split, vectors;
};

/* By rank. A route is that of position 0, as if the piece reached back to there. */
struct copy_storage {
    run_map map;
    route routes[RUNS * THREADS + 1];
    gap gaps[RUNS * THREADS + 1];
};

struct body {
    unsigned begin, vectors;

    /* It is read as aligned words, which must lie inside the piece. */
    CPRIM_DEVICE body(route piece, unsigned bytes)
    {
        const unsigned shift = (unsigned)(piece.from - piece.to) % 4;
        begin = (unsigned)-piece.to % VECTOR;
        begin += begin < shift ? VECTOR : 0;
        const unsigned outside = begin + -shift % 4;
        vectors = bytes > outside ? (bytes - outside) / VECTOR : 0;
    }
};

template <typename Unit>
CPRIM_DEVICE void copy_edges(const copy_storage &storage, unsigned end, bool has_gaps)
{
    constexpr int DEPTH = sizeof(Unit) == 8 ? 6 : 8;
    CPRIM_NO_UNROLL
    for (unsigned first = cprim_thread(); first < end; first += DEPTH * THREADS) {
        cprim_packet<Unit, 1> units[DEPTH] = {};
        uintptr_t to[DEPTH] = {};
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (const unsigned at = first + i * THREADS; at < end) {
                const unsigned rank = storage.map.rank_at(at);
                unsigned offset = at * sizeof(Unit);
                if (has_gaps) {
                    const gap skip = storage.gaps[rank];
                    offset += at >= skip.split ? skip.vectors * VECTOR : 0;
                }
                const route unit = storage.routes[rank] + offset;
                units[i] = cprim_load_aligned_packet<1>((const Unit *)unit.from);
                to[i] = unit.to;
            }
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (first + i * THREADS < end)
                cprim_store_aligned_packet((Unit *)to[i], units[i]);
    }
}

CPRIM_DEVICE void copy_bodies(const copy_storage &storage, unsigned end)
{
    constexpr int DEPTH = 4;
    CPRIM_NO_UNROLL
    for (unsigned first = cprim_thread(); first < end; first += DEPTH * THREADS) {
        uint32_t words[DEPTH][5] = {};
        unsigned ranks[DEPTH] = {};
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (const unsigned at = first + i * THREADS; at < end) {
                ranks[i] = storage.map.rank_at(at);
                const uintptr_t from = storage.routes[ranks[i]].from + at * VECTOR;
                if (from % VECTOR == 0) {
                    cprim_load_words<4, false>(words[i], (const void *)from);
                } else {
                    CPRIM_UNROLL
                    for (int word = 0; word < 5; word++)
                        if (word < 4 || from % 4)
                            cprim_load_words<1, false>(&words[i][word],
                                                       (const uint32_t *)(from / 4 * 4) + word);
                }
            }
        CPRIM_UNROLL
        for (int i = 0; i < DEPTH; i++)
            if (const unsigned at = first + i * THREADS; at < end) {
                const route vector = storage.routes[ranks[i]] + at * VECTOR;
                CPRIM_UNROLL
                for (int word = 0; word < 4; word++)
                    words[i][word] =
                        cprim_funnel_shift(words[i][word], words[i][word + 1], vector.from % 4 * 8);
                cprim_store_words<4, false>((void *)vector.to, words[i]);
            }
    }
}

struct copy_pieces {
    static constexpr int RUNS = ::RUNS;
    static constexpr bool HAS_PLACES = false;
    const cprim_expand_args &args;

    CPRIM_DEVICE explicit copy_pieces(const cprim_expand_args &launch) : args(launch) {}

    CPRIM_DEVICE void prefetch(uint64_t first, unsigned count) const
    {
        cprim_warp_prefetch((const uintptr_t *)args.in + first, count * sizeof(uintptr_t));
        cprim_warp_prefetch((const uintptr_t *)args.out + first, count * sizeof(uintptr_t));
    }

    CPRIM_DEVICE void start_loading(const window<RUNS> &) const {}

    CPRIM_DEVICE void load_routes(const window<RUNS> &w, route (&routes)[RUNS]) const
    {
        const uint64_t first = w.first_run + cprim_thread() * RUNS;
        const uintptr_t *sources = (const uintptr_t *)args.in + first,
                        *destinations = (const uintptr_t *)args.out + first;
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++)
            routes[k] = w.pieces[k] ? route{sources[k], destinations[k]} : route{VECTOR, VECTOR};
    }

    /* From the buffers' starts to the pieces'. */
    CPRIM_DEVICE void skip_to_window(const window<RUNS> &w, route (&routes)[RUNS]) const
    {
        uint64_t skipped = w.skipped;
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++)
            if (skipped && w.pieces[k]) {
                routes[k] = routes[k] + skipped;
                skipped = 0;
            }
    }

    CPRIM_DEVICE void write(const window<RUNS> &w) const
    {
        CPRIM_SHARED(storage, copy_storage);
        route routes[RUNS];
        load_routes(w, routes);
        int null = -1;
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++)
            null = routes[k].from && routes[k].to ? null : k;
        if (null >= 0)
            cprim_report_fault(&args.faults, CPRIM_FAULT_POINTER, w.first_run + cprim_thread() * RUNS + null);
        if (cprim_sync_block_any(null >= 0))
            return;
        skip_to_window(w, routes);
        unsigned bits = 0, lengths[RUNS];
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++)
            bits |= (unsigned)(routes[k].from | routes[k].to) | w.pieces[k];
        const unsigned unit_shift = cprim_sync_block_any(bits % 4)   ? 0
                                    : cprim_sync_block_any(bits % 8) ? 2
                                                                     : 3;
        const bool has_bodies =
            w.group_total >> unit_shift > SHORT_UNITS * w.runs || w.length >> unit_shift > run_map::POSITIONS;

        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++)
            lengths[k] = (w.pieces[k] - (has_bodies ? body(routes[k], w.pieces[k]).vectors * VECTOR : 0)) >>
                         unit_shift;
        unsigned end = storage.map.build(lengths, 0, [&](int k, unsigned rank, unsigned start) {
            storage.routes[rank] = routes[k] + -(intptr_t)(start << unit_shift);
            if (has_bodies) {
                const body inner(routes[k], w.pieces[k]);
                storage.gaps[rank] = {(uint16_t)(start + (inner.begin >> unit_shift)),
                                      (uint16_t)inner.vectors};
            }
        });
        if (unit_shift == 0)
            copy_edges<uint8_t>(storage, end, has_bodies);
        else if (unit_shift == 2)
            copy_edges<uint32_t>(storage, end, has_bodies);
        else
            copy_edges<uint64_t>(storage, end, has_bodies);
        if (!has_bodies)
            return;

        /* The routes are fetched again, as the edges needed their registers. */
        load_routes(w, routes);
        skip_to_window(w, routes);
        CPRIM_UNROLL
        for (int k = 0; k < RUNS; k++)
            lengths[k] = body(routes[k], w.pieces[k]).vectors;
        cprim_sync_block();
        end = storage.map.build(lengths, 0, [&](int k, unsigned rank, unsigned start) {
            storage.routes[rank] =
                routes[k] + ((intptr_t)body(routes[k], w.pieces[k]).begin - start * VECTOR);
        });
        copy_bodies(storage, end);
    }
};

template <typename Job>
CPRIM_DEVICE void batch(const cprim_expand_args &args)
{
    expand<Job>(args);
}

#define INSTANCE(...) CPRIM_INSTANCE(cprim_expand_args, CPRIM_COPY_RESIDENT, __VA_ARGS__)
CPRIM_KERNELS_batch_copy(INSTANCE)
