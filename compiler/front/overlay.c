/* The library reads included files once, when a program is made. Clang must see those bytes, since
 * the cache key is of them. */
#include "compiler/base/spawn.h"
#include "compiler/front/front.h"

#include <jansson.h>
#include <sys/resource.h>
#include <sys/stat.h>

const char *cc_overlay_of(const yk_source *source) {
    struct rlimit open_files;
    if (getrlimit(RLIMIT_NOFILE, &open_files) == 0) {
        open_files.rlim_cur = open_files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &open_files);
    }
    json_t *roots = json_array();
    for (size_t i = 0; i < source->included_count; i++) {
        const yk_included *file = &source->included[i];
        /* A path that is not UTF-8 cannot be written here, and Clang then reads the file itself. */
        json_array_append_new(roots, json_pack("{ss ss ss}", "type", "file", "name", file->path,
                                               "external-contents",
                                               cc_memory_file(file->bytes, file->size)));
    }
    const char *text = json_dumps(
        json_pack("{si sb so}", "version", 0, "use-external-names", false, "roots", roots), 0);
    if (!text)
        cc_fail(YOKE_ERROR_OUT_OF_MEMORY, "yoke-cc is out of memory");
    return cc_memory_file(text, strlen(text));
}

bool cc_holds_headers(const yk_source *source, char *list) {
    cc_map held = {0};
    struct stat about;
    for (size_t i = 0; i < source->included_count; i++) {
        if (stat(source->included[i].path, &about) == 0)
            cc_map_put_number(&held, (const void *)about.st_ino, about.st_dev + 1);
    }
    /* A file that is gone can only have come from the overlay. */
    for (const char *path; (path = strsep(&list, "\n"));) {
        if (!cc_starts(path, "/proc/self/fd/") && stat(path, &about) == 0 &&
            cc_map_get_number(&held, (const void *)about.st_ino) != about.st_dev + 1)
            return false;
    }
    return true;
}
