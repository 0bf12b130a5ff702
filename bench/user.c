/* The calls of the rows that time users' functions. */
#include "driver.h"
#include "functions.h"

#include <cprim/define.h>

#define EXPANDED_CODE(...) CPRIM_CODE(__VA_ARGS__)
EXPANDED_CODE(code, BENCH_FUNCTIONS(static));
CPRIM_OPERATOR(code, add_u32, uint32_t, 0);
CPRIM_OPERATOR(code, add_u64, uint64_t, 0);
CPRIM_OPERATOR(code, add_f32, float, 0);
CPRIM_OPERATOR(code, widen_bounds, two_words, {UINT32_MAX, 0});
CPRIM_OPERATOR(code, compose_maps, two_words, {1, 0});
CPRIM_PREDICATE(code, is_in_lower_half, uint32_t);
CPRIM_COMPARATOR(code, is_less, uint32_t);
CPRIM_COMPARATOR(code, by_both_words, two_words);
CPRIM_EQUALITY(code, are_equal, uint32_t);
CPRIM_INPUT(code, square_at, uint32_t, CPRIM_ARRAY(uint32_t));
CPRIM_INPUT(code, product_u32, uint32_t, CPRIM_ARRAY(uint32_t), CPRIM_ARRAY(uint32_t));
CPRIM_INPUT(code, product_f64, double, CPRIM_ARRAY(double), CPRIM_ARRAY(double));
CPRIM_INPUT(code, matrix_term, float, CPRIM_ARRAY(float), CPRIM_ARRAY(int32_t), CPRIM_ARRAY(float));

static const cprim_function *sum_of(const bench_job *job)
{
    return job->row->type == CPRIM_F32   ? CPRIM_FUNCTION(add_f32)
           : job->row->type == CPRIM_U32 ? CPRIM_FUNCTION(add_u32)
                                         : CPRIM_FUNCTION(add_u64);
}

/* Structs are laid out as the integers of their size. */
static cprim_status fold(const bench_job *job, bool scans, const cprim_function *op)
{
    cprim_in in = CPRIM_IN_AS(job->in[0].data, job->n, op->result.type);
    cprim_out out = CPRIM_OUT_AS(job->out[0].data, job->out[0].count, op->result.type);
    return scans
               ? cprim_inclusive_scan(context, in, out, CPRIM_USER_OP, &(cprim_scan_options){.function = op})
               : cprim_reduce(context, in, out, CPRIM_USER_OP, &(cprim_reduce_options){.function = op});
}

cprim_status call_user_reduce(const bench_job *job)
{
    return fold(job, false, sum_of(job));
}

cprim_status call_user_scan(const bench_job *job)
{
    return fold(job, true, sum_of(job));
}

cprim_status call_struct_reduce(const bench_job *job)
{
    return fold(job, false, CPRIM_FUNCTION(widen_bounds));
}

cprim_status call_struct_scan(const bench_job *job)
{
    return fold(job, true, CPRIM_FUNCTION(compose_maps));
}

cprim_status call_user_select(const bench_job *job)
{
    return cprim_select(context, job->in[0], cprim_satisfying(CPRIM_FUNCTION(is_in_lower_half)), job->out[0],
                        CPRIM_NO_OUT, job->out[COUNT_SLOT], nullptr);
}

cprim_status call_user_partition(const bench_job *job)
{
    return cprim_partition(context, job->in[0], cprim_satisfying(CPRIM_FUNCTION(is_in_lower_half)),
                           job->out[0], job->out[1], job->out[COUNT_SLOT], nullptr);
}

cprim_status call_user_unique(const bench_job *job)
{
    return cprim_unique(context, job->in[0], job->out[0], job->out[COUNT_SLOT],
                        &(cprim_compact_options){.equal = CPRIM_FUNCTION(are_equal)});
}

cprim_status call_user_sort(const bench_job *job)
{
    const cprim_function *less =
        job->row->type == CPRIM_U32 ? CPRIM_FUNCTION(is_less) : CPRIM_FUNCTION(by_both_words);
    cprim_type type = less->parameters[0].type;
    return cprim_sort(context, CPRIM_IN_AS(job->in[0].data, job->n, type),
                      CPRIM_OUT_AS(job->out[0].data, job->n, type), &(cprim_sort_options){.less = less});
}

cprim_status call_user_sort_pairs(const bench_job *job)
{
    return cprim_sort_pairs(context, job->in[0], job->in[1], job->out[0], job->out[1],
                            &(cprim_sort_options){.less = CPRIM_FUNCTION(is_less)});
}

cprim_status call_user_merge(const bench_job *job)
{
    return cprim_merge(context, left(job, 0), right(job, 0), job->out[0],
                       &(cprim_merge_options){.less = CPRIM_FUNCTION(is_less)});
}

cprim_status call_user_merge_pairs(const bench_job *job)
{
    return cprim_merge_pairs(context, left(job, 0), left(job, 1), right(job, 0), right(job, 1), job->out[0],
                             job->out[1], &(cprim_merge_options){.less = CPRIM_FUNCTION(is_less)});
}

cprim_status call_user_transform(const bench_job *job)
{
    return cprim_transform(context, job->in[0], job->in[1], job->out[0], CPRIM_USER_OP,
                           &(cprim_move_options){.function = sum_of(job)});
}

cprim_status call_transform_reduce(const bench_job *job)
{
    cprim_computation terms = {job->row->primitive == P_transform_reduce ? CPRIM_FUNCTION(square_at)
                               : job->row->type == CPRIM_U32             ? CPRIM_FUNCTION(product_u32)
                                                                         : CPRIM_FUNCTION(product_f64),
                               {job->in[0], job->in[1]}};
    return cprim_reduce(context, cprim_computed(&terms, job->n), job->out[0], CPRIM_SUM, nullptr);
}

cprim_status call_spmv(const bench_job *job)
{
    cprim_computation terms = {CPRIM_FUNCTION(matrix_term), {job->in[0], job->in[1], job->in[2]}};
    return cprim_segmented_reduce(context, cprim_computed(&terms, job->n),
                                  cprim_offsets(CPRIM_IN(job->offsets, job->segments + 1)), job->out[0],
                                  CPRIM_SUM, nullptr);
}

static void run_built_in(bench_job *job)
{
    cprim_status status = job->row->primitive == P_sum_overhead
                              ? cprim_reduce(context, job->in[0], job->out[0], CPRIM_SUM, nullptr)
                              : cprim_inclusive_scan(context, job->in[0], job->out[0], CPRIM_SUM, nullptr);
    if (status != CPRIM_OK)
        die("the built-in sum", cprim_last_error(context));
}

void offer_built_in(const bench_job *job, contender_list *peers)
{
    if (BIT(job->row->primitive) & OVERHEADS)
        add_contender(peers, "cprim-built-in", run_built_in);
}
