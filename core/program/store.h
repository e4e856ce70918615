/* The cache folder: one plain file per key, published by rename, with no locks. */
#ifndef YK_STORE_H
#define YK_STORE_H

#include "core/program/record.h"

#include <time.h>
#include <yoke/program.h>

#define YK_DEFAULT_CACHE_LIMIT ((uint64_t)1 << 30)

typedef enum yk_section { YK_SECTION_KERNELS, YK_SECTION_TIMINGS, YK_SECTION_COUNT } yk_section;

/* The folder of each section, which also ends the names of its files. */
extern const char *const yk_section_names[YK_SECTION_COUNT];

/* Constant once it is open, so any thread may use it. */
typedef struct yk_store {
    char *directory; /* Absolute; NULL if there is no home to put it in. */
    uint64_t limit;
    bool trusted;
} yk_store;

/* Reads the variables, of which `directory` overrides one. Touches no file. */
yoke_status yk_store_open(const char *directory, yk_store *store);
void yk_store_close(yk_store *store);

/* YOKE_ERROR_STATE, with the remedy, if another user could write in the section's folder. */
yoke_status yk_store_check(const yk_store *store, yk_section section);

/* Reads and checks the key's record, which points into `*bytes`. The caller frees those, also
 * after a failure. A missing one is YOKE_ERROR_NOT_FOUND, an untrusted one YOKE_ERROR_STATE. */
yoke_status yk_store_read(const yk_store *store, yk_section section, const yk_record_kind *kind,
                          yk_key key, char **bytes, yk_record *record);

/* Also trims the cache: always while it has few files, and else now and then. */
yoke_status yk_store_write(const yk_store *store, yk_section section, yk_key key, const void *bytes,
                           size_t size);

typedef struct yk_stored_file {
    char *path;
    yk_section section;
    yk_key key;
    bool partial; /* Still being written, or left by a writer that was killed. */
    uint64_t size;
    struct timespec used;
} yk_stored_file;

typedef struct yk_survey {
    yk_stored_file *files;
    size_t count;
    size_t capacity;
} yk_survey;

/* Lists the files that Yoke named, and no others, least recently used first. The caller clears the
 * survey, also after a failure. */
yoke_status yk_store_survey(const yk_store *store, yk_survey *survey);
void yk_survey_clear(yk_survey *survey);

/* Removes what killed writers left, and the least recently used files above the limit. */
yoke_status yk_store_trim(const yk_store *store);

#endif
