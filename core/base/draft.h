/* Writing a file that the user named, so that a failure leaves the earlier one as it was. */
#ifndef YK_DRAFT_H
#define YK_DRAFT_H

#include <stdio.h>
#include <yoke/types.h>

/* A new file beside the one that it is to replace. A pipe or a device is written directly. */
typedef struct yk_draft {
    FILE *file;
    char *path;    /* As the user gave it. */
    char *target;  /* Where its symbolic links lead. */
    char *partial; /* NULL if the path is written directly. */
} yk_draft;

/* On success the caller writes to `file`, and then calls one of the next two. */
yoke_status yk_draft_open(const char *path, yk_draft *draft);

/* Puts the draft in the file's place, with that file's permissions, if every write succeeded. */
yoke_status yk_draft_commit(yk_draft *draft);
void yk_draft_discard(yk_draft *draft);

/* Opens a draft, writes the bytes and commits it. */
yoke_status yk_draft_save(const char *path, const void *bytes, size_t size);

#endif
