/* A halo exchange as one writes it without Yoke. A field has four planes: a step sends two of them,
 * one each way, and receives the other two, which the next step sends. */
#ifndef BENCH_BY_HAND_H
#define BENCH_BY_HAND_H

#include <stdbool.h>
#include <stddef.h>

typedef struct by_hand {
    void (*create)(const void *field, size_t plane);
    /* Runs an even number of steps, and waits. */
    void (*run)(size_t plane, int peer, int steps);
    /* Sends the first plane there and back, and waits. The rank that serves sends first. */
    void (*ping_pong)(size_t plane, int peer, bool serves, int trips);
} by_hand;

extern const by_hand by_hand_on_host, by_hand_on_cuda;

#endif
