/* cprim-bench: runs the rows of rows.h that the command line picks. */
#include "driver.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST = 12, SMALLEST_QUICK = 16, LARGEST = 28 };

static const char usage[] =
    "usage: cprim-bench --backend cpu|cuda [OPTION]...\n"
    "  --primitive NAME,...  only these, named without their prefix\n"
    "  --types TEXT,...      only rows with one of these in their types column, such as u32:u32\n"
    "  --shape TEXT,...      only rows with one of these in their shape column, such as zipf\n"
    "  --size LOG2           only 2^LOG2 items (12 to 28), or a row's largest size if that is less\n"
    "  --size 4              only the CPU's calls on 16 items\n"
    "  --quick               only one small and one large size\n"
    "  --seed N              other data, odd sizes and misaligned starts\n"
    "  --live N              instead of the board: N live items in the largest size, beside N plain ones\n"
    "  --host                instead of the board: what a GPU call costs the host, and staging\n"
    "  --tune                instead of the board: search the GPU's settings\n"
    "  --csv                 rows as CSV, and the summary on standard error\n";

const row_spec rows[] = {
#define ROW(primitive, type, second_type, op, ...)                                                           \
    {P_##primitive, CPRIM_##type, CPRIM_##second_type, CPRIM_##op, __VA_ARGS__},
#include "rows.h"
};
const size_t row_count = sizeof rows / sizeof *rows;

static const bench_machine *const machines[] = {
    &cpu_machine,
#ifdef BENCH_CUDA
    &cuda_machine,
#endif
};

static struct {
    bool quick, seeded, csv, host, tune;
    const char *types, *shapes;
    int size;
    uint64_t primitives, seed, live;
} options = {.primitives = UINT64_MAX};

const bench_machine *machine;
cprim_context *context;

static bench_result *results;
static size_t result_count;

void die(const char *what, const char *why)
{
    fprintf(stderr, "cprim-bench: %s: %s\n", what, why);
    if (result_count)
        fprintf(stderr, "cprim-bench: stopped at or after %s\n", results[result_count - 1].label);
    exit(2);
}

void require(cprim_status status)
{
    if (status != CPRIM_OK)
        die("cprim", cprim_last_error(context));
}

static uint64_t parse_number(const char *text, uint64_t least, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno || number < least || number > most)
        die(text, "not a number in this option's range; see --help");
    return number;
}

static void pick_machine(const char *name)
{
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++)
        if (strcmp(name, cprim_backend_name(machines[i]->backend)) == 0) {
            machine = machines[i];
            return;
        }
    die(name, "this build has no such backend");
}

static void pick_primitives(char *list)
{
    options.primitives = 0;
    for (char *name = strtok(list, ","); name; name = strtok(nullptr, ",")) {
        int id = 0;
        while (id < PRIMITIVE_COUNT && strcmp(name, primitives[id].name) != 0)
            id++;
#define PRIMITIVE_NAME(name, ...) " " #name
        if (id == PRIMITIVE_COUNT)
            die(name, "not one of" BENCH_PRIMITIVES(PRIMITIVE_NAME));
        options.primitives |= BIT(id);
    }
}

static void parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"backend", required_argument, nullptr, 'b'},
                                          {"primitive", required_argument, nullptr, 'p'},
                                          {"size", required_argument, nullptr, 'n'},
                                          {"seed", required_argument, nullptr, 's'},
                                          {"quick", no_argument, nullptr, 'q'},
                                          {"csv", no_argument, nullptr, 'c'},
                                          {"types", required_argument, nullptr, 't'},
                                          {"shape", required_argument, nullptr, 'a'},
                                          {"live", required_argument, nullptr, 'l'},
                                          {"host", no_argument, nullptr, 'o'},
                                          {"tune", no_argument, nullptr, 'u'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {0}};
    int option;
    while ((option = getopt_long(argc, argv, "", known, nullptr)) != -1 && option != '?' && option != 'h') {
        if (option == 'b')
            pick_machine(optarg);
        if (option == 'p')
            pick_primitives(optarg);
        if (option == 't')
            options.types = optarg;
        if (option == 'a')
            options.shapes = optarg;
        if (option == 'n')
            options.size = (int)parse_number(optarg, strcmp(optarg, "4") ? SMALLEST : TINY, LARGEST);
        if (option == 's')
            options.seed = parse_number(optarg, 0, UINT64_MAX);
        if (option == 'l')
            options.live = parse_number(optarg, 10, BIT(LARGEST));
        options.seeded |= option == 's';
        options.quick |= option == 'q';
        options.host |= option == 'o';
        options.tune |= option == 'u';
        options.csv |= option == 'c';
    }
    if (option != -1 || optind < argc || !machine) {
        fputs(usage, option == 'h' ? stdout : stderr);
        exit(option == 'h' ? 0 : 2);
    }
}

static int largest_of(uint32_t sizes)
{
    return 31 - __builtin_clz(sizes);
}

/* The sizes at which a row runs. Those past the machine's largest become that. */
static uint32_t sizes_to_run(uint32_t sizes)
{
    int ceiling = options.quick && !options.size ? machine->largest_quick : machine->largest;
    if (options.size && options.size < ceiling)
        ceiling = options.size;
    uint32_t top = BIT(largest_of(sizes) < ceiling ? largest_of(sizes) : ceiling);
    if (options.size)
        return top;
    return top | (sizes & (options.quick ? BIT(SMALLEST_QUICK) : top - 1));
}

static bool is_wanted(const bench_job *job, bool back_to_back)
{
    bench_result row;
    name_result(&row, job, back_to_back);
    return is_listed(row.types, options.types) && is_listed(row.shape, options.shapes);
}

static bench_result *run_row(bench_job *job, bool back_to_back)
{
    bench_result *more = realloc(results, (result_count + 1) * sizeof *results);
    if (!more)
        die("results", "out of memory");
    results = more;
    bench_result *result = memset(&results[result_count++], 0, sizeof *result);
    name_result(result, job, back_to_back);
    measure(job, (size_t)(job->row - rows), back_to_back, result);
    report_row(result, options.csv);
    return result;
}

/* A job depends on nothing but its arguments and the seed, so a narrower command repeats it. */
bench_job job_for(const row_spec *row, bench_shape shape, int size)
{
    bench_job job = {.row = row, .shape = shape, .size = size, .n = BIT(size), .misaligned = options.seeded};
    job.seed = random_word(options.seed, ((uint64_t)(row - rows) * SHAPE_COUNT + shape) * 32 + size);
    if (options.seeded && size != TINY)
        job.n -= job.seed % (job.n / 4) | 1;
    return job;
}

static void run_job(const row_spec *row, bench_shape shape, int size)
{
    bench_job job = job_for(row, shape, size);
    bool on_gpu = machine->backend != CPRIM_BACKEND_CPU, alone = is_wanted(&job, false);
    bool back_to_back = on_gpu && size == SMALLEST && row->flags & BACK_TO_BACK && is_wanted(&job, true);
    if (alone || back_to_back)
        lay_out_job(&job);
    if (alone)
        run_row(&job, false)->target = on_gpu && size == largest_of(row->sizes) ? row->target : 0;
    if (back_to_back)
        run_row(&job, true);
}

/* Returns whether every result was right. */
static bool run_board(FILE *notes)
{
    report_header(options.csv);
    for (const row_spec *row = rows; row < rows + row_count; row++) {
        if (!(options.primitives & BIT(row->primitive)) ||
            (row->flags & GPU_ONLY && machine->backend == CPRIM_BACKEND_CPU))
            continue;
        bool is_first = row == rows || row[-1].primitive != row->primitive;
        if (is_first && machine->backend == CPRIM_BACKEND_CPU && (!options.size || options.size == TINY))
            run_job(row, (bench_shape)__builtin_ctzll(row->shapes), TINY);
        for (int shape = 0; shape < SHAPE_COUNT; shape++)
            for (int size = SMALLEST; size <= LARGEST; size++)
                if (row->shapes & BIT(shape) && sizes_to_run(row->sizes) & BIT(size))
                    run_job(row, shape, size);
    }
    if (result_count == 0)
        die("options", "they leave no row to run");
    report_summary(notes, results, result_count);

    bool failed = false;
    for (size_t i = 0; i < result_count; i++)
        failed |= results[i].failed;
    free(results);
    return !failed;
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    FILE *notes = options.csv ? stderr : stdout;
    cprim_info info;
    if (cprim_create(&context, &(cprim_context_options){.backend = machine->backend}) != CPRIM_OK ||
        cprim_get_info(context, &info) != CPRIM_OK)
        die(cprim_backend_name(machine->backend), cprim_last_error(context));
    fprintf(notes, "%s: %s\n", cprim_backend_name(info.backend), info.description);
    uint64_t most_items = BIT(largest_of(sizes_to_run(BIT(LARGEST)) | BIT(SMALLEST)));
    allocate_arenas(most_items);
    bool is_right = true;
    if (options.tune)
        tune(options.primitives);
    else if (options.host)
        is_right = time_host_costs(most_items);
    else
        is_right = options.live ? time_live_counts(options.live, most_items) : run_board(notes);
    release_arenas();
    cprim_destroy(context);
    return !is_right;
}
