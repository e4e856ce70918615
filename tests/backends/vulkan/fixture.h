/* What the Vulkan tests share: a runtime, a queue on the first Vulkan device, and shaders. */
#ifndef VULKAN_FIXTURE_H
#define VULKAN_FIXTURE_H

#include "core/base/error.h"
#include "core/base/file.h"
#include "tests/support/test.h"

#include <stdlib.h>

static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_device *device;

static inline int open_queue(void **state) {
    (void)state;
    if (yoke_open(NULL, &runtime) || yoke_queue_create(runtime, "vulkan:0", NULL, &queue)) {
        printf("# skipped: %s\n", yoke_last_error());
        yoke_close(runtime);
        exit(77);
    }
    device = yoke_queue_device(queue, 0);
    return 0;
}

static inline int close_queue(void **state) {
    (void)state;
    assert_ok(yoke_close(runtime));
    return 0;
}

/* NAME.comp from the source tree, or NAME.spv from the build tree. The caller frees it. */
static inline char *read_shader(const char *name, size_t *size) {
    const bool built = strstr(name, ".spv");
    char path[4096];
    char *bytes = NULL;
    snprintf(path, sizeof path, "%s/tests/backends/vulkan/%s%s",
             getenv(built ? "YOKE_BUILD_DIR" : "YOKE_SOURCE_DIR"), built ? "" : "shaders/", name);
    assert_ok(yk_file_read(path, 1 << 20, &bytes, size));
    return bytes;
}

static inline yoke_status make_kernel(const void *source, yoke_program_options options,
                                      const char *name, yoke_kernel **kernel) {
    yoke_program *program = NULL;
    options.size = sizeof options;
    yoke_status status = yoke_program_create(runtime, source, &options, &program);
    if (!status)
        status = yoke_kernel_create(program, name, kernel);
    yoke_program_release(program);
    return status;
}

/* `define` may be NULL. */
static inline yoke_kernel *glsl_kernel(const char *file, const char *define) {
    size_t size = 0;
    char *text = read_shader(file, &size);
    yoke_kernel *kernel = NULL;
    const yoke_program_options options = {.language = YOKE_LANGUAGE_GLSL,
                                          .name = file,
                                          .defines = &define,
                                          .define_count = define != NULL};
    assert_ok(make_kernel(text, options, "main", &kernel));
    free(text);
    return kernel;
}

static inline yoke_buffer *new_buffer(size_t size) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(runtime, size, &buffer));
    return buffer;
}

/* Releases the buffer. The caller frees the contents. */
static inline void *take_contents(yoke_buffer *buffer) {
    void *contents = malloc(yoke_buffer_size(buffer));
    assert_ok(yoke_read(queue, buffer, 0, contents, yoke_buffer_size(buffer)));
    yoke_buffer_release(buffer);
    return contents;
}

#endif
