/* The application's floating-point mode, set before any driver starts, does not reach a kernel. */
#include "tests/compiler/language/trial.h"

#include <fenv.h>
#include <stdlib.h>

static int start(void **state) {
    fesetround(FE_UPWARD);
#ifdef __x86_64__
    enum { FLUSH_TO_ZERO = 0x8040 }; /* As linking with -ffast-math sets it. */
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | FLUSH_TO_ZERO);
#endif
    return trial_start(state);
}

static void kernels_round_to_nearest_and_keep_subnormals(void **state) {
    (void)state;
    yoke_program *program = trial_program("kernel void k(global float *in, global float *out) {\n"
                                          "    out[0] = in[0] + in[1];\n"
                                          "    out[1] = in[1] * 0.5f;\n"
                                          "}",
                                          NULL);
    const float in[] = {1, 0x1p-126F};
    for (size_t q = 0; q < trial_queue_count; q++) {
        const yoke_target *target = yoke_device_target(trial_device(trial_queues[q]));
        bool flushes = false;
        if (yoke_target_has(target, "flushes_subnormals"))
            assert_ok(yoke_target_get_boolean(target, "flushes_subnormals", &flushes));
        uint32_t *out =
            trial_run(trial_queues[q], program, &(trial){"k", yoke_range1(1), in, sizeof in, 8, 0});
        if (out[0] != 0x3F800000 || (out[1] != 0x00400000 && !flushes))
            fail_msg("%s gives %#x and %#x", trial_id(trial_queues[q]), out[0], out[1]);
        free(out);
    }
    assert_int_equal(fegetround(), FE_UPWARD);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_round_to_nearest_and_keep_subnormals)};
    return cmocka_run_group_tests(tests, start, trial_finish);
}
