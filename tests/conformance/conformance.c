/* conformance [--long | --all] [SELECTOR]: the suite of `yoke check`, as one cmocka test for each
 * case and device. Without an option it leaves out the long cases, and with --long the others. */
#include "cli/check/conformance/conformance.h"
#include "tests/support/test.h"

#include <stdlib.h>

enum { MAX_CASES = 256 };

static trial *current;

static void run_case(void **state) {
    const conformance_case *which = *state;
    const char *detail = NULL;
    const conformance_outcome outcome = conformance_run(current, which, &detail);
    if (outcome == CONFORMANCE_SKIPPED)
        skip_because("%s", detail);
    if (outcome == CONFORMANCE_FAILED)
        fail_msg("%s", detail);
}

static void the_runtime_closes_cleanly(void **state) {
    (void)state;
    assert_ok(conformance_end(current));
}

static int run_device(const char *id, bool short_cases, bool long_cases) {
    struct CMUnitTest tests[MAX_CASES + 1];
    size_t count = 0;
    const conformance_case *which = NULL;
    for (size_t i = 0; (which = conformance_case_at(i)); i++) {
        if (count == MAX_CASES)
            return 1;
        if (which->needs & NEEDS_TIME ? long_cases : short_cases)
            tests[count++] = (struct CMUnitTest){
                .name = which->name, .test_func = run_case, .initial_state = (void *)which};
    }
    tests[count++] = (struct CMUnitTest)cmocka_unit_test(the_runtime_closes_cleanly);
    current = conformance_begin(id);
    printf("# device %s\n", id);
    return current ? _cmocka_run_group_tests(id, tests, count, NULL, NULL) : 1;
}

int main(int argc, char **argv) {
    const bool only_long = argc > 1 && !strcmp(argv[1], "--long");
    const bool all = argc > 1 && !strcmp(argv[1], "--all");
    static conformance_devices devices;
    yoke_runtime *runtime = NULL;
    yoke_status status = yoke_open(NULL, &runtime);
    if (!status)
        status = conformance_find_devices(runtime, argv[1 + only_long + all], &devices);
    if (status)
        fprintf(stderr, "%s\n", yoke_last_error());
    yoke_close(runtime);
    bool failed = status;
    for (size_t i = 0; i < devices.count; i++)
        failed |= run_device(devices.ids[i], !only_long, only_long || all) != 0;
    return failed;
}
