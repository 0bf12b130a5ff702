/* The harness of the public-API tests. Include it first.
 *
 * A test program is a list of points, each run on every backend. A point fills in a `call`; the harness makes
 * its arrays, runs it, and holds every byte in and round them to a serial model.
 *
 * To add a primitive, define its `primitive` in harness/FAMILY.c, declare it here and give it a row in
 * samples.c, which enrols it in all the runtime tests. Its own cases go in tests/FAMILY.c. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <cprim/cprim.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(list) (sizeof(list) / sizeof *(list))
/* The EACH macros go in a for statement's parentheses. A list is an array's name, never a literal. */
#define EACH(item, list)                                                                                     \
    typeof(&*(list)) item = (list);                                                                          \
    item < (list) + LENGTH(list);                                                                            \
    item++
#define PICK(list) ((list)[random_below(LENGTH(list))])

/* ---- points.c: TAP, backends and contexts ---- */

enum point_flags {
    CPU_ONLY = 1,
    GPU_ONLY = 2,
    NO_KERNELS = 4,    /* the point's own context need not launch any */
    HEAVY = 8,         /* takes every core, and is too much for the stand-in */
    FUNCTIONS = 16,    /* calls users' functions, which HIP refuses */
    SLOW = 32,         /* too much for the stand-in on an emulated processor */
    BOTH_TUNINGS = 64, /* the safe settings take other paths, so on CUDA it runs with those as well */
};

typedef struct point {
    const char *name;
    void (*run)(void);
    unsigned flags;
} point;

/* Runs the points on the CPU, then on the GPU, with flags added to each. argv[1] picks those whose label
 * contains it. */
int run_points(const point *points, size_t count, unsigned flags, char **argv);
#define TEST_MAIN(points, ...)                                                                               \
    int main(int, char **argv)                                                                               \
    {                                                                                                        \
        return run_points(points, LENGTH(points), 0 __VA_OPT__(| __VA_ARGS__), argv);                        \
    }

extern enum gpu_kind { NO_GPU, STANDIN_GPU, REAL_GPU } gpu;
extern cprim_backend gpu_backend; /* the one that this run tests */
extern bool is_emulated;          /* the processor is, or is as slow, so the cases are fewer and smaller */
extern const point *running_point;
extern cprim_backend backend;  /* the running point's */
extern cprim_context *context; /* a fresh one of that backend for each point */
/* Beside a CPU context: one like it for each lower instruction set, then NULL. check repeats calls in them.
 */
extern cprim_context *lower_contexts[];

/* Steps through the default, the CPU and the GPU under test, and then past it. */
cprim_backend next_choice(cprim_backend asked);
bool runs_functions(void);
bool on_real_gpu(void);
bool on_standin(void);
uint64_t scaled(uint64_t amount); /* of work that suits the stand-in: more on the faster backends */
uint64_t shrunk(uint64_t count);  /* less on an emulated processor */
void use_context(cprim_context_options options);
cprim_stats stats(void);
double clock_seconds(void);

[[gnu::format(printf, 1, 2)]] void fail(const char *format, ...);
[[noreturn, gnu::format(printf, 1, 2)]] void bail_out(const char *format, ...);
void skip(const char *reason); /* marks the running point as skipped, unless it fails */
unsigned failure_count(void);  /* in the running point */
bool expect_at(bool holds, const char *text, const char *file, int line);
bool expect_status_at(cprim_status got, cprim_status want, const char *file, int line);
#define EXPECT(condition) expect_at(condition, #condition, __FILE__, __LINE__)
#define EXPECT_STATUS(got, want) expect_status_at(got, want, __FILE__, __LINE__)
#define EXPECT_OK(got) EXPECT_STATUS(got, CPRIM_OK)
/* The last error of ctx must hold one of the space-separated words. */
void expect_message(const cprim_context *ctx, const char *words);
void *allocate(size_t bytes); /* zeroed; never NULL */

/* ---- random.c ---- */

void seed_random(uint64_t seed, const char *salt);
/* The first 8 bytes are a seed. While they last, each two of the rest become the top bits of a draw. */
void steer_random(const uint8_t *bytes, size_t count);
uint64_t random_bits(void);
uint64_t random_below(uint64_t limit);
bool one_in(uint64_t odds);
double random_unit(void); /* in [0, 1), and exact in f32 */
void random_bytes(void *bytes, size_t count);
/* Up to limit: every magnitude is as likely, and many lie next to a possible tile boundary. */
uint64_t random_size(uint64_t limit);

/* ---- number.c: the contract's arithmetic, written apart from the library's ---- */

/* An integer, extended to 64 bits by its type's sign, or a float. */
typedef union number {
    uint64_t integer;
    double real;
} number;

#define EACH_TYPE(type)                                                                                      \
    cprim_type type = CPRIM_I8;                                                                              \
    type <= CPRIM_F64;                                                                                       \
    type++
extern const cprim_type index_types[4], opaque_types[10];

const char *type_name(cprim_type type);
size_t size_of(cprim_type type);
size_t alignment_of(cprim_type type);
int mantissa_bits(cprim_type type); /* 0 for all but floats */
bool is_float(cprim_type type);
bool op_suits(cprim_op op, cprim_type result);

number decode(cprim_type type, uint64_t bits);
uint64_t encode(cprim_type type, number x);
number convert(number x, cprim_type from, cprim_type to);
number identity(cprim_op op, cprim_type type);
/* Floats combine in double, and are rounded by convert or encode. */
number combine(cprim_op op, cprim_type type, number x, number y);
bool is_nan(cprim_type type, number x);
int order(cprim_type type, number x, number y);

/* ---- array.c ---- */

typedef enum memory {
    HOME, /* of the point's backend */
    HOST,
    DEVICE,
    PINNED,
    MANAGED,
    ANYWHERE, /* each array in one of those four, at random */
    NOWHERE   /* null pointers, for queries */
} memory;

typedef struct array {
    void *data; /* what the library is given */
    uint64_t count;
    cprim_type type;
    unsigned char *model; /* on the host: what data is to hold */
    memory where;
    /* Under a live count: the library is told of slack more items, which are garbage and belong to the guard.
     */
    uint64_t slack;
    const struct array *live; /* if this array carries the count */
    bool bounded;     /* an output whose results depend on the data: it may be any length that holds them */
    bool is_indirect; /* the library is not given it, only pointers into it */
    /* How closely the next comparison holds data to the model; by default, bit for bit. */
    bool computed; /* any NaN will do for a NaN */
    bool unspecified;
    double tolerance; /* relative */
    /* If the library is to compute the items: the function, and the reversed copy that it reads. */
    struct computed_array *source;
    /* The array with its guards. A view of another array has neither. */
    unsigned char *block, *image;
    size_t block_bytes, rear_bytes;
} array;

/* Random contents between guards, starting skew bytes past an aligned address. With at_end it has no rear
 * guard but ends its allocation, so that reading on faults (on the host) or trips ASan (on the stand-in). */
array *new_array(cprim_type type, uint64_t count, memory where, size_t skew, bool at_end);
void compute_array(array *a, const cprim_function *reversed, memory where);
void shorten_array(array *a, uint64_t slack);
array *new_view(const array *of, cprim_type type);
array *new_workspace(size_t bytes, size_t skew); /* full of 0xFF, and uploaded */
array copy_model(const array *a);                /* of NULL too; the caller frees its model */
void free_array(array *a);
void upload_array(const array *a);
/* Checks the array and its guards; the model then takes on the actual contents. */
void compare_array(array *a, const char *name);
void free_device_context(void);

cprim_in in_of(const array *a); /* NULL gives an array that is left out */
cprim_out out_of(const array *a);
size_t bytes_of(const array *a);

/* These work on the model. */
unsigned char *item_at(const array *a, uint64_t i);
uint64_t get_bits(const array *a, uint64_t i);
void put_bits(array *a, uint64_t i, uint64_t bits);
number get(const array *a, uint64_t i, cprim_type as);
void put(array *a, uint64_t i, number x);
void put_real(array *a, uint64_t i, double x);
void copy_item(array *to, uint64_t i, const array *from, uint64_t j);

/* ---- call.c ---- */

typedef enum slot {
    IN,
    IN2,
    VALUES,
    VALUES2,
    SCALAR,
    STEP,
    OFFSETS,
    ENDS,
    OUT,
    OUT2,
    OUT3,
    OUT_COUNT,
    SLOTS
} slot;

enum call_flags {
    /* Where the arrays lie. */
    ALIGNED = 1 << 0, /* and empty arrays are NULL */
    AT_END = 1 << 1,  /* inputs end their allocations */
    SPARE = 1 << 2,   /* outputs are longer than the result */
    HOST_SCALARS = 1 << 3,
    WORKSPACE = 1 << 4, /* the caller's, of exactly the queried size */
    IN_PLACE = 1 << 5,  /* where the item sizes allow */
    VALUES_IN_PLACE = 1 << 23,
    /* The data. Without these, float sums and products are exact in any order. */
    SPECIALS = 1 << 6,
    INEXACT = 1 << 7,    /* positive floats, whose sums and products round */
    CANCELLING = 1 << 8, /* floats of both signs and many magnitudes: results are not modelled */
    REPEATS = 1 << 9,    /* scatter indices */
    PARTIAL = 1 << 10,   /* segments leave out both ends of the array */
    UNSORTED = 1 << 11,  /* the inputs of a merge, or the results of a top-k */
    /* The options. */
    INITIAL = 1 << 12,
    STEPPED = 1 << 13,
    RIGHT = 1 << 14,
    DESCENDING = 1 << 15,
    ABSOLUTE = 1 << 16,
    NO_KEYS = 1 << 17,
    BROADCAST = 1 << 18,
    SWAPPED = 1 << 19,  /* transform's second operand is the one in place, and its first the one broadcast */
    RESERVED = 1 << 20, /* a reserved field is set */
    SMALLEST = 1 << 21,
    NO_INDICES = 1 << 22, /* unless there are no keys either */
    LIVE = 1 << 30,       /* see add_live_count */
};

typedef enum segment_form { BY_OFFSETS, BY_RANGES, BY_ROWS, BY_PITCHED_ROWS, FORMS } segment_form;
typedef enum segment_shape { UNEVEN, EVEN, POWER_LAW, MOSTLY_EMPTY, ONE_GIANT, SHAPES } segment_shape;

typedef enum key_distribution {
    ASSORTED,
    UNIFORM,
    FEW_BITS,
    NORMAL,
    FEW_DISTINCT,
    ZIPF,
    SMALL_INTEGERS,
    RISING,
    FALLING,
    ALL_EQUAL,
    HALF_EQUAL,
    TWO_CLUSTERS,
    ONE_OUTLIER,
    SPECIAL_VALUES,
    SAWTOOTH,
    PERIODIC_DECOYS,
    EXPONENTIAL_CLUSTERS,
    DISTRIBUTIONS
} key_distribution;

/* Which items pass a condition, or begin a run. */
typedef enum marking {
    ANY_MARKING, /* one of the others, at random */
    NONE_MARKED,
    ALL_MARKED,
    MOST_MARKED,
    HALF_MARKED,
    EIGHTH_MARKED,
    FEW_MARKED,
    HARDLY_ANY_MARKED,
    ENDS_MARKED,
    EDGES_MARKED, /* round the multiples of a power of two */
    PATCHY,       /* stretches of each of those */
    MARKINGS
} marking;

typedef struct primitive primitive;

#define SLOT(s) (1U << (s))
typedef struct live_count {
    array *count;
    unsigned slots;
    uint64_t slack;
} live_count;

typedef struct call {
    const primitive *primitive;
    cprim_type type;   /* of the main input */
    cprim_type result; /* of the output, if it differs; in a sort or top-k, of the values or indices */
    cprim_type other;  /* of the second operand, values, indices or offsets */
    cprim_op op;
    uint64_t count;
    uint64_t other_count; /* of segments, of merge's b, or of the array that indices point into */
    unsigned flags;
    memory where;
    segment_form form, needle_form;
    segment_shape shape;
    key_distribution keys;
    uint16_t begin_bit, end_bit;
    uint64_t k;
    cprim_histogram_options histogram; /* which has k bins */
    uint64_t slack; /* with LIVE: how far capacities pass the counts; by default, at random */
    cprim_test tests[2];
    marking marks;
    cprim_type count_type;
    unsigned left_out; /* the slots of optional outputs */
    bool exclusive, with_total, repeats_only;
    array *arg[SLOTS];
    live_count live[2];
    /* See user.h. The computation, one of the `reversed` there, stands in for the input in computed_slot. */
    const cprim_function *function, *relation, *computation;
    slot computed_slot;
} call;

struct primitive {
    const char *name;
    const char *const *arg_names; /* as in the header, by slot */
    unsigned variations;          /* the flags that check_varied may add */
    void (*create)(call *c);      /* makes the arrays, without touching their contents */
    void (*generate)(call *c);    /* fills the inputs' models */
    cprim_status (*run)(cprim_context *ctx, const call *c);
    void (*model)(call *c); /* updates the outputs' models */
};

extern const primitive reduce, argmin, argmax, segmented_reduce, segmented_argmin, segmented_argmax;
extern const primitive inclusive_scan, exclusive_scan, adjacent_difference, merge, merge_pairs;
extern const primitive find, histogram_even, histogram_edges;
extern const primitive transform, fill, iota, gather, scatter;
extern const primitive sort, sort_pairs, argsort, segmented_sort, segmented_sort_pairs, segmented_argsort;
extern const primitive topk, topk_pairs, segmented_topk, segmented_topk_pairs;
extern const primitive selection, partition, partition3, unique, unique_by_key, run_length_encode;
extern const primitive reduce_by_key, scan_by_key, segmented_scan;
extern const primitive lower_bound, upper_bound, segmented_lower_bound, segmented_upper_bound;
extern const primitive run_length_decode, batch_copy;

/* For a primitive's create and run. */
void add_input(call *c, slot s, cprim_type type, uint64_t count);
void add_scalar(call *c, slot s, cprim_type type);
void add_output(call *c, slot s, cprim_type type, uint64_t count);
void add_source(call *c, slot s, cprim_type type, slot output, bool in_place); /* of c->count items */
void add_mapping(call *c, slot s, cprim_type type); /* an input and OUT, of c->count items: maybe in place */
const void *options_of(const call *c, void *options, size_t bytes);
#define OPTIONS(c, options) options_of(c, &(options), sizeof(options))

/* The steps of a case. */
call *create(call spec);
call *prepare(call spec); /* create, then generate */
void upload(call *c);
cprim_status run(call *c);
size_t need_of(call *c);
void compare(call *c);
void leave_results_unspecified(call *c); /* compare then looks only round the outputs */
void expect_results(call *c);            /* model, then compare */
void release(call *c);
void describe_current_call(void);

void check(call *c); /* upload, run, expect_results */
void check_case(call spec);
void check_varied(call spec); /* with a random choice of the primitive's variations */
void check_refused(call *c, cprim_status status, const char *words);
void check_fault_once(call *c); /* as below, without a valid call afterwards */
void check_data_fault(call *c);

/* ---- live.c ---- */

/* To take live counts, a primitive lists LIVE among its variations and begins its create with this, naming
 * the inputs that have an item for each live one and the outputs that are sized for them or may replace them.
 * The first of those inputs carries the count. Counts, generate and model see only the live items. */
void add_live_count(call *c, unsigned slots);
uint64_t slack_of(const call *c, slot s);
void attach_live_counts(call *c);
/* Sizes and capacities, each kind of memory, verify mode, graphs and invalid counts. */
void sweep_live(call spec);

/* ---- sweeps.c: families of cases, each a check_varied of spec with some fields replaced ---- */

void sweep_types(call spec, cprim_op last_op); /* each type and operator */
void sweep_widenings(call spec, cprim_op last_op);
void sweep_sizes(call spec); /* at and round each power of two */
void sweep_rounding(call spec);
void check_large(call spec); /* over a thousand tiles; on a real GPU, some past 2^24 items */
call sized(call spec, uint64_t count);
uint64_t past_24_bits(void); /* a large count, which is that large only on a real GPU */
/* These draw a new segmented call for each case. */
void sweep_shapes(call (*draw)(void));
void sweep_bad_offsets(call (*draw)(void));
typedef enum offset_fault { DESCENDS, PASSES_THE_END, NEGATIVE, WILD, OFFSET_FAULTS } offset_fault;
void spoil_offsets(call *c, offset_fault fault); /* of two segments or more */

/* ---- exhaustion.c ---- */

void check_exhaustion(void); /* takes the whole GPU */

/* ---- samples.c: a typical call of each primitive, without its size ---- */

extern const call samples[];
#define EACH_SAMPLE(sample)                                                                                  \
    const call *sample = samples;                                                                            \
    sample->primitive;                                                                                       \
    sample++
size_t sample_count(void);
call sample_of(const primitive *p, uint64_t count);

/* ---- data.c ---- */

uint64_t random_item(cprim_type type, bool specials);
void generate_items(array *a, bool specials);
/* Data for c->op to fold, and an initial value. Most items then leave a mark on the result. */
void generate_fold(call *c);
/* Sets how closely a fold's output must match. */
void allow_rounding(const call *c, array *out);

/* ---- keys.c and sort.c ---- */

void generate_keys(array *a, key_distribution distribution);
extern const primitive *const sorts[3], *const segmented_sorts[3];
call random_ordering(const primitive *p, uint64_t count); /* a sort or top-k of any types and keys */

/* ---- histogram.c ---- */

call random_histogram(const primitive *p, uint64_t count, uint64_t bins); /* of any types */

/* ---- marks.c, marked_sweeps.c and compact.c ---- */

void generate_flags(array *flags, marking kind);
void generate_compared(array *items, cprim_test test, array *value, marking kind, bool specials);
void generate_runs(array *keys, marking kind, bool specials);
bool passes(cprim_test test, cprim_type type, uint64_t item, uint64_t value);
uint64_t end_of_run(const array *keys, uint64_t begin);

uint64_t results_in(const call *c, slot s); /* how many its model holds, by the counts */
void sweep_markings(call (*draw)(void));
void check_long(call spec); /* as check_large, but shorter where the GPU is not real */
void check_fit(call spec);  /* outputs that just hold their results, and each in turn too short */
void sweep_fits(call (*draw)(void));

enum { JOINT = SLOT(OUT2) | SLOT(OUT3) };                  /* left out of a partition into one output */
void add_bounded_output(call *c, slot s, cprim_type type); /* unless it is left out */
void add_counts(call *c, uint64_t count);

/* ---- segments.c and scan.c ---- */

typedef struct range {
    uint64_t begin, end;
} range;

void add_segments(call *c);
void generate_segments(call *c);
cprim_segments segments_of(const call *c);
range segment_at(const call *c, uint64_t i);
/* The total of a range of IN, from the initial value. Its running totals go to out, unless that is NULL. */
number scan_range(const call *c, range r, bool exclusive, array *out);

/* ---- driver.c, cuda.c and hip.c: the GPU's driver, as a user's own code would reach it. For GPU points
 * only. ---- */

extern struct driver {
    const char *library, *image_suffix;
    void *(*allocate)(memory where, size_t bytes);
    void (*free)(memory where, void *pointer);
    void *(*new_stream)(void);
    void (*free_stream)(void *stream);
    void (*synchronize)(void);
    void (*begin_capture)(void *stream);
    void *(*end_capture)(void *stream); /* gives an executable graph */
    void (*launch_graph)(void *graph, void *stream);
    void (*free_graph)(void *graph);
    void *(*current_context)(void);
    void (*provoke_error)(void);
    void (*run_kernel)(const char *image, const char *name, unsigned blocks, unsigned threads,
                       unsigned shared_bytes, void *args);
} driver;
extern const struct driver cuda_driver, hip_driver;

void *driver_symbol(const char *name);
/* Expanding the name before quoting it gives the version that the vendor's header declares. */
#define QUOTED(name) #name
#define DRIVER_FUNCTION(name) ((typeof(&name))driver_symbol(QUOTED(name)))
void require_success(int result, const char *name);
#define CALL_DRIVER(name, ...) require_success((int)DRIVER_FUNCTION(name)(__VA_ARGS__), #name)

#endif
