/* coming_from SELECTOR: docs/coming-from.md names all that the five systems have, and what it says
 * of each backend holds for these devices. */
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/target.h"
#include "tests/support/test.h"

#include <limits.h>
#include <stdlib.h>

enum { THEIRS, OURS, FIRST_BACKEND, COLUMNS = FIRST_BACKEND + 7, MOST_ROWS = 128, WORD_SIZE = 80 };

typedef struct row {
    const char *system;
    char *const *heading;
    char *cells[COLUMNS];
} row;

static char *page;
static row rows[MOST_ROWS];
static size_t row_count;
static const char *selector;
static char called[4096];

/* Keeps the tables that have a column for each backend, with their headings. */
static int read_page(void **state) {
    (void)state;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/docs/coming-from.md", getenv("YOKE_SOURCE_DIR"));
    assert_ok(yk_file_read(path, 1 << 20, &page, &(size_t){0}));
    row next = {0};
    for (char *rest = page, *line = NULL; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "## ", 3) == 0)
            next = (row){.system = line + 3};
        size_t count = 0;
        for (char *bar = NULL; line[0] == '|' && line[1] == ' ' && (bar = strstr(line, " |"));) {
            assert_true(count < COLUMNS && row_count < MOST_ROWS);
            next.cells[count++] = line + 2;
            *bar = '\0';
            line = bar + 1;
        }
        if (count == COLUMNS) {
            rows[row_count++] = next;
            next.heading = next.heading ? next.heading : rows[row_count - 1].cells;
        }
    }
    return 0;
}

static int free_page(void **state) {
    (void)state;
    free(page);
    return 0;
}

static void assert_listed(const char *system, int column, const char *words, size_t length) {
    for (const row *one = rows; one < rows + row_count; one++) {
        if (one->heading && strcmp(one->system, system) == 0 &&
            memmem(one->cells[column], strlen(one->cells[column]), words, length))
            return;
    }
    fail_msg("the table of %s lacks %.*s", system, (int)length, words);
}

static void each_field_and_method_of_the_five_systems_has_a_row(void **state) {
    (void)state;
    static const char *const systems[][2] = {
        {"Shamrock",
         "`vendor`,`backend`,`type`,`name`,`platform`,`global_mem_size`,`warnings`,"
         "`global_mem_cache_line_size`,`global_mem_cache_size`,`local_mem_size`,"
         "`max_compute_units`,`max_mem_alloc_size_dev`,`max_mem_alloc_size_host`,"
         "`mem_base_addr_align`,`sub_group_sizes`,`default_work_group_size`,`pci_address`"},
        {"KTT", "Index,name,Vendor,Extensions,Type,Global,local memory,Constant buffer,work-group,"
                "Compute units,compute capability,summary,Setters"},
        {"TVM", "kind and an index,a name,Printing,Equality,hash,`exist`,`max_threads_per_block`,"
                "`warp_size`,`sync`"},
        {"rbc", "`host`,`dummy`,`tojson`,`fromjson`,`set`,`update`,`arch`,`bits`,`triple`,"
                "`datalayout`,`device_name`,`device_features`,`driver`,`software`,`gpu_cc`,"
                "`llvm_version`,`has_libdevice`,`is_cpu`,`is_gpu`,`has_cpython`,`has_numba`,"
                "`has_numpy`,`null_values`,`sizeof`,`supports`,`add_external`,`add_library`,"
                "`check_enabled`,`compile_target`,current target"}};
    for (size_t i = 0; i < YK_COUNT(systems); i++) {
        for (const char *words = systems[i][1]; *words; words += *words == ',') {
            assert_listed(systems[i][0], THEIRS, words, strcspn(words, ","));
            words += strcspn(words, ",");
        }
    }
    size_t queries = 0;
    for (size_t i = 0; yoke_property_at(i); i++) {
        char name[WORD_SIZE] = "`";
        if (sscanf(yoke_property_at(i)->name, "opencl.%70s", name + 1) == 1) {
            name[strlen(name)] = '`';
            assert_listed("ocl-extras", OURS, name, strlen(name));
            queries++;
        }
    }
    assert_int_equal(queries, 76);
}

static void note_call(const char *name) {
    snprintf(called + strlen(called), sizeof called - strlen(called), "`%s`", name);
}

#define CALL(function, ...) (note_call(#function), function(__VA_ARGS__))

static void use_reference(yoke_runtime *runtime, yoke_device *device) {
    const yoke_device_ref own = yoke_device_get_ref(device);
    yoke_device_ref made;
    yoke_device_ref parsed;
    char text[YOKE_DEVICE_REF_TEXT_SIZE];
    assert_ok(CALL(yoke_device_ref_make, own.kind, own.ordinal, &made));
    assert_ok(CALL(yoke_device_ref_parse, CALL(yoke_device_ref_format, own, text), &parsed));
    assert_true(CALL(yoke_device_ref_equal, made, parsed));
    assert_int_equal(CALL(yoke_device_ref_hash, parsed), yoke_device_ref_hash(own));
    assert_true(CALL(yoke_device_ref_exists, runtime, parsed));
    assert_ok(CALL(yoke_device_wait, device));
    assert_non_null(CALL(yoke_device_get_properties, device)->name);
}

static void use_language(yoke_target *target) {
    static const char *const symbols[] = {"first", "second", "third"};
    const char *backend = yk_target_string(target, "backend");
    const yoke_target *current = NULL;
    size_t size = 0;
    bool enabled = false;
    assert_ok(CALL(yoke_target_sizeof, target, "global float *", &size));
    assert_ok(CALL(yoke_target_check_enabled, target, &backend, 1, &enabled));
    assert_true(size == 8 && enabled && CALL(yoke_target_supports, target, "sqrt"));
    assert_ok(CALL(yoke_target_add_external, target, symbols, 1));
    assert_ok(CALL(yoke_target_add_library, target, "names", symbols + 1, 1));
    assert_ok(
        CALL(yoke_target_add_library_source, target, "text", "void third() {}", symbols + 2, 1));
    for (size_t i = 0; i < YK_COUNT(symbols); i++)
        assert_true(yoke_target_supports(target, symbols[i]));
    assert_ok(CALL(yoke_target_push, target));
    assert_ok(CALL(yoke_target_current, &current));
    assert_ptr_equal(current, target);
    note_call("yoke_target_pop");
    assert_ok(yoke_target_pop());
}

static void use_target(yoke_runtime *runtime, const yoke_device *device) {
    yoke_target *targets[4] = {0};
    char *texts[2] = {0};
    uint64_t bits = 0;
    assert_ok(CALL(yoke_target_copy, yoke_device_target(device), &targets[0]));
    assert_ok(CALL(yoke_target_set_integer, targets[0], "warp_size", 7));
    assert_ok(CALL(yoke_target_set_string, targets[0], "name", "Changed"));
    assert_ok(CALL(yoke_target_set_null_value, targets[0], "int", 99));
    use_language(targets[0]);
    assert_ok(CALL(yoke_target_to_json, targets[0], &texts[0]));
    assert_ok(CALL(yoke_target_from_json, texts[0], &targets[1]));
    assert_ok(CALL(yoke_target_create, &targets[2]));
    assert_ok(CALL(yoke_target_update, targets[2], targets[1]));
    assert_true(yoke_target_equal(targets[2], targets[0]));
    assert_ok(CALL(yoke_target_get_null_value, targets[2], "int", &bits));
    assert_int_equal(bits, 99);
    assert_ok(CALL(yoke_target_summary, targets[2], &texts[1]));
    assert_contains(texts[1], "Changed");
    assert_ok(CALL(yoke_target_create_host, runtime, &targets[3]));
    for (size_t i = 0; i < YK_COUNT(targets); i++)
        yoke_target_release(targets[i]);
    free(texts[0]);
    free(texts[1]);
}

static bool is_property(const char *name) {
    for (size_t i = 0; yoke_property_at(i); i++) {
        if (strcmp(yoke_property_at(i)->name, name) == 0)
            return true;
    }
    return false;
}

/* Returns how many of the row's names the page is wrong about. */
static size_t check_row(const row *one, const yoke_device *device) {
    const yoke_target *target = yoke_device_target(device);
    const char *id =
        yk_target_string(target, yoke_target_has(target, "remote_id") ? "remote_id" : "id");
    size_t column = FIRST_BACKEND;
    while (strncmp(id, one->heading[column], strlen(one->heading[column])) != 0)
        assert_true(++column < COLUMNS);
    size_t wrong = 0;
    for (const char *at = strchr(one->cells[OURS], '`'); at;) {
        const char *end = strchr(at + 1, '`');
        char name[WORD_SIZE];
        snprintf(name, sizeof name, "%s%.*s", strcmp(one->system, "ocl-extras") ? "" : "opencl.",
                 (int)(end - at - 1), at + 1);
        const bool is_function = strncmp(name, "yoke_", 5) == 0;
        assert_true(is_function || is_property(name));
        const bool has = is_function
                             ? memmem(called, strlen(called), at, (size_t)(end + 1 - at)) != NULL
                             : yoke_target_has(target, name);
        if (strcmp(one->cells[column], "some") != 0 &&
            strcmp(one->cells[column], has ? "yes" : "no") != 0) {
            printf("# %s %s %s\n", id, has ? "has" : "lacks", name);
            wrong++;
        }
        at = strchr(end + 1, '`');
    }
    return wrong;
}

static void devices_have_what_their_backends_column_says(void **state) {
    (void)state;
    yoke_runtime *runtime = NULL;
    yoke_device *devices[YOKE_MAX_DEVICES];
    size_t count = 0;
    size_t wrong = 0;
    assert_ok(yoke_open(NULL, &runtime));
    assert_ok(yoke_select(runtime, selector, devices, YK_COUNT(devices), &count));
    for (size_t i = 0; i < YK_MIN(count, YK_COUNT(devices)); i++) {
        if (!yoke_device_get_properties(devices[i])->portable_kernels)
            continue;
        printf("# %s\n", yoke_device_id(devices[i]));
        *called = '\0';
        use_reference(runtime, devices[i]);
        use_target(runtime, devices[i]);
        for (const row *one = rows; one < rows + row_count; one++)
            wrong += one->heading ? check_row(one, devices[i]) : 0;
    }
    assert_ok(yoke_close(runtime));
    assert_int_equal(wrong, 0);
}

int main(int count, char **words) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_field_and_method_of_the_five_systems_has_a_row),
        cmocka_unit_test(devices_have_what_their_backends_column_says)};
    selector = count > 1 ? words[1] : "all";
    return cmocka_run_group_tests(tests, read_page, free_page);
}
