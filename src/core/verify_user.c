/* Backends group a user's operands differently, have their own maths functions, and leave padding as they
 * like. So padding is ignored, and a float may differ by some roundings of the largest value that its field
 * takes among the results and running totals. A struct does not say where its floats are: any aligned word
 * whose values look like floats is taken for one. All else must be exact. */
#include "core/verify_user.h"

#include <math.h>
#include <string.h>

#include "core/half.h"
#include "core/route.h"

typedef struct field {
    cprim_type type;
    size_t offset;
    double largest;
} field;

typedef struct rule {
    size_t size, field_count;
    uint8_t kept_bits[CPRIM_MOST_USER_BYTES]; /* those that cannot be padding */
    field fields[CPRIM_MOST_USER_BYTES / 4 + CPRIM_MOST_USER_BYTES / 8];
} rule;

static void describe_item(rule *r, cprim_type type, const cprim_function *function)
{
    alignas(CPRIM_MOST_USER_ALIGNMENT) uint8_t item[CPRIM_MOST_USER_BYTES];
    const size_t alignment = cprim_is_number(type) ? 1 : function->result.alignment;
    r->size = cprim_size_of(type);
    memset(item, 0xFF, sizeof item);
    if (alignment > 1 && function->clear_padding)
        function->clear_padding(item);
    if (cprim_is_float(type))
        r->fields[r->field_count++] = (field){type, 0, 0};
    for (size_t width = 4; width <= cprim_lesser(alignment, 8); width *= 2)
        for (size_t offset = 0; offset < r->size; offset += width)
            if (!memchr(item + offset, 0, width))
                r->fields[r->field_count++] = (field){width == 4 ? CPRIM_F32 : CPRIM_F64, offset, 0};
    for (size_t i = 0; i < r->size; i++)
        r->kept_bits[i] = function->clear_padding || i % alignment == 0 ? item[i] : 0;
}

static double value_of(const field *f, const char *item)
{
    union {
        cprim_f16 f16;
        cprim_bf16 bf16;
        float f32;
        double f64;
    } word;
    memcpy(&word, item + f->offset, cprim_size_of(f->type));
    return cprim_float_at(&word, f->type, 0);
}

static void note_largest(rule *r, const char *items, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        for (field *f = r->fields; f < r->fields + r->field_count; f++) {
            double magnitude = fabs(value_of(f, items + i * r->size));
            if (isfinite(magnitude) && magnitude > f->largest)
                f->largest = magnitude;
        }
}

/* A reduction's result may be far smaller than the totals on the way to it, so this scans its input. */
static void note_running_totals(cprim_context *ctx, const cprim_call *call, rule *r)
{
    cprim_call scan = *call;
    cprim_operand *totals = &scan.operands[CPRIM_ROLE_OUT];
    totals->count = call->operands[CPRIM_ROLE_IN].count;
    if (!totals->count || !(totals->data = cprim_cpu_backend.alloc(ctx, cprim_operand_bytes(totals))))
        return;
    scan.primitive = cprim_has(call, CPRIM_ROLE_KEYS) ? CPRIM_CALL_scan_by_key
                     : call->segmented                ? CPRIM_CALL_segmented_scan
                                                      : CPRIM_CALL_inclusive_scan;
    scan.count = call->segmented ? call->count : totals->count;
    scan.present &= ~CPRIM_OUTPUT_ROLES | CPRIM_ROLE(OUT);
    if (scan.initial_is_identity) {
        scan.initial_is_identity = false;
        scan.present &= ~CPRIM_ROLE(INITIAL);
        scan.operands[CPRIM_ROLE_INITIAL].data = nullptr;
    }
    memset(totals->data, 0, cprim_operand_bytes(totals));
    if (cprim_run_on_cpu(ctx, &scan))
        note_largest(r, totals->data, totals->count);
    cprim_cpu_backend.free(ctx, totals->data);
}

/* In a struct, small integers read as tiny floats, and small negative ones as NaNs that no arithmetic makes.
 */
static bool is_close(const field *f, bool in_struct, double roundings, const char *gpu, const char *cpu)
{
    double a = value_of(f, gpu), b = value_of(f, cpu);
    if (isnan(a) && isnan(b)) {
        const uint8_t *x = (const uint8_t *)gpu + f->offset, *y = (const uint8_t *)cpu + f->offset;
        size_t top = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 0 : cprim_size_of(f->type) - 2;
        return !in_struct || memcmp(x + top, y + top, 2) != 0;
    }
    /* A field with huge values may hold hashes or an identity, so there each item is its own measure. */
    double huge = f->type == CPRIM_F64 ? 0x1p511 : 0x1p63, scale = f->largest < huge ? f->largest : fabs(b);
    if (!isfinite(scale) || (in_struct && scale < 1 / huge))
        return false;
    double result_step = f->type == CPRIM_F16 ? 0x1p-10 : f->type == CPRIM_BF16 ? 0x1p-7 : 0;
    return fabs(a - b) <= (roundings * (f->type == CPRIM_F64 ? 0x1p-52 : 0x1p-23) + result_step) * scale;
}

static bool agree(const rule *r, bool is_struct, double roundings, const char *gpu, const char *cpu)
{
    uint8_t differences[CPRIM_MOST_USER_BYTES], any = 0;
    for (size_t i = 0; i < r->size; i++)
        differences[i] = (gpu[i] ^ cpu[i]) & r->kept_bits[i];
    for (const field *f = r->fields; f < r->fields + r->field_count; f++)
        if (is_close(f, is_struct, roundings, gpu, cpu))
            memset(differences + f->offset, 0, cprim_size_of(f->type));
    for (size_t i = 0; i < r->size; i++)
        any |= differences[i];
    return !any;
}

void cprim_accept_user_results(cprim_context *ctx, const cprim_call *call, const char *gpu)
{
    const cprim_operand *out = &call->operands[CPRIM_ROLE_OUT];
    const cprim_function *function =
        call->functions[call->op == CPRIM_USER_OP ? CPRIM_DUTY_OP : CPRIM_DUTY_INPUT];
    if (!out->count || memcmp(gpu, out->data, cprim_operand_bytes(out)) == 0 ||
        (!cprim_is_number(out->type) && out->type != function->result.type))
        return;
    rule r = {0};
    describe_item(&r, out->type, function);
    cprim_family family = cprim_family_of(call->primitive);
    bool reduces = call->primitive == CPRIM_CALL_reduce || call->primitive == CPRIM_CALL_segmented_reduce ||
                   call->primitive == CPRIM_CALL_reduce_by_key;
    bool folds = reduces || family == CPRIM_FAMILY_SCAN || family == CPRIM_FAMILY_BY_KEY;
    bool has_count = call->primitive == CPRIM_CALL_reduce_by_key; /* beyond which lies the caller's garbage */
    note_largest(&r, out->data, has_count || call->primitive == CPRIM_CALL_segmented_scan ? 0 : out->count);
    if (r.field_count && (reduces || call->primitive == CPRIM_CALL_segmented_scan))
        note_running_totals(ctx, call, &r);
    /* Along one chain of operations the roundings may all go one way. Beyond that they add as a random walk.
     */
    const double longest_chain = 8192, operands = folds ? (double)call->operands[CPRIM_ROLE_IN].count : 0;
    double roundings = 16 + fmin(operands, longest_chain) / 2 + 4 * sqrt(operands);
    for (uint64_t i = 0; i < out->count; i++) {
        char *cpu = (char *)out->data + i * r.size;
        if (agree(&r, !cprim_is_number(out->type), roundings, gpu + i * r.size, cpu))
            memcpy(cpu, gpu + i * r.size, r.size);
    }
}
