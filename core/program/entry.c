#include "core/program/entry.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

const yk_record_kind yk_entry_kind = {"YOKECODE", 2, "kernel entry"};

bool yk_entry_is_outdated(const void *bytes, size_t size) {
    yk_record_kind older = yk_entry_kind;
    yk_record record;
    while (--older.format > 0 && yk_record_open(&older, bytes, size, &record))
        continue;
    return older.format > 0;
}

/* No signature or parameter is shorter, which bounds what a count can make us allocate. */
enum { SMALLEST_ITEM = 48 };

static void write_signature(yk_writer *writer, const yk_signature *signature) {
    yk_write_text(writer, signature->name);
    yk_write_text(writer, signature->symbol);
    yk_write_text(writer, signature->refusal);
    yk_write_text(writer, signature->attributes);
    yk_write_integer(writer, signature->nd_range);
    yk_write_integer(writer, signature->guarded);
    for (size_t i = 0; i < 3; i++)
        yk_write_integer(writer, signature->required_group[i]);
    yk_write_integer(writer, signature->required_sub_group_size);
    yk_write_integer(writer, signature->convention);
    yk_write_integer(writer, signature->parameters_known);
    const size_t count = signature->parameters ? signature->parameter_count : 0;
    yk_write_integer(writer, count);
    for (size_t i = 0; i < count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        yk_write_integer(writer, parameter->kind);
        yk_write_integer(writer, parameter->type);
        yk_write_integer(writer, parameter->size);
        yk_write_integer(writer, parameter->alignment);
        yk_write_integer(writer, parameter->read_only);
        yk_write_text(writer, parameter->name);
        yk_write_text(writer, parameter->type_name);
        yk_write_text(writer, parameter->plain_type);
        yk_write_integer(writer, parameter->qualifiers);
    }
    yk_facts_write(writer, signature->facts);
}

void yk_image_write(yk_writer *writer, const yk_image *image) {
    yk_write_integer(writer, image->language);
    yk_write_text(writer, image->compiler_version);
    yk_write_text(writer, image->log);
    yk_write_text(writer, image->outline_target);
    yk_write_integer(writer, image->outline_math);
    yk_write_integer(writer, image->signature_count);
    for (size_t i = 0; i < image->signature_count; i++)
        write_signature(writer, &image->signatures[i]);
    yk_write_bytes(writer, image->bytes, image->size);
}

yoke_status yk_entry_write(yk_key key, yk_entry_label label, const yk_image *image,
                           yk_writer *writer) {
    yk_record_begin(writer, &yk_entry_kind, key);
    yk_write_text(writer, label.program);
    yk_write_text(writer, label.target);
    yk_image_write(writer, image);
    return yk_record_end(writer);
}

static yoke_status copy_text(yk_reader *reader, char **copy) {
    const char *text = yk_read_text(reader);
    *copy = text ? strdup(text) : NULL;
    return text && !*copy ? yk_out_of_memory() : YOKE_SUCCESS;
}

static yoke_status read_parameters(yk_reader *reader, yk_signature *signature) {
    signature->parameters_known = yk_read_integer(reader, true);
    signature->parameter_count = yk_read_integer(reader, reader->left / SMALLEST_ITEM);
    signature->parameters = calloc(signature->parameter_count + 1, sizeof(yk_parameter));
    if (!signature->parameters)
        return yk_out_of_memory();
    for (size_t i = 0; i < signature->parameter_count; i++) {
        yk_parameter *parameter = &signature->parameters[i];
        parameter->kind = (yk_parameter_kind)yk_read_integer(reader, YK_PARAMETER_OPAQUE);
        parameter->type = (yoke_type)yk_read_integer(reader, YOKE_TYPE_DOUBLE);
        parameter->size = (uint32_t)yk_read_integer(reader, UINT32_MAX);
        parameter->alignment = (uint32_t)yk_read_integer(reader, UINT32_MAX);
        parameter->read_only = yk_read_integer(reader, true);
        YK_TRY(copy_text(reader, &parameter->name));
        YK_TRY(copy_text(reader, &parameter->type_name));
        YK_TRY(copy_text(reader, &parameter->plain_type));
        parameter->qualifiers = (uint32_t)yk_read_integer(reader, UINT8_MAX);
    }
    return YOKE_SUCCESS;
}

static yoke_status read_signature(yk_reader *reader, yk_signature *signature) {
    YK_TRY(copy_text(reader, &signature->name));
    YK_TRY(copy_text(reader, &signature->symbol));
    YK_TRY(copy_text(reader, &signature->refusal));
    YK_TRY(copy_text(reader, &signature->attributes));
    signature->nd_range = yk_read_integer(reader, true);
    signature->guarded = yk_read_integer(reader, true);
    size_t required = 0;
    for (size_t i = 0; i < 3; i++) {
        signature->required_group[i] = yk_read_integer(reader, SIZE_MAX);
        required += signature->required_group[i] != 0;
    }
    reader->malformed |= !signature->name || required % 3 != 0;
    signature->required_sub_group_size = (uint32_t)yk_read_integer(reader, UINT32_MAX);
    signature->convention = (uint32_t)yk_read_integer(reader, UINT32_MAX);
    YK_TRY(read_parameters(reader, signature));
    return yk_facts_read(reader, signature->parameter_count, &signature->facts);
}

/* With a NUL after it, since some images are text. */
static yoke_status read_code(yk_reader *reader, yk_image *image) {
    const char *code = yk_read_bytes(reader, &image->size);
    image->bytes = calloc(image->size + 1, 1);
    if (!image->bytes)
        return yk_out_of_memory();
    if (code)
        memcpy(image->bytes, code, image->size);
    return YOKE_SUCCESS;
}

yoke_status yk_image_read(yk_reader *reader, yk_image *image) {
    *image = (yk_image){0};
    /* The bytes of a C function's image are addresses, which must never come from a file. */
    image->language = (yoke_language)yk_read_integer(reader, YOKE_LANGUAGE_GLSL);
    YK_TRY(copy_text(reader, &image->compiler_version));
    YK_TRY(copy_text(reader, &image->log));
    YK_TRY(copy_text(reader, &image->outline_target));
    image->outline_math = (yoke_math)yk_read_integer(reader, YOKE_MATH_FAST);
    image->signature_count = yk_read_integer(reader, reader->left / SMALLEST_ITEM);
    image->signatures = calloc(image->signature_count + 1, sizeof(yk_signature));
    if (!image->signatures)
        return yk_out_of_memory();
    for (size_t i = 0; i < image->signature_count && !reader->malformed; i++)
        YK_TRY(read_signature(reader, &image->signatures[i]));
    return read_code(reader, image);
}

yoke_status yk_entry_read(yk_reader payload, yk_entry_label *label, yk_image *image) {
    label->program = yk_read_text(&payload);
    label->target = yk_read_text(&payload);
    YK_TRY(yk_image_read(&payload, image));
    if (payload.malformed || !label->program || !label->target)
        return yoke_fail(YOKE_ERROR_FORMAT, "the kernel entry is malformed");
    return YOKE_SUCCESS;
}
