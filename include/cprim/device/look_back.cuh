/* Values passed between the blocks of one launch, and the prefix of a tile built from them.
 *
 * All of cprim's memory ordering is here, and it needs none: a value travels in 32-bit pieces, each in one
 * atomic word with the board's tag, so a reader that sees every tag has the value. A slot is posted once. */
#ifndef CPRIM_DEVICE_LOOK_BACK_CUH
#define CPRIM_DEVICE_LOOK_BACK_CUH

#include <cprim/device/board.h>
#include <cprim/device/warp.cuh>

template <typename T>
struct cprim_slot {
    static constexpr int WORDS = cprim_words<T>::COUNT;
    uint64_t *words;
    uint32_t tag;

    CPRIM_DEVICE cprim_slot(const cprim_board &board, unsigned number)
        : words(board.words + (size_t)number * (CPRIM_SLOT_BYTES(sizeof(T)) / 8)), tag(board.tag)
    {
    }

    CPRIM_DEVICE void post(T value) const
    {
        const cprim_words<T> pieces(value);
        CPRIM_UNROLL
        for (int i = 0; i < WORDS; i++)
            cprim_store_relaxed(words + i, (uint64_t)tag << 32 | pieces.words[i]);
    }

    /** Only for a slot that a lower tile posts. */
    CPRIM_DEVICE T await() const;
};

/* A slot being watched. poll only starts the loads, so that several slots cost one round trip. */
template <typename T>
struct cprim_watch {
    cprim_slot<T> slot;
    uint64_t seen[cprim_slot<T>::WORDS];

    /* A slot that is not wanted counts as posted. */
    CPRIM_DEVICE cprim_watch(cprim_slot<T> watched, bool is_wanted) : slot(watched)
    {
        CPRIM_UNROLL
        for (uint64_t &word : seen)
            word = is_wanted ? 0 : (uint64_t)slot.tag << 32;
    }

    CPRIM_DEVICE bool is_posted() const
    {
        bool all = true;
        CPRIM_UNROLL
        for (uint64_t word : seen)
            all &= (uint32_t)(word >> 32) == slot.tag;
        return all;
    }

    CPRIM_DEVICE void poll(bool is_needed)
    {
        if (!is_needed)
            return;
        CPRIM_UNROLL
        for (int i = 0; i < cprim_slot<T>::WORDS; i++)
            seen[i] = cprim_load_relaxed(slot.words + i);
    }

    CPRIM_DEVICE T value() const
    {
        cprim_words<T> pieces;
        CPRIM_UNROLL
        for (int i = 0; i < pieces.COUNT; i++)
            pieces.words[i] = (uint32_t)seen[i];
        return pieces.value;
    }
};

template <typename T>
CPRIM_DEVICE T cprim_slot<T>::await() const
{
    cprim_watch<T> watch(*this, true);
    while (!watch.is_posted())
        watch.poll(true);
    return watch.value();
}

/** The next number from a counter in the board's first word. The whole block calls it, with a barrier between
 * calls. */
CPRIM_DEVICE unsigned cprim_draw_ticket(const cprim_board &board)
{
    CPRIM_SHARED(ticket, unsigned);
    if (cprim_thread() == 0) {
        cprim_atomic_max(board.words, (uint64_t)board.tag << 32);
        ticket = (unsigned)cprim_atomic_add(board.words, (uint64_t)1);
    }
    cprim_sync_block();
    return ticket;
}

/** A number for this block, below cprim_tile_count(), such that it may wait for lower ones. The whole block
 * calls it, once. It may take the board's first word; a single block needs no board. */
CPRIM_DEVICE unsigned cprim_place_in_line(const cprim_board &board)
{
    if constexpr (!CPRIM_BLOCKS_START_IN_ORDER)
        if (cprim_tile_count() > 1 && board.words)
            return cprim_draw_ticket(board);
    return cprim_tile();
}

/** Calls work(tile) for this block's share of the tiles, such that a tile may wait for lower ones. With a
 * block for each tile that is its place in line. Fewer blocks draw tickets, as one that has not started could
 * hold the others up for ever. Without a board they stride, and no tile may wait. */
template <typename Work>
CPRIM_DEVICE void cprim_for_tiles_in_order(const cprim_board &board, unsigned tiles, const Work &work)
{
    const bool loops = tiles > cprim_tile_count();
    CPRIM_NO_UNROLL
    for (unsigned tile = loops ? cprim_tile() : cprim_place_in_line(board);; tile += cprim_tile_count()) {
        if (!CPRIM_LIKELY(!loops) && board.words)
            tile = cprim_draw_ticket(board);
        if (tile >= tiles)
            return;
        work(tile);
        if (CPRIM_LIKELY(!loops))
            return;
        cprim_sync_block(); /* this tile has finished with shared memory */
    }
}

/** The total of the first count lanes, each of which has that of a tile or a group. With none it is not used.
 * Every tile waits for this, so an operator that knows a short cut should overload it. */
template <typename Op, typename T>
CPRIM_DEVICE T cprim_total_of_lanes(const Op &op, T value, unsigned count)
{
    return cprim_warp_reduce(value, op, count);
}

/** initial op the totals of all lower tiles. One whole warp makes the call for every tile, with the same
 * total in each lane. A single tile needs no board. If the result is not wanted, most tiles need not wait.
 *
 *  A warp's width of tiles make a group, and as many groups a span; the last tile of each posts for it. A
 * tile combines a span's prefix, the totals of the groups since, and the totals of the tiles since. It reads
 * the group before its own tile by tile, because that one's total would come a round trip later. That tree
 * never depends on timing, so floats give the same bits every run. */
template <typename T, typename Op>
CPRIM_DEVICE T cprim_look_back(const cprim_board &board, unsigned tile, unsigned tiles, T total, T initial,
                               const Op &op, bool is_wanted = true)
{
    const unsigned lane = cprim_lane();
    if (tiles == 1)
        return initial;
    const unsigned group = tile / CPRIM_WARP, tiles_before = tile % CPRIM_WARP;
    const unsigned settled = group > 0 ? group - 1 : 0; /* groups that are read as one total */
    const unsigned span = settled / CPRIM_WARP, groups_before = settled % CPRIM_WARP;
    const unsigned tile_slots = 1; /* after the tickets */
    const unsigned group_slots = tile_slots + tiles, span_slots = group_slots + tiles / CPRIM_WARP;
    const bool ends_group = tiles_before == CPRIM_WARP - 1;
    if (lane == 0)
        cprim_slot<T>(board, tile_slots + tile).post(total);
    if (!is_wanted && !ends_group)
        return initial;

    cprim_watch<T> own_group({board, tile_slots + tile - tiles_before + lane}, lane < tiles_before);
    cprim_watch<T> last_group({board, tile_slots + settled * CPRIM_WARP + lane}, group > 0);
    cprim_watch<T> groups({board, group_slots + settled - groups_before + lane}, lane < groups_before);
    cprim_watch<T> span_prefix({board, span_slots + span}, span > 0);
    auto poll_all = [&] {
        const bool own_missing = !own_group.is_posted(), last_missing = !last_group.is_posted();
        const bool groups_missing = !groups.is_posted(), span_missing = !span_prefix.is_posted();
        span_prefix.poll(span_missing);
        groups.poll(groups_missing);
        last_group.poll(last_missing);
        own_group.poll(own_missing);
    };

    while (cprim_ballot(!own_group.is_posted()))
        poll_all();
    const T in_group = cprim_total_of_lanes(op, own_group.value(), tiles_before);
    if (ends_group && lane == 0)
        cprim_slot<T>(board, group_slots + group).post(op(in_group, total));

    while (cprim_ballot(!last_group.is_posted() || !groups.is_posted() || !span_prefix.is_posted()))
        poll_all();
    T prefix = span > 0 ? span_prefix.value() : initial;
    if (groups_before > 0)
        prefix = op(prefix, cprim_total_of_lanes(op, groups.value(), groups_before));
    if (group > 0)
        prefix = op(prefix, cprim_total_of_lanes(op, last_group.value(), CPRIM_WARP));
    if (tiles_before > 0)
        prefix = op(prefix, in_group);
    if (ends_group && group % CPRIM_WARP == CPRIM_WARP - 1 && lane == 0)
        cprim_slot<T>(board, span_slots + group / CPRIM_WARP + 1).post(op(prefix, total));
    return prefix;
}

#endif
