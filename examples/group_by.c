/* SELECT customer, SUM(amount) FROM sales WHERE amount >= least GROUP BY customer ORDER BY 2 DESC LIMIT 5.
 * Each step takes its length from the one before as a live count, so the host never waits. On a GPU the query
 * is captured once as a graph, and replayed on each day's sales. */
#include "capture.h"
#include "context.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SALES = 100000, CUSTOMERS = 5000, BEST = 5 };

typedef struct sales {
    uint32_t customers[SALES], amounts[SALES], least;
} sales;

typedef struct answer {
    uint64_t totals[BEST];
    uint32_t customers[BEST], kept, groups;
} answer;

/* In the context's memory. Every array has room for the worst case. */
static struct {
    sales day;
    uint32_t rows[SALES], customers[SALES], amounts[SALES], group_customers[CUSTOMERS];
    uint64_t group_totals[CUSTOMERS];
    answer best;
} *db;

static void query(void)
{
    uint32_t *kept = &db->best.kept, *groups = &db->best.groups;
    cprim_condition is_large = cprim_compared(CPRIM_GREATER_EQUAL, CPRIM_IN(&db->day.least, 1));
    cprim_in customers = CPRIM_LIVE(db->customers, SALES, kept), amounts = CPRIM_IN(db->amounts, SALES);

    check(cprim_select(ctx, CPRIM_IN(db->day.amounts, SALES), is_large, CPRIM_OUT(db->amounts, SALES),
                       CPRIM_OUT(db->rows, SALES), CPRIM_OUT(kept, 1), nullptr));
    check(cprim_gather(ctx, CPRIM_IN(db->day.customers, SALES), CPRIM_LIVE(db->rows, SALES, kept),
                       CPRIM_OUT(db->customers, SALES), nullptr));
    check(cprim_sort_pairs(ctx, customers, amounts, CPRIM_OUT(db->customers, SALES),
                           CPRIM_OUT(db->amounts, SALES), nullptr));
    check(cprim_reduce_by_key(ctx, customers, amounts, CPRIM_OUT(db->group_customers, CUSTOMERS),
                              CPRIM_OUT(db->group_totals, CUSTOMERS), CPRIM_OUT(groups, 1), CPRIM_SUM,
                              nullptr));
    check(cprim_topk_pairs(ctx, CPRIM_LIVE(db->group_totals, CUSTOMERS, groups),
                           CPRIM_IN(db->group_customers, CUSTOMERS), CPRIM_OUT(db->best.totals, BEST),
                           CPRIM_OUT(db->best.customers, BEST), BEST, nullptr));
}

/* One workspace query covers all five calls. The caller frees the buffer. */
static void *set_workspace(void)
{
    size_t bytes;
    void *buffer;
    check(cprim_workspace_query_begin(ctx));
    query();
    check(cprim_workspace_query_end(ctx, &bytes));
    check(cprim_alloc(ctx, &buffer, bytes));
    check(cprim_workspace_set(ctx, buffer, bytes));
    return buffer;
}

/* Amounts run from 1 to 100000. */
static void invent_sales(sales *day, uint32_t least)
{
    static uint64_t state;
    day->least = least;
    for (int i = 0; i < SALES; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        day->customers[i] = (uint32_t)(state >> 48) % CUSTOMERS;
        day->amounts[i] = 1 + (uint32_t)(state >> 16) % 100000;
    }
}

static bool plain_loop_agrees(const sales *day, const answer *best)
{
    uint64_t totals[CUSTOMERS] = {0};
    uint32_t kept = 0, groups = 0;
    for (int i = 0; i < SALES; i++)
        if (day->amounts[i] >= day->least) {
            kept++;
            groups += totals[day->customers[i]] == 0;
            totals[day->customers[i]] += day->amounts[i];
        }
    for (uint32_t rank = 0; rank < BEST && rank < groups; rank++) {
        uint32_t top = 0;
        for (uint32_t customer = 1; customer < CUSTOMERS; customer++)
            top = totals[customer] > totals[top] ? customer : top;
        if (best->customers[rank] != top || best->totals[rank] != totals[top])
            return false;
        totals[top] = 0;
    }
    return best->kept == kept && best->groups == groups;
}

int main(void)
{
    static const uint32_t thresholds[] = {50000, 99900, 100001, 1};
    static sales day;
    answer best;
    void *memory;
    check(cprim_create(&ctx, nullptr));
    check(cprim_alloc(ctx, &memory, sizeof *db));
    db = memory;
    void *workspace = set_workspace(), *graph = capture(query);
    puts(graph ? "replaying one graph on the GPU" : "running on the CPU");

    for (size_t i = 0; i < sizeof thresholds / sizeof *thresholds; i++) {
        invent_sales(&day, thresholds[i]);
        check(cprim_copy(ctx, CPRIM_IN_AS(&day, 1, CPRIM_OPAQUE(sizeof day)),
                         CPRIM_OUT_AS(&db->day, 1, CPRIM_OPAQUE(sizeof day))));
        if (graph)
            replay(graph);
        else
            query();
        check(cprim_copy(ctx, CPRIM_IN_AS(&db->best, 1, CPRIM_OPAQUE(sizeof best)),
                         CPRIM_OUT_AS(&best, 1, CPRIM_OPAQUE(sizeof best))));
        check(cprim_synchronize(ctx)); /* reports any fault of the queued work */
        if (!plain_loop_agrees(&day, &best))
            errx(EXIT_FAILURE, "day %zu differs from a plain loop", i + 1);

        printf("day %zu: %" PRIu32 " sales to %" PRIu32 " customers", i + 1, best.kept, best.groups);
        for (uint32_t rank = 0; rank < BEST && rank < best.groups; rank++)
            printf("%s %" PRIu32 " (%" PRIu64 ")", rank ? "," : "; best:", best.customers[rank],
                   best.totals[rank]);
        putchar('\n');
    }
    check(cprim_workspace_set(ctx, nullptr, 0));
    check(cprim_free(ctx, workspace));
    check(cprim_free(ctx, db));
    cprim_destroy(ctx);
    return 0;
}
