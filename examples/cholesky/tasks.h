/* The tasks of a tiled Cholesky factorisation, in the order of the sequential algorithm. */
#ifndef CHOLESKY_TASKS_H
#define CHOLESKY_TASKS_H

#include <yoke/yoke.h>

typedef enum cholesky_step {
    CHOLESKY_FACTOR,
    CHOLESKY_SOLVE,
    CHOLESKY_UPDATE,
    CHOLESKY_STEPS
} cholesky_step;

/* The kernels' names. */
extern const char *const cholesky_step_names[CHOLESKY_STEPS];

/* A step reads as many tiles as its number says, and updates one. */
typedef struct cholesky_task {
    cholesky_step step;
    size_t inputs[2];
    size_t output;
    int32_t priority;
} cholesky_task;

/* Tiles of the lower triangle are numbered row by row. */
static inline size_t cholesky_tile(size_t row, size_t column) {
    return row * (row + 1) / 2 + column;
}

/* For a matrix of `order` x `order` tiles. The caller frees the array; NULL without memory. */
cholesky_task *cholesky_tasks(size_t order, size_t *count);

yoke_range cholesky_range(cholesky_step step, size_t side);

/* `device` is NULL to let the scheduler choose. */
yoke_status cholesky_submit(yoke_queue *queue, yoke_kernel *const kernels[CHOLESKY_STEPS],
                            yoke_buffer *const *tiles, size_t side, const cholesky_task *task,
                            yoke_device *device);

#endif
