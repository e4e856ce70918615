#include "core/program/includes.h"

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 4096 };

typedef struct included {
    char *path;
    dev_t device;
    ino_t inode;
} included;

typedef struct include_search {
    const yk_source *source;
    included *files; /* In the order found; each is read once. */
    size_t count;
    size_t capacity;
    bool complete;
} include_search;

static yoke_status note_file(include_search *search, const char *folder, size_t folder_length,
                             const char *name, size_t length) {
    char path[PATH_MAX];
    struct stat about;
    if (folder_length + length + 2 > sizeof path)
        return YOKE_SUCCESS;
    snprintf(path, sizeof path, "%.*s%s%.*s", (int)folder_length, folder, folder_length ? "/" : "",
             (int)length, name);
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return YOKE_SUCCESS;
    for (size_t i = 0; i < search->count; i++) {
        if (search->files[i].device == about.st_dev && search->files[i].inode == about.st_ino)
            return YOKE_SUCCESS;
    }
    YK_TRY(YK_RESERVE(search->files, search->capacity, search->count + 1));
    char *copy = strdup(path);
    if (!copy)
        return yk_out_of_memory();
    search->files[search->count++] = (included){copy, about.st_dev, about.st_ino};
    search->complete &= search->count < MOST_FILES;
    return YOKE_SUCCESS;
}

/* Compilers differ in where they look first, so every candidate counts. */
static yoke_status note_name(include_search *search, const char *includer, const char *name,
                             size_t length) {
    const char *slash = strrchr(includer, '/');
    if (slash)
        YK_TRY(note_file(search, includer, (size_t)(slash - includer), name, length));
    for (size_t i = 0; i < search->source->include_directory_count; i++) {
        const char *folder = search->source->include_directories[i];
        YK_TRY(note_file(search, folder, strlen(folder), name, length));
    }
    return note_file(search, "", 0, name, length);
}

static yoke_status scan(include_search *search, const char *path, const char *text) {
    static const char directive[] = "include";
    for (text = strchr(text, '#'); text && search->complete; text = strchr(text, '#')) {
        text += 1 + strspn(text + 1, " \t");
        if (strncmp(text, directive, strlen(directive)) != 0)
            continue;
        text += strlen(directive);
        text += strspn(text, " \t");
        if (*text == '"' || *text == '<')
            YK_TRY(note_name(search, path, text + 1,
                             strcspn(text + 1, *text == '"' ? "\"\n" : ">\n")));
        else
            search->complete = false;
    }
    return YOKE_SUCCESS;
}

static yoke_status digest_file(include_search *search, const char *path, yk_key *key) {
    char *text = NULL;
    size_t size = 0;
    yoke_status status = yk_file_read(path, YOKE_MAX_BINARY_SIZE, &text, &size);
    if (!status) {
        yk_key_add(key, text, size);
        status = scan(search, path, text);
    }
    free(text);
    /* If the compiler needs a file that cannot be read, it says so. */
    search->complete &= !status;
    return status == YOKE_ERROR_OUT_OF_MEMORY ? status : YOKE_SUCCESS;
}

static yoke_status walk(const yk_source *source, yk_key *key, bool *complete,
                        yoke_status (*visit)(const char *path, void *data), void *data) {
    include_search search = {.source = source, .complete = true};
    yoke_status status = scan(&search, source->name, source->bytes);
    for (size_t i = 0; !status && search.complete && i < search.count; i++)
        status = digest_file(&search, search.files[i].path, key);
    for (size_t i = 0; !status && visit && i < search.count; i++)
        status = visit(search.files[i].path, data);
    for (size_t i = 0; i < search.count; i++)
        free(search.files[i].path);
    free(search.files);
    *complete = search.complete;
    return status;
}

yoke_status yk_includes_digest(const yk_source *source, yk_key *key, bool *complete) {
    return walk(source, key, complete, NULL, NULL);
}

yoke_status yk_includes_visit(const yk_source *source,
                              yoke_status (*visit)(const char *path, void *data), void *data) {
    return walk(source, &(yk_key){0}, &(bool){false}, visit, data);
}
