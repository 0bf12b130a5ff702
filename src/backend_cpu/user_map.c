/* Transform and adjacent difference by a user's function, and writing out a computed input. */
#include "backend_cpu/arithmetic.h"
#include "backend_cpu/user.h"

typedef struct mapping {
    const cprim_context *ctx;
    const cprim_call *call;
    cprim_cpu_function map;
    cprim_cpu_source a, b;
    char *out;
    cprim_host_item *neighbour; /* in place: the last item of the block before, as it was */
} mapping;

/* A user's function may cost anything, so an item counts as at least a few words. */
static void for_parts(cprim_cpu_part_work *work, const mapping *job)
{
    const uint64_t count = job->call->count,
                   bytes = cprim_greater(cprim_cpu_bytes_touched(job->call), 16 * count);
    cprim_cpu_for_parts(cprim_cpu_parts_for_bytes(job->ctx, bytes, count), count, work, job);
}

static void compute_part(const void *erased, unsigned, uint64_t begin, uint64_t end)
{
    const mapping *job = erased;
    cprim_cpu_fetch(&job->a, begin, end - begin, job->out + begin * job->a.item_bytes);
}

/* A block of copies of a broadcast operand; or NULL. */
static const void *broadcast(const mapping *job, cprim_role role, size_t n, cprim_cpu_block *buffer)
{
    const cprim_operand *in = &job->call->operands[role];
    if (!(job->call->scalars & CPRIM_BIT(role)))
        return nullptr;
    cprim_cpu_repeat(job->ctx, buffer, in->data, cprim_size_of(in->type), n);
    return buffer;
}

static void map_part(const void *erased, unsigned, uint64_t begin, uint64_t end)
{
    const mapping *job = erased;
    size_t block = cprim_cpu_block_items(cprim_greater(job->a.item_bytes, job->b.item_bytes));
    cprim_cpu_block a_buffer, b_buffer;
    const void *same_a = broadcast(job, CPRIM_ROLE_IN, cprim_lesser(block, end - begin), &a_buffer);
    const void *same_b = broadcast(job, CPRIM_ROLE_IN_B, cprim_lesser(block, end - begin), &b_buffer);
    for (uint64_t first = begin; first < end; first += block) {
        size_t n = cprim_lesser(block, end - first);
        const void *a = same_a ? same_a : cprim_cpu_fetch(&job->a, first, n, &a_buffer);
        const void *b = same_b              ? same_b
                        : job->b.item_bytes ? cprim_cpu_fetch(&job->b, first, n, &b_buffer)
                                            : a;
        cprim_cpu_map(&job->map, job->out + first * job->map.shape.result_bytes, a, b, n);
    }
}

void cprim_cpu_user_transform(cprim_context *ctx, const cprim_call *call)
{
    mapping job = {ctx, call, .a = cprim_cpu_source_of(ctx, call, CPRIM_ROLE_IN),
                   .b = cprim_cpu_source_of(ctx, call, CPRIM_ROLE_IN_B),
                   .out = call->operands[CPRIM_ROLE_OUT].data};
    if (call->op == CPRIM_USER_OP)
        job.map = cprim_cpu_function_of(ctx, call, CPRIM_DUTY_OP);
    for_parts(call->op == CPRIM_USER_OP ? map_part : compute_part, &job);
}

/* The differences of [begin, end), whose items lie at `items` with their neighbour beside them. */
static void write_differences(const mapping *job, const char *items, uint64_t begin, uint64_t end)
{
    const size_t size = job->a.item_bytes;
    const bool right = job->call->right, has_edge = right ? end == job->call->count : begin == 0;
    size_t n = end - begin - has_edge, skipped = has_edge && !right ? size : 0, edge = right ? n * size : 0;
    char *out = job->out + begin * size;
    if (n)
        cprim_cpu_map(&job->map, out + skipped, items + skipped,
                      right ? items + size : items + skipped - size, n);
    if (has_edge)
        memcpy(out + edge, items + edge, size);
}

static void difference_part(const void *erased, unsigned, uint64_t begin, uint64_t end)
{
    const mapping *job = erased;
    write_differences(job, job->a.data + begin * job->a.item_bytes, begin, end);
}

/* No block writes before the one before it has read, which is what the chain is for. */
static void difference_in_place(const void *erased, const cprim_cpu_link *link, uint64_t begin, uint64_t end)
{
    const mapping *job = erased;
    const size_t size = job->a.item_bytes, bytes = (end - begin) * size;
    cprim_cpu_block buffer;
    char *items = buffer.bytes + sizeof(cprim_host_item);
    memcpy(items, job->a.data + begin * size,
           bytes + (job->call->right && end < job->call->count ? size : 0));
    cprim_cpu_take_carry(link);
    memcpy(items - size, job->neighbour, size);
    memcpy(job->neighbour, items + bytes - size, size);
    cprim_cpu_pass_carry(link);
    write_differences(job, items, begin, end);
}

void cprim_cpu_user_difference(cprim_context *ctx, const cprim_call *call)
{
    cprim_host_item neighbour = {{0}};
    mapping job = {ctx,
                   call,
                   cprim_cpu_function_of(ctx, call, CPRIM_DUTY_OP),
                   cprim_cpu_source_of(ctx, call, CPRIM_ROLE_IN),
                   .out = call->operands[CPRIM_ROLE_OUT].data,
                   .neighbour = &neighbour};
    size_t block = (sizeof(cprim_cpu_block) - 2 * sizeof neighbour) / job.a.item_bytes;
    if (job.a.data == job.out)
        cprim_cpu_for_chain(cprim_cpu_team(ctx, call->count), call->count, block, &neighbour, 0,
                            difference_in_place, &job);
    else
        for_parts(difference_part, &job);
}
