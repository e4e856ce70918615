/* The files that an OpenCL C source may include, read once, when its program is made.
 *
 * The cache is searched before any compiler runs, so the key must cover these files without a
 * preprocessor. Every #include line counts, whatever conditions are around it. If Clang reads a
 * file that was missed here, it says so, and that build is not stored. */
#ifndef YK_SNAPSHOT_H
#define YK_SNAPSHOT_H

#include "core/compiler.h"
#include "core/program/key.h"

/* The limits of a source with all that it includes. */
enum { YK_SOURCE_MAX_BYTES = 16 << 20, YK_SOURCE_MAX_FILES = 1024, YK_SOURCE_MAX_NESTING = 64 };

typedef struct yk_snapshot {
    yk_included *files;
    size_t count, capacity;
    yk_key key;    /* Of what each #include line found. No path is in it. */
    uint64_t hash; /* Of the files' bytes, each time that one is included. Timings rest on it. */
} yk_snapshot;

/* The folder in which the options' headers seem to lie. */
#define YK_HEADER_FOLDER "/yoke-headers"

/* The source's own `included` files are found before those on disk; if it is `closed`, no others
 * are read. Its folders are absolute. The caller clears the snapshot, also after a failure. */
yoke_status yk_snapshot_take(const yk_source *source, bool closed, yk_snapshot *snapshot);
void yk_snapshot_clear(yk_snapshot *snapshot);

#endif
