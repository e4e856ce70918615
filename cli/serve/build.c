/* The vendor's compiler. A build can take seconds, so it has a thread, and launches go on. */
#include "cli/serve/internal.h"
#include "core/base/message.h"
#include "core/base/process.h"
#include "core/program/entry.h"
#include "core/program/protocol.h"

#include <stdlib.h>

typedef struct job {
    serve_device *device;
    uint64_t request;
    yoke_status (*run)(struct job *own, yk_writer *results);
    char *message; /* The fields below point into it. */
    yk_source source;
    yk_hardware machine;
    yk_image image;
    const char *working_folder;
    yk_reader files;
} job;

static const yk_compiler *compiler_of(const job *own) {
    return own->device->backend->compiler;
}

static yk_build build_of(const job *own, const yk_source *source) {
    return (yk_build){source, own->device->device->description, own->device->context};
}

static yoke_status describe_machine(job *own, yk_writer *results) {
    const yk_build build = build_of(own, &own->source);
    YK_TRY(compiler_of(own)->machine(&build, &own->machine));
    yk_hardware_write(results, &own->machine);
    return YOKE_SUCCESS;
}

static yoke_status finish(job *own, yk_writer *results) {
    const yk_build build = build_of(own, &own->source);
    if (compiler_of(own)->finish)
        YK_TRY(compiler_of(own)->finish(&build, &own->image));
    yk_image_write(results, &own->image);
    return YOKE_SUCCESS;
}

static yoke_status build_native(job *own, yk_writer *results) {
    serve_files files;
    yoke_status status = serve_files_unpack(own->files, own->working_folder, &own->source, &files);
    yk_source source = own->source;
    source.include_directories = (const char *const *)files.folders;
    source.include_directory_count = files.folder_count;
    const yk_build build = build_of(own, &source);
    if (!status)
        status = compiler_of(own)->build(&build, &own->image);
    yk_message message;
    yk_message_save(&message);
    serve_files_rename(&files, status ? message.text : own->image.log);
    serve_files_clear(&files);
    if (!status)
        yk_image_write(results, &own->image);
    return yoke_fail(status, "%s", message.text);
}

static void destroy(job *own) {
    yk_image_clear(&own->image);
    free((void *)own->source.defines);
    free((void *)own->source.include_directories);
    free(own->message);
    free(own);
}

static void *work(void *data) {
    job *own = data;
    server *self = own->device->server;
    yk_writer reply = serve_reply(own->request, YOKE_SUCCESS);
    const yoke_status status = own->run(own, &reply);
    if (status) {
        free(reply.bytes);
        reply = serve_reply(own->request, status);
    }
    serve_say(self, &reply, NULL, 0);
    destroy(own);
    pthread_mutex_lock(&self->lock);
    self->builds--;
    pthread_cond_broadcast(&self->change);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* NULL if there is no memory. */
static job *begin(server *self, yk_reader *fields, yoke_status (*run)(job *, yk_writer *)) {
    job *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->run = run;
    made->request = yk_read_integer(fields, UINT64_MAX);
    made->device = serve_read_device(self, fields);
    yk_source *source = &made->source;
    source->language = (yoke_language)yk_read_integer(fields, YOKE_LANGUAGE_GLSL);
    source->math = (yoke_math)yk_read_integer(fields, YOKE_MATH_FAST);
    source->sub_group_size = (uint32_t)yk_read_integer(fields, UINT32_MAX);
    source->name = yk_read_text(fields);
    const yk_compiler *compiler = compiler_of(made);
    fields->malformed |= !source->name || !compiler ||
                         !compiler->accepts(made->device->device->description, source->language) ||
                         (source->language == YOKE_LANGUAGE_OPENCL_C) == (run == build_native);
    return made;
}

/* Takes the job, and the message from the channel. */
static yoke_status start(server *self, const yk_reader *fields, job *own, yoke_status status) {
    if (!status)
        status = yk_message_check(fields);
    if (status) {
        destroy(own);
        return status;
    }
    own->message = yk_channel_take_message(&self->in);
    pthread_mutex_lock(&self->lock);
    const bool crowded = ++self->builds > MOST_BUILDS;
    pthread_mutex_unlock(&self->lock);
    pthread_t thread;
    if (crowded || yk_thread_start(&thread, "yoke-build", work, own))
        work(own);
    else
        pthread_detach(thread);
    return YOKE_SUCCESS;
}

yoke_status serve_machine(server *self, yk_reader *fields) {
    job *made = begin(self, fields, describe_machine);
    if (!made)
        return yk_out_of_memory();
    yk_hardware_read(fields, &made->machine);
    return start(self, fields, made, YOKE_SUCCESS);
}

yoke_status serve_finish(server *self, yk_reader *fields) {
    job *made = begin(self, fields, finish);
    if (!made)
        return yk_out_of_memory();
    const yoke_status status = yk_image_read(fields, &made->image);
    fields->malformed |= made->image.signature_count != 1;
    return start(self, fields, made, status);
}

/* NULL if there is no memory. */
static const char *const *read_list(yk_reader *fields, size_t *count) {
    *count = yk_read_integer(fields, fields->left / sizeof(uint64_t));
    const char **list = (const char **)calloc(*count + 1, sizeof *list);
    for (size_t i = 0; list && i < *count; i++) {
        list[i] = yk_read_text(fields);
        fields->malformed |= !list[i];
    }
    return list;
}

yoke_status serve_build(server *self, yk_reader *fields) {
    job *made = begin(self, fields, build_native);
    if (!made)
        return yk_out_of_memory();
    yk_source *source = &made->source;
    const char *bytes = yk_read_bytes(fields, &source->size);
    fields->malformed |= !bytes || bytes[--source->size] != '\0';
    source->bytes = bytes;
    source->defines = read_list(fields, &source->define_count);
    source->include_directories = read_list(fields, &source->include_directory_count);
    made->working_folder = yk_read_text(fields);
    made->files.next = yk_read_bytes(fields, &made->files.left);
    fields->malformed |= !made->working_folder;
    return start(self, fields, made,
                 source->defines && source->include_directories ? YOKE_SUCCESS
                                                                : yk_out_of_memory());
}
