/* The frame around everything that Yoke stores, and the fields inside it.
 *
 * A record is six little-endian 64-bit words and a payload: the kind's eight letters, the format
 * version, the checksum (XXH3 of all that follows it), the two halves of the key, and the payload's
 * size. A field is a word, or a word that gives a size and then that many bytes. */
#ifndef YK_RECORD_H
#define YK_RECORD_H

#include "core/program/key.h"

typedef struct yk_record_kind {
    char magic[9];
    uint64_t format;
    const char *noun; /* For messages. */
} yk_record_kind;

/* A failure stays in `status`, so that a run of fields needs one check. */
typedef struct yk_writer {
    char *bytes;
    size_t size;
    size_t capacity;
    yoke_status status;
} yk_writer;

void yk_record_begin(yk_writer *writer, const yk_record_kind *kind, yk_key key);
void yk_write_integer(yk_writer *writer, uint64_t value);
void yk_write_double(yk_writer *writer, double value);
void yk_write_bytes(yk_writer *writer, const void *bytes, size_t size);
/* With its NUL; NULL is an empty field. */
void yk_write_text(yk_writer *writer, const char *text);
/* The caller frees `bytes`, also after a failure. */
yoke_status yk_record_end(yk_writer *writer);

/* Past the end, or after a field out of bounds, it is `malformed` and gives zeros. */
typedef struct yk_reader {
    const char *next;
    size_t left;
    bool malformed;
} yk_reader;

typedef struct yk_record {
    yk_key key;
    size_t size; /* With the frame. */
    yk_reader payload;
} yk_record;

/* Checks the record with which the bytes start. They may hold anything. */
yoke_status yk_record_open(const yk_record_kind *kind, const void *bytes, size_t size,
                           yk_record *record);

uint64_t yk_read_integer(yk_reader *reader, uint64_t most);
/* Finite and not negative. */
double yk_read_double(yk_reader *reader);
/* These point into the record. */
const char *yk_read_bytes(yk_reader *reader, size_t *size);
const char *yk_read_text(yk_reader *reader);

#endif
