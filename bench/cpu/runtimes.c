/* The host device beside each installed OpenCL runtime for CPUs, on the same source and data. */
#define CL_TARGET_OPENCL_VERSION 120
#include "bench/ratio.h"

#include <CL/cl.h>
#include <math.h>
#include <string.h>

enum { ROUNDS = 25, ARRAYS = 4, INDICES = 2, RESULT = 3, ITEMS = 1 << 21, MOST_PLATFORMS = 16 };

#define CL_OK(call)                                                                                \
    do {                                                                                           \
        const cl_int code = (call);                                                                \
        if (code != CL_SUCCESS) {                                                                  \
            fprintf(stderr, "%s: error %d\n", #call, code);                                        \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static const char source[] = {
#include "runtimes.cl.inc"
};

typedef struct problem {
    const char *name;
    size_t global[2];
    size_t group[2]; /* 0 leaves it to each side. */
    int n;
} problem;

static const problem problems[] = {{"tiled_product", {256, 256}, {16, 16}, 256},
                                   {"tree_reduction", {ITEMS, 1}, {256, 1}, ITEMS},
                                   {"scan", {ITEMS / 4, 1}, {256, 1}, 0},
                                   {"tiled_n_body", {2048, 1}, {256, 1}, 2048},
                                   {"histogram", {16384, 1}, {256, 1}, ITEMS},
                                   {"local_stencil", {1024, 1024}, {16, 16}, 1024},
                                   {"exp_sin_pow", {ITEMS / 8, 1}, {0, 0}, 0},
                                   {"gather", {ITEMS / 2, 1}, {0, 0}, ITEMS / 2},
                                   {"triad", {ITEMS, 1}, {0, 0}, 0},
                                   {"bounded_loop", {32768, 1}, {0, 0}, 100}};

enum { PROBLEM_COUNT = sizeof problems / sizeof *problems };

static float data[ARRAYS][ITEMS];

typedef struct ours {
    yoke_queue *queue;
    yoke_program *program;
    yoke_buffer *buffers[ARRAYS];
} ours;

typedef struct theirs {
    char name[256];
    cl_command_queue queue;
    cl_program program;
    cl_mem buffers[ARRAYS];
} theirs;

static void make_data(void) {
    uint32_t random = 1;
    for (size_t i = 0; i < (size_t)RESULT * ITEMS; i++) {
        random = random * 1664525 + 1013904223;
        const int32_t index = (int32_t)(random >> 8) % (ITEMS / 2);
        data[i / ITEMS][i % ITEMS] = (float)(random >> 8) * 0x1p-24F;
        if (i / ITEMS == INDICES)
            memcpy(&data[INDICES][i % ITEMS], &index, sizeof index);
    }
}

static theirs open_theirs(cl_device_id device) {
    theirs side = {0};
    cl_platform_id platform = NULL;
    cl_int status = CL_SUCCESS;
    CL_OK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    char version[128] = "";
    CL_OK(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
    CL_OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof side.name / 2, side.name, NULL));
    snprintf(side.name + strlen(side.name), sizeof side.name / 2, " %.20s", version);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CL_OK(status);
    side.queue = clCreateCommandQueue(context, device, 0, &status);
    CL_OK(status);
    side.program = clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, &status);
    CL_OK(clBuildProgram(side.program, 1, &device, "", NULL, NULL));
    for (size_t i = 0; i < ARRAYS; i++) {
        side.buffers[i] =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof *data, data[i], &status);
        CL_OK(status);
    }
    return side;
}

static double time_ours(const ours *side, yoke_kernel *kernel, const problem *task) {
    yoke_range range = yoke_range2(task->global[0], task->global[1]);
    if (task->group[0])
        range = yoke_with_group(range, task->group[0], task->group[1], 1);
    const double start = bench_seconds();
    BENCH_OK(YOKE_LAUNCH(side->queue, kernel, range, yoke_reads(side->buffers[0]),
                         yoke_reads(side->buffers[1]), yoke_reads(side->buffers[INDICES]),
                         yoke_updates(side->buffers[RESULT]), yoke_int(task->n)));
    BENCH_OK(yoke_queue_wait(side->queue));
    return bench_seconds() - start;
}

static double time_theirs(const theirs *side, cl_kernel kernel, const problem *task) {
    const double start = bench_seconds();
    CL_OK(clEnqueueNDRangeKernel(side->queue, kernel, 2, NULL, task->global,
                                 task->group[0] ? task->group : NULL, 0, NULL, NULL));
    CL_OK(clFinish(side->queue));
    return bench_seconds() - start;
}

/* Also clears both results. The histogram's counts are subnormal as floats, and must be equal. */
static void check(const ours *host, const theirs *other, const problem *task) {
    static float results[2][ITEMS];
    BENCH_OK(yoke_read(host->queue, host->buffers[RESULT], 0, results[0], sizeof *data));
    CL_OK(clEnqueueReadBuffer(other->queue, other->buffers[RESULT], CL_TRUE, 0, sizeof *data,
                              results[1], 0, NULL, NULL));
    for (size_t i = 0; i < ITEMS; i++) {
        const double expected = results[1][i];
        const double slack = isnormal(results[1][i]) ? 1e-4 * (1 + fabs(expected)) : 0;
        if (!(fabs(results[0][i] - expected) <= slack)) {
            fprintf(stderr, "%s: item %zu is %g, and %g on %s\n", task->name, i, results[0][i],
                    expected, other->name);
            exit(1);
        }
    }
    BENCH_OK(yoke_write(host->queue, host->buffers[RESULT], 0, data[RESULT], sizeof *data));
    CL_OK(clEnqueueWriteBuffer(other->queue, other->buffers[RESULT], CL_TRUE, 0, sizeof *data,
                               data[RESULT], 0, NULL, NULL));
}

/* The least time of each side, in milliseconds. They take turns, so both meet the same noise. */
static void measure(const ours *host, const theirs *other, const problem *task, double *least) {
    yoke_kernel *own = NULL;
    BENCH_OK(yoke_kernel_create(host->program, task->name, &own));
    cl_kernel kernel = clCreateKernel(other->program, task->name, NULL);
    for (cl_uint i = 0; i < ARRAYS; i++)
        CL_OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &other->buffers[i]));
    CL_OK(clSetKernelArg(kernel, ARRAYS, sizeof task->n, &task->n));
    least[0] = least[1] = INFINITY;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        const int side = round % 2;
        nanosleep(&(struct timespec){.tv_nsec = 3000000},
                  NULL); /* The other side stops spinning. */
        for (int repeat = 0; repeat < 3; repeat++)
            least[side] = fmin(least[side], 1e3 * (side ? time_theirs(other, kernel, task)
                                                        : time_ours(host, own, task)));
    }
    check(host, other, task);
    CL_OK(clReleaseKernel(kernel));
}

static void compare(const ours *host, const theirs *other) {
    const bool is_pocl = strstr(other->name, "Portable");
    const bool is_intel = strstr(other->name, "Intel");
    double logarithms[2] = {0};
    for (size_t i = 0; i < PROBLEM_COUNT; i++) {
        double least[2];
        char title[64];
        measure(host, other, &problems[i], least);
        snprintf(title, sizeof title, "host %s", problems[i].name);
        bench_report(title, other->name, "ms", least[0], least[1],
                     is_pocl ? BENCH_AT_MOST : BENCH_NO_TARGET, 1.15);
        for (int side = 0; side < 2; side++)
            logarithms[side] += log(least[side]) / PROBLEM_COUNT;
    }
    bench_report("host kernels, geometric mean", other->name, "ms", exp(logarithms[0]),
                 exp(logarithms[1]), is_pocl || is_intel ? BENCH_AT_MOST : BENCH_NO_TARGET,
                 is_pocl ? 0.6 : 1.0);
}

int main(void) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS)
        count = 0;
    make_data();
    yoke_runtime *runtime = NULL;
    ours host = {0};
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "host:0", NULL, &host.queue));
    BENCH_OK(yoke_program_create(runtime, source, NULL, &host.program));
    for (size_t i = 0; i < ARRAYS; i++) {
        BENCH_OK(yoke_buffer_create(runtime, sizeof *data, &host.buffers[i]));
        BENCH_OK(yoke_write(host.queue, host.buffers[i], 0, data[i], sizeof *data));
    }
    bool compared = false;
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        cl_device_id device = NULL;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) != CL_SUCCESS)
            continue;
        const theirs other = open_theirs(device);
        compare(&host, &other);
        compared = true;
    }
    BENCH_OK(yoke_close(runtime));
    if (!compared)
        fprintf(stderr, "no OpenCL runtime for CPUs is installed\n");
    return compared ? 0 : BENCH_SKIPPED;
}
