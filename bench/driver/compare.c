/* compare CODE_FILE: kernels, launches, replay and transfers beside the bare CUDA driver. The two
 * sides take turns, each time includes the wait for the result, and the results are checked. */
#include "bench/driver/bare.h"
#include "bench/ratio.h"

#include <string.h>

enum {
    TRIAD_COUNT = 1 << 27,
    TRIAD_LAUNCHES = 20,
    SMALL_COUNT = 256,
    SMALL_LAUNCHES = 10000,
    STEP_LAUNCHES = 100,
    TRANSFER_SIZE = 256 << 20,
    WARM_UP_ROUNDS = 4,
    ROUNDS = 15
};

static const char source[] = {
#include "kernels.cl.inc"
};

static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_kernel *triad, *add, *add_scaled;
static yoke_buffer *buffers[3];
static yoke_recording *step;

static CUstream stream;
static CUfunction bare_triad, bare_add, bare_add_scaled;
static CUdeviceptr pointers[3];
static unsigned triad_group;

static void *our_memory, *their_memory; /* The host's side of a transfer. */

static double time_of(void (*run)(void)) {
    const double start = bench_seconds();
    run();
    return bench_seconds() - start;
}

static void measure(void (*ours)(void), void (*theirs)(void), double seconds[2]) {
    double samples[2][ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        samples[0][round < 0 ? 0 : round] = time_of(ours);
        samples[1][round < 0 ? 0 : round] = time_of(theirs);
    }
    seconds[0] = bench_median(samples[0], ROUNDS);
    seconds[1] = bench_median(samples[1], ROUNDS);
}

static void require_same(const void *ours, const void *theirs, size_t size) {
    if (memcmp(ours, theirs, size) != 0) {
        fprintf(stderr, "the two sides' results differ\n");
        exit(1);
    }
}

static void check_first_buffer(size_t offset) {
    double ours[SMALL_COUNT];
    double theirs[SMALL_COUNT];
    BENCH_OK(yoke_read(queue, buffers[0], offset, ours, sizeof ours));
    BARE(cuMemcpyDtoH(theirs, pointers[0] + offset, sizeof theirs));
    require_same(ours, theirs, sizeof ours);
}

static void our_triads(void) {
    for (int i = 0; i < TRIAD_LAUNCHES; i++)
        BENCH_OK(YOKE_LAUNCH(queue, triad, yoke_range1(TRIAD_COUNT), yoke_overwrites(buffers[0]),
                             yoke_reads(buffers[1]), yoke_reads(buffers[2]), yoke_double(3)));
    BENCH_OK(yoke_queue_wait(queue));
}

static void their_triads(void) {
    double scale = 3;
    size_t count = TRIAD_COUNT;
    void *parameters[] = {&pointers[0], &pointers[1], &pointers[2], &scale, &count};
    for (int i = 0; i < TRIAD_LAUNCHES; i++)
        BARE(cuLaunchKernel(bare_triad, TRIAD_COUNT / triad_group, 1, 1, triad_group, 1, 1, 0,
                            stream, parameters, NULL));
    BARE(cuStreamSynchronize(stream));
}

static void compare_triad(void) {
    unsigned best_group = 0;
    double best = 0;
    for (triad_group = 64; triad_group <= 1024; triad_group *= 2) {
        their_triads();
        const double seconds = time_of(their_triads);
        if (!best_group || seconds < best) {
            best = seconds;
            best_group = triad_group;
        }
    }
    triad_group = best_group;
    double seconds[2];
    measure(our_triads, their_triads, seconds);
    check_first_buffer((TRIAD_COUNT - SMALL_COUNT) * sizeof(double));
    const double gigabytes = 3e-9 * sizeof(double) * TRIAD_COUNT * TRIAD_LAUNCHES;
    bench_report("triad, 2^27 doubles", "CUDA C at its best group size", "GB/s",
                 gigabytes / seconds[0], gigabytes / seconds[1], BENCH_AT_LEAST, 0.99);
}

static void submit_small(int count) {
    for (int i = 0; i < count; i++)
        BENCH_OK(YOKE_LAUNCH(queue, add, yoke_range1(SMALL_COUNT), yoke_uses(buffers[0]),
                             yoke_uses(buffers[1]), yoke_uses(buffers[2])));
}

static void our_launches(void) {
    submit_small(SMALL_LAUNCHES);
    BENCH_OK(yoke_queue_wait(queue));
}

static void our_replays(void) {
    for (int i = 0; i < SMALL_LAUNCHES / STEP_LAUNCHES; i++)
        BENCH_OK(yoke_replay(step, NULL));
    BENCH_OK(yoke_queue_wait(queue));
}

static void their_launches(void) {
    void *parameters[] = {&pointers[0], &pointers[1], &pointers[2]};
    for (int i = 0; i < SMALL_LAUNCHES; i++)
        BARE(cuLaunchKernel(bare_add, 1, 1, 1, SMALL_COUNT, 1, 1, 0, stream, parameters, NULL));
    BARE(cuStreamSynchronize(stream));
}

static void our_changing_launches(void) {
    for (int i = 0; i < SMALL_LAUNCHES; i++)
        BENCH_OK(YOKE_LAUNCH(queue, add_scaled, yoke_range1(SMALL_COUNT), yoke_uses(buffers[0]),
                             yoke_uses(buffers[1]), yoke_uses(buffers[2]), yoke_float((float)i)));
    BENCH_OK(yoke_queue_wait(queue));
}

static void their_changing_launches(void) {
    float scale;
    void *parameters[] = {&pointers[0], &pointers[1], &pointers[2], &scale};
    for (int i = 0; i < SMALL_LAUNCHES; i++) {
        scale = (float)i;
        BARE(cuLaunchKernel(bare_add_scaled, 1, 1, 1, SMALL_COUNT, 1, 1, 0, stream, parameters,
                            NULL));
    }
    BARE(cuStreamSynchronize(stream));
}

static void our_round_trips(void) {
    for (int i = 0; i < STEP_LAUNCHES; i++) {
        submit_small(1);
        BENCH_OK(yoke_queue_wait(queue));
    }
}

static void their_round_trips(void) {
    void *parameters[] = {&pointers[0], &pointers[1], &pointers[2]};
    for (int i = 0; i < STEP_LAUNCHES; i++) {
        BARE(cuLaunchKernel(bare_add, 1, 1, 1, SMALL_COUNT, 1, 1, 0, stream, parameters, NULL));
        BARE(cuStreamSynchronize(stream));
    }
}

static void compare_launches(void) {
    double seconds[2];
    const double scale = 1e6 / SMALL_LAUNCHES;
    measure(our_launches, their_launches, seconds);
    check_first_buffer(0);
    bench_report("launch with three buffers", "cuLaunchKernel", "us", seconds[0] * scale,
                 seconds[1] * scale, BENCH_AT_MOST, 1.10);

    measure(our_changing_launches, their_changing_launches, seconds);
    check_first_buffer(0);
    bench_report("launch with three buffers and a changing float", "cuLaunchKernel", "us",
                 seconds[0] * scale, seconds[1] * scale, BENCH_AT_MOST, 1.10);

    measure(our_round_trips, their_round_trips, seconds);
    bench_report("launch and wait", "cuLaunchKernel, cuStreamSynchronize", "us",
                 seconds[0] * 1e6 / STEP_LAUNCHES, seconds[1] * 1e6 / STEP_LAUNCHES, BENCH_AT_MOST,
                 1.12);

    BENCH_OK(yoke_record_begin(queue));
    submit_small(STEP_LAUNCHES);
    BENCH_OK(yoke_record_end(queue, &step));
    measure(our_replays, their_launches, seconds);
    check_first_buffer(0);
    bench_report("replay of 100 small kernels", "a cuLaunchKernel loop", "us",
                 seconds[0] * scale * STEP_LAUNCHES, seconds[1] * scale * STEP_LAUNCHES,
                 BENCH_AT_MOST, 0.40);
}

static void our_write(void) {
    BENCH_OK(yoke_write(queue, buffers[1], 0, our_memory, TRANSFER_SIZE));
    BENCH_OK(yoke_queue_wait(queue));
}

static void their_write(void) {
    BARE(cuMemcpyHtoD(pointers[1], their_memory, TRANSFER_SIZE));
    BARE(cuStreamSynchronize(NULL));
}

/* Of the triad's result, which is on the device alone. */
static void our_read(void) {
    BENCH_OK(yoke_read(queue, buffers[0], 0, our_memory, TRANSFER_SIZE));
}

static void their_read(void) {
    BARE(cuMemcpyDtoH(their_memory, pointers[0], TRANSFER_SIZE));
}

static uint64_t counted(yoke_counter counter) {
    uint64_t value;
    BENCH_OK(yoke_counter_read(runtime, yoke_queue_device(queue, 0), counter, &value));
    return value;
}

static void compare_transfer(const char *what, bool to_device, double target) {
    const yoke_counter counter = to_device ? YOKE_COUNTER_BYTES_IN : YOKE_COUNTER_BYTES_OUT;
    const uint64_t before = counted(counter);
    double seconds[2];
    measure(to_device ? our_write : our_read, to_device ? their_write : their_read, seconds);
    require_same(our_memory, their_memory, TRANSFER_SIZE);
    if (counted(counter) - before < (uint64_t)(WARM_UP_ROUNDS + ROUNDS) * TRANSFER_SIZE) {
        fprintf(stderr, "%s: not every round crossed the link\n", what);
        exit(1);
    }
    bench_report(what, to_device ? "cuMemcpyHtoD" : "cuMemcpyDtoH", "GB/s",
                 TRANSFER_SIZE * 1e-9 / seconds[0], TRANSFER_SIZE * 1e-9 / seconds[1],
                 BENCH_AT_LEAST, target);
}

static void compare_transfers(void) {
    our_memory = malloc(TRANSFER_SIZE);
    their_memory = malloc(TRANSFER_SIZE);
    if (!our_memory || !their_memory)
        exit(1);
    compare_transfer("read 256 MiB to ordinary memory", false, 2);
    compare_transfer("write 256 MiB from ordinary memory", true, 2);
    free(our_memory);
    free(their_memory);
    BENCH_OK(
        yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_PINNED, TRANSFER_SIZE, &our_memory));
    BARE(cuMemAllocHost(&their_memory, TRANSFER_SIZE));
    compare_transfer("read 256 MiB to pinned memory", false, 0.98);
    compare_transfer("write 256 MiB from pinned memory", true, 0.98);
}

static void make_data(void) {
    const size_t size = TRIAD_COUNT * sizeof(double);
    double *values = malloc(size);
    if (!values)
        exit(1);
    for (size_t i = 0; i < TRIAD_COUNT; i++)
        values[i] = (double)(i * 2654435761U % 1000003) / 7;
    for (int i = 0; i < 3; i++) {
        BENCH_OK(yoke_buffer_create(runtime, size, &buffers[i]));
        BENCH_OK(yoke_write(queue, buffers[i], 0, values, size));
        BARE(cuMemAlloc(&pointers[i], size));
        BARE(cuMemcpyHtoD(pointers[i], values, size));
    }
    BARE(cuStreamSynchronize(NULL));
    free(values);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    CUmodule module = bare_start(argv[1]);
    BARE(cuModuleGetFunction(&bare_triad, module, "triad"));
    BARE(cuModuleGetFunction(&bare_add, module, "add"));
    BARE(cuModuleGetFunction(&bare_add_scaled, module, "add_scaled"));
    BARE(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));

    yoke_program *program;
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "cuda:0", NULL, &queue));
    BENCH_OK(yoke_program_create(runtime, source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "triad", &triad));
    BENCH_OK(yoke_kernel_create(program, "add", &add));
    BENCH_OK(yoke_kernel_create(program, "add_scaled", &add_scaled));

    make_data();
    compare_triad();
    compare_launches();
    compare_transfers();
    BENCH_OK(yoke_close(runtime));
    return 0;
}
