/* What the language's tests share: the devices, the compilers that need none, and the referee. */
#ifndef YK_TRIAL_H
#define YK_TRIAL_H

#include "tests/support/test.h"

enum { TRIAL_MAX_DEVICES = 16 };

extern yoke_runtime *trial_runtime;

/* The host, and one device of every other backend and vendor that runs OpenCL C. YOKE_DEVICES
 * narrows that. */
extern yoke_queue *trial_queues[TRIAL_MAX_DEVICES];
extern size_t trial_queue_count;

int trial_start(void **state);
int trial_finish(void **state);

static inline yoke_device *trial_device(yoke_queue *queue) {
    return yoke_queue_device(queue, 0);
}

static inline const yoke_device_properties *trial_properties(yoke_queue *queue) {
    return yoke_device_get_properties(trial_device(queue));
}

static inline const char *trial_id(yoke_queue *queue) {
    return yoke_device_id(trial_device(queue));
}

/* Whether the device gets OpenCL C as C++. */
bool trial_bypasses_opencl(yoke_queue *queue);

/* A file of this folder, from malloc, and its path, which lasts until the next call. */
char *trial_read(const char *name);
const char *trial_path(const char *name);

/* Builds nothing yet. */
yoke_program *trial_program(const char *source, const yoke_program_options *options);

/* The architectures that NVRTC, and with YOKE_TEST_HIPRTC hipRTC, builds for here without a device.
 * The list ends in NULL. */
const yoke_target *const *trial_targets(void);

/* Debian's hipRTC and PoCL abort if both start LLVM in one process, so with the first there is no
 * referee, and the differential tests only build their sources. */
bool trial_only_builds(void);

/* Builds for each of those. */
void trial_build_elsewhere(yoke_program *program);

yoke_buffer *trial_buffer(yoke_queue *queue, const void *contents, size_t size);

/* One launch of `kernel void NAME(global const uchar *in, global long *out)`, which may have a
 * sized local argument after those. `out` starts as zeros. */
typedef struct trial {
    const char *kernel;
    yoke_range range;
    const void *in;
    size_t in_size, out_size, local_size;
} trial;

/* The output, from malloc. */
void *trial_run(yoke_queue *queue, yoke_program *program, const trial *what);

/* PoCL, called directly: nothing of Yoke sees the source. Skips the test if it is missing. */
typedef struct referee referee;
bool referee_exists(void);
referee *referee_build(const char *source, const char *options);
void *referee_run(referee *judge, const trial *what);
void referee_release(referee *judge);

#endif
