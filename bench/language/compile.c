/* The time to build a small kernel that no cache has, against NVRTC alone on the same kernel in
 * CUDA C. It needs no GPU. */
#include "bench/ratio.h"

#include <nvrtc.h>

enum { ROUNDS = 11, TEXT_SIZE = 512 };

/* Each is completed by a number that makes it new. */
static const struct {
    const char *what, *ours, *theirs;
} kernels[] = {
    {"cold build of saxpy",
     "kernel void f(global float *y, global const float *x) {\n"
     "    size_t i = get_global_id(0);\n"
     "    y[i] += x[i] * ",
     "extern \"C\" __global__ void f(float *y, const float *x, int n) {\n"
     "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
     "    if (i < n) y[i] += x[i] * "},
    {"cold build with float4 and math",
     "kernel void f(global float *y, global const float4 *x) {\n"
     "    size_t i = get_global_id(0);\n"
     "    y[i] = sqrt(dot(x[i].xyz, x[i].xyz)) * ",
     "extern \"C\" __global__ void f(float *y, const float4 *x, int n) {\n"
     "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
     "    if (i < n) y[i] = sqrtf(x[i].x * x[i].x + x[i].y * x[i].y + x[i].z * x[i].z) * "},
};

static const char *new_text(const char *start) {
    static char text[TEXT_SIZE];
    snprintf(text, sizeof text, "%s%.9ff;\n}\n", start, bench_seconds());
    return text;
}

static double time_ours(yoke_runtime *runtime, const yoke_target *target, const char *text) {
    const yoke_program_options options = {.size = sizeof options, .flags = YOKE_PROGRAM_DEFERRED};
    yoke_program *program = NULL;
    const double start = bench_seconds();
    BENCH_OK(yoke_program_create(runtime, text, &options, &program));
    BENCH_OK(yoke_program_build(program, target, NULL));
    const double seconds = bench_seconds() - start;
    yoke_program_release(program);
    return seconds;
}

static double time_theirs(const char *text) {
    nvrtcProgram program = NULL;
    const double start = bench_seconds();
    if (nvrtcCreateProgram(&program, text, "f.cu", 0, NULL, NULL) ||
        nvrtcCompileProgram(program, 1, (const char *[]){"--gpu-architecture=sm_90"})) {
        fputs("NVRTC cannot compile the baseline\n", stderr);
        exit(1);
    }
    nvrtcDestroyProgram(&program);
    return bench_seconds() - start;
}

enum { LARGE_KERNELS = 40, STATEMENTS = 400 };

static yoke_program *large_program(yoke_runtime *runtime) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    for (int k = 0; out && k < LARGE_KERNELS; k++) {
        fprintf(out, "kernel void k%d(global float *x, int n) {\n", k);
        fprintf(out, "    size_t i = get_global_id(0);\n    float s = %.9ff;\n", bench_seconds());
        for (int i = 0; i < STATEMENTS; i++)
            fprintf(out, "    s = s * x[i + %d * n] + %s(s + %d);\n", i % 19,
                    i % 8 ? "fabs" : "exp", i + k);
        fputs("    x[i] = s;\n}\n", out);
    }
    if (!out || fclose(out) != 0)
        exit(1);
    yoke_program *program = NULL;
    BENCH_OK(yoke_program_create(runtime, text, NULL, &program));
    free(text);
    return program;
}

/* From the source until the first `count` kernels can be launched on the default device. */
static double time_kernels(yoke_runtime *runtime, int count) {
    yoke_device *device = NULL;
    size_t found = 0;
    BENCH_OK(yoke_select(runtime, NULL, &device, 1, &found));
    const double start = bench_seconds();
    yoke_program *program = large_program(runtime);
    for (int k = 0; k < count; k++) {
        char name[16];
        yoke_kernel *kernel = NULL;
        snprintf(name, sizeof name, "k%d", k);
        BENCH_OK(yoke_kernel_create(program, name, &kernel));
        BENCH_OK(yoke_kernel_query(kernel, device, NULL));
    }
    return bench_seconds() - start;
}

int main(void) {
    yoke_runtime *runtime = NULL;
    yoke_target *target = NULL;
    size_t count = 0;
    /* Where there is a driver, NVRTC has a cache of its own. */
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_target_load(runtime, "cuda:sm_90", &target, 1, &count));
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++) {
        double ours[ROUNDS];
        double theirs[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            theirs[round] = time_theirs(new_text(kernels[k].theirs));
            ours[round] = time_ours(runtime, target, new_text(kernels[k].ours));
        }
        bench_report(kernels[k].what, "NVRTC alone", "ms", 1e3 * bench_median(ours, ROUNDS),
                     1e3 * bench_median(theirs, ROUNDS), BENCH_AT_MOST, 3);
    }
    const double all = time_kernels(runtime, LARGE_KERNELS);
    bench_report("two of 40 large kernels ready", "all 40", "s", time_kernels(runtime, 2), all,
                 BENCH_AT_MOST, 0.25);
    yoke_target_release(target);
    BENCH_OK(yoke_close(runtime));
    return 0;
}
