#include "core/program/protocol.h"

#include "core/base/error.h"
#include "core/program/entry.h"
#include "core/program/saved.h"

#include <stdlib.h>
#include <string.h>

static const yk_record_kind request_kind = {"YOKEASKS", 1, "request to yoke-cc"};
static const yk_record_kind answer_kind = {"YOKESAYS", 1, "answer of yoke-cc"};

void yk_hardware_write(yk_writer *writer, const yk_hardware *machine) {
    yk_write_integer(writer, machine->dialect);
    yk_write_text(writer, machine->arch);
    yk_write_text(writer, machine->processor);
    yk_write_text(writer, machine->features);
    yk_write_integer(writer, machine->fp64);
    yk_write_integer(writer, machine->int64_atomics);
    yk_write_integer(writer, machine->sub_groups);
    yk_write_integer(writer, machine->sub_group_size);
    yk_write_integer(writer, machine->sub_group_sizes);
    yk_write_integer(writer, machine->abilities);
}

static void write_source(yk_writer *writer, const yk_source *source) {
    yk_writer saved = {0};
    const yoke_status status = yk_saved_append(source, &saved);
    yk_write_bytes(writer, saved.bytes, saved.size);
    free(saved.bytes);
    if (status)
        writer->status = status;
}

static void write_parts(yk_writer *writer, const yk_request *request) {
    yk_write_bytes(writer, &request->form, sizeof request->form);
    yk_write_bytes(writer, &request->joint, sizeof request->joint);
    yk_write_integer(writer, request->part_count);
    for (size_t i = 0; i < request->part_count; i++) {
        yk_image image = *request->parts[i].outline;
        image.signatures = (yk_signature *)request->parts[i].signature;
        image.signature_count = 1;
        image.log = image.outline_target = NULL;
        yk_image_write(writer, &image);
    }
}

yoke_status yk_request_write(const yk_request *request, yk_writer *writer) {
    yk_record_begin(writer, &request_kind, (yk_key){0});
    yk_write_text(writer, YK_VERSION);
    yk_write_integer(writer, request->job);
    yk_hardware_write(writer, &request->machine);
    yk_write_integer(writer, request->source.math);
    yk_write_text(writer, request->source.name);
    if (request->job == YK_JOB_OUTLINE)
        write_source(writer, &request->source);
    else
        write_parts(writer, request);
    return yk_record_end(writer);
}

static const char *read_needed_text(yk_reader *reader) {
    const char *text = yk_read_text(reader);
    reader->malformed |= !text;
    return text;
}

void yk_hardware_read(yk_reader *reader, yk_hardware *machine) {
    machine->dialect = (yk_dialect)yk_read_integer(reader, YK_DIALECT_GLSL);
    machine->arch = yk_read_text(reader);
    machine->processor = yk_read_text(reader);
    machine->features = yk_read_text(reader);
    machine->fp64 = yk_read_integer(reader, true);
    machine->int64_atomics = yk_read_integer(reader, true);
    machine->sub_groups = yk_read_integer(reader, true);
    machine->sub_group_size = (uint32_t)yk_read_integer(reader, UINT32_MAX);
    machine->sub_group_sizes = yk_read_integer(reader, UINT64_MAX);
    machine->abilities = yk_read_integer(reader, UINT64_MAX);
}

static yoke_status read_source(yk_reader *reader, yk_source *source) {
    size_t size = 0;
    const char *bytes = yk_read_bytes(reader, &size);
    return yk_saved_read_whole(&bytes, &size, source);
}

static void read_plain(yk_reader *reader, void *data, size_t expected) {
    size_t size = 0;
    const char *bytes = yk_read_bytes(reader, &size);
    reader->malformed |= size != expected;
    if (!reader->malformed)
        memcpy(data, bytes, size);
}

static yoke_status read_parts(yk_reader *reader, yk_request *request) {
    read_plain(reader, &request->form, sizeof request->form);
    read_plain(reader, &request->joint, sizeof request->joint);
    request->part_count = yk_read_integer(reader, reader->left / sizeof(uint64_t));
    yk_part *parts = calloc(request->part_count + 1, sizeof *parts);
    if (!parts)
        return yk_out_of_memory();
    request->parts = parts;
    reader->malformed |= request->part_count == 0;
    for (size_t i = 0; i < request->part_count && !reader->malformed; i++) {
        yk_image *outline = malloc(sizeof *outline);
        if (!outline)
            return yk_out_of_memory();
        parts[i].outline = outline;
        YK_TRY(yk_image_read(reader, outline));
        parts[i].signature = outline->signatures;
        reader->malformed |= outline->signature_count != 1;
    }
    return YOKE_SUCCESS;
}

yoke_status yk_request_read(const void *bytes, size_t size, yk_request *request) {
    *request = (yk_request){0};
    yk_record record;
    YK_TRY(yk_record_open(&request_kind, bytes, size, &record));
    yk_reader *reader = &record.payload;
    const char *version = yk_read_text(reader);
    if (version && strcmp(version, YK_VERSION) != 0)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE,
                         "yoke-cc is of Yoke " YK_VERSION ", but the library is of Yoke %s",
                         version);
    request->job = (yk_job)yk_read_integer(reader, YK_JOB_CODE);
    yk_hardware_read(reader, &request->machine);
    request->source.math = (yoke_math)yk_read_integer(reader, YOKE_MATH_FAST);
    request->source.name = read_needed_text(reader);
    if (request->job == YK_JOB_OUTLINE)
        YK_TRY(read_source(reader, &request->source));
    else
        YK_TRY(read_parts(reader, request));
    return reader->malformed ? yoke_fail(YOKE_ERROR_FORMAT, "the request to yoke-cc is malformed")
                             : YOKE_SUCCESS;
}

yoke_status yk_answer_write(const yk_answer *answer, yk_writer *writer) {
    yk_record_begin(writer, &answer_kind, (yk_key){0});
    yk_write_integer(writer, answer->status);
    yk_write_text(writer, answer->message ? answer->message : "");
    yk_write_integer(writer, answer->self_contained);
    yk_image_write(writer, &answer->image);
    return yk_record_end(writer);
}

yoke_status yk_answer_read(const char **bytes, size_t *size, yk_answer *answer) {
    *answer = (yk_answer){0};
    yk_record record;
    YK_TRY(yk_record_open(&answer_kind, *bytes, *size, &record));
    *bytes += record.size;
    *size -= record.size;
    yk_reader *reader = &record.payload;
    answer->status = (yoke_status)yk_read_integer(reader, UINT8_MAX);
    answer->message = read_needed_text(reader);
    answer->self_contained = yk_read_integer(reader, true);
    YK_TRY(yk_image_read(reader, &answer->image));
    return reader->malformed ? yoke_fail(YOKE_ERROR_FORMAT, "the answer of yoke-cc is malformed")
                             : YOKE_SUCCESS;
}
