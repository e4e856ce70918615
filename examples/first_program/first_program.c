/* Moves a million falling particles one step, on the best device.
 * cc first_program.c $(pkg-config --cflags --libs yoke) */
#include <stdio.h>
#include <yoke/yoke.h>

enum { COUNT = 1000000 };

static const char source[] = "kernel void drift(float dt, global const float *velocity,\n"
                             "                  global float *height) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    height[i] += dt * velocity[i];\n"
                             "}\n";

static float heights[COUNT];

static int simulate(yoke_runtime *runtime) {
    const float falling = -4;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *drift = NULL;
    yoke_buffer *velocity = NULL;
    yoke_buffer *height = NULL;

    /* Every call returns 0 for success, so the first failure ends the chain. */
    return yoke_queue_create(runtime, NULL, NULL, &queue) ||
           yoke_program_create(runtime, source, NULL, &program) ||
           yoke_kernel_create(program, "drift", &drift) ||
           yoke_buffer_create(runtime, sizeof heights, &velocity) ||
           yoke_buffer_create(runtime, sizeof heights, &height) ||
           yoke_fill(queue, yoke_in_buffer(velocity, 0), &falling, sizeof falling, sizeof heights,
                     NULL) ||
           yoke_write(queue, height, 0, heights, sizeof heights) ||
           YOKE_LAUNCH(queue, drift, yoke_range1(COUNT), yoke_float(0.5F), yoke_uses(velocity),
                       yoke_uses(height)) ||
           yoke_read(queue, height, 0, heights, sizeof heights);
}

int main(void) {
    for (int i = 0; i < COUNT; i++)
        heights[i] = (float)i;

    yoke_runtime *runtime = NULL;
    const int failed = yoke_open(NULL, &runtime) || simulate(runtime);
    if (failed)
        fprintf(stderr, "%s\n", yoke_last_error());
    else
        printf("The last particle fell from %d to %.0f.\n", COUNT - 1, heights[COUNT - 1]);
    yoke_close(runtime); /* Also releases every handle. */
    return failed;
}
