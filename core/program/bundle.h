/* A bundle: one or more records, whose fields are the records of cache entries. */
#ifndef YK_BUNDLE_H
#define YK_BUNDLE_H

#include "core/program/record.h"

extern const yk_record_kind yk_bundle_kind;

/* Constant once it is open. */
typedef struct yk_bundle {
    struct yk_bundle *next;
    char *bytes;
    yk_record *entries;
    size_t entry_count;
    size_t entry_capacity;
} yk_bundle;

/* Takes the bytes, also on failure. They are from malloc, and may hold anything. */
yoke_status yk_bundle_open(char *bytes, size_t size, yk_bundle **bundle);
yoke_status yk_bundle_open_file(const char *path, yk_bundle **bundle);
void yk_bundle_destroy(yk_bundle *bundle);

/* If an entry of the cache is an outline, builds into the cache the kernels that are not there. */
yoke_status yk_entry_complete(yoke_runtime *runtime, const yk_record *entry);

/* Ends a record that was begun as a bundle, unless it is too large to be read. */
yoke_status yk_bundle_end(yk_writer *bundle);

/* Replaces the file at once, unless it is a pipe or a device, which renaming would destroy. */
yoke_status yk_bundle_publish(const char *path, const void *bytes, size_t size);

#endif
