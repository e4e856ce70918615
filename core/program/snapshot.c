#include "core/program/snapshot.h"

#include "core/base/array.h"
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

/* Guarded headers that include each other can be reached in very many ways. */
enum { MOST_REPEATS = 16 * YK_SOURCE_MAX_FILES };

typedef struct span {
    const char *text;
    size_t length;
} span;

/* A macro that stands for a file's name, with the quotes or brackets. */
typedef struct named_file {
    span macro, name;
} named_file;

typedef struct reader {
    const yk_source *source;
    yk_snapshot *snapshot;
    bool closed;
    struct {
        dev_t device;
        ino_t inode;
        bool open;
    } states[YK_SOURCE_MAX_FILES];
    named_file *macros;
    size_t macro_count, macro_capacity;
    size_t bytes, repeats, nesting;
} reader;

static yoke_status scan(reader *all, const char *path, const char *text);

/* A file that the source holds has no device, and its place in the source's list for an inode. */
static const dev_t held_device = (dev_t)-1;

static bool is_file(const reader *all, char path[PATH_MAX], span folder, span name,
                    struct stat *about) {
    const bool absolute = *name.text == '/';
    if (snprintf(path, PATH_MAX, "%.*s%s%.*s", absolute ? 0 : (int)folder.length, folder.text,
                 absolute ? "" : "/", (int)name.length, name.text) >= PATH_MAX)
        return false;
    for (size_t i = 0; i < all->source->included_count; i++) {
        if (strcmp(all->source->included[i].path, path) == 0) {
            *about = (struct stat){.st_dev = held_device, .st_ino = i};
            return true;
        }
    }
    return !all->closed && stat(path, about) == 0 && S_ISREG(about->st_mode);
}

/* Beside the file that includes it, in the include directories, then in the working directory. */
static bool find(const reader *all, const char *includer, span quoted, char path[PATH_MAX],
                 struct stat *about) {
    const yk_source *source = all->source;
    const span name = {quoted.text + 1, quoted.length - 2};
    if (includer && *quoted.text == '"' &&
        is_file(all, path, (span){includer, (size_t)(strrchr(includer, '/') - includer)}, name,
                about))
        return true;
    for (size_t i = 0; i <= source->include_directory_count; i++) {
        const char *folder =
            i < source->include_directory_count ? source->include_directories[i] : source->folder;
        if (is_file(all, path, (span){folder, strlen(folder)}, name, about))
            return true;
    }
    return false;
}

static yoke_status read_bytes(const reader *all, const struct stat *about, yk_included *file) {
    if (about->st_dev != held_device)
        return yk_file_read(file->path, YK_SOURCE_MAX_BYTES, &file->bytes, &file->size);
    file->bytes = strdup(all->source->included[about->st_ino].bytes);
    file->size = file->bytes ? strlen(file->bytes) : 0;
    return file->bytes ? YOKE_SUCCESS : yk_out_of_memory();
}

static yoke_status read_file(reader *all, const char *path, const struct stat *about) {
    yk_snapshot *snapshot = all->snapshot;
    if (snapshot->count == YK_SOURCE_MAX_FILES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s includes more than %d files", all->source->name,
                         YK_SOURCE_MAX_FILES);
    YK_TRY(YK_RESERVE(snapshot->files, snapshot->capacity, snapshot->count + 1));
    all->states[snapshot->count].device = about->st_dev;
    all->states[snapshot->count].inode = about->st_ino;
    yk_included *file = &snapshot->files[snapshot->count++];
    *file = (yk_included){.path = strdup(path)};
    if (!file->path)
        return yk_out_of_memory();
    YK_TRY(read_bytes(all, about, file));
    all->bytes += file->size;
    if (all->bytes > YK_SOURCE_MAX_BYTES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s with its includes exceeds the limit of %d bytes",
                         all->source->name, YK_SOURCE_MAX_BYTES);
    /* Some tools count the NUL that ends a text. */
    for (size_t at = strlen(file->bytes); at < file->size; at++) {
        if (file->bytes[at])
            return yoke_fail(YOKE_ERROR_BUILD, "%s has a NUL byte; save it as UTF-8 text", path);
    }
    yk_key_add(&snapshot->key, file->bytes, file->size);
    return YOKE_SUCCESS;
}

static yoke_status include(reader *all, const char *includer, span quoted) {
    yk_snapshot *snapshot = all->snapshot;
    char path[PATH_MAX];
    struct stat about;
    const bool found = find(all, includer, quoted, path, &about);
    size_t index = 0;
    while (found && index < snapshot->count &&
           (all->states[index].device != about.st_dev || all->states[index].inode != about.st_ino))
        index++;
    yk_key_add_integer(&snapshot->key, found ? index + 1 : 0);
    const bool known = index < snapshot->count;
    if (!found || (known && (all->states[index].open || ++all->repeats > MOST_REPEATS)))
        return YOKE_SUCCESS;
    if (all->nesting == YK_SOURCE_MAX_NESTING)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s: files are included more than %d deep", path,
                         YK_SOURCE_MAX_NESTING);
    if (!known)
        YK_TRY(read_file(all, path, &about));
    const yk_included file = snapshot->files[index];
    snapshot->hash = XXH3_64bits_withSeed(file.bytes, file.size, snapshot->hash);
    all->states[index].open = true;
    all->nesting++;
    YK_TRY(scan(all, path, file.bytes));
    all->nesting--;
    all->states[index].open = false;
    return YOKE_SUCCESS;
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static span word_at(const char *text) {
    span word = {text, 0};
    while (yk_is_letter_or_digit(text[word.length]) || text[word.length] == '_')
        word.length++;
    return word;
}

static bool same(span first, span second) {
    return first.length == second.length && memcmp(first.text, second.text, first.length) == 0;
}

/* "x.h" or <x.h>; empty if the text starts with neither. */
static span quoted_at(const char *text) {
    const char close = *text == '<' ? '>' : '"';
    if (*text != '"' && *text != '<')
        return (span){text, 0};
    const size_t length = 1 + strcspn(text + 1, (const char[]){close, '\n', '\0'});
    return (span){text, text[length] == close && length > 1 ? length + 1 : 0};
}

/* The text is NAME VALUE, or NAME=VALUE. */
static yoke_status note_macro(reader *all, const char *text) {
    const span macro = word_at(text);
    text += macro.length;
    const span name = quoted_at(skip_blanks(text + (*text == '=')));
    if (!name.length || all->macro_count == MOST_REPEATS)
        return YOKE_SUCCESS;
    YK_TRY(YK_RESERVE(all->macros, all->macro_capacity, all->macro_count + 1));
    all->macros[all->macro_count++] = (named_file){macro, name};
    return YOKE_SUCCESS;
}

static yoke_status read_directive(reader *all, const char *path, const char *text) {
    const span word = word_at(skip_blanks(text));
    const char *operand = skip_blanks(word.text + word.length);
    if (same(word, word_at("define")))
        return note_macro(all, operand);
    if (!same(word, word_at("include")))
        return YOKE_SUCCESS;
    if (quoted_at(operand).length)
        return include(all, path, quoted_at(operand));
    for (size_t i = 0, count = all->macro_count; i < count; i++) {
        if (same(all->macros[i].macro, word_at(operand)))
            YK_TRY(include(all, path, all->macros[i].name));
    }
    return YOKE_SUCCESS;
}

static yoke_status scan(reader *all, const char *path, const char *text) {
    for (text = yk_skip_byte_order_mark(text); *text; text += strcspn(text, "\r\n")) {
        text += strspn(text, " \t\r\n");
        if (*text == '#')
            YK_TRY(read_directive(all, path, text + 1));
    }
    return YOKE_SUCCESS;
}

/* Clang may reach these by a path that is spelled otherwise, or through a macro. */
static yoke_status add_unreached(reader *all) {
    for (size_t held = 0; held < all->source->included_count; held++) {
        const char *path = all->source->included[held].path;
        bool reached = false;
        for (size_t i = 0; i < all->snapshot->count && !reached; i++)
            reached = strcmp(all->snapshot->files[i].path, path) == 0;
        if (reached)
            continue;
        yk_key_add_text(&all->snapshot->key, path);
        YK_TRY(read_file(all, path, &(struct stat){.st_dev = held_device, .st_ino = held}));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_snapshot_take(const yk_source *source, bool closed, yk_snapshot *snapshot) {
    *snapshot = (yk_snapshot){0};
    if (source->size > YK_SOURCE_MAX_BYTES)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s exceeds the limit of %d bytes", source->name,
                         YK_SOURCE_MAX_BYTES);
    reader *all = calloc(1, sizeof *all);
    if (!all)
        return yk_out_of_memory();
    all->source = source;
    all->snapshot = snapshot;
    all->closed = closed;
    all->bytes = source->size;
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = 0; i < source->define_count && !status; i++)
        status = note_macro(all, source->defines[i]);
    if (!status)
        status = scan(all, NULL, source->bytes);
    if (!status)
        status = add_unreached(all);
    free(all->macros);
    free(all);
    return status;
}

void yk_snapshot_clear(yk_snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->count; i++) {
        free(snapshot->files[i].path);
        free(snapshot->files[i].bytes);
    }
    free(snapshot->files);
}
