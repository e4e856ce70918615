#include "tests/backends/remote/mock.h"

#include "backends/host/memory.h"
#include "cli/serve/server.h"
#include "core/base/error.h"
#include "core/base/process.h"
#include "core/device/device.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_ALLOCATION = 1 << 20 };

/* Each object is a block of its own, so that a sanitizer sees it used late, or never ended. */
static void *new_object(void) {
    return calloc(1, 1);
}

static void touch(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i += YK_MAX(size - 1, 1))
        (void)((const volatile char *)bytes)[i];
}

static yoke_status open_device(void *device, yk_context **context, yk_traits *traits) {
    (void)device;
    traits->streams = 2;
    *context = new_object();
    return YOKE_SUCCESS;
}

static yoke_status alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory) {
    return size > LARGEST_ALLOCATION ? yk_out_of_memory()
                                     : yk_host_alloc(context, kind, size, memory);
}

static yoke_status load(yk_context *context, const yk_image *image, yk_module **module) {
    touch(context, 1);
    touch(image->bytes, image->size);
    *module = new_object();
    return YOKE_SUCCESS;
}

static yoke_status function_of(yk_module *module, const yk_signature *signature,
                               yk_function **function, yk_function_limits *limits) {
    limits->max_group_size = strlen(signature->name);
    *function = (yk_function *)module;
    return YOKE_SUCCESS;
}

static void unload(yk_module *module) {
    free(module);
}

static yoke_status stream_open(yk_context *context, yk_stream_role role, void *native,
                               yk_stream **stream) {
    (void)role, (void)native;
    touch(context, 1);
    *stream = new_object();
    return YOKE_SUCCESS;
}

static void stream_close(yk_stream *stream) {
    free(stream);
}

/* One of a single group fails, so that lost devices are tried too. */
static yoke_status launch(yk_stream *stream, const yk_launch *given) {
    touch(stream, 1);
    touch(given->function, 1);
    for (size_t i = 0; i < given->value_count; i++) {
        const yk_value *value = &given->values[i];
        if (value->kind == YK_VALUE_BYTES)
            touch(value->bytes, value->size);
        else if (value->kind == YK_VALUE_MEMORY && value->size)
            touch(value->memory.address + value->memory.offset, value->size);
    }
    return given->count[0] / given->group[0] == 1 ? yoke_fail(YOKE_ERROR_DRIVER, "it failed")
                                                  : YOKE_SUCCESS;
}

static yoke_status copy(yk_stream *stream, const yk_copy *given) {
    touch(stream, 1);
    const yk_copy_end *const ends[] = {&given->to, &given->from};
    for (size_t i = 0; i < YK_COUNT(ends); i++)
        touch(ends[i]->memory.address + ends[i]->memory.offset,
              given->extent[0] + (given->extent[1] - 1) * ends[i]->row_pitch +
                  (given->extent[2] - 1) * ends[i]->slice_pitch);
    return YOKE_SUCCESS;
}

static yoke_status fill(yk_stream *stream, const yk_fill *given) {
    touch(stream, 1);
    yk_host_fill_part(given, 0, given->size);
    return YOKE_SUCCESS;
}

/* A mark holds its stream. */
static yoke_status add_mark(yk_stream *stream, bool timed, yk_mark **mark) {
    (void)timed;
    void **made = (void **)malloc(sizeof *made);
    *made = stream;
    *mark = (yk_mark *)made;
    return YOKE_SUCCESS;
}

static yoke_status wait_for(yk_mark *mark) {
    touch(*(void **)mark, 1);
    return YOKE_SUCCESS;
}

static yoke_status await(yk_stream *stream, yk_mark *mark) {
    touch(stream, 1);
    return wait_for(mark);
}

static yoke_status elapsed(yk_mark *start, yk_mark *end, uint64_t *ns) {
    *ns = start < end;
    return wait_for(start) | wait_for(end);
}

static void mark_release(yk_mark *mark) {
    wait_for(mark);
    free(mark);
}

static bool peer(yk_context *context, yk_context *source) {
    return context != source;
}

static bool accepts(const yoke_target *target, yoke_language language) {
    (void)target;
    return language <= YOKE_LANGUAGE_CUDA;
}

static yoke_status build(const yk_build *job, yk_image *image) {
    touch(job->source->bytes, job->source->size + 1);
    const size_t folders = job->source->include_directory_count;
    image->log = strdup(folders ? job->source->include_directories[0] : job->source->name);
    return job->source->define_count ? yoke_fail(YOKE_ERROR_BUILD, "%s", job->source->defines[0])
                                     : YOKE_SUCCESS;
}

static yoke_status machine(const yk_build *job, yk_hardware *hardware) {
    hardware->abilities = strlen(job->source->name);
    return YOKE_SUCCESS;
}

static const yk_backend backend = {
    .name = "mock",
    .compiler = &(yk_compiler){.accepts = accepts, .build = build, .machine = machine},
    .open = open_device,
    .alloc = alloc,
    .free = yk_host_free,
    .load = load,
    .function = function_of,
    .unload = unload,
    .stream_open = stream_open,
    .stream_close = stream_close,
    .launch = launch,
    .copy = copy,
    .fill = fill,
    .mark = add_mark,
    .await = await,
    .wait = wait_for,
    .elapsed = elapsed,
    .mark_release = mark_release,
    .peer = peer,
};

yoke_status mock_serve(const void *bytes, size_t size) {
    yoke_runtime runtime = {.fork_count = yk_fork_count()};
    yoke_device first = {&runtime, &backend, .id = "mock:0", .opening = PTHREAD_MUTEX_INITIALIZER};
    YK_TRY(yoke_target_create(&first.description));
    yoke_device second = first;
    const serve_setup setup = {(yoke_device *[]){&first, &second}, 2, memfd_create("requests", 0),
                               open("/dev/null", O_WRONLY), .printed = -1};
    const yoke_status status = pwrite(setup.input, bytes, size, 0) == (ssize_t)size
                                   ? serve(&setup)
                                   : yoke_fail(YOKE_ERROR_FILE, "cannot store the requests");
    close(setup.input);
    close(setup.output);
    free(first.context);
    free(second.context);
    yoke_target_release(first.description);
    return status;
}
