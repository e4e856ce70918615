#include "core/program/target.h"

#include "core/base/error.h"
#include "core/device/device.h"
#include "core/device/target.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SUB_GROUP_SIZES = 16 };

yk_key yk_target_key(const yk_compiler *compiler, const yoke_target *target) {
    static const char *const texts[] = {"backend", "arch", "device_name"};
    static const char *const switches[] = {"fp64", "sub_groups", "int64_atomics"};
    static const char *const driver_texts[] = {"name", "platform", "driver_version"};
    yk_key key = {0};
    for (size_t i = 0; i < YK_COUNT(texts); i++)
        yk_key_add_text(&key, yk_target_string(target, texts[i]));
    yk_key_add_text(&key, compiler->ignores_features ? NULL
                                                     : yk_target_string(target, "device_features"));
    for (size_t i = 0; i < YK_COUNT(switches); i++)
        yk_key_add_integer(&key, yk_target_boolean(target, switches[i]));
    uint64_t sizes[MOST_SUB_GROUP_SIZES] = {0};
    yk_target_list(target, "sub_group_sizes", sizes, YK_COUNT(sizes));
    yk_key_add(&key, sizes, sizeof sizes);
    for (size_t i = 0; compiler->in_driver && i < YK_COUNT(driver_texts); i++)
        yk_key_add_text(&key, yk_target_string(target, driver_texts[i]));
    return key;
}

yoke_status yk_target_compiler(const yoke_runtime *runtime, const yoke_target *target,
                               const yk_compiler **compiler) {
    const char *name = yk_target_string(target, "backend");
    if (!name)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the target has no \"backend\" property");
    for (const yk_backend *const *backend = runtime->backends; *backend; backend++) {
        *compiler = (*backend)->compiler;
        if (*compiler && strcmp((*backend)->name, name) == 0)
            return YOKE_SUCCESS;
    }
    return yoke_fail(YOKE_ERROR_UNAVAILABLE, "this Yoke was built without the backend %s", name);
}

void yk_target_label(const yk_compiler *compiler, const yoke_target *target,
                     char label[YK_TARGET_LABEL_SIZE]) {
    const char *backend = yk_target_string(target, "backend");
    const char *name = yk_target_string(target, compiler->in_driver ? "name" : "device_name");
    snprintf(label, YK_TARGET_LABEL_SIZE, "%s%s%s", backend ? backend : "", name ? ":" : "",
             name ? name : "");
}

yoke_status yk_target_device(yoke_runtime *runtime, const yk_compiler *compiler,
                             const yoke_target *target, yoke_device **device) {
    char text[YK_TARGET_LABEL_SIZE];
    yoke_device *devices[YOKE_MAX_DEVICES];
    size_t count = 0;
    snprintf(text, sizeof text, "%s:*", yk_target_string(target, "backend"));
    const yoke_status status = yoke_select(runtime, text, devices, YK_COUNT(devices), &count);
    if (status == YOKE_ERROR_OUT_OF_MEMORY)
        return status;
    const yk_key key = yk_target_key(compiler, target);
    *device = NULL;
    /* Its own device if it has one, so that no context is made on another rank's GPU. */
    for (size_t i = 0; !status && i < YK_MIN(count, YK_COUNT(devices)); i++) {
        const yoke_target *description = devices[i]->description;
        if (description == target ||
            (!*device && yk_key_equal(yk_target_key(compiler, description), key)))
            *device = devices[i];
    }
    if (*device)
        return YOKE_SUCCESS;
    yk_target_label(compiler, target, text);
    return yoke_fail(YOKE_ERROR_UNAVAILABLE,
                     "%s compiles in its driver, and no device here has that name and driver "
                     "version; build on a node that has one",
                     text);
}
