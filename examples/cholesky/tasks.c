#include "tasks.h"

#include <stdlib.h>

const char *const cholesky_step_names[CHOLESKY_STEPS] = {"factor", "solve", "update"};

/* A task is the more urgent the longer the chain of tasks that waits for it, which grows with its
 * tile's distance from the bottom right corner and the number of updates that the tile still needs.
 */
static cholesky_task make(cholesky_step step, size_t k, size_t row, size_t column) {
    const size_t inputs[CHOLESKY_STEPS][2] = {
        [CHOLESKY_SOLVE] = {cholesky_tile(k, k)},
        [CHOLESKY_UPDATE] = {cholesky_tile(row, k), cholesky_tile(column, k)}};
    return (cholesky_task){step,
                           {inputs[step][0], inputs[step][1]},
                           cholesky_tile(row, column),
                           -(int32_t)(k + row + column)};
}

cholesky_task *cholesky_tasks(size_t order, size_t *count) {
    cholesky_task *tasks = calloc(order * (order + 1) * (order + 2) / 6, sizeof *tasks);
    *count = 0;
    for (size_t k = 0; tasks && k < order; k++) {
        tasks[(*count)++] = make(CHOLESKY_FACTOR, k, k, k);
        for (size_t row = k + 1; row < order; row++)
            tasks[(*count)++] = make(CHOLESKY_SOLVE, k, row, k);
        for (size_t column = k + 1; column < order; column++) {
            for (size_t row = column; row < order; row++)
                tasks[(*count)++] = make(CHOLESKY_UPDATE, k, row, column);
        }
    }
    return tasks;
}

yoke_range cholesky_range(cholesky_step step, size_t side) {
    return step == CHOLESKY_UPDATE ? yoke_range2(side, side)
                                   : yoke_range1(step == CHOLESKY_SOLVE ? side : 1);
}

yoke_status cholesky_submit(yoke_queue *queue, yoke_kernel *const kernels[CHOLESKY_STEPS],
                            yoke_buffer *const *tiles, size_t side, const cholesky_task *task,
                            yoke_device *device) {
    /* Yoke sees which tiles a kernel writes, and so finds which tasks can run at once. */
    yoke_argument arguments[3];
    size_t count = 0;
    for (; count < (size_t)task->step; count++)
        arguments[count] = yoke_uses(tiles[task->inputs[count]]);
    arguments[count++] = yoke_uses(tiles[task->output]);
    const yoke_command_options options = {
        .size = sizeof options, .priority = task->priority, .device = device};
    return yoke_launch(queue, kernels[task->step], cholesky_range(task->step, side), arguments,
                       count, &options);
}
