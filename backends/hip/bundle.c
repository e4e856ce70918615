/* Clang's offload bundles: a magic, a count, then offset, size and name of each part. */
#include "backends/common/gpu/native.h"
#include "backends/hip/compiler.h"
#include "core/base/error.h"

#include <string.h>

typedef struct part_head {
    uint64_t offset;
    uint64_t size;
    uint64_t name_size;
} part_head;

static bool starts_with(const yk_image *image, const char *magic) {
    return image->size >= strlen(magic) && memcmp(image->bytes, magic, strlen(magic)) == 0;
}

yoke_status yk_code_object_unbundle(yk_image *image, const char *architecture) {
    static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";
    if (starts_with(image, "CCOB"))
        return yoke_fail(YOKE_ERROR_BUILD,
                         "the bundle is compressed; build it with --no-offload-compress");
    uint64_t count;
    size_t at = strlen(magic) + sizeof count;
    if (!starts_with(image, magic) || image->size < at)
        return YOKE_SUCCESS;
    const char *bytes = image->bytes;
    memcpy(&count, bytes + strlen(magic), sizeof count);
    for (; count; count--) {
        part_head part;
        if (sizeof part > image->size - at)
            break;
        memcpy(&part, bytes + at, sizeof part);
        at += sizeof part;
        if (part.name_size > image->size - at || part.offset > image->size ||
            part.size > image->size - part.offset)
            break;
        if (yk_code_object_runs_on(bytes + at, part.name_size, architecture))
            return yk_gpu_adopt_bytes(image, bytes + part.offset, part.size);
        at += part.name_size;
    }
    return count ? yoke_fail(YOKE_ERROR_BUILD, "the bundle is damaged, or cut short at %zu bytes",
                             image->size)
                 : yoke_fail(YOKE_ERROR_BUILD, "the bundle has no code for %s", architecture);
}
