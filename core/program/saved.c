#include "core/program/saved.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

static const yk_record_kind kind = {"YOKEPROG", 1, "saved program"};

static void write_list(yk_writer *writer, const char *const *list, size_t count) {
    yk_write_integer(writer, count);
    for (size_t i = 0; i < count; i++)
        yk_write_text(writer, list[i]);
}

static yoke_status write_source(const yk_source *source, yk_writer *writer) {
    yk_record_begin(writer, &kind, (yk_key){0});
    yk_write_integer(writer, source->math);
    yk_write_integer(writer, source->sub_group_size);
    yk_write_integer(writer, source->is_part);
    yk_write_text(writer, source->name);
    yk_write_text(writer, source->bytes);
    write_list(writer, source->defines, source->define_count);
    write_list(writer, source->include_directories, source->include_directory_count);
    write_list(writer, source->flags, source->flag_count);
    yk_write_text(writer, source->folder);
    yk_write_integer(writer, source->included_count);
    for (size_t i = 0; i < source->included_count; i++) {
        yk_write_text(writer, source->included[i].path);
        yk_write_text(writer, source->included[i].bytes);
    }
    return yk_record_end(writer);
}

yoke_status yk_saved_append(const yk_source *source, yk_writer *records) {
    yk_writer own;
    yoke_status status = write_source(source, &own);
    const size_t size = records->size + own.size + source->parts_size;
    if (!status && size > YOKE_MAX_BINARY_SIZE)
        status = yoke_fail(YOKE_ERROR_LIMIT, "%s with its parts exceeds the limit of %zu bytes",
                           source->name, YOKE_MAX_BINARY_SIZE);
    if (!status)
        status = YK_RESERVE(records->bytes, records->capacity, size);
    if (!status) {
        char *end = mempcpy(records->bytes + records->size, own.bytes, own.size);
        if (source->parts_size)
            memcpy(end, source->parts, source->parts_size);
        records->size = size;
    }
    free(own.bytes);
    return status;
}

/* An array of as many items as the next word says. Each takes a word at least. */
static void *read_array(yk_reader *reader, size_t *count, size_t item_size) {
    *count = yk_read_integer(reader, reader->left / sizeof(uint64_t));
    void *items = calloc(*count + 1, item_size);
    if (!items) {
        *count = 0;
        reader->malformed = true;
    }
    return items;
}

static char *read_needed_text(yk_reader *reader) {
    const char *text = yk_read_text(reader);
    reader->malformed |= !text;
    return (char *)(text ? text : "");
}

static const char *const *read_list(yk_reader *reader, size_t *count) {
    const char **list = read_array(reader, count, sizeof *list);
    for (size_t i = 0; i < *count; i++)
        list[i] = read_needed_text(reader);
    return list;
}

static void read_source(yk_reader *reader, yk_source *source) {
    source->math = (yoke_math)yk_read_integer(reader, YOKE_MATH_FAST);
    source->sub_group_size = (uint32_t)yk_read_integer(reader, UINT32_MAX);
    source->is_part = yk_read_integer(reader, true);
    source->name = read_needed_text(reader);
    source->bytes = read_needed_text(reader);
    source->size = strlen(source->bytes);
    source->defines = read_list(reader, &source->define_count);
    source->include_directories = read_list(reader, &source->include_directory_count);
    source->flags = read_list(reader, &source->flag_count);
    source->folder = read_needed_text(reader);
    yk_included *included = read_array(reader, &source->included_count, sizeof *included);
    source->included = included;
    for (size_t i = 0; i < source->included_count; i++) {
        included[i].path = read_needed_text(reader);
        included[i].bytes = read_needed_text(reader);
        included[i].size = strlen(included[i].bytes);
        reader->malformed |= *included[i].path != '/';
    }
}

yoke_status yk_saved_read(const char **bytes, size_t *size, yk_source *source) {
    *source = (yk_source){0};
    yk_record record;
    YK_TRY(yk_record_open(&kind, *bytes, *size, &record));
    *bytes += record.size;
    *size -= record.size;
    read_source(&record.payload, source);
    return record.payload.malformed ? yoke_fail(YOKE_ERROR_FORMAT, "the saved program is malformed")
                                    : YOKE_SUCCESS;
}

yoke_status yk_saved_read_whole(const char **bytes, size_t *size, yk_source *source) {
    YK_TRY(yk_saved_read(bytes, size, source));
    source->parts = *bytes;
    while (*size >= strlen(kind.magic) && memcmp(*bytes, kind.magic, strlen(kind.magic)) == 0) {
        yk_source part;
        const yoke_status status = yk_saved_read(bytes, size, &part);
        yk_saved_clear(&part);
        YK_TRY(status);
    }
    source->parts_size = (size_t)(*bytes - source->parts);
    return YOKE_SUCCESS;
}

void yk_saved_clear(yk_source *source) {
    free((void *)source->defines);
    free((void *)source->include_directories);
    free((void *)source->flags);
    free((void *)source->included);
}
