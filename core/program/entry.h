/* A built image as a record: an entry of the cache, or of a bundle. */
#ifndef YK_ENTRY_H
#define YK_ENTRY_H

#include "core/compiler.h"
#include "core/program/record.h"

extern const yk_record_kind yk_entry_kind;

/* Whether the bytes are a sound entry of an earlier release, whose code is of no use to this one.
 */
bool yk_entry_is_outdated(const void *bytes, size_t size);

/* What an entry says of itself, for people. */
typedef struct yk_entry_label {
    const char *program;
    const char *target;
} yk_entry_label;

void yk_image_write(yk_writer *writer, const yk_image *image);
/* The caller checks whether the reader is malformed, and clears the image in any case. */
yoke_status yk_image_read(yk_reader *reader, yk_image *image);

/* The caller frees the writer's bytes, also after a failure. */
yoke_status yk_entry_write(yk_key key, yk_entry_label label, const yk_image *image,
                           yk_writer *writer);

/* Reads the payload of an entry's record, which may hold anything. The label points into it. The
 * caller clears the image, also after a failure. */
yoke_status yk_entry_read(yk_reader payload, yk_entry_label *label, yk_image *image);

#endif
