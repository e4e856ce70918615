/* yoke_device_ref: a device as a plain value. */
#include "core/device/kinds.h"

#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/device/device.h"
#include "core/device/selector.h"
#include "core/device/target.h"

#include <stdio.h>
#include <stdlib.h>

static const yk_kind kinds[] = {
    {"cpu", YOKE_KIND_CPU, YOKE_BACKEND_HOST},
    {"cuda", YOKE_KIND_CUDA, YOKE_BACKEND_CUDA},
    {"opencl", YOKE_KIND_OPENCL, YOKE_BACKEND_OPENCL},
    {"vulkan", YOKE_KIND_VULKAN, YOKE_BACKEND_VULKAN},
    {"metal", YOKE_KIND_METAL, YK_NO_BACKEND},
    {"vpi", YOKE_KIND_VPI, YK_NO_BACKEND},
    {"rocm", YOKE_KIND_ROCM, YOKE_BACKEND_HIP},
    {"ext_dev", YOKE_KIND_EXT_DEV, YOKE_BACKEND_SIM},
    {"oneapi", YOKE_KIND_ONEAPI, YOKE_BACKEND_LEVEL_ZERO},
    {"hexagon", YOKE_KIND_HEXAGON, YK_NO_BACKEND},
    {"remote", YOKE_KIND_REMOTE, YOKE_BACKEND_REMOTE},
};

const yk_kind *yk_kind_find(const char *name) {
    for (const yk_kind *kind = kinds; kind < kinds + YK_COUNT(kinds); kind++)
        if (yk_same_word(name, kind->name) ||
            (kind->backend != YK_NO_BACKEND &&
             yk_same_word(name, yoke_backend_name(kind->backend))))
            return kind;
    return NULL;
}

static const yk_kind *kind_with_code(int32_t code) {
    for (size_t i = 0; i < YK_COUNT(kinds); i++)
        if ((int32_t)kinds[i].kind == code)
            return &kinds[i];
    return NULL;
}

yoke_status yoke_device_ref_make(int32_t kind, int32_t ordinal, yoke_device_ref *ref) {
    if (!ref)
        return yk_null_argument("ref");
    if (!kind_with_code(kind))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%d is not a yoke_device_kind", kind);
    if (ordinal < 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the ordinal %d is negative", ordinal);
    *ref = (yoke_device_ref){kind, ordinal};
    return YOKE_SUCCESS;
}

yoke_status yoke_device_ref_parse(const char *text, yoke_device_ref *ref) {
    if (!text || !ref)
        return yk_null_argument(text ? "ref" : "text");
    yk_selector selector;
    YK_TRY(yk_selector_parse(text, &selector));
    const yk_term term = selector.terms[0];
    const bool plain = selector.term_count == 1 && !selector.per_rank && !term.excludes &&
                       !term.filter_count && term.kind;
    yk_selector_clear(&selector);
    if (plain && term.form == YK_TERM_ORDINALS && term.first == term.last)
        return yoke_device_ref_make((int32_t)term.kind->kind, (int32_t)term.first, ref);
    if (plain && term.bare)
        return yoke_device_ref_make((int32_t)term.kind->kind, 0, ref);
    return yoke_fail(YOKE_ERROR_ARGUMENT, "\"%.80s\" is not one kind and ordinal, such as cuda(0)",
                     text);
}

const char *yoke_device_ref_format(yoke_device_ref ref, char text[YOKE_DEVICE_REF_TEXT_SIZE]) {
    const yk_kind *kind = kind_with_code(ref.kind);
    if (text)
        snprintf(text, YOKE_DEVICE_REF_TEXT_SIZE, "%s(%d)", kind ? kind->name : "unknown",
                 ref.ordinal);
    return text;
}

bool yoke_device_ref_equal(yoke_device_ref a, yoke_device_ref b) {
    return a.kind == b.kind && a.ordinal == b.ordinal;
}

/* Multiplying by an odd number and folding are both one-to-one, so no two values collide. */
uint64_t yoke_device_ref_hash(yoke_device_ref ref) {
    const uint64_t bits =
        ((uint64_t)(uint32_t)ref.kind << 32 | (uint32_t)ref.ordinal) * 0x9E3779B97F4A7C15U;
    return bits ^ bits >> 32;
}

yoke_device_ref yoke_device_get_ref(const yoke_device *device) {
    if (!device)
        return (yoke_device_ref){0};
    return (yoke_device_ref){(int32_t)yk_kind_find(yoke_backend_name(device->backend->id))->kind,
                             (int32_t)yk_target_integer(device->description, "index")};
}

yoke_status yoke_device_ref_find(yoke_runtime *runtime, yoke_device_ref ref, yoke_device **device) {
    if (!device)
        return yk_null_argument("device");
    *device = NULL;
    YK_TRY(yoke_device_ref_make(ref.kind, ref.ordinal, &ref));
    char text[YOKE_DEVICE_REF_TEXT_SIZE];
    size_t count = 0;
    return yoke_select(runtime, yoke_device_ref_format(ref, text), device, 1, &count);
}

bool yoke_device_ref_exists(yoke_runtime *runtime, yoke_device_ref ref) {
    yoke_device *device = NULL;
    return yoke_device_ref_find(runtime, ref, &device) == YOKE_SUCCESS;
}
