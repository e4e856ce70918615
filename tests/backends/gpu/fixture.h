/* What the tests of the CUDA and HIP backends share. */
#ifndef GPU_FIXTURE_H
#define GPU_FIXTURE_H

#include "backends/common/gpu/driver.h"
#include "tests/support/test.h"

extern const char portable_source[];
extern const char native_source[];

enum { NATIVE_BIAS = 100 };

/* Set by choose_backend. The tests make the application's own calls through `vendor`. */
extern const char *backend_name;
extern const yk_gpu_driver *vendor;
extern yoke_language native_language;

void choose_backend(const char *name);

typedef struct fixture {
    yoke_runtime *runtime;
    yoke_queue *queue;
    yoke_device *device;
} fixture;

/* A queue over the backend's devices with these ordinals, such as "0". Skips if there is none. */
fixture fixture_open(const char *ordinals);

yoke_kernel *portable_kernel(yoke_runtime *runtime, const char *name);
yoke_kernel *native_kernel(yoke_runtime *runtime, const char *name);

/* A buffer of the ints 0, 1, 2, ... */
yoke_buffer *counting_buffer(const fixture *gpu, size_t count);

/* That int i of the buffer is i * factor + addend. */
void assert_line(const fixture *gpu, yoke_buffer *buffer, int factor, int addend);

uint64_t counter_of(const fixture *gpu, yoke_counter counter);

#endif
