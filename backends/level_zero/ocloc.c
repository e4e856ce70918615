#include "backends/level_zero/ocloc.h"

#include "backends/common/library.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define ADVICE                                                                                     \
    "OpenCL C for Level Zero needs Intel's ocloc and the graphics compiler that it loads (Debian " \
    "12: intel-opencl-icd; later releases and Intel's own packages: intel-ocloc)"

enum { BUILD_FAILURE = -11 };

/* As in ocloc_api.h, which is C++ only. */
static struct {
    int (*invoke)(unsigned argument_count, const char **arguments, uint32_t source_count,
                  const uint8_t **sources, const uint64_t *source_sizes, const char **source_names,
                  uint32_t header_count, const uint8_t **headers, const uint64_t *header_sizes,
                  const char **header_names, uint32_t *output_count, uint8_t ***outputs,
                  uint64_t **output_sizes, char ***output_names);
    int (*free_output)(uint32_t *count, uint8_t ***outputs, uint64_t **sizes, char ***names);
} ocloc;

static const yk_symbol symbols[] = {
    {"oclocInvoke", &ocloc.invoke, false},
    {"oclocFreeOutput", &ocloc.free_output, false},
};

static yk_library library = {
    .files = (const char *const[]){"libocloc.so", NULL},
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = ADVICE,
    .survives_fork = true,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

typedef struct outputs {
    uint32_t count;
    uint8_t **bytes;
    uint64_t *sizes;
    char **names;
} outputs;

/* ocloc keeps global state, and some releases leave their own handlers of faults installed. */
static int invoke(const yk_ocloc_job *job, outputs *made) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const int signals[] = {SIGSEGV, SIGILL, SIGABRT, SIGFPE, SIGBUS};
    const char *name = job->from_spirv ? "kernels.spv" : "kernels.cl";
    const char *arguments[] = {"ocloc",      "compile",
                               "-file",      name,
                               "-device",    job->device,
                               "-64",        "-options",
                               job->options, job->from_spirv ? "-spirv_input" : "-spv_only"};
    const uint8_t *input = job->input;
    const uint64_t size = job->size;
    struct sigaction handlers[YK_COUNT(signals)];
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < YK_COUNT(signals); i++)
        sigaction(signals[i], NULL, &handlers[i]);
    const int result =
        ocloc.invoke(YK_COUNT(arguments), arguments, 1, &input, &size, &name, 0, NULL, NULL, NULL,
                     &made->count, &made->bytes, &made->sizes, &made->names);
    for (size_t i = 0; i < YK_COUNT(signals); i++)
        sigaction(signals[i], &handlers[i], NULL);
    pthread_mutex_unlock(&lock);
    return result;
}

/* The output whose name ends so; `count` if there is none. */
static uint32_t find_output(const outputs *made, const char *ending) {
    for (uint32_t i = 0; i < made->count; i++) {
        const char *dot = strrchr(made->names[i], '.');
        if (dot && !strcmp(dot, ending))
            return i;
    }
    return made->count;
}

/* The compiler's words, without ocloc's own account of its command line. */
static char *copy_log(const outputs *made) {
    static const char *const endings[] = {"Build succeeded.", "Build failed with error code"};
    const uint32_t index = find_output(made, ".log");
    char *log = index < made->count && made->sizes[index]
                    ? strndup((const char *)made->bytes[index], made->sizes[index])
                    : strdup("");
    for (size_t i = 0; log && i < YK_COUNT(endings); i++) {
        char *end = strstr(log, endings[i]);
        if (end)
            *end = '\0';
    }
    return log;
}

/* ocloc has no call that gives its release, so the file stands for it. */
static char *copy_version(void) {
    Dl_info place;
    struct stat file = {0};
    char *version = NULL;
    if (dladdr(dlsym(library.handle, symbols[0].name), &place))
        stat(place.dli_fname, &file);
    if (asprintf(&version, "ocloc of %lld bytes, dated %lld", (long long)file.st_size,
                 (long long)file.st_mtime) < 0)
        return NULL;
    return version;
}

static yoke_status take_outputs(const yk_ocloc_job *job, int result, const outputs *made,
                                yk_image *image) {
    const uint32_t index = find_output(made, job->from_spirv ? ".bin" : ".spv");
    image->log = copy_log(made);
    image->compiler_version = copy_version();
    if (!image->log || !image->compiler_version)
        return yk_out_of_memory();
    if (result == BUILD_FAILURE)
        return yoke_fail(YOKE_ERROR_BUILD, "%s", image->log);
    if (result != 0 || index == made->count)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "ocloc failed with code %d: %s; " ADVICE, result,
                         image->log);
    if (!image->log[strspn(image->log, " \n")]) {
        free(image->log);
        image->log = NULL;
    }
    image->bytes = malloc(made->sizes[index] + 1);
    if (!image->bytes)
        return yk_out_of_memory();
    image->size = made->sizes[index];
    memcpy(image->bytes, made->bytes[index], image->size);
    return YOKE_SUCCESS;
}

yoke_status yk_ocloc_compile(const yk_ocloc_job *job, yk_image *image) {
    YK_TRY(yk_library_load(&library));
    outputs made = {0};
    const int result = invoke(job, &made);
    const yoke_status status = take_outputs(job, result, &made, image);
    ocloc.free_output(&made.count, &made.bytes, &made.sizes, &made.names);
    return status;
}
