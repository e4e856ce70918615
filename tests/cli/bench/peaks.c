/* Theoretical peaks, against the figures of the vendors' data sheets. */
#include "backends/sensors/peaks.h"

#include "tests/support/test.h"

static yk_peaks peaks_of(const char *name, uint64_t units, uint64_t mhz, uint64_t bus_bits,
                         uint64_t memory_mhz) {
    yoke_target *target = NULL;
    assert_ok(yoke_target_create(&target));
    assert_ok(yoke_target_set_string(target, "device_name", name));
    assert_ok(yoke_target_set_integer(target, "max_compute_units", units));
    assert_ok(yoke_target_set_integer(target, "max_clock_frequency", mhz));
    assert_ok(yoke_target_set_integer(target, "memory_bus_width", bus_bits));
    assert_ok(yoke_target_set_integer(target, "memory_clock_frequency", memory_mhz));
    const yk_peaks peaks = yk_peaks_of(target);
    yoke_target_release(target);
    return peaks;
}

static void assert_peaks(yk_peaks peaks, double fp32, double fp64, double memory) {
    assert_in_range(peaks.fp32_gflops, 0.98 * fp32, 1.02 * fp32);
    assert_in_range(peaks.fp64_gflops, 0.98 * fp64, 1.02 * fp64);
    assert_in_range(peaks.memory_gb_per_second, 0.98 * memory, 1.02 * memory);
}

static void known_gpus_have_their_rated_peaks(void **state) {
    (void)state;
    assert_peaks(peaks_of("sm_80", 108, 1410, 5120, 1215), 19500, 9700, 1555);    /* A100 */
    assert_peaks(peaks_of("sm_90", 132, 1980, 5120, 2619), 67000, 34000, 3350);   /* H100 SXM */
    assert_peaks(peaks_of("gfx942", 304, 2100, 8192, 1300), 163400, 81700, 5300); /* MI300X */
}

static void an_unknown_architecture_has_none(void **state) {
    (void)state;
    assert_peaks(peaks_of("sm_900", 132, 1980, 5120, 2619), 0, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_gpus_have_their_rated_peaks),
        cmocka_unit_test(an_unknown_architecture_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
