/* Building for a remote device. yoke-cc runs here, and the vendor's compiler on the server. */
#include "backends/remote/remote.h"
#include "core/base/file.h"
#include "core/device/target.h"
#include "core/program/entry.h"
#include "core/program/includes.h"
#include "core/program/protocol.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool accepts(const yoke_target *target, yoke_language language) {
    uint64_t languages[YOKE_LANGUAGE_FUNCTION];
    const size_t count = yk_target_list(target, "remote_languages", languages, YK_COUNT(languages));
    for (size_t i = 0; i < count; i++) {
        if (languages[i] == language)
            return language != YOKE_LANGUAGE_FUNCTION;
    }
    return false;
}

/* What a vendor's compiler reads of any source. */
static yk_writer *ask(const yk_build *build, yk_message_kind kind, yk_call *call) {
    yk_writer *writer = yk_remote_ask((yk_remote_device *)build->context, kind, call);
    yk_write_integer(writer, build->source->language);
    yk_write_integer(writer, build->source->math);
    yk_write_integer(writer, build->source->sub_group_size);
    yk_write_text(writer, build->source->name);
    return writer;
}

static yoke_status describe_machine(const yk_build *build, yk_hardware *machine) {
    yk_link *link = ((yk_remote_device *)build->context)->link;
    yk_call call;
    yk_hardware_write(ask(build, YK_ASK_MACHINE, &call), machine);
    const yoke_status status = yk_link_await(link, &call);
    const yk_hardware given = *machine;
    yk_hardware_read(&call.results, machine);
    /* The reply's texts are the same, and end with it. */
    machine->arch = given.arch;
    machine->processor = given.processor;
    machine->features = given.features;
    return yk_link_conclude(link, &call, status);
}

static yoke_status await_image(const yk_build *build, yk_call *call, yk_image *image) {
    yk_link *link = ((yk_remote_device *)build->context)->link;
    yoke_status status = yk_link_await(link, call);
    yk_image_clear(image);
    if (!status)
        status = yk_image_read(&call->results, image);
    call->results.malformed |= image->outline_target != NULL;
    return yk_link_conclude(link, call, status);
}

static yoke_status finish(const yk_build *build, yk_image *image) {
    yk_call call;
    yk_image_write(ask(build, YK_ASK_FINISH, &call), image);
    YK_TRY(await_image(build, &call, image));
    return image->signature_count == 1
               ? YOKE_SUCCESS
               : yoke_fail(YOKE_ERROR_DRIVER, "the server's code is not that of one kernel");
}

static yoke_status pack_file(const char *path, void *files) {
    char *bytes = NULL;
    size_t size = 0;
    YK_TRY(yk_file_read(path, YOKE_MAX_BINARY_SIZE, &bytes, &size));
    yk_write_text(files, path);
    yk_write_bytes(files, bytes, size);
    free(bytes);
    return ((yk_writer *)files)->status;
}

static void write_list(yk_writer *writer, const char *const *texts, size_t count) {
    yk_write_integer(writer, count);
    for (size_t i = 0; i < count; i++)
        yk_write_text(writer, texts[i]);
}

static yoke_status build_with_files(const yk_build *build, const char *folder,
                                    const yk_writer *files, yk_image *image) {
    const yk_source *source = build->source;
    if (source->size + files->size > YOKE_MAX_BINARY_SIZE)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s and its includes exceed the limit of %zu bytes",
                         source->name, YOKE_MAX_BINARY_SIZE);
    yk_call call;
    yk_writer *writer = ask(build, YK_ASK_BUILD, &call);
    yk_write_bytes(writer, source->bytes, source->size + 1);
    write_list(writer, source->defines, source->define_count);
    write_list(writer, source->include_directories, source->include_directory_count);
    yk_write_text(writer, folder);
    yk_write_bytes(writer, files->bytes, files->size);
    return await_image(build, &call, image);
}

/* Native code. The files that it may include travel with it. */
static yoke_status build_native(const yk_build *build, yk_image *image) {
    const yoke_language language = build->source->language;
    yk_writer files = {0};
    char *folder = getcwd(NULL, 0);
    yoke_status status = YOKE_SUCCESS;
    if (language == YOKE_LANGUAGE_CUDA || language == YOKE_LANGUAGE_HIP)
        status = yk_includes_visit(build->source, pack_file, &files);
    if (!status)
        status = build_with_files(build, folder ? folder : "/", &files, image);
    free(folder);
    free(files.bytes);
    return status;
}

const yk_compiler yk_remote_compiler = {.in_driver = true,
                                        .accepts = accepts,
                                        .build = build_native,
                                        .machine = describe_machine,
                                        .finish = finish};
