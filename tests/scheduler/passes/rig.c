#include "rig.h"

#include "scheduler/route/ways.h"

#include <unistd.h>

static const char source[] = {
#include "kernels.cl.inc"
};

void rig_open(rig *opened, const char *selector, unsigned forced, const yoke_options *options) {
    static const char *const names[KERNELS] = {"scale",  "add",   "real",   "bounded",
                                               "box",    "shift", "spread", "narrow",
                                               "gather", "tally", "mirror"};
    size_t count = 0;
    assert_ok(yoke_open(options, &opened->runtime));
    if (yoke_select(opened->runtime, selector, &opened->device, 1, &count)) {
        yoke_close(opened->runtime);
        skip_because("%s", yoke_last_error());
    }
    if (forced)
        yk_verdicts_force(opened->runtime->scheduler->verdicts, forced);
    assert_ok(
        yoke_queue_create(opened->runtime, yoke_device_id(opened->device), NULL, &opened->queue));
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(opened->runtime, source, NULL, &program));
    for (size_t i = 0; i < KERNELS; i++)
        assert_ok(yoke_kernel_create(program, names[i], &opened->kernels[i]));
}

void rig_await_kernels(const rig *opened) {
    yk_programs_await_forms(opened->runtime->programs);
    usleep(YK_RETRY_NS / 1000);
}

uint64_t rig_counter(const rig *opened, yoke_counter counter) {
    uint64_t value = 0;
    assert_ok(yoke_counter_read(opened->runtime, NULL, counter, &value));
    return value;
}
