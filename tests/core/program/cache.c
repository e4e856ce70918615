/* The cache of built code, and bundles. */
#include "core/base/file.h"
#include "core/program/entry.h"
#include "core/program/store.h"
#include "tests/core/program/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "kernel void scale(int n, global float *x) { int unused; }\n";
static const yoke_program_options plain = {0};
static const yoke_program_options deferred = {.flags = YOKE_PROGRAM_DEFERRED};

static yoke_build_origin next_run(const char *text, yoke_program_options options) {
    assert_ok(restart(0));
    return origin_of(program_of(text, options));
}

/* Counts the cache's files, and gives the most recently used. */
static size_t stored_files(char newest[PATH_MAX]) {
    yk_store store;
    yk_survey survey;
    assert_ok(yk_store_open(NULL, &store));
    assert_ok(yk_store_survey(&store, &survey));
    const size_t count = survey.count;
    if (newest && count)
        snprintf(newest, PATH_MAX, "%s", survey.files[count - 1].path);
    yk_survey_clear(&survey);
    yk_store_close(&store);
    return count;
}

static void make_older(const char *path, time_t hours) {
    const struct timespec then = {time(NULL) - 3600 * hours, 0};
    assert_int_equal(utimensat(AT_FDCWD, path, (const struct timespec[]){then, then}, 0), 0);
}

static void a_warm_start_calls_no_compiler_and_keeps_the_log(void **state) {
    (void)state;
    assert_int_equal(next_run(source, plain), YOKE_BUILD_COMPILED);
    driver.build_status = YOKE_ERROR_UNAVAILABLE;
    assert_ok(restart(0));
    yoke_build_info info = {.size = sizeof info};
    assert_ok(
        yoke_program_build(program_of(source, plain), yoke_device_target(device("cuda:1")), &info));
    assert_int_equal(info.origin, YOKE_BUILD_FROM_CACHE);
    assert_string_equal(info.log, "warning: unused \xFF");
    assert_string_equal(info.compiler, "stand-in 1.0");
    assert_int_equal(driver.builds, 1);
}

static void every_option_but_the_name_is_part_of_the_key(void **state) {
    (void)state;
    const yoke_program_options others[] = {
        {0},
        {.math = YOKE_MATH_FAST},
        {.sub_group_size = 32},
        {.language = YOKE_LANGUAGE_CUDA},
        {.language = YOKE_LANGUAGE_CUDA, .math = YOKE_MATH_STRICT},
        {.defines = (const char *[]){"AB", "C"}, .define_count = 2},
        {.defines = (const char *[]){"A", "BC"}, .define_count = 2},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_int_equal(next_run(source, others[i]), YOKE_BUILD_COMPILED);
    assert_int_equal(next_run(source, (yoke_program_options){.name = "elsewhere/k.cl"}),
                     YOKE_BUILD_FROM_CACHE);
}

static yoke_build_origin next_run_of_file(const char *name, yoke_language language) {
    assert_ok(restart(0));
    const yoke_program_options options = {.size = sizeof options, .language = language};
    yoke_program *program = NULL;
    assert_ok(yoke_program_create_from_file(runtime, path_of(name), &options, &program));
    return origin_of(program);
}

static void editing_an_included_file_builds_again(void **state) {
    (void)state;
    write_file("main", "#include \"outer.h\"\nvoid k() {}");
    write_file("outer.h", "  # include \"inner.h\"\n#include \"outer.h\"\n");
    for (yoke_language language = 0; language <= YOKE_LANGUAGE_CUDA; language++) {
        write_file("inner.h", "#define N 1\n");
        assert_int_equal(next_run_of_file("main", language), YOKE_BUILD_COMPILED);
        assert_int_equal(next_run_of_file("main", language), YOKE_BUILD_FROM_CACHE);
        write_file("inner.h", "#define N 2\n");
        assert_int_equal(next_run_of_file("main", language), YOKE_BUILD_COMPILED);
    }
}

static void a_native_source_with_a_computed_include_is_never_stored(void **state) {
    (void)state;
    write_file("main", "#include HEADER\nvoid k() {}");
    assert_int_equal(next_run_of_file("main", YOKE_LANGUAGE_CUDA), YOKE_BUILD_COMPILED);
    assert_int_equal(driver.builds, 1);
    assert_int_equal(stored_files(NULL), 0);
}

static void a_truncated_or_changed_entry_is_rebuilt(void **state) {
    (void)state;
    char path[PATH_MAX];
    next_run(source, plain);
    stored_files(path);
    char *bytes = NULL;
    size_t size = 0;
    assert_ok(yk_file_read(path, 1 << 20, &bytes, &size));
    for (size_t i = 0; i < size; i += i < 64 ? 1 : 13) {
        assert_int_equal(truncate(path, (off_t)i), 0);
        assert_int_equal(next_run(source, plain), YOKE_BUILD_COMPILED);
        bytes[i] ^= 4;
        assert_ok(yk_file_publish(path, bytes, size));
        bytes[i] ^= 4;
        assert_int_equal(next_run(source, plain), YOKE_BUILD_COMPILED);
    }
    free(bytes);
    assert_int_equal(next_run(source, plain), YOKE_BUILD_FROM_CACHE);
}

static void an_entry_under_another_keys_name_is_not_used(void **state) {
    (void)state;
    char first[PATH_MAX];
    char second[PATH_MAX];
    next_run(source, plain);
    stored_files(first);
    make_older(first, 1);
    next_run("kernel void other() {}", plain);
    stored_files(second);
    assert_int_equal(rename(second, first), 0);
    assert_int_equal(next_run(source, plain), YOKE_BUILD_COMPILED);
}

static void the_reader_survives_any_payload(void **state) {
    (void)state;
    char path[PATH_MAX];
    next_run(source, plain);
    stored_files(path);
    char *bytes = NULL;
    size_t size = 0;
    yk_record record;
    assert_ok(yk_file_read(path, 1 << 20, &bytes, &size));
    assert_ok(yk_record_open(&yk_entry_kind, bytes, size, &record));
    uint64_t seed = 25;
    size_t refused = 0;
    for (size_t i = 0; i < 20000; i++) {
        const size_t length =
            record.payload.left - (i % 8 ? 0 : test_random(&seed) % record.payload.left);
        char *copy = malloc(length);
        assert_non_null(copy);
        memcpy(copy, record.payload.next, length);
        copy[test_random(&seed) % length] = (char)test_random(&seed);
        yk_entry_label label;
        yk_image image;
        refused += yk_entry_read((yk_reader){copy, length, false}, &label, &image) != 0;
        yk_image_clear(&image);
        free(copy);
    }
    assert_in_range(refused, 5000, 19000);
    free(bytes);
}

/* In a child: builds the sources in turn, and checks the code of each. */
static int write_and_read(size_t rounds) {
    for (size_t i = 0; i < rounds; i++) {
        char text[64];
        snprintf(text, sizeof text, "kernel void k() { %zu; }", i % 8);
        const yk_variant *variant = NULL;
        if (restart(0) ||
            yk_kernel_variant(kernel_of(text, YOKE_LANGUAGE_OPENCL_C, "k"), device("cuda:0"),
                              &variant) ||
            strcmp((const char *)variant->function, text) != 0)
            return 1;
    }
    return driver.warning_count;
}

static pid_t start_writer(size_t rounds) {
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        _exit(write_and_read(rounds));
    return child;
}

static int wait_for(pid_t child) {
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void the_cache_stays_sound_under_32_writers_that_also_evict(void **state) {
    (void)state;
    driver.code_size = 100000;
    setenv("YOKE_CACHE_LIMIT", "450kB", 1);
    pid_t children[32];
    for (size_t i = 0; i < 32; i++)
        children[i] = start_writer(24);
    for (size_t i = 0; i < 32; i++)
        assert_int_equal(wait_for(children[i]), 0);
    assert_in_range(stored_files(NULL), 1, 4);
    unsetenv("YOKE_CACHE_LIMIT");
    assert_int_equal(write_and_read(16), 0);
    assert_int_equal(stored_files(NULL), 8);
}

/* A limit on the size of files stops a write half way, by a signal that kills or with an error. */
static int write_on_a_full_disk(bool killed) {
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){50000, 50000});
        _exit(write_and_read(1) == 1 && strstr(driver.warning, "cache_unwritable") ? 0 : 1);
    }
    return wait_for(child);
}

static void a_full_disk_costs_a_warning_and_leaves_nothing(void **state) {
    (void)state;
    driver.code_size = 100000;
    assert_int_equal(write_on_a_full_disk(false), 0);
    assert_int_equal(stored_files(NULL), 0);
}

static void a_killed_writer_harms_no_later_run_and_is_cleaned_up(void **state) {
    (void)state;
    driver.code_size = 100000;
    assert_true(WIFSIGNALED(write_on_a_full_disk(true)));
    char partial[PATH_MAX];
    assert_int_equal(stored_files(partial), 1);
    assert_contains(partial, ".partial");
    assert_int_equal(write_and_read(1), 0);
    assert_int_equal(access(partial, F_OK), 0);
    make_older(partial, 2);
    next_run(source, plain);
    assert_int_not_equal(access(partial, F_OK), 0);
}

static void an_unwritable_folder_costs_only_time(void **state) {
    (void)state;
    write_file("cache", "a file is in the way");
    program_of(source, plain);
    program_of(source, plain);
    assert_int_equal(driver.warning_count, 1);
    assert_contains(driver.warning, "cache_unwritable: cannot create");
}

static void the_least_recently_used_entry_is_evicted_and_nothing_foreign(void **state) {
    (void)state;
    const char *const sources[] = {"void a() {}", "void b() {}", "void c() {}"};
    driver.code_size = 10000;
    setenv("YOKE_CACHE_LIMIT", "25kB", 1);
    char path[PATH_MAX];
    for (time_t i = 0; i < 2; i++) {
        next_run(sources[i], plain);
        stored_files(path);
        make_older(path, 10 - i);
    }
    make_older(write_file("cache/kernels/notes.kernels", "mine"), 99);
    assert_int_equal(next_run(sources[0], plain), YOKE_BUILD_FROM_CACHE);
    next_run(sources[2], plain);
    assert_int_equal(next_run(sources[0], plain), YOKE_BUILD_FROM_CACHE);
    assert_int_equal(next_run(sources[1], plain), YOKE_BUILD_COMPILED);
    assert_int_equal(access(path_of("cache/kernels/notes.kernels"), F_OK), 0);
}

/* Writes `count` entries of 1,000 bytes, and returns how many files the cache then has. */
static size_t files_after_writing(const yk_store *store, uint64_t count) {
    static const char bytes[1000];
    static uint64_t number;
    for (uint64_t i = 0; i < count; i++)
        assert_ok(yk_store_write(store, YK_SECTION_KERNELS, (yk_key){1, number++}, bytes, 1000));
    return stored_files(NULL);
}

static void a_large_cache_is_trimmed_only_now_and_then_but_keeps_its_limit(void **state) {
    (void)state;
    yk_store store;
    assert_ok(yk_store_open(NULL, &store));
    store.limit = (uint64_t)1 << 62;
    assert_int_equal(files_after_writing(&store, 100), 100);
    make_older(write_file("cache/kernels/00000000000000000000000000000000.kernels.1.partial", ""),
               2);
    assert_int_equal(files_after_writing(&store, 100), 201); /* Nothing has come across it. */
    store.limit = 256000;
    assert_in_range(files_after_writing(&store, 400), 256, 256 + 100);
    yk_store_close(&store);
}

static void a_limit_of_0_stores_nothing_and_a_malformed_one_is_named(void **state) {
    (void)state;
    setenv("YOKE_CACHE_LIMIT", "0", 1);
    next_run(source, plain);
    assert_int_equal(stored_files(NULL) + driver.warning_count, 0);
    setenv("YOKE_CACHE_LIMIT", "lots", 1);
    assert_fails(restart(0), YOKE_ERROR_ARGUMENT, "YOKE_CACHE_LIMIT");
}

static void a_folder_that_others_can_write_is_used_only_if_trusted(void **state) {
    (void)state;
    next_run(source, plain);
    assert_int_equal(chmod(path_of("cache/kernels"), 0775), 0);
    assert_int_equal(next_run(source, plain), YOKE_BUILD_COMPILED);
    assert_contains(driver.warning, "cache_untrusted");
    assert_contains(driver.warning, "YOKE_CACHE_TRUSTED");
    setenv("YOKE_CACHE_TRUSTED", "1", 1);
    assert_int_equal(next_run(source, plain), YOKE_BUILD_FROM_CACHE);
}

static void an_entry_that_others_can_write_is_replaced_under_any_umask(void **state) {
    (void)state;
    char path[PATH_MAX];
    umask(0);
    next_run(source, plain);
    assert_int_equal(next_run(source, plain), YOKE_BUILD_FROM_CACHE);
    stored_files(path);
    assert_int_equal(chmod(path_of("cache/kernels"), 0755) | chmod(path, 0666), 0);
    assert_int_equal(next_run(source, plain), YOKE_BUILD_COMPILED);
    assert_int_equal(next_run(source, plain), YOKE_BUILD_FROM_CACHE);
}

static void another_users_folder_is_not_trusted(void **state) {
    (void)state;
    next_run(source, plain);
    if (chown(path_of("cache/kernels"), geteuid() + 1, (gid_t)-1) != 0)
        skip_because("only root can give a folder to another user");
    assert_int_equal(next_run(source, plain), YOKE_BUILD_COMPILED);
    assert_contains(driver.warning, "belongs to another user");
}

static void stored_code_that_the_driver_refuses_is_built_again_once(void **state) {
    (void)state;
    next_run(source, plain);
    driver.loads_to_refuse = 1;
    assert_ok(yoke_kernel_query(kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scale"),
                                device("cuda:0"), NULL));
    assert_contains(driver.warning, "stored_code_rejected");
    driver.loads_to_refuse = 100;
    assert_fails(yoke_kernel_query(kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scale"),
                                   device("cuda:0"), NULL),
                 YOKE_ERROR_BUILD, "too old");
    assert_int_equal(driver.builds, 3);
}

static void with_require_cached_a_miss_is_an_error_until_a_bundle_comes(void **state) {
    (void)state;
    setenv("YOKE_CACHE_LIMIT", "0", 1);
    assert_ok(restart(0));
    yoke_program *program = program_of(source, plain);
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(yoke_bundle_export(&program, 1, &bytes, &size));
    assert_ok(restart(YOKE_RUNTIME_REQUIRE_CACHED));
    yoke_kernel *kernel = kernel_of(source, YOKE_LANGUAGE_OPENCL_C, "scale");
    assert_fails(yoke_kernel_query(kernel, device("cuda:0"), NULL), YOKE_ERROR_NOT_FOUND,
                 "holds source for cuda:sm_90");
    assert_ok(yoke_bundle_add(runtime, bytes, size));
    free(bytes);
    assert_ok(yoke_kernel_query(kernel, device("cuda:0"), NULL));
    assert_fails(yoke_kernel_query(kernel, device("cuda:2"), NULL), YOKE_ERROR_NOT_FOUND,
                 "YOKE_REQUIRE_CACHED");
    assert_int_equal(driver.builds, 1);
}

static void a_binary_needs_no_entry_and_leaves_none(void **state) {
    (void)state;
    assert_ok(restart(YOKE_RUNTIME_REQUIRE_CACHED));
    assert_ok(yoke_kernel_query(kernel_of("void k() {}", YOKE_LANGUAGE_CUBIN, "k"),
                                device("cuda:0"), NULL));
    assert_int_equal(stored_files(NULL), 0);
}

static void the_variable_names_bundles_and_a_missing_one_fails_the_start(void **state) {
    (void)state;
    yoke_program *programs[] = {program_of(source, plain), program_of("void b() {}", plain),
                                program_of("void c() {}", plain)};
    assert_ok(yoke_bundle_export_file(programs, 2, path_of("two")));
    assert_ok(yoke_bundle_export_file(programs + 2, 1, path_of("one")));
    char list[2 * PATH_MAX + 2];
    snprintf(list, sizeof list, "%s::%s", path_of("two"), path_of("one"));
    setenv("YOKE_BUNDLE", list, 1);
    assert_int_equal(next_run("void b() {}", plain), YOKE_BUILD_FROM_BUNDLE);
    assert_int_equal(next_run("void c() {}", plain), YOKE_BUILD_FROM_BUNDLE);
    unlink(path_of("one"));
    assert_fails(restart(0), YOKE_ERROR_NOT_FOUND, "YOKE_BUNDLE: cannot open");
}

static void a_damaged_cut_or_newer_bundle_is_refused(void **state) {
    (void)state;
    yoke_program *program = program_of(source, plain);
    void *exported = NULL;
    size_t size = 0;
    assert_ok(yoke_bundle_export(&program, 1, &exported, &size));
    char *bytes = exported;
    for (size_t i = 0; i < size; i++) {
        assert_fails(yoke_bundle_add(runtime, bytes, i), YOKE_ERROR_FORMAT,
                     i < 8 ? "not a Yoke bundle" : "cut short");
        bytes[i] ^= 1;
        assert_fails(yoke_bundle_add(runtime, bytes, size), YOKE_ERROR_FORMAT, "bundle");
        bytes[i] ^= 1;
    }
    bytes[8] = 2;
    assert_fails(yoke_bundle_add(runtime, bytes, size), YOKE_ERROR_FORMAT, "has format 2");
    free(bytes);
    assert_int_equal(origin_of(program_of(source, plain)), YOKE_BUILD_FROM_CACHE);
}

static void a_program_that_built_nothing_cannot_be_bundled(void **state) {
    (void)state;
    yoke_program *program = program_of(source, deferred);
    assert_fails(yoke_bundle_export_file(&program, 1, path_of("bundle")), YOKE_ERROR_STATE,
                 "not built yet");
    assert_int_not_equal(access(path_of("bundle"), F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        fixture_test(a_warm_start_calls_no_compiler_and_keeps_the_log),
        fixture_test(every_option_but_the_name_is_part_of_the_key),
        fixture_test(editing_an_included_file_builds_again),
        fixture_test(a_native_source_with_a_computed_include_is_never_stored),
        fixture_test(a_truncated_or_changed_entry_is_rebuilt),
        fixture_test(an_entry_under_another_keys_name_is_not_used),
        fixture_test(the_reader_survives_any_payload),
        fixture_test(the_cache_stays_sound_under_32_writers_that_also_evict),
        fixture_test(a_full_disk_costs_a_warning_and_leaves_nothing),
        fixture_test(a_killed_writer_harms_no_later_run_and_is_cleaned_up),
        fixture_test(an_unwritable_folder_costs_only_time),
        fixture_test(the_least_recently_used_entry_is_evicted_and_nothing_foreign),
        fixture_test(a_large_cache_is_trimmed_only_now_and_then_but_keeps_its_limit),
        fixture_test(a_limit_of_0_stores_nothing_and_a_malformed_one_is_named),
        fixture_test(a_folder_that_others_can_write_is_used_only_if_trusted),
        fixture_test(an_entry_that_others_can_write_is_replaced_under_any_umask),
        fixture_test(another_users_folder_is_not_trusted),
        fixture_test(stored_code_that_the_driver_refuses_is_built_again_once),
        fixture_test(with_require_cached_a_miss_is_an_error_until_a_bundle_comes),
        fixture_test(a_binary_needs_no_entry_and_leaves_none),
        fixture_test(the_variable_names_bundles_and_a_missing_one_fails_the_start),
        fixture_test(a_damaged_cut_or_newer_bundle_is_refused),
        fixture_test(a_program_that_built_nothing_cannot_be_bundled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
