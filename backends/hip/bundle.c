/* Clang's offload bundles: a magic, a count, then offset, size and name of each part. */
#include "backends/common/gpu/native.h"
#include "backends/hip/compiler.h"
#include "core/base/error.h"

#include <string.h>

typedef struct part {
    uint64_t offset;
    uint64_t size;
    uint64_t name_size;
    const char *name; /* In the bundle, its bytes are here. */
} part;

typedef struct part_list {
    const char *bytes;
    size_t size;
    size_t at;
    uint64_t unread;
} part_list;

static bool open_bundle(const char *bytes, size_t size, part_list *list) {
    static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";
    *list = (part_list){.bytes = bytes, .size = size, .at = strlen(magic) + sizeof list->unread};
    if (size < list->at || memcmp(bytes, magic, strlen(magic)) != 0)
        return false;
    memcpy(&list->unread, bytes + strlen(magic), sizeof list->unread);
    return true;
}

/* False at the end, and at damage, which leaves parts unread. */
static bool next_part(part_list *list, part *next) {
    const size_t head_size = offsetof(part, name);
    if (!list->unread || head_size > list->size - list->at)
        return false;
    memcpy(next, list->bytes + list->at, head_size);
    list->at += head_size;
    if (next->name_size > list->size - list->at || next->offset > list->size ||
        next->size > list->size - next->offset)
        return false;
    next->name = list->bytes + list->at;
    list->at += next->name_size;
    list->unread--;
    return true;
}

yoke_status yk_code_object_unbundle(yk_image *image, const char *architecture, size_t *offset,
                                    size_t *size) {
    *offset = 0;
    *size = image->size;
    if (image->size >= strlen("CCOB") && memcmp(image->bytes, "CCOB", strlen("CCOB")) == 0)
        return yoke_fail(YOKE_ERROR_BUILD,
                         "the bundle is compressed; build it with --no-offload-compress");
    part_list list;
    if (!open_bundle(image->bytes, image->size, &list))
        return YOKE_SUCCESS;
    part found = {0};
    size_t count = 0;
    for (part each; next_part(&list, &each);) {
        if (yk_code_object_runs_on(each.name, each.name_size, architecture)) {
            found = each;
            count++;
        }
    }
    if (list.unread)
        return yoke_fail(YOKE_ERROR_BUILD, "the bundle is damaged, or cut short at %zu bytes",
                         image->size);
    if (!count)
        return yoke_fail(YOKE_ERROR_BUILD, "the bundle has no code for %s", architecture);
    *size = found.size;
    if (count == 1)
        return yk_gpu_adopt_bytes(image, list.bytes + found.offset, found.size);
    *offset = found.offset;
    return YOKE_SUCCESS;
}

/* Whether `settings` has each ":xnack+" and the like that the part's name ends with. */
static bool suits(const part *code, const char *settings) {
    const char *end = code->name + code->name_size;
    for (const char *at = memchr(code->name, ':', code->name_size), *next; at; at = next) {
        next = memchr(at + 1, ':', (size_t)(end - at - 1));
        if (!memmem(settings, strlen(settings), at, (size_t)((next ? next : end) - at)))
            return false;
    }
    return true;
}

const void *yk_code_object_choose(const void *image, const char *architecture,
                                  const char *settings) {
    part_list list;
    if (!open_bundle(image, SIZE_MAX, &list)) /* Its extent was checked when it was built. */
        return image;
    const void *generic = NULL;
    for (part each; next_part(&list, &each);) {
        if (!yk_code_object_runs_on(each.name, each.name_size, architecture) ||
            !suits(&each, settings))
            continue;
        if (!memmem(each.name, each.name_size, "-generic", strlen("-generic")))
            return list.bytes + each.offset;
        generic = list.bytes + each.offset;
    }
    return generic;
}
