/* The leapfrog step of steps.cl, as a program on Yoke would write it. */
#ifndef BENCH_LEAPFROG_H
#define BENCH_LEAPFROG_H

#include "bench/ratio.h"

typedef enum leapfrog_array { POSITION, VELOCITY, ACCELERATION, ARRAYS } leapfrog_array;

#define LEAPFROG_DT 0.01
#define LEAPFROG_STIFFNESS 2.0

typedef struct leapfrog {
    yoke_queue *queue;
    size_t count;
    yoke_kernel *kick, *drift, *force;
    yoke_buffer *arrays[ARRAYS];
} leapfrog;

yoke_program *steps_program(yoke_queue *queue);

leapfrog leapfrog_create(yoke_queue *queue, yoke_program *program, size_t count);
void leapfrog_release(const leapfrog *system);

/* Puts every oscillator at rest, at 1. */
void leapfrog_reset(const leapfrog *system);

/* Submits four launches for each step, and waits. */
void leapfrog_run(const leapfrog *system, int steps);

double leapfrog_last_position(const leapfrog *system);

/* Exits unless an oscillator is there after so many steps from rest. */
void leapfrog_check(double position, int steps);

#endif
