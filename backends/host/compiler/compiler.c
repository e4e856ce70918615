#include "backends/host/compiler/compiler.h"

#include "backends/host/compiler/workshop.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/target.h"
#include "core/language/translate.h"

#include <stdlib.h>
#include <sys/utsname.h>

enum {
    MAX_ARGUMENTS = 128,
    MAX_FEATURES = 64,
    MAX_IMAGE_BYTES = 1 << 30,
    PAGE_BYTES = 4096,
    /* For the C library: printf and the math functions, and a signal's frame. */
    SPARE_STACK_BYTES = 48 << 10,
    MAX_FRAME_BYTES = 1 << 20
};

typedef struct command {
    const char *arguments[MAX_ARGUMENTS];
    size_t count;
    yk_arena texts;
} command;

static void add(command *line, const char *argument) {
    line->arguments[line->count++] = argument;
}

static void add_all(command *line, const char *const *arguments, size_t count) {
    for (size_t i = 0; i < count; i++)
        add(line, arguments[i]);
}

static bool is_plain_name(const char *text, size_t size) {
    return size && strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-._") >= size;
}

/* A target may come from a file, so its words are checked before they become options. */
static yoke_status add_cpu(command *line, const yoke_target *target) {
    const char *arch = yk_target_string(target, "arch");
    const char *name = yk_target_string(target, "device_name");
    const char *features = yk_target_string(target, "device_features");
    struct utsname system;
    if (arch && uname(&system) == 0 && strcmp(arch, system.machine) != 0)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "cannot build for %s on this %s machine", arch,
                         system.machine);
    if (!name || strcmp(name, "generic") == 0)
        return YOKE_SUCCESS;
    if (!is_plain_name(name, strlen(name)) || strcmp(name, "native") == 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "\"%s\" is not a CPU, such as x86-64-v3", name);
    /* Older compilers know the features, but not the levels that they make. */
    const bool level = features && *features && strncmp(name, "x86-64", 6) == 0;
    const char **march = &line->arguments[line->count];
    add(line, yk_arena_print(&line->texts, "-march=%s", level ? "x86-64" : name));
    for (size_t count = 0; features && *features; count++) {
        const size_t size = strcspn(features, ",");
        if (*features != '+' || !is_plain_name(features + 1, size - 1) || count == MAX_FEATURES)
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "the CPU's features are not a list of at most %d such as +avx2,+fma",
                             MAX_FEATURES);
        if (strncmp(name, "arm", 3) == 0)
            *march = yk_arena_print(&line->texts, "%s%.*s", *march, (int)size, features);
        else
            add(line, yk_arena_print(&line->texts, "-m%.*s", (int)size - 1, features + 1));
        features += size + (features[size] == ',');
    }
    return yk_arena_status(&line->texts);
}

static void add_language(command *line, const yk_build *build, bool clang) {
    static const char *const always[] = {"-std=c++2a",
                                         "-O3",
                                         "-fPIC",
                                         "-shared",
                                         "-pipe",
                                         "-fvisibility=hidden",
                                         "-fsigned-char",
                                         "-fno-exceptions",
                                         "-fno-rtti",
                                         "-fno-threadsafe-statics",
                                         "-fno-strict-aliasing",
                                         "-fno-stack-protector",
                                         "-fno-math-errno",
                                         "-fno-trapping-math",
                                         "-fstack-usage",
                                         "-fno-asynchronous-unwind-tables",
                                         "-nodefaultlibs",
                                         "-Wl,--no-undefined",
                                         "-Wl,-z,now",
                                         "-Wno-narrowing",
                                         "-Wno-attributes",
                                         "-Wno-format-security",
                                         "-Wno-deprecated",
                                         "-Werror=vla",
                                         "-Werror=return-type"};
    /* A stencil has more pairs of pointers to tell apart than GCC tries by default. And where
     * GCC 12 vectorises straight code, it drops the rounding from (double)(float)x. */
    static const char *const for_gcc[] = {"-fno-diagnostics-show-caret",
                                          "-fmax-errors=8",
                                          "-ftrack-macro-expansion=0",
                                          "-Wno-psabi",
                                          "-fno-tree-slp-vectorize",
                                          "-Wno-volatile",
                                          "--param=vect-max-version-for-alias-checks=64"};
    static const char *const for_clang[] = {"-fno-caret-diagnostics", "-ferror-limit=8",
                                            "-Wno-c99-designator", "-Wno-unknown-attributes"};
    /* Not -ffast-math, which would make the library change the whole process's rounding. */
    static const char *const fast[] = {"-fassociative-math", "-freciprocal-math",
                                       "-fno-signed-zeros", "-ffinite-math-only"};
    add_all(line, always, YK_COUNT(always));
    add_all(line, clang ? for_clang : for_gcc, clang ? YK_COUNT(for_clang) : YK_COUNT(for_gcc));
    add_all(line, fast, build->source->math == YOKE_MATH_FAST ? YK_COUNT(fast) : 0);
    add(line,
        yk_unit_forbids_contraction(build->unit) ? "-ffp-contract=off" : "-ffp-contract=fast");
}

static yoke_status read_version(const yk_workshop *workshop, const char *program, yk_image *image) {
    bool failed = false;
    YK_TRY(yk_workshop_run(workshop, (const char *const[]){program, "--version", NULL},
                           &image->compiler_version, &failed));
    image->compiler_version[strcspn(image->compiler_version, "\n")] = '\0';
    if (failed)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE,
                         "%s is not a working C++ compiler; name one in YOKE_CXX: %s", program,
                         image->compiler_version);
    return YOKE_SUCCESS;
}

static yoke_status write_source(const yk_build *build, bool loose, const char *path) {
    char *text = NULL;
    YK_TRY(yk_unit_to_cxx(build->unit, build->target, YK_PLATFORM_HOST, loose, &text));
    const yoke_status status = yk_file_publish(path, text, strlen(text));
    free(text);
    return status;
}

/* OpenCL C has no recursion, so no stack is deeper than all frames together. The file has a line
 * for each function: its name, a tab, its bytes. */
static yoke_status add_frames(const yk_workshop *workshop, size_t *bytes) {
    char path[PATH_MAX];
    char *text = NULL;
    size_t size = 0;
    /* The name depends on the compiler and its version. */
    yoke_status status = YOKE_ERROR_NOT_FOUND;
    static const char *const names[] = {"kernels.so-kernels.su", "kernels.su"};
    for (size_t i = 0; i < YK_COUNT(names) && status == YOKE_ERROR_NOT_FOUND; i++)
        status =
            yk_file_read(yk_workshop_path(workshop, names[i], path), MAX_IMAGE_BYTES, &text, &size);
    if (status == YOKE_ERROR_NOT_FOUND)
        *bytes += MAX_FRAME_BYTES;
    if (status)
        return status == YOKE_ERROR_NOT_FOUND ? YOKE_SUCCESS : status;
    for (const char *tab = strchr(text, '\t'); tab; tab = strchr(tab + 1, '\t'))
        *bytes += strtoul(tab + 1, NULL, 10);
    free(text);
    return YOKE_SUCCESS;
}

static yoke_status size_stacks(const yk_workshop *workshop, yk_image *image) {
    size_t bytes = SPARE_STACK_BYTES;
    YK_TRY(add_frames(workshop, &bytes));
    for (size_t i = 0; i < image->signature_count; i++)
        image->signatures[i].convention *= (uint32_t)((bytes + PAGE_BYTES - 1) / PAGE_BYTES);
    return YOKE_SUCCESS;
}

static yoke_status compile(const yk_build *build, const yk_workshop *workshop, command *line,
                           bool loose, yk_image *image) {
    char source[PATH_MAX];
    char library[PATH_MAX];
    const char *program = yk_env(YK_ENV_CXX) ? yk_env(YK_ENV_CXX) : "c++";
    add(line, program);
    YK_TRY(add_cpu(line, build->target));
    YK_TRY(read_version(workshop, program, image));
    YK_TRY(write_source(build, loose, yk_workshop_path(workshop, "kernels.cpp", source)));
    add_language(line, build,
                 strstr(image->compiler_version, "clang") ||
                     strstr(image->compiler_version, "DPC++"));
    const char *const files[] = {
        yk_arena_print(&line->texts, "-Werror=frame-larger-than=%d", MAX_FRAME_BYTES),
        source,
        "-o",
        yk_workshop_path(workshop, "kernels.so", library),
        "-lm",
        "-lc",
        "-lgcc"};
    add_all(line, files, YK_COUNT(files));
    YK_TRY(yk_arena_status(&line->texts));
    bool failed = false;
    YK_TRY(yk_workshop_run(workshop, line->arguments, &image->log, &failed));
    char *bytes = NULL;
    const yoke_status status = failed
                                   ? YOKE_ERROR_NOT_FOUND
                                   : yk_file_read(library, MAX_IMAGE_BYTES, &bytes, &image->size);
    image->bytes = bytes;
    if (status)
        return status == YOKE_ERROR_NOT_FOUND ? yk_unit_fail(build->unit, image->log) : status;
    if (!*image->log) {
        free(image->log);
        image->log = NULL;
    }
    YK_TRY(yk_unit_reflect(build->unit, build->target, image));
    return size_stacks(workshop, image);
}

static yoke_status build_once(const yk_build *build, bool loose, yk_image *image) {
    yk_workshop workshop;
    command line = {0};
    YK_TRY(yk_workshop_open(&workshop));
    const yoke_status status = compile(build, &workshop, &line, loose, image);
    yk_arena_clear(&line.texts);
    yk_workshop_close(&workshop);
    return status;
}

static yoke_status build_opencl_c(const yk_build *build, yk_image *image) {
    const yoke_status status = build_once(build, false, image);
    if (status != YOKE_ERROR_BUILD || !yk_log_blames_pointer(image->log))
        return status;
    yk_image_clear(image);
    return build_once(build, true, image);
}

static bool accepts(const yoke_target *target, yoke_language language) {
    (void)target;
    return language == YOKE_LANGUAGE_OPENCL_C || language == YOKE_LANGUAGE_FUNCTION;
}

const yk_compiler yk_host_compiler = {.accepts = accepts, .build = build_opencl_c};
