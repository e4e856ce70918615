/* OpenCL C as it is written, with no tuning, against the same kernels in CUDA C through the bare
 * driver, with the same memory and group size. Both must give the same result. Usage:
 * language-speed KERNELS.fatbin SOURCE_DIRECTORY */
#include "bench/driver/bare.h"
#include "bench/ratio.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 9, LAUNCHES = 20, MAX_ARGUMENTS = 8 };

#define REALISTIC(name) "tests/compiler/language/realistic/" name ".cl"

typedef struct contest {
    const char *what, *file, *kernel, *bare_kernel;
    yoke_range range;
    yoke_argument arguments[MAX_ARGUMENTS]; /* A local one is last. */
    int32_t count;                          /* For the bare kernel's guard, if it has one. */
    void *result;
    size_t result_size;
    bool exact;
} contest;

static yoke_runtime *runtime;
static yoke_queue *queue;
static CUmodule module;
static CUstream stream;
static const char *source_directory;

typedef enum content { REALS, NEARBY_INDICES, ROW_STARTS, BITS, HALVES } content;

/* Indices are below `limit`, and near to their place in it, as a mesh's are. */
static void *device_array(size_t words, content kind, uint32_t limit) {
    uint32_t *values = malloc(4 * words);
    uint64_t state = words + kind;
    void *pointer = NULL;
    if (!values)
        exit(1);
    for (size_t i = 0; i < words; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const uint32_t bits = (uint32_t)(state >> 32);
        const float real = (float)bits * 0x1p-29F;
        values[i] = kind == NEARBY_INDICES ? (uint32_t)((i + 1 + bits % 512) % limit)
                    : kind == ROW_STARTS   ? (uint32_t)i * limit
                                           : bits;
        if (kind == HALVES) /* Two, each from 1/32 to 1/16. */
            values[i] = (bits & 0x03ff03ff) | 0x28002800;
        if (kind == REALS)
            memcpy(&values[i], &real, sizeof real);
    }
    BENCH_OK(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_DEVICE, 4 * words, &pointer));
    BARE(cuMemcpyHtoD((CUdeviceptr)pointer, values, 4 * words));
    free(values);
    return pointer;
}

static size_t argument_count(const contest *one) {
    size_t count = 0;
    while (one->arguments[count].kind)
        count++;
    return count;
}

static double time_ours(const contest *one, yoke_kernel *kernel, int launches) {
    const double start = bench_seconds();
    for (int i = 0; i < launches; i++)
        BENCH_OK(yoke_launch(queue, kernel, one->range, one->arguments, argument_count(one), NULL));
    BENCH_OK(yoke_queue_wait(queue));
    return (bench_seconds() - start) / launches;
}

static double time_theirs(const contest *one, CUfunction function, int launches) {
    const void *values[MAX_ARGUMENTS + 1];
    size_t count = 0;
    unsigned local_bytes = 0;
    for (const yoke_argument *argument = one->arguments; argument->kind; argument++) {
        if (argument->kind == YOKE_ARGUMENT_LOCAL)
            local_bytes = (unsigned)argument->size;
        else
            values[count++] =
                argument->kind == YOKE_ARGUMENT_BYTES ? argument->value.address : &argument->value;
    }
    values[count] = &one->count;
    const size_t *global = one->range.global;
    const size_t *group = one->range.group;
    const double start = bench_seconds();
    for (int i = 0; i < launches; i++)
        BARE(cuLaunchKernel(function, (unsigned)(global[0] / group[0]),
                            (unsigned)(global[1] / group[1]), 1, (unsigned)group[0],
                            (unsigned)group[1], 1, local_bytes, stream, (void **)values, NULL));
    BARE(cuStreamSynchronize(stream));
    return (bench_seconds() - start) / launches;
}

static uint32_t *first_result(const contest *one, yoke_kernel *kernel, CUfunction function) {
    uint32_t *words = malloc(one->result_size);
    if (!words)
        exit(1);
    BENCH_OK(yoke_fill(queue, yoke_at_pointer(one->result), "", 1, one->result_size, NULL));
    BENCH_OK(yoke_queue_wait(queue));
    if (kernel)
        time_ours(one, kernel, 1);
    else
        time_theirs(one, function, 1);
    BARE(cuMemcpyDtoH(words, (CUdeviceptr)one->result, one->result_size));
    return words;
}

static void check_results(const contest *one, yoke_kernel *kernel, CUfunction function) {
    uint32_t *ours = first_result(one, kernel, NULL);
    uint32_t *theirs = first_result(one, NULL, function);
    size_t different = 0;
    for (size_t i = 0; i < one->result_size / 4; i++) {
        float a;
        float b;
        memcpy(&a, &ours[i], sizeof a);
        memcpy(&b, &theirs[i], sizeof b);
        different +=
            ours[i] != theirs[i] && (one->exact || !(fabsf(a - b) <= 1e-2F * (1 + fabsf(b))));
    }
    /* A sum of large forces of both signs may keep few of its digits. */
    if (different > (one->exact ? 0 : one->result_size / 40000)) {
        fprintf(stderr, "%s: %zu values differ\n", one->what, different);
        exit(1);
    }
    free(ours);
    free(theirs);
}

static void compare(const contest *one) {
    char path[4096];
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    CUfunction function = NULL;
    snprintf(path, sizeof path, "%s/%s", source_directory, one->file);
    BENCH_OK(yoke_program_create_from_file(runtime, path, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, one->kernel, &kernel));
    BARE(cuModuleGetFunction(&function, module, one->bare_kernel ? one->bare_kernel : one->kernel));
    check_results(one, kernel, function);
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ours[round] = time_ours(one, kernel, LAUNCHES);
        theirs[round] = time_theirs(one, function, LAUNCHES);
    }
    bench_report(one->what, "CUDA C", "runs/s", 1 / bench_median(ours, ROUNDS),
                 1 / bench_median(theirs, ROUNDS),
                 one->bare_kernel ? BENCH_NO_TARGET : BENCH_AT_LEAST, 0.98);
    for (const yoke_argument *argument = one->arguments; argument->kind; argument++) {
        if (argument->kind == YOKE_ARGUMENT_POINTER)
            BENCH_OK(yoke_free(runtime, (void *)argument->value.address));
    }
}

static yoke_range in_groups(size_t count, size_t group) {
    return yoke_with_group(yoke_range1(count), group, 1, 1);
}

static yoke_argument array(size_t words, content kind, uint32_t limit) {
    return yoke_pointer(device_array(words, kind, limit));
}

static void compare_product(void) {
    enum { N = 2048 };
    void *c = device_array(N * N, REALS, 0);
    compare(
        &(contest){"tiled matrix product",
                   REALISTIC("product"),
                   "product",
                   NULL,
                   yoke_with_group(yoke_range2(N, N), 16, 16, 1),
                   {array(N * N, REALS, 0), array(N * N, REALS, 0), yoke_pointer(c), yoke_int(N)},
                   0,
                   c,
                   4 * N * N,
                   false});
}

static void compare_forces(void) {
    enum { ATOMS = 1 << 20, NEIGHBOURS = 64 };
    const struct {
        float cutoff_squared, repulsion, attraction;
        int32_t neighbours;
    } potential = {36, 48, 24, NEIGHBOURS};
    void *force = device_array(4 * ATOMS, REALS, 0);
    compare(&(contest){"Lennard-Jones with float4",
                       REALISTIC("forces"),
                       "forces",
                       NULL,
                       in_groups(ATOMS, 128),
                       {yoke_pointer(force), array(4 * ATOMS, REALS, 0),
                        array(ATOMS * NEIGHBOURS, NEARBY_INDICES, ATOMS),
                        yoke_value(&potential, sizeof potential)},
                       ATOMS,
                       force,
                       16 * ATOMS,
                       false});
}

static void compare_sparse(void) {
    enum { ROWS = 1 << 21, LENGTH = 27 };
    void *y = device_array(ROWS, REALS, 0);
    compare(&(contest){"CSR product",
                       REALISTIC("sparse"),
                       "sparse",
                       NULL,
                       in_groups(8 * ROWS, 128),
                       {array(ROWS * LENGTH, REALS, 0), array(ROWS * LENGTH, NEARBY_INDICES, ROWS),
                        array(ROWS + 1, ROW_STARTS, LENGTH), array(ROWS, REALS, 0), yoke_pointer(y),
                        yoke_local(4 * 128)},
                       0,
                       y,
                       4 * ROWS,
                       false});
}

static void compare_streams(void) {
    enum { WORDS = 1 << 26 };
    void *out = device_array(WORDS, REALS, 0);
    compare(&(contest){"FFT butterfly",
                       REALISTIC("butterfly"),
                       "butterfly",
                       NULL,
                       in_groups(WORDS / 4, 256),
                       {array(WORDS, REALS, 0), yoke_pointer(out), yoke_int(10)},
                       WORDS / 4,
                       out,
                       4 * WORDS,
                       false});
    out = device_array(256, BITS, 0);
    compare(&(contest){"histogram",
                       REALISTIC("histogram"),
                       "histogram",
                       NULL,
                       in_groups(256 * 1056, 256),
                       {array(WORDS, BITS, 0), yoke_uint(WORDS), yoke_pointer(out)},
                       0,
                       out,
                       4 * 256,
                       true});
    out = device_array(WORDS, BITS, 0);
    compare(&(contest){"scan",
                       REALISTIC("scan"),
                       "scan_uint",
                       NULL,
                       in_groups(WORDS / 4, 256),
                       {array(WORDS, BITS, 0), yoke_pointer(out), yoke_local(8 * 256)},
                       0,
                       out,
                       4 * WORDS,
                       true});
    for (int by_helper = 0; by_helper < 2; by_helper++) {
        out = device_array(WORDS, REALS, 0);
        compare(&(contest){by_helper ? "saxpy, index from a helper" : "saxpy",
                           "bench/language/saxpy.cl",
                           by_helper ? "saxpy_by_helper" : "saxpy",
                           by_helper ? "saxpy" : NULL,
                           in_groups(WORDS, 256),
                           {yoke_pointer(out), array(WORDS, REALS, 0), yoke_float(0.5F)},
                           WORDS,
                           out,
                           4 * WORDS,
                           false});
    }
}

static void compare_lattice(void) {
    enum { CELLS = 1 << 24, WORDS = 19 * CELLS / 2 };
    void *density = device_array(CELLS, REALS, 0);
    compare(&(contest){
        "lattice-Boltzmann in halves",
        "bench/language/lattice.cl",
        "lattice",
        NULL,
        in_groups(CELLS, 128),
        {array(WORDS, HALVES, 0), array(WORDS, HALVES, 0), yoke_pointer(density), yoke_float(1.2F)},
        CELLS,
        density,
        4 * CELLS,
        false});
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: %s KERNELS.fatbin SOURCE_DIRECTORY\n", arguments[0]);
        return 2;
    }
    module = bare_start(arguments[1]);
    source_directory = arguments[2];
    BARE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    setenv("YOKE_TUNING", "off", 1);
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "cuda:0", NULL, &queue));
    compare_product();
    compare_forces();
    compare_sparse();
    compare_streams();
    compare_lattice();
    BENCH_OK(yoke_close(runtime));
    return 0;
}
