/* The 76 OpenCL queries of every device agree with `clinfo --raw`. */
#include "tests/backends/opencl/rig.h"

#include <ctype.h>
#include <stdlib.h>

/* The names are made from the property table, not from the backend's list of queries. */
static const struct {
    const char *name;
    const char *type;
} queries[] = {
#define YK_PROPERTY(name, type, unit, meaning)
#define YK_OPENCL(name, type, unit, ...) {#name, #type},
#include "core/device/properties.def"
};

#define NAMED(constant)                                                                            \
    { #constant, constant }
static const struct {
    const char *name;
    uint64_t value;
} constants[] = {
    NAMED(CL_FALSE),
    NAMED(CL_TRUE),
    NAMED(CL_NONE),
    NAMED(CL_LOCAL),
    NAMED(CL_GLOBAL),
    NAMED(CL_READ_ONLY_CACHE),
    NAMED(CL_READ_WRITE_CACHE),
    NAMED(CL_DEVICE_TYPE_DEFAULT),
    NAMED(CL_DEVICE_TYPE_CPU),
    NAMED(CL_DEVICE_TYPE_GPU),
    NAMED(CL_DEVICE_TYPE_ACCELERATOR),
    NAMED(CL_FP_DENORM),
    NAMED(CL_FP_INF_NAN),
    NAMED(CL_FP_ROUND_TO_NEAREST),
    NAMED(CL_FP_ROUND_TO_ZERO),
    NAMED(CL_FP_ROUND_TO_INF),
    NAMED(CL_FP_FMA),
    NAMED(CL_FP_SOFT_FLOAT),
    NAMED(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
    NAMED(CL_EXEC_KERNEL),
    NAMED(CL_EXEC_NATIVE_KERNEL),
    NAMED(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    NAMED(CL_QUEUE_PROFILING_ENABLE),
    NAMED(CL_DEVICE_PARTITION_EQUALLY),
    NAMED(CL_DEVICE_PARTITION_BY_COUNTS),
    NAMED(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN),
    NAMED(CL_DEVICE_AFFINITY_DOMAIN_NUMA),
    NAMED(CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE),
    NAMED(CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE),
    NAMED(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE),
    NAMED(CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE),
};

static char report[1 << 20];

/* The rest of the line that has `label` in the device's section; false if there is none. */
static bool find_value(const char *section, const char *label, char *value, size_t capacity) {
    char pattern[128];
    snprintf(pattern, sizeof pattern, " %s ", label);
    const char *end = strstr(section + 1, " CL_DEVICE_NAME ");
    const char *at = strstr(section, pattern);
    if (!at || (end && at >= end))
        return false;
    at += strlen(pattern);
    at += strspn(at, " ");
    snprintf(value, capacity, "%.*s", (int)strcspn(at, "\n"), at);
    return true;
}

static size_t read_numbers(char *text, uint64_t numbers[16]) {
    size_t count = 0;
    for (char *word = strtok(text, " |"); word && count < 16; word = strtok(NULL, " |")) {
        size_t i = 0;
        while (i < YK_COUNT(constants) && strcmp(constants[i].name, word) != 0)
            i++;
        if (i == YK_COUNT(constants) && !isdigit((unsigned char)*word))
            fail_msg("clinfo's word %s is not known", word);
        numbers[count++] = i < YK_COUNT(constants) ? constants[i].value : strtoull(word, NULL, 0);
    }
    return count;
}

static bool same_text(const char *ours, const char *theirs) {
    ours += strspn(ours, " ");
    while (*ours && *ours == *theirs)
        ours++, theirs++;
    return !ours[strspn(ours, " ")] && !theirs[strspn(theirs, " ")];
}

static bool agrees(const yoke_target *target, const char *name, const char *type, char *theirs) {
    if (!strcmp(type, "STRING")) {
        const char *text = "";
        return !yoke_target_get_string(target, name, &text) && same_text(text, theirs);
    }
    uint64_t numbers[16];
    const size_t count = read_numbers(theirs, numbers);
    if (!strcmp(type, "LIST")) {
        uint64_t ours[16];
        size_t our_count = 0;
        return !yoke_target_get_list(target, name, ours, 16, &our_count) && our_count == count &&
               !memcmp(ours, numbers, count * sizeof *ours);
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= numbers[i];
    bool flag = false;
    uint64_t number = 0;
    if (!strcmp(type, "BOOLEAN"))
        return !yoke_target_get_boolean(target, name, &flag) && flag == bits;
    /* clinfo leaves out a bit that is defined only for floats. */
    const bool other_precision = strstr(name, "fp_config") && !strstr(name, "single");
    const uint64_t unprinted = other_precision ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0;
    return !yoke_target_get_integer(target, name, &number) && (number & ~unprinted) == bits;
}

static void label_of(const char *name, char label[96]) {
    if (!strcmp(name, "queue_properties"))
        name = "queue_on_host_properties";
    const bool whole = !strcmp(name, "device_type") || !strcmp(name, "driver_version");
    snprintf(label, 96, "CL_%s%s", whole ? "" : "DEVICE_", name);
    for (; *label; label++)
        *label = (char)toupper((unsigned char)*label);
}

/* What clinfo does not print for a whole device, and what the specification says that it is. */
static bool expected_unprinted(const char *name, const char *section, char *value,
                               size_t capacity) {
    if (!strcmp(name, "platform")) {
        const char *last = report;
        for (const char *at = report; (at = strstr(at, " CL_PLATFORM_NAME ")) && at < section; at++)
            last = at;
        return find_value(last, "CL_PLATFORM_NAME", value, capacity);
    }
    if (!strcmp(name, "queue_properties"))
        return find_value(section, "CL_DEVICE_QUEUE_PROPERTIES", value, capacity);
    snprintf(value, capacity, "%d", !strcmp(name, "reference_count"));
    return !strcmp(name, "reference_count") || !strcmp(name, "half_fp_config");
}

static void compare_device(const yoke_target *target, const char *section) {
    size_t compared = 0;
    for (size_t i = 0; i < YK_COUNT(queries); i++) {
        static char theirs[16384];
        char label[96];
        char name[96];
        label_of(queries[i].name, label);
        snprintf(name, sizeof name, "opencl.%s", queries[i].name);
        if (!strcmp(queries[i].name, "parent_device") || !strcmp(queries[i].name, "partition_type"))
            continue;
        const bool printed = find_value(section, label, theirs, sizeof theirs);
        if (!printed && !(yoke_target_has(target, name) &&
                          expected_unprinted(queries[i].name, section, theirs, sizeof theirs))) {
            printf("# clinfo does not print %s\n", label);
            continue;
        }
        if (!agrees(target, name, queries[i].type, theirs))
            fail_msg("%s differs from clinfo's %s", name, theirs);
        compared++;
    }
    /* clinfo prints these two only for a sub-device. */
    uint64_t partition[2] = {0};
    size_t count = 0;
    assert_false(yoke_target_has(target, "opencl.parent_device"));
    assert_ok(yoke_target_get_list(target, "opencl.partition_type", partition, 2, &count));
    assert_true(count <= 1 && partition[0] == 0);
    printf("# %zu of the other 74 queries compared\n", compared);
    assert_in_range(compared, 70, 74);
}

static void all_queries_agree_with_clinfo(void **state) {
    const opencl_rig *rig = *state;
    assert_int_equal(YK_COUNT(queries), 76);
    FILE *clinfo = popen("clinfo --raw 2>/dev/null", "r"); /* NOLINT(cert-env33-c) */
    assert_non_null(clinfo);
    report[fread(report, 1, sizeof report - 1, clinfo)] = '\0';
    if (pclose(clinfo))
        skip_because("clinfo is not installed");
    size_t count = 0;
    assert_ok(yoke_select(rig->runtime, "opencl:*", NULL, 0, &count));
    const char *section = report;
    for (size_t i = 0; i < count && (section = strstr(section + 1, " CL_DEVICE_NAME ")); i++) {
        char id[32];
        yoke_device *device = NULL;
        size_t one = 0;
        snprintf(id, sizeof id, "opencl:%zu", i);
        assert_ok(yoke_select(rig->runtime, id, &device, 1, &one));
        compare_device(yoke_device_target(device), section);
    }
    assert_non_null(section);
}

int main(void) {
    /* PoCL derives its memory's size from what is free at the moment. */
    setenv("POCL_MEMORY_LIMIT", "1", 1);
    const struct CMUnitTest tests[] = {RIG_TEST(all_queries_agree_with_clinfo)};
    return rig_has_device() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}
