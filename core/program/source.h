/* A program's own copy of its source and options, and their part of the cache key. */
#ifndef YK_SOURCE_H
#define YK_SOURCE_H

#include "core/compiler.h"
#include "core/program/record.h"
#include "core/program/settings.h"
#include "core/program/snapshot.h"

typedef struct yk_program_source {
    yk_source given; /* Points into the fields below. */
    char *name;
    char *bytes;
    yk_settings settings;
    yk_snapshot snapshot; /* Of OpenCL C. */
    yk_writer parts;      /* Their records, end to end. */
    yoke_math parts_math; /* The strictest of theirs. */
    yk_key key;           /* Of the text and options, without what a native source includes. */
} yk_program_source;

/* Before yk_source_copy. */
yoke_status yk_source_add_part(yk_program_source *source, const yk_program_source *part);

/* `folder`, if it is not NULL, is searched for included files first. The caller clears the source,
 * also after a failure. */
yoke_status yk_source_copy(const void *bytes, const yoke_program_options *options,
                           const char *folder, yk_program_source *source);
/* The same, from a saved source. Reads no file. */
yoke_status yk_source_restore(const yk_source *saved, yk_program_source *source);
void yk_source_clear(yk_program_source *source);

/* The whole key. A native compiler reads included files itself, so they are read again here, and
 * `*complete` is false if it cannot be known which they are. */
yoke_status yk_source_key(const yk_program_source *source, yk_key *key, bool *complete);

/* A key of what the user wrote, and of nothing of Yoke's. Stored timings are found by it, so it
 * must stay the same in every release. */
yoke_status yk_source_identity(const yk_program_source *source, yk_key *key);

const char *yk_language_name(yoke_language language);
bool yk_language_is_binary(yoke_language language);

#endif
