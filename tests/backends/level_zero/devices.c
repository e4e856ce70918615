/* Listing, in each hierarchy and under masks. A driver reads its variables once, so each case
 * lists in a child process. */
#include "backends/level_zero/level_zero.h"
#include "core/device/target.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_property(FILE *out, const yoke_target *target, const char *name) {
    char *text = NULL;
    fprintf(out, " %s", yoke_target_get_text(target, name, &text) ? "-" : text);
    free(text);
}

/* Prints the properties of each device, or why there is none. */
static void print_devices(FILE *out, const char *const *names) {
    yoke_runtime *runtime = NULL;
    yoke_open(NULL, &runtime);
    if (yoke_backend_check(runtime, YOKE_BACKEND_LEVEL_ZERO))
        fputs(yoke_last_error(), out);
    for (int ordinal = 0;; ordinal++) {
        yoke_device *device = NULL;
        if (yoke_device_ref_find(runtime, (yoke_device_ref){YOKE_KIND_ONEAPI, ordinal}, &device))
            break;
        for (const char *const *name = names; *name; name++)
            print_property(out, yoke_device_target(device), *name);
        fputc(';', out);
    }
    yoke_close(runtime);
}

/* `settings` are NAME=VALUE, separated by spaces. The child's exit shows a leak in the stand-in. */
static const char *list(const char *settings, const char *const *names) {
    static char text[4096];
    FILE *out = tmpfile();
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        snprintf(text, sizeof text, "%s", settings);
        for (char *setting = strtok(text, " "); setting; setting = strtok(NULL, " "))
            putenv(setting);
        print_devices(out, names);
        fflush(out);
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    rewind(out);
    text[fread(text, 1, sizeof text - 1, out)] = '\0';
    fclose(out);
    if (strstr(text, "libze_loader.so.1: cannot open"))
        skip_because("%s", text);
    return text;
}

static const char *const place[] = {"pci_address", "partition", "visibility_name", NULL};
#define FIRST " 0000:c1:00.0 "
#define SECOND " 10000:c1:00.0 "
#define COMPOSITE "ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE "

static void tiles_are_the_devices_in_every_hierarchy(void **state) {
    (void)state;
    const char *flat = FIRST "0 0;" FIRST "1 1;" SECOND "0 2;" SECOND "1 3;";
    assert_string_equal(list("ZE_FLAT_DEVICE_HIERARCHY=FLAT", place), flat);
    assert_string_equal(list("ZE_FLAT_DEVICE_HIERARCHY=COMBINED", place), flat);
    assert_string_equal(list(COMPOSITE, place),
                        FIRST "0 0.0;" FIRST "1 0.1;" SECOND "0 1.0;" SECOND "1 1.1;");
    assert_string_equal(list(COMPOSITE "STAND_IN_PRODUCT=dg2", place), FIRST "- 0;" SECOND "- 1;");
}

static void a_masked_device_keeps_its_name_in_the_mask(void **state) {
    (void)state;
    assert_string_equal(list("ZE_AFFINITY_MASK=3,2", place), SECOND "0 2;" SECOND "1 3;");
    assert_string_equal(list(COMPOSITE "ZE_AFFINITY_MASK=1", place),
                        SECOND "0 1.0;" SECOND "1 1.1;");
    assert_string_equal(list(COMPOSITE "ZE_AFFINITY_MASK=0.1,1.0,1.1", place),
                        FIRST "- 0.1;" SECOND "0 1.0;" SECOND "1 1.1;");
    assert_string_equal(list("ZE_AFFINITY_MASK=1,9", place), FIRST "- -;");
}

static void properties_are_the_drivers(void **state) {
    (void)state;
    const char *const names[] = {"device_name",       "vendor",          "fp64", "sub_group_sizes",
                                 "max_compute_units", "shared_pointers", "uuid", NULL};
    const char *const sizes[] = {"max_mem_alloc_size_dev", "global_mem_cache_size", NULL};
    assert_string_equal(list("ZE_AFFINITY_MASK=3", names),
                        " pvc intel true 16, 32 16 true 86800000-0000-0000-0100-000000000002;");
    assert_string_equal(list("ZE_AFFINITY_MASK=0 STAND_IN_PRODUCT=dg2", names),
                        " dg2 intel false 8, 16, 32 16 true 86800000-0000-0000-0000-000000000001;");
    assert_string_equal(list("ZE_AFFINITY_MASK=0", sizes),
                        " 8589934592 bytes (8 GiB) 201326592 bytes (192 MiB);");
    assert_string_equal(list("ZE_AFFINITY_MASK=0 STAND_IN_PRODUCT=dg2", sizes),
                        " 8589934592 bytes (8 GiB) -;");
}

static void every_driver_is_listed(void **state) {
    (void)state;
    char settings[4096];
    snprintf(settings, sizeof settings, "STAND_IN_PRODUCT=dg2 ZE_ENABLE_ALT_DRIVERS=%s,%s",
             getenv("ZE_ENABLE_ALT_DRIVERS"), getenv("SECOND_STAND_IN"));
    assert_string_equal(
        list(settings, (const char *const[]){"device_name", "visibility_name", NULL}),
        " dg2 -; dg2 -; dg2 -; dg2 -;");
}

/* The message comes from zeInit, which is called only when every symbol has been found. */
static void a_loader_without_devices_is_a_reason(void **state) {
    (void)state;
    assert_contains(list("STAND_IN_PRODUCT=none", place), "found no driver with a device");
    char drivers[4096];
    snprintf(drivers, sizeof drivers, "%s", getenv("ZE_ENABLE_ALT_DRIVERS"));
    unsetenv("ZE_ENABLE_ALT_DRIVERS");
    const char *own = list("", place);
    setenv("ZE_ENABLE_ALT_DRIVERS", drivers, 1);
    if (strchr(own, ';') && !strstr(own, "libze_loader"))
        skip_because("this machine has a Level Zero device");
    assert_contains(own, "found no driver with a device");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_are_the_devices_in_every_hierarchy),
        cmocka_unit_test(a_masked_device_keeps_its_name_in_the_mask),
        cmocka_unit_test(properties_are_the_drivers),
        cmocka_unit_test(every_driver_is_listed),
        cmocka_unit_test(a_loader_without_devices_is_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
