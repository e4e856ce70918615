/* A runtime over simulated devices, and small C kernels to run on them. */
#ifndef TEST_NODE_H
#define TEST_NODE_H

#include "tests/support/test.h"

typedef struct node {
    yoke_runtime *runtime;
    yoke_queue *queue; /* Over all the sim devices. */
    yoke_device *devices[16];
    size_t count;
    yoke_kernel *add;  /* (uint value, words): words[i] += value */
    yoke_kernel *blur; /* (from, to): to[i] = from[i - 1] + from[i] + from[i + 1] */
    int description;
    unsigned warnings;
    char warning[512];
} node;

/* `devices` is the inside of the description's list. `given` may be NULL. */
void node_open(node *opened, const char *devices, const yoke_options *given);

/* Returns what yoke_close does. */
yoke_status node_close(node *opened);

/* A queue over the one device. */
yoke_queue *node_queue(const node *opened, size_t device);

/* A buffer of words that all hold `value`, written through the queue. */
yoke_buffer *node_words(yoke_queue *queue, size_t count, uint32_t value);

void assert_words(yoke_queue *queue, yoke_buffer *buffer, uint32_t value);

/* Adds to every word of the buffer. */
yoke_status node_add(const node *opened, yoke_queue *queue, yoke_buffer *buffer, uint32_t value,
                     const yoke_command_options *options);

/* With a negative device, the sum over all. */
uint64_t node_counter(const node *opened, int device, yoke_counter counter);

#define OPTIONS(...) (&(yoke_command_options){.size = sizeof(yoke_command_options), __VA_ARGS__})

#endif
