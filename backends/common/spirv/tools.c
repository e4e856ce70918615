#include "backends/common/spirv/tools.h"

#include "backends/common/library.h"
#include "backends/common/spirv/location.h"
#include "backends/common/spirv/plugin.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/program/locate.h"

#include <stdlib.h>
#include <string.h>

/* glslang walks an expression by recursion, so a long one needs far more stack than a thread has.
 * This much holds the longest that fits in YK_GLSL_MAX_BYTES. Only what is used takes memory. */
enum { STACK_BYTES_PER_SOURCE_BYTE = 1024, LEAST_STACK_BYTES = 64 << 20 };

static struct {
    YK_CALL_FIELD(yoke_spirv_validate)
    YK_CALL_FIELD(yoke_spirv_compile)
} tools;

static const yk_symbol symbols[] = {
    {"yoke_spirv_validate", &tools.yoke_spirv_validate, false},
    {"yoke_spirv_compile", &tools.yoke_spirv_compile, false},
};

/* Where a program in a build tree finds it, as seen from yoke-cc. */
static char in_build_tree[PATH_MAX + sizeof "/../backends/vulkan/" YK_SPIRV_PLUGIN];

static const char *const files[] = {
    YK_SPIRV_PLUGIN,
    /* Beside the library, and as seen from the command; then the same in a build tree. */
    "$ORIGIN/" YK_SPIRV_PLUGIN,
    "$ORIGIN/../" YK_LIBDIR "/" YK_SPIRV_PLUGIN,
    "$ORIGIN/backends/vulkan/" YK_SPIRV_PLUGIN,
    "$ORIGIN/../backends/vulkan/" YK_SPIRV_PLUGIN,
    in_build_tree,
    NULL,
};

static yk_library library = {
    .files = files,
    .symbols = symbols,
    .symbol_count = YK_COUNT(symbols),
    .advice = "it is a part of Yoke that is built where shaderc and SPIRV-Tools are installed "
              "(Debian: libshaderc-dev, glslang-dev and spirv-tools)",
    .survives_fork = true,
    .lock = PTHREAD_MUTEX_INITIALIZER,
};

static void locate(void) {
    yk_locate_helper(in_build_tree);
    char *slash = strrchr(in_build_tree, '/');
    strcpy(slash ? slash : in_build_tree,
           slash ? "/../backends/vulkan/" YK_SPIRV_PLUGIN : YK_SPIRV_PLUGIN);
}

static yoke_status load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, locate);
    return yk_library_load(&library);
}

yoke_status yk_spirv_validate(const uint32_t *words, size_t count, bool vulkan) {
    YK_TRY(load());
    char *log = NULL;
    if (tools.yoke_spirv_validate(words, count, vulkan, &log))
        return YOKE_SUCCESS;
    const yoke_status status =
        log ? yoke_fail(YOKE_ERROR_BUILD, "invalid SPIR-V: %s", log) : yk_out_of_memory();
    free(log);
    return status;
}

typedef struct compilation {
    const yk_source *source;
    yk_image *image;
    bool built;
} compilation;

static void *compile(void *data) {
    compilation *job = data;
    const char *text = yk_skip_byte_order_mark(job->source->bytes);
    const size_t length = job->source->size - (size_t)(text - job->source->bytes);
    job->built = tools.yoke_spirv_compile(job->source, text, length, job->image);
    return NULL;
}

static yoke_status compile_on_stack(const yk_source *source, size_t stack_bytes, yk_image *image) {
    YK_TRY(load());
    compilation job = {source, image, false};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const int error = pthread_create(&thread, &attributes, compile, &job);
    pthread_attr_destroy(&attributes);
    if (error)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "cannot start the GLSL compiler's thread: %s",
                         strerror(error));
    pthread_join(thread, NULL);
    if (job.built)
        return YOKE_SUCCESS;
    return image->log ? yoke_fail(YOKE_ERROR_BUILD, "%s", image->log) : yk_out_of_memory();
}

yoke_status yk_glsl_compile(const yk_source *source, yk_image *image) {
    if (source->size > YK_GLSL_MAX_BYTES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s has %zu bytes; the limit for GLSL is %d",
                         source->name, source->size, YK_GLSL_MAX_BYTES);
    return compile_on_stack(source, LEAST_STACK_BYTES + source->size * STACK_BYTES_PER_SOURCE_BYTE,
                            image);
}

yoke_status yk_glsl_compile_generated(const yk_source *source, yk_image *image) {
    return compile_on_stack(source, LEAST_STACK_BYTES, image);
}

yoke_status yk_spirv_take_source(const yk_source *source, yk_image *image) {
    image->bytes = malloc(source->size + 1);
    image->compiler_version = strdup("none");
    if (!image->bytes || !image->compiler_version)
        return yk_out_of_memory();
    memcpy(image->bytes, source->bytes, source->size);
    image->size = source->size;
    return YOKE_SUCCESS;
}
