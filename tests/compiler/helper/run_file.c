/* run-file FILE.cl: launches its `kernel void k(global int *out)` on the host. */
#include <stdio.h>
#include <yoke/yoke.h>

enum { ITEMS = 64 };

int main(int count, char **arguments) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *out = NULL;
    const int failed = count != 2 || yoke_open(NULL, &runtime) ||
                       yoke_queue_create(runtime, "host:0", NULL, &queue) ||
                       yoke_program_create_from_file(runtime, arguments[1], NULL, &program) ||
                       yoke_kernel_create(program, "k", &kernel) ||
                       yoke_buffer_create(runtime, ITEMS * sizeof(int), &out) ||
                       YOKE_LAUNCH(queue, kernel, yoke_range1(ITEMS), yoke_uses(out)) ||
                       yoke_queue_wait(queue);
    if (failed)
        fprintf(stderr, "%s\n", yoke_last_error());
    yoke_close(runtime);
    return failed;
}
