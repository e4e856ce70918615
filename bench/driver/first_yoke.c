/* Prints the same result as first_bare as soon as Yoke has it. */
#include "bench/ratio.h"

enum { COUNT = 256 };

static const char source[] = {
#include "kernels.cl.inc"
};

int main(void) {
    double values[COUNT] = {[COUNT - 1] = 7};
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_program *program;
    yoke_kernel *add;
    yoke_buffer *buffers[3];
    BENCH_OK(yoke_open(NULL, &runtime));
    BENCH_OK(yoke_queue_create(runtime, "cuda:0", NULL, &queue));
    BENCH_OK(yoke_program_create(runtime, source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "add", &add));
    for (int i = 0; i < 3; i++) {
        BENCH_OK(yoke_buffer_create(runtime, sizeof values, &buffers[i]));
        BENCH_OK(yoke_write(queue, buffers[i], 0, values, sizeof values));
    }
    BENCH_OK(YOKE_LAUNCH(queue, add, yoke_range1(COUNT), yoke_updates(buffers[0]),
                         yoke_reads(buffers[1]), yoke_reads(buffers[2])));
    BENCH_OK(yoke_read(queue, buffers[0], 0, values, sizeof values));
    printf("%g\n", values[COUNT - 1]);
    fflush(stdout);
    BENCH_OK(yoke_close(runtime));
    return 0;
}
