/* The last kernel of a sort: blocks take the jobs that the levels have left, and finish them into the output.
 */
#include "backend_cuda/kernels/sort_tile.cuh"

/* Merges neighbouring runs of this length. Each item finds its own place, by a search of the other run. */
template <typename Sorting>
CPRIM_DEVICE void merge_runs(const cprim_sort_args &args, const cprim_sort_job &job, uint64_t run,
                             unsigned from, unsigned to)
{
    typedef typename Sorting::Bits Bits;
    const Bits *items = (const Bits *)buffer_of(args.keys, from) + job.begin;
    const column values = column_of(args.values, args.value, job.begin, from, to);
    CPRIM_NO_UNROLL
    for (uint64_t first = 0; first < job.count; first += run) {
        const bool is_right = first / run % 2;
        const uint64_t other = cprim_lesser(is_right ? first - run : first + run, job.count);
        const uint64_t other_count = cprim_lesser(run, job.count - other),
                       end = cprim_lesser(first + run, job.count);
        CPRIM_NO_UNROLL
        for (uint64_t i = first + cprim_thread(); i < end; i += SORT_THREADS) {
            const auto key = Sorting::any_key(args, items[i]);
            uint64_t low = 0;
            for (uint64_t high = other_count; low < high;) {
                const uint64_t middle = (low + high) / 2;
                const auto rival = Sorting::any_key(args, items[other + middle]);
                if (rival < key || (rival == key && is_right))
                    low = middle + 1;
                else
                    high = middle;
            }
            const uint64_t place = job.begin + i + low - (is_right ? run : 0);
            ((Bits *)buffer_of(args.keys, to))[place] = items[i];
            if constexpr (Sorting::STABLE)
                with_unit<8>(values.shape.unit_bytes, [&](auto unit) {
                    typedef decltype(unit) Unit;
                    CPRIM_NO_UNROLL
                    for (uint64_t part = 0; part < values.shape.units; part++)
                        ((Unit *)values.to)[place * values.shape.units + part] =
                            ((const Unit *)values.from)[i * values.shape.units + part];
                });
        }
    }
}

/* Nearly every job is one tile. A longer one, which a misleading sample or a full list can leave, is a merge
 * sort by this one block: slow, but never quadratic. */
template <typename Sorting>
CPRIM_DEVICE void sort_job(const cprim_sort_args &args, const cprim_sort_job &job)
{
    unsigned at = CPRIM_SORT_OUTPUT;
    for (uint64_t run = args.block_items; run < job.count; run *= 2)
        at ^= CPRIM_SORT_OUTPUT ^ CPRIM_SORT_SPARE;
    CPRIM_NO_UNROLL
    for (unsigned tile = 0;;) {
        sort_tile<Sorting>(args, one_range(), {args, job, tile, at});
        if (CPRIM_LIKELY((uint64_t)++tile * args.block_items >= job.count))
            break;
        cprim_sync_block();
    }
    CPRIM_NO_UNROLL
    for (uint64_t run = args.block_items; !CPRIM_LIKELY(run >= job.count); run *= 2) {
        cprim_sync_block();
        merge_runs<Sorting>(args, job, run, at, at ^ CPRIM_SORT_OUTPUT ^ CPRIM_SORT_SPARE);
        at ^= CPRIM_SORT_OUTPUT ^ CPRIM_SORT_SPARE;
    }
}

template <typename Sorting>
CPRIM_DEVICE void fill_job(const cprim_sort_args &args, const cprim_sort_job &job)
{
    typedef typename Sorting::Bits Bits;
    constexpr int N = 16 / sizeof(Bits);
    const Bits item = Sorting::bits_of(args, (typename Sorting::Key)job.key);
    cprim_packet<Bits, N> packet = {};
    CPRIM_UNROLL
    for (int i = 0; i < N; i++)
        packet.set(i, item);
    Bits *out = (Bits *)args.keys[CPRIM_SORT_OUTPUT] + job.begin;
    const unsigned count = (unsigned)job.count, head = lesser(-(uintptr_t)out % 16 / sizeof(Bits), count),
                   packets = (count - head) / N;
    for (unsigned i = cprim_thread(); i < packets; i += SORT_THREADS)
        cprim_store_aligned_packet(out + head + i * N, packet);
    if (unsigned edge = cprim_thread() < head ? cprim_thread() : cprim_thread() + packets * N; edge < count)
        out[edge] = item;
}

template <typename Sorting>
CPRIM_DEVICE void sort_finish(const cprim_sort_args &args)
{
    typedef typename Sorting::Bits Bits;
    /* The job in hand, the next, whose keys are being prefetched, and the one after, which is being fetched.
     */
    typedef cprim_sort_job job_ring[4];
    CPRIM_SHARED(ring, job_ring);
    CPRIM_SHARED(jobs, unsigned);
    auto number_at = [](unsigned turn) { return cprim_tile() + turn * cprim_tile_count(); };
    auto fetch = [&](unsigned turn) {
        if (cprim_thread() < sizeof *ring / 4 && number_at(turn) < args.most_jobs)
            cprim_copy_async<4>((uint32_t *)&ring[turn % 4] + cprim_thread(),
                                (const uint32_t *)&args.jobs[number_at(turn)] + cprim_thread());
    };
    fetch(0);
    fetch(1);
    if (cprim_thread() == 0) {
        if (args.tallies) {
            jobs = args.tallies->has_fault ? 0 : args.tallies->jobs;
        } else {
            const uint64_t count = cprim_read_length(&args.length, &args.faults);
            jobs = count > 0;
            ring[0] = {0, CPRIM_SORT_INPUT, CPRIM_SORT_JOB_SORT, count, 0};
        }
    }
    CPRIM_NO_UNROLL
    for (unsigned turn = 0;; turn++) {
        cprim_block_wait_for_loads();
        if (number_at(turn) >= jobs)
            return;
        fetch(turn + 2);
        const cprim_sort_job &job = ring[turn % 4], &next = ring[(turn + 1) % 4];
        if (number_at(turn + 1) < jobs && next.kind == CPRIM_SORT_JOB_SORT)
            prefetch_tile(buffer_of(args.keys, next.source) + next.begin * sizeof(Bits),
                          items_in_tile(next.count, 0, args.block_items), sizeof(Bits));
        if (CPRIM_LIKELY(job.kind == CPRIM_SORT_JOB_SORT))
            sort_job<Sorting>(args, job);
        else if constexpr (Sorting::STABLE)
            copy_range<Sorting>(args, job.begin, (unsigned)job.count, job.source, CPRIM_SORT_OUTPUT,
                                job.begin, 0);
        else
            fill_job<Sorting>(args, job);
    }
}

#define INSTANCE(...) CPRIM_SORT_INSTANCE(2, __VA_ARGS__)
CPRIM_KERNELS_sort_finish(INSTANCE)
