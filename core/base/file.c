#include "core/base/file.h"

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ_STEP = 65536 };

static yoke_status read_stream(FILE *file, const char *path, size_t limit, char **bytes,
                               size_t *size) {
    size_t capacity = 0;
    do {
        YK_TRY(yk_array_grow(bytes, &capacity, *size + READ_STEP, 1));
        *size += fread(*bytes + *size, 1, capacity - *size - 1, file);
        if (ferror(file))
            return yoke_fail(YOKE_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
        if (*size > limit)
            return yoke_fail(YOKE_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path,
                             limit);
    } while (!feof(file));
    (*bytes)[*size] = '\0';
    return YOKE_SUCCESS;
}

yoke_status yk_file_read(const char *path, size_t limit, char **bytes, size_t *size) {
    *bytes = NULL;
    *size = 0;
    FILE *file = fopen(path, "rbe");
    if (!file && errno == ENOMEM)
        return yk_out_of_memory();
    if (!file)
        return yoke_fail(errno == ENOENT || errno == ENOTDIR ? YOKE_ERROR_NOT_FOUND
                                                             : YOKE_ERROR_FILE,
                         "cannot open %s: %s", path, strerror(errno));
    const yoke_status status = read_stream(file, path, limit, bytes, size);
    fclose(file);
    if (status) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

yoke_status yk_file_publish(const char *path, const void *bytes, size_t size) {
    /* Thread ids repeat across the nodes of a shared file system; with the time they do not. */
    char *partial = NULL;
    if (asprintf(&partial, "%s.%d-%llx.partial", path, gettid(), (unsigned long long)yk_now_ns()) <
        0)
        return yk_out_of_memory();
    FILE *file = fopen(partial, "wbxe");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    written = file && fclose(file) == 0 && written && rename(partial, path) == 0;
    yoke_status status = YOKE_SUCCESS;
    if (!written)
        status = yoke_fail(YOKE_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
    if (!written && file)
        unlink(partial);
    free(partial);
    return status;
}

const char *yk_skip_byte_order_mark(const char *text) {
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}
