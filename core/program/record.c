#include "core/program/record.h"

#include "core/base/array.h"
#include "core/base/error.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { WORD = 8, CHECKSUM_AT = 16, KEY_AT = 24, SIZE_AT = 40, FRAME_SIZE = 48 };

static void append(yk_writer *writer, const void *bytes, size_t size) {
    if (!writer->status)
        writer->status = YK_RESERVE(writer->bytes, writer->capacity, writer->size + size);
    if (writer->status || size == 0)
        return;
    memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
}

void yk_write_integer(yk_writer *writer, uint64_t value) {
    const uint64_t word = htole64(value);
    append(writer, &word, WORD);
}

void yk_write_double(yk_writer *writer, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, WORD);
    yk_write_integer(writer, bits);
}

void yk_write_bytes(yk_writer *writer, const void *bytes, size_t size) {
    yk_write_integer(writer, size);
    append(writer, bytes, size);
}

void yk_write_text(yk_writer *writer, const char *text) {
    yk_write_bytes(writer, text, text ? strlen(text) + 1 : 0);
}

void yk_record_begin(yk_writer *writer, const yk_record_kind *kind, yk_key key) {
    *writer = (yk_writer){0};
    append(writer, kind->magic, WORD);
    const uint64_t words[] = {kind->format, 0, key.high, key.low, 0};
    for (size_t i = 0; i < YK_COUNT(words); i++)
        yk_write_integer(writer, words[i]);
}

yoke_status yk_record_end(yk_writer *writer) {
    YK_TRY(writer->status);
    const uint64_t size = htole64(writer->size - FRAME_SIZE);
    memcpy(writer->bytes + SIZE_AT, &size, WORD);
    const uint64_t checksum = htole64(XXH3_64bits(writer->bytes + KEY_AT, writer->size - KEY_AT));
    memcpy(writer->bytes + CHECKSUM_AT, &checksum, WORD);
    return YOKE_SUCCESS;
}

static const char *take(yk_reader *reader, size_t size) {
    reader->malformed |= size > reader->left;
    if (reader->malformed)
        return NULL;
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

uint64_t yk_read_integer(yk_reader *reader, uint64_t most) {
    uint64_t word = 0;
    const char *bytes = take(reader, WORD);
    if (bytes)
        memcpy(&word, bytes, WORD);
    reader->malformed |= le64toh(word) > most;
    return reader->malformed ? 0 : le64toh(word);
}

double yk_read_double(yk_reader *reader) {
    const uint64_t bits = yk_read_integer(reader, UINT64_MAX);
    double value = 0;
    memcpy(&value, &bits, WORD);
    reader->malformed |= !isfinite(value) || value < 0;
    return reader->malformed ? 0 : value;
}

const char *yk_read_bytes(yk_reader *reader, size_t *size) {
    *size = yk_read_integer(reader, reader->left);
    const char *bytes = take(reader, *size);
    if (!bytes)
        *size = 0;
    return *size ? bytes : NULL;
}

const char *yk_read_text(yk_reader *reader) {
    size_t size = 0;
    const char *text = yk_read_bytes(reader, &size);
    reader->malformed |= text && text[size - 1] != '\0';
    return reader->malformed ? NULL : text;
}

yoke_status yk_record_open(const yk_record_kind *kind, const void *bytes, size_t size,
                           yk_record *record) {
    yk_reader frame = {bytes, size, false};
    const char *magic = take(&frame, WORD);
    if (!magic || memcmp(magic, kind->magic, WORD) != 0)
        return yoke_fail(YOKE_ERROR_FORMAT, "this is not a Yoke %s", kind->noun);
    const uint64_t format = yk_read_integer(&frame, UINT64_MAX);
    if (!frame.malformed && format != kind->format)
        return yoke_fail(YOKE_ERROR_FORMAT,
                         "the %s has format %" PRIu64 ", and this Yoke reads format %" PRIu64,
                         kind->noun, format, kind->format);
    const uint64_t checksum = yk_read_integer(&frame, UINT64_MAX);
    record->key.high = yk_read_integer(&frame, UINT64_MAX);
    record->key.low = yk_read_integer(&frame, UINT64_MAX);
    record->payload = (yk_reader){0};
    record->payload.next = yk_read_bytes(&frame, &record->payload.left);
    if (frame.malformed)
        return yoke_fail(YOKE_ERROR_FORMAT, "the %s is cut short after %zu bytes", kind->noun,
                         size);
    record->size = size - frame.left;
    if (checksum != XXH3_64bits((const char *)bytes + KEY_AT, record->size - KEY_AT))
        return yoke_fail(YOKE_ERROR_FORMAT, "the %s is damaged: its checksum is wrong", kind->noun);
    return YOKE_SUCCESS;
}
