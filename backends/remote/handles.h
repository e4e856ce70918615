/* The objects of a link, by the numbers that messages call them. */
#ifndef YK_REMOTE_HANDLES_H
#define YK_REMOTE_HANDLES_H

#include "core/program/record.h"

typedef enum yk_handle_kind {
    YK_HANDLE_REQUEST,
    YK_HANDLE_MEMORY,
    YK_HANDLE_MODULE,
    YK_HANDLE_STREAM,
    YK_HANDLE_MARK,
    YK_HANDLE_DOWNLOAD
} yk_handle_kind;

/* The first member of such an object. */
typedef struct yk_handle {
    uint64_t number;
    yk_handle_kind kind;
} yk_handle;

/* Starts as zeros. */
typedef struct yk_handles {
    void *root;
} yk_handles;

/* The number 0, or one that is taken, is YOKE_ERROR_FORMAT. */
yoke_status yk_handles_add(yk_handles *handles, yk_handle *handle);
void yk_handles_remove(yk_handles *handles, const yk_handle *handle);

/* NULL if there is no such object of that kind. */
void *yk_handles_find(const yk_handles *handles, uint64_t number, yk_handle_kind kind);

/* Finds the object that the next field names. If there is none, the reader is malformed. */
void *yk_handles_read(const yk_handles *handles, yk_reader *reader, yk_handle_kind kind);

/* Any object of the kind; NULL if none is left. */
void *yk_handles_any(const yk_handles *handles, yk_handle_kind kind);

#endif
