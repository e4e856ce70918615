#include "backends/remote/messages.h"

#include "core/base/error.h"
#include "core/program/digest.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

enum { PROTOCOL = 1, WORD = 8, LARGEST_GROUP = 1 << 20 };

/* Kernels are compiled at one end and called at the other, and their values are sent as they lie in
 * memory. */
void yk_greeting(char text[YK_GREETING_SIZE]) {
    snprintf(text, YK_GREETING_SIZE,
             YK_GREETING_START YK_VERSION " (protocol %d, compiler %.12s, %zu-bit %s-endian)\n",
             PROTOCOL, YK_COMPILER_DIGEST, 8 * sizeof(void *),
             BYTE_ORDER == LITTLE_ENDIAN ? "little" : "big");
}

size_t yk_message_begin(yk_writer *writer, yk_message_kind kind) {
    const size_t start = writer->size;
    yk_write_integer(writer, kind);
    yk_write_integer(writer, 0);
    return start;
}

void yk_message_end(yk_writer *writer, size_t start) {
    const uint64_t size = htole64(writer->size - start - 2 * (size_t)WORD);
    if (!writer->status)
        memcpy(writer->bytes + start + WORD, &size, WORD);
}

yoke_status yk_message_check(const yk_reader *reader) {
    if (reader->malformed)
        return yoke_fail(YOKE_ERROR_FORMAT, "a field is missing or out of range");
    return reader->left ? yoke_fail(YOKE_ERROR_FORMAT, "it is %zu bytes too long", reader->left)
                        : YOKE_SUCCESS;
}

void yk_limits_write(yk_writer *writer, const yk_function_limits *limits) {
    const size_t fields[] = {limits->max_group_size, limits->group_multiple, limits->sub_group_size,
                             limits->local_bytes,    limits->private_bytes,  limits->registers};
    for (size_t i = 0; i < YK_COUNT(fields); i++)
        yk_write_integer(writer, fields[i]);
}

yk_function_limits yk_limits_read(yk_reader *reader) {
    yk_function_limits limits = {0};
    size_t *const fields[] = {&limits.max_group_size, &limits.group_multiple,
                              &limits.sub_group_size, &limits.local_bytes,
                              &limits.private_bytes,  &limits.registers};
    for (size_t i = 0; i < YK_COUNT(fields); i++)
        *fields[i] = yk_read_integer(reader, UINT32_MAX);
    return limits;
}

void yk_shape_write(yk_writer *writer, const yk_launch *launch) {
    yk_write_integer(writer, launch->dimensions);
    for (unsigned axis = 0; axis < launch->dimensions; axis++) {
        yk_write_integer(writer, launch->count[axis]);
        yk_write_integer(writer, launch->first[axis]);
        yk_write_integer(writer, launch->global[axis]);
        yk_write_integer(writer, launch->offset[axis]);
        yk_write_integer(writer, launch->group[axis]);
    }
}

void yk_shape_read(yk_reader *reader, yk_launch *launch) {
    *launch = (yk_launch){.dimensions = (unsigned)yk_read_integer(reader, 3),
                          .count = {1, 1, 1},
                          .global = {1, 1, 1},
                          .group = {1, 1, 1}};
    size_t items = 1;
    size_t group_items = 1;
    for (unsigned axis = 0; axis < launch->dimensions; axis++) {
        launch->count[axis] = yk_read_integer(reader, SIZE_MAX);
        launch->first[axis] = yk_read_integer(reader, SIZE_MAX - launch->count[axis] + 1);
        launch->global[axis] = yk_read_integer(reader, SIZE_MAX);
        launch->offset[axis] = yk_read_integer(reader, SIZE_MAX);
        launch->group[axis] = yk_read_integer(reader, LARGEST_GROUP);
        group_items *= launch->group[axis];
        reader->malformed |= __builtin_mul_overflow(items, launch->count[axis], &items);
    }
    reader->malformed |= !launch->dimensions || !items || !group_items;
}
