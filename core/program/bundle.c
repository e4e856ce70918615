#include "core/program/bundle.h"

#include "core/base/array.h"
#include "core/base/draft.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/program/entry.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const yk_record_kind yk_bundle_kind = {"YOKEBNDL", 1, "bundle"};

void yk_bundle_destroy(yk_bundle *bundle) {
    free(bundle->entries);
    free(bundle->bytes);
    free(bundle);
}

static yoke_status index_part(yk_bundle *bundle, yk_reader part) {
    while (part.left > 0) {
        size_t size = 0;
        const char *bytes = yk_read_bytes(&part, &size);
        if (yk_entry_is_outdated(bytes, size))
            continue;
        YK_TRY(YK_RESERVE(bundle->entries, bundle->entry_capacity, bundle->entry_count + 1));
        YK_TRY(yk_record_open(&yk_entry_kind, bytes, size, &bundle->entries[bundle->entry_count]));
        bundle->entry_count++;
    }
    return YOKE_SUCCESS;
}

static yoke_status index_bundle(yk_bundle *bundle, size_t size) {
    size_t offset = 0;
    do {
        yk_record part;
        const yoke_status status =
            yk_record_open(&yk_bundle_kind, bundle->bytes + offset, size - offset, &part);
        YK_TRY(offset ? yk_within(status, "from byte %zu", offset) : status);
        YK_TRY(index_part(bundle, part.payload));
        offset += part.size;
    } while (offset < size);
    return YOKE_SUCCESS;
}

yoke_status yk_bundle_open(char *bytes, size_t size, yk_bundle **bundle) {
    *bundle = calloc(1, sizeof **bundle);
    if (!*bundle) {
        free(bytes);
        return yk_out_of_memory();
    }
    (*bundle)->bytes = bytes;
    const yoke_status status = index_bundle(*bundle, size);
    if (status) {
        yk_bundle_destroy(*bundle);
        *bundle = NULL;
    }
    return status;
}

yoke_status yk_bundle_open_file(const char *path, yk_bundle **bundle) {
    char *bytes = NULL;
    size_t size = 0;
    YK_TRY(yk_file_read(path, YOKE_MAX_BINARY_SIZE, &bytes, &size));
    return yk_within(yk_bundle_open(bytes, size, bundle), "%s", path);
}

static void adopt(yk_programs *programs, yk_bundle *bundle) {
    pthread_mutex_lock(&programs->lock);
    bundle->next = programs->bundles;
    programs->bundles = bundle;
    pthread_mutex_unlock(&programs->lock);
}

static yoke_status add_file(yk_programs *programs, const char *path) {
    yk_bundle *bundle = NULL;
    const yoke_status status = yk_bundle_open_file(path, &bundle);
    if (bundle)
        adopt(programs, bundle);
    return status;
}

yoke_status yk_bundles_add_listed(yk_programs *programs, const char *paths) {
    char *list = strdup(paths);
    if (!list)
        return yk_out_of_memory();
    yoke_status status = YOKE_SUCCESS;
    for (char *rest = list; rest && !status;) {
        const char *path = strsep(&rest, ":");
        if (*path)
            status = add_file(programs, path);
    }
    free(list);
    return status;
}

bool yk_bundles_find(yk_programs *programs, yk_key key, yk_reader *payload) {
    pthread_mutex_lock(&programs->lock);
    const yk_bundle *bundle = programs->bundles;
    pthread_mutex_unlock(&programs->lock);
    for (; bundle; bundle = bundle->next) {
        for (size_t i = bundle->entry_count; i-- > 0;) {
            if (yk_key_equal(bundle->entries[i].key, key)) {
                *payload = bundle->entries[i].payload;
                return true;
            }
        }
    }
    return false;
}

yoke_status yoke_bundle_add(yoke_runtime *runtime, const void *bytes, size_t size) {
    YK_TRY(yk_runtime_check(runtime));
    if (!bytes)
        return yk_null_argument("bytes");
    if (size > YOKE_MAX_BINARY_SIZE)
        return yoke_fail(YOKE_ERROR_LIMIT, "a bundle of %zu bytes is above the limit of %zu", size,
                         YOKE_MAX_BINARY_SIZE);
    char *copy = malloc(size + 1);
    if (!copy)
        return yk_out_of_memory();
    memcpy(copy, bytes, size);
    yk_bundle *bundle = NULL;
    const yoke_status status = yk_bundle_open(copy, size, &bundle);
    if (bundle)
        adopt(runtime->programs, bundle);
    return status;
}

yoke_status yoke_bundle_add_file(yoke_runtime *runtime, const char *path) {
    YK_TRY(yk_runtime_check(runtime));
    return path ? add_file(runtime->programs, path) : yk_null_argument("path");
}

yoke_status yk_bundle_end(yk_writer *bundle) {
    if (bundle->size > YOKE_MAX_BINARY_SIZE)
        return yoke_fail(YOKE_ERROR_LIMIT, "a bundle of %zu bytes is above the limit of %zu",
                         bundle->size, YOKE_MAX_BINARY_SIZE);
    return yk_record_end(bundle);
}

yoke_status yk_bundle_publish(const char *path, const void *bytes, size_t size) {
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return yoke_fail(YOKE_ERROR_FILE, "cannot write %s: it is not a regular file", path);
    return yk_draft_save(path, bytes, size);
}
