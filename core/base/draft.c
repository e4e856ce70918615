#include "core/base/draft.h"

#include "core/base/error.h"
#include "core/base/process.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* With the last slash. */
static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Such a name stands for a file that is open already, which a renamed one would not reach. */
static bool names_a_descriptor(const char *path) {
    return strncmp(path, "/proc/", strlen("/proc/")) == 0 ||
           strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0;
}

/* Unlike realpath, it also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path) {
    char *place = strdup(path);
    for (int i = 0; place && !names_a_descriptor(place) && i < MOST_LINKS; i++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(place, link, sizeof link);
        if (length <= 0)
            break;
        char *next = NULL;
        if (asprintf(&next, "%.*s%.*s", link[0] == '/' ? 0 : folder_length(place), place,
                     (int)length, link) < 0)
            next = NULL;
        free(place);
        place = next;
    }
    return place;
}

/* NULL, with errno set, on failure. */
static FILE *open_file(yk_draft *draft) {
    struct stat earlier;
    const bool exists = stat(draft->path, &earlier) == 0;
    if (!exists && errno != ENOENT)
        return NULL;
    if (names_a_descriptor(draft->target) || (exists && !S_ISREG(earlier.st_mode)))
        return fopen(draft->path, "ae");
    if (exists && access(draft->path, W_OK) != 0)
        return NULL;
    /* Thread ids repeat across the nodes of a shared file system; with the time they do not. */
    char *partial = NULL;
    if (asprintf(&partial, "%.*syoke-%d-%llx.partial", folder_length(draft->target), draft->target,
                 gettid(), (unsigned long long)yk_now_ns()) < 0)
        return NULL;
    FILE *file = fopen(partial, "wxe");
    if (!file) {
        free(partial);
        return NULL;
    }
    draft->partial = partial;
    if (exists)
        fchmod(fileno(file), earlier.st_mode & ACCESSPERMS);
    return file;
}

static yoke_status give_up(yk_draft *draft, const char *path) {
    const yoke_status status =
        errno == ENOMEM ? yk_out_of_memory()
                        : yoke_fail(YOKE_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
    yk_draft_discard(draft);
    return status;
}

yoke_status yk_draft_open(const char *path, yk_draft *draft) {
    *draft = (yk_draft){.path = strdup(path), .target = follow_links(path)};
    if (draft->path && draft->target)
        draft->file = open_file(draft);
    return draft->file ? YOKE_SUCCESS : give_up(draft, path);
}

/* The bytes reach the disk before the name does: a full quota may show only then, and a crash of
 * the machine must not leave an empty file. */
yoke_status yk_draft_commit(yk_draft *draft) {
    FILE *file = draft->file;
    if (fflush(file) != 0 || ferror(file) ||
        (draft->partial && fsync(fileno(file)) != 0 && errno != EINVAL))
        return give_up(draft, draft->path);
    draft->file = NULL;
    if (fclose(file) != 0 || (draft->partial && rename(draft->partial, draft->target) != 0))
        return give_up(draft, draft->path);
    free(draft->partial);
    draft->partial = NULL;
    yk_draft_discard(draft);
    return YOKE_SUCCESS;
}

void yk_draft_discard(yk_draft *draft) {
    if (draft->file)
        fclose(draft->file);
    if (draft->partial)
        unlink(draft->partial);
    free(draft->path);
    free(draft->target);
    free(draft->partial);
    *draft = (yk_draft){0};
}

yoke_status yk_draft_save(const char *path, const void *bytes, size_t size) {
    yk_draft draft;
    YK_TRY(yk_draft_open(path, &draft));
    fwrite(bytes, 1, size, draft.file);
    return yk_draft_commit(&draft);
}
