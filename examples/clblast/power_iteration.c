/* The largest eigenvalue of a matrix, by Yoke's kernels and CLBlast's routines on the same buffers.
 *
 *     power_iteration [SELECTOR]
 */
#include <yoke/opencl.h>
#include <yoke/yoke.h>

#include <clblast_c.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1000, STEPS = 20 };
enum { MATRIX, X, Y, NORM, BUFFER_COUNT };

static const char source[] = "kernel void assemble(global float *a, global float *x) {\n"
                             "    size_t i = get_global_id(0), j = get_global_id(1);\n"
                             "    a[j * get_global_size(0) + i] = min(i, j) + 1;\n"
                             "    if (j == 0) x[i] = 1;\n"
                             "}\n"
                             "kernel void rescale(global float *x, global const float *y,\n"
                             "                    global const float *norm) {\n"
                             "    x[get_global_id(0)] = y[get_global_id(0)] / *norm;\n"
                             "}\n";

static void check(yoke_status status) {
    if (status) {
        fprintf(stderr, "%s\n", yoke_last_error());
        exit(EXIT_FAILURE);
    }
}

static void check_clblast(CLBlastStatusCode code) {
    if (code)
        check(yoke_fail(YOKE_ERROR_TASK, "CLBlast failed with status %d", (int)code));
}

/* Nothing waits between Yoke's launches and CLBlast's: Yoke orders both by their buffers. */
static float iterate(yoke_queue *queue, yoke_kernel *rescale, yoke_buffer *const *buffers) {
    cl_command_queue cl_queue = NULL;
    cl_mem memories[BUFFER_COUNT];
    check(yoke_opencl_queue(queue, &cl_queue));
    for (int i = 0; i < BUFFER_COUNT; i++)
        check(yoke_opencl_buffer(cl_queue, buffers[i], &memories[i]));
    for (int step = 0; step < STEPS; step++) {
        check_clblast(CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, SIDE, SIDE, 1,
                                   memories[MATRIX], 0, SIDE, memories[X], 0, 1, 0, memories[Y], 0,
                                   1, &cl_queue, NULL));
        check_clblast(CLBlastSnrm2(SIDE, memories[NORM], 0, memories[Y], 0, 1, &cl_queue, NULL));
        check(YOKE_LAUNCH(queue, rescale, yoke_range1(SIDE), yoke_uses(buffers[X]),
                          yoke_uses(buffers[Y]), yoke_uses(buffers[NORM])));
    }
    for (int i = 0; i < BUFFER_COUNT; i++)
        clReleaseMemObject(memories[i]);
    clReleaseCommandQueue(cl_queue);
    float norm = 0;
    check(yoke_read(queue, buffers[NORM], 0, &norm, sizeof norm));
    return norm;
}

int main(int count, char **words) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *assemble = NULL;
    yoke_kernel *rescale = NULL;
    check(yoke_open(NULL, &runtime));
    check(yoke_queue_create(runtime, count > 1 ? words[1] : NULL, NULL, &queue));
    check(yoke_program_create(runtime, source, NULL, &program));
    check(yoke_kernel_create(program, "assemble", &assemble));
    check(yoke_kernel_create(program, "rescale", &rescale));

    const size_t lengths[] = {[MATRIX] = (size_t)SIDE * SIDE, [X] = SIDE, [Y] = SIDE, [NORM] = 1};
    yoke_buffer *buffers[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        check(yoke_buffer_create(runtime, lengths[i] * sizeof(float), &buffers[i]));
    check(YOKE_LAUNCH(queue, assemble, yoke_range2(SIDE, SIDE), yoke_uses(buffers[MATRIX]),
                      yoke_uses(buffers[X])));

    const double found = iterate(queue, rescale, buffers);
    const double exact = 0.25 / pow(sin(M_PI / (4 * SIDE + 2)), 2);
    printf("%s: the largest eigenvalue is %.6g; the exact one is %.6g\n",
           yoke_device_id(yoke_queue_device(queue, 0)), found, exact);
    check(yoke_close(runtime));
    return fabs(found / exact - 1) < 1e-4 ? EXIT_SUCCESS : EXIT_FAILURE;
}
