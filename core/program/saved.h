/* A source as a record, with its options and the files that it includes. In this form it goes to
 * yoke-cc, is kept as a part of another program, and is saved by the application. */
#ifndef YK_SAVED_H
#define YK_SAVED_H

#include "core/compiler.h"
#include "core/program/record.h"

/* Appends the source's record, and then those of its parts. The caller frees the writer's bytes,
 * also after a failure. */
yoke_status yk_saved_append(const yk_source *source, yk_writer *records);

/* Reads the record at `*bytes` and moves past it. The source points into the bytes and has no
 * parts. The caller calls yk_saved_clear, also after a failure. */
yoke_status yk_saved_read(const char **bytes, size_t *size, yk_source *source);

/* The same, but the sources that follow it become its parts. */
yoke_status yk_saved_read_whole(const char **bytes, size_t *size, yk_source *source);

void yk_saved_clear(yk_source *source);

#endif
