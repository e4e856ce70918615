#include "tests/core/program/fixture.h"

#include "core/base/process.h"
#include "core/device/device.h"
#include "core/device/enumeration.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_KERNELS = 8, MOST_PARAMETERS = 8, PATH_COUNT = 8 };

stand_in driver;
yoke_runtime *runtime;
char folder[PATH_MAX / 2];

static bool accepts(const yoke_target *target, yoke_language language) {
    if (strcmp(yk_target_string(target, "backend"), "vulkan") == 0)
        return language == YOKE_LANGUAGE_GLSL;
    return language <= YOKE_LANGUAGE_CUBIN || language == YOKE_LANGUAGE_FUNCTION;
}

static void read_signature(const yk_build *request, const char *text, yk_signature *signature) {
    const bool portable = request->source->language == YOKE_LANGUAGE_OPENCL_C;
    const char *end = strchr(text, '}');
    *signature = (yk_signature){.name = strndup(text, strcspn(text, "(")),
                                .parameters = calloc(MOST_PARAMETERS, sizeof(yk_parameter)),
                                .parameters_known = request->source->language != YOKE_LANGUAGE_PTX};
    signature->nd_range = !portable || memmem(text, (size_t)(end - text), "barrier", 7);
    signature->guarded = !signature->nd_range;
    if (memmem(text, (size_t)(end - text), "required", 8))
        memcpy(signature->required_group, (const size_t[]){64, 2, 1}, sizeof(size_t[3]));
    if (memmem(text, (size_t)(end - text), "double", 6) &&
        !yk_target_boolean(request->target, "fp64"))
        signature->refusal = strdup("it needs fp64");
    for (text = strchr(text, '('); *text != ')' && signature->parameters_known; text++) {
        if (*text != '*' && strncmp(text, "int ", 4) != 0)
            continue;
        yk_parameter parameter = {
            .kind = YK_PARAMETER_VALUE, .type = YOKE_TYPE_INT, .size = 4, .alignment = 4};
        if (*text == '*')
            parameter = (yk_parameter){.kind = YK_PARAMETER_MEMORY, .read_only = true};
        if (portable)
            parameter.name = strndup(text + (*text == '*' ? 1 : 4), 1);
        else
            parameter = (yk_parameter){.kind = YK_PARAMETER_OPAQUE, .size = *text == '*' ? 8 : 4};
        signature->parameters[signature->parameter_count++] = parameter;
    }
}

static yoke_status build(const yk_build *request, yk_image *image) {
    driver.builds++;
    const char *source = request->source->bytes;
    if (driver.build_status)
        return yoke_fail(driver.build_status, "the compiler is out of order");
    if (strstr(source, "mistake") ||
        (strstr(source, "new_feature") && !yk_target_boolean(request->target, "fp64")))
        return yoke_fail(YOKE_ERROR_BUILD, "%s:1: error: a mistake", request->source->name);
    if (driver.in_driver != (request->context != NULL))
        return yoke_fail(YOKE_ERROR_DRIVER, "only a compiler in the driver gets a context");
    image->size = request->source->size + driver.code_size;
    image->bytes = calloc(image->size + 1, 1);
    memcpy(image->bytes, source, request->source->size);
    image->compiler_version = strdup("stand-in 1.0");
    image->log = strstr(source, "unused") ? strdup("warning: unused \xFF") : NULL;
    image->signatures = calloc(MOST_KERNELS, sizeof(yk_signature));
    for (const char *at = strstr(source, "void "); at; at = strstr(at + 1, "void "))
        read_signature(request, at + 5, &image->signatures[image->signature_count++]);
    return YOKE_SUCCESS;
}

static yoke_status enumerate_cuda(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    for (size_t i = 0; i < 3; i++) {
        yoke_target *description = NULL;
        assert_ok(yk_enumeration_add(found, NULL, &description));
        yk_target_set_string(description, "name", i < 2 ? "New" : "Old");
        yk_target_set_string(description, "type", "gpu");
        yk_target_set_string(description, "device_name", i < 2 ? "sm_90" : "sm_80");
        yk_target_set_boolean(description, "fp64", i < 2);
        yk_target_set_boolean(description, "portable_kernels", true);
        yk_target_set_integer(description, "max_compute_units", i < 2 ? 100 : 10);
        yk_target_set_integer(description, "max_work_group_size", 1024);
    }
    return YOKE_SUCCESS;
}

static yoke_status enumerate_vulkan(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    yoke_target *description = NULL;
    assert_ok(yk_enumeration_add(found, NULL, &description));
    yk_target_set_string(description, "name", "Shaders only");
    return YOKE_SUCCESS;
}

static yoke_status open_device(void *handle, yk_context **context, yk_traits *traits) {
    (void)handle;
    (void)traits;
    driver.contexts++;
    *context = (yk_context *)&driver;
    return YOKE_SUCCESS;
}

static void close_device(yk_context *context) {
    (void)context;
}

/* A module, and each of its functions, is the image's bytes. */
static yoke_status load(yk_context *context, const yk_image *image, yk_module **module) {
    (void)context;
    if (driver.loads_to_refuse > 0) {
        driver.loads_to_refuse--;
        return yoke_fail(YOKE_ERROR_BUILD, "the driver is too old for this code");
    }
    driver.loads++;
    *module = image->bytes;
    return YOKE_SUCCESS;
}

static yoke_status find_function(yk_module *module, const yk_signature *signature,
                                 yk_function **function, yk_function_limits *limits) {
    (void)signature;
    driver.functions++;
    *function = (yk_function *)module;
    *limits = (yk_function_limits){.max_group_size = 384, .sub_group_size = 32, .registers = 40};
    return YOKE_SUCCESS;
}

static void unload(yk_module *module) {
    (void)module;
    driver.unloads++;
}

static yk_compiler compiler = {.accepts = accepts, .build = build};

#define ENTRIES                                                                                    \
    .compiler = &compiler, .open = open_device, .close = close_device, .load = load,               \
    .function = find_function, .unload = unload
static const yk_backend cuda = {"cuda", YOKE_BACKEND_CUDA, .enumerate = enumerate_cuda, ENTRIES};
static const yk_backend vulkan = {"vulkan", YOKE_BACKEND_VULKAN, .enumerate = enumerate_vulkan,
                                  ENTRIES};
static const yk_backend *const backends[] = {&cuda, &vulkan, NULL};

static void hear(const char *code, const char *message, void *data) {
    (void)data;
    driver.warning_count++;
    snprintf(driver.warning, sizeof driver.warning, "%.99s: %.900s", code, message);
}

static yoke_status not_launched(yoke_runtime *asking, bool *launched, int *rank) {
    (void)asking;
    *launched = false;
    *rank = 0;
    return YOKE_SUCCESS;
}

static void close_runtime(void) {
    if (!runtime)
        return;
    yk_programs_destroy(runtime->programs);
    yk_devices_destroy(runtime->devices);
    free(runtime);
    runtime = NULL;
}

yoke_status restart(uint32_t flags) {
    close_runtime();
    compiler.in_driver = driver.in_driver;
    runtime = calloc(1, sizeof *runtime);
    assert_non_null(runtime);
    runtime->options = (yoke_options){.flags = flags, .tuning = YOKE_TUNING_ON, .on_warning = hear};
    runtime->fork_count = yk_fork_count();
    runtime->backends = backends;
    runtime->ranks.local_rank = not_launched;
    assert_ok(yk_devices_create(runtime, &runtime->devices));
    return yk_programs_create(runtime, &runtime->programs);
}

int fixture_setup(void **state) {
    (void)state;
    static const char *const variables[] = {"YOKE_BUNDLE", "YOKE_CACHE_LIMIT", "YOKE_CACHE_TRUSTED",
                                            "YOKE_DEVICES", "YOKE_BACKENDS"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        unsetenv(variables[i]);
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/yoke programs XXXXXX", temporary ? temporary : "/tmp");
    assert_non_null(mkdtemp(folder));
    setenv("YOKE_CACHE_DIR", path_of("cache"), 1);
    umask(022);
    driver = (stand_in){0};
    return restart(0);
}

int fixture_teardown(void **state) {
    (void)state;
    close_runtime();
    assert_int_equal(driver.loads, driver.unloads);
    return test_remove_folder(folder);
}

yoke_device *device(const char *id) {
    yoke_device *found = NULL;
    size_t count = 0;
    assert_ok(yoke_select(runtime, id, &found, 1, &count));
    return found;
}

const char *path_of(const char *name) {
    static char paths[PATH_COUNT][PATH_MAX];
    static size_t next;
    char *path = paths[next++ % PATH_COUNT];
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

const char *write_file(const char *name, const char *text) {
    const char *path = path_of(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

yoke_program *program_of(const char *source, yoke_program_options options) {
    options.size = sizeof options;
    if (!options.devices && !options.flags)
        options.devices = "cuda:0";
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(runtime, source, &options, &program));
    return program;
}

yoke_kernel *kernel_of(const char *source, yoke_language language, const char *name) {
    yoke_program *program =
        program_of(source, (yoke_program_options){.language = language,
                                                  .flags = YOKE_PROGRAM_DEFERRED,
                                                  .source_size = strlen(source)});
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, name, &kernel));
    yoke_program_release(program);
    return kernel;
}

yoke_build_origin origin_of(yoke_program *program) {
    yoke_build_info info = {.size = sizeof info};
    assert_ok(yoke_program_build(program, yoke_device_target(device("cuda:0")), &info));
    return info.origin;
}
