/* The files that the client's native code includes. A vendor's compiler reads them from a folder.
 */
#include "cli/serve/internal.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OPEN_FOLDERS = 16 };

static yoke_status refuse_path(const char *path) {
    return yoke_fail(YOKE_ERROR_FILE, "the server cannot write %s: %s", path, strerror(errno));
}

/* Appends the names one by one, and makes each folder that it leaves, so that "a/../b" finds its
 * way. No ".." leads above the root, below which there is no link. */
static yoke_status descend(char path[PATH_MAX], size_t root_length, const char *names) {
    for (size_t length = 0; *(names += strspn(names, "/")); names += length) {
        length = strcspn(names, "/");
        const size_t used = strlen(path);
        if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
            return refuse_path(path);
        if (used + length + 2 > PATH_MAX)
            return yoke_fail(YOKE_ERROR_LIMIT, "the path of an included file is too long");
        if (length > 2 || strspn(names, ".") < length)
            snprintf(path + used, PATH_MAX - used, "/%.*s", (int)length, names);
        else if (length == 2 && used > root_length)
            *strrchr(path, '/') = '\0';
    }
    return YOKE_SUCCESS;
}

static yoke_status locate(const serve_files *files, const char *working_folder, const char *name,
                          char path[PATH_MAX]) {
    const size_t root_length = (size_t)(stpcpy(path, files->root) - path);
    if (*name != '/')
        YK_TRY(descend(path, root_length, working_folder));
    return descend(path, root_length, name);
}

static yoke_status unpack_file(yk_reader *packed, const char *working_folder,
                               const serve_files *files) {
    size_t size = 0;
    const char *name = yk_read_text(packed);
    const char *bytes = yk_read_bytes(packed, &size);
    if (!name || packed->malformed)
        return yoke_fail(YOKE_ERROR_FORMAT, "the included files are malformed");
    char path[PATH_MAX];
    YK_TRY(locate(files, working_folder, name, path));
    FILE *file = fopen(path, "we");
    if (!file)
        return refuse_path(path);
    const bool written = !size || fwrite(bytes, size, 1, file) == 1;
    return fclose(file) == 0 && written ? YOKE_SUCCESS : refuse_path(path);
}

static yoke_status make_root(serve_files *files) {
    const char *folder = getenv("TMPDIR");
    snprintf(files->root, sizeof files->root, "%.1000s/yoke-serve-XXXXXX",
             folder && *folder ? folder : "/tmp");
    if (mkdtemp(files->root))
        return YOKE_SUCCESS;
    const yoke_status status = refuse_path(files->root);
    *files->root = '\0';
    return status;
}

yoke_status serve_files_unpack(yk_reader packed, const char *working_folder,
                               const yk_source *source, serve_files *files) {
    *files = (serve_files){0};
    if (!packed.left)
        return YOKE_SUCCESS;
    YK_TRY(make_root(files));
    while (packed.left)
        YK_TRY(unpack_file(&packed, working_folder, files));
    const size_t count = source->include_directory_count;
    files->folders = (char **)calloc(count + 1, sizeof(char *));
    if (!files->folders)
        return yk_out_of_memory();
    for (size_t i = 0; i <= count; i++) {
        char path[PATH_MAX];
        YK_TRY(
            locate(files, working_folder, i < count ? source->include_directories[i] : "", path));
        if (!(files->folders[files->folder_count++] = strdup(path)))
            return yk_out_of_memory();
    }
    return YOKE_SUCCESS;
}

void serve_files_rename(const serve_files *files, char *text) {
    const size_t length = strlen(files->root);
    char *kept = text;
    for (const char *next = text; length && text && (*kept = *next);) {
        const bool is_root = strncmp(next, files->root, length) == 0;
        next += is_root ? length : 1;
        kept += !is_root;
    }
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void serve_files_clear(serve_files *files) {
    for (size_t i = 0; i < files->folder_count; i++)
        free(files->folders[i]);
    free((void *)files->folders);
    if (*files->root)
        nftw(files->root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
