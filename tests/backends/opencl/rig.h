/* What the OpenCL tests share. They reach the driver through the backend's own table of calls, in
 * which they can replace an entry to play another driver. */
#ifndef OPENCL_RIG_H
#define OPENCL_RIG_H

#include "backends/opencl/driver.h"
#include "tests/support/test.h"

typedef struct opencl_rig {
    yk_opencl_calls real;
    yoke_runtime *runtime;
} opencl_rig;

static inline int rig_tear_down(void **state) {
    opencl_rig *rig = *state;
    yoke_close(rig->runtime);
    rig->runtime = NULL;
    yk_cl = rig->real;
    return 0;
}

static inline int rig_set_up(void **state) {
    static opencl_rig rig;
    *state = &rig;
    rig.real = yk_cl;
    return (int)yoke_open(NULL, &rig.runtime);
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)

/* False, after saying why, if the program should exit as skipped. */
static inline bool rig_has_device(void) {
    yoke_runtime *runtime = NULL;
    size_t count = 0;
    const bool found =
        !yoke_open(NULL, &runtime) && !yoke_select(runtime, "opencl:0", NULL, 0, &count);
    if (!found)
        printf("# skipped: %s\n", yoke_last_error());
    yoke_close(runtime);
    return found;
}

#endif
