/* Targets by the names that users give them. */
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/device/derive.h"
#include "core/device/listing.h"
#include "core/device/properties.h"
#include "core/device/target.h"
#include "core/device/target_json.h"

#include <string.h>
#include <unistd.h>

static yoke_status copy_of_device(yoke_runtime *runtime, const char *id, yoke_target **target) {
    if (!target)
        return yk_null_argument("target");
    *target = NULL;
    yoke_device *device = NULL;
    size_t count = 0;
    YK_TRY(yoke_select(runtime, id, &device, 1, &count));
    return yoke_target_copy(device->description, target);
}

yoke_status yoke_target_create_host(yoke_runtime *runtime, yoke_target **target) {
    return copy_of_device(runtime, "host:0", target);
}

/* `target` has a backend and a device_name, and nothing else. */
static yoke_status describe(const yoke_runtime *runtime, yoke_target *target) {
    const yoke_backend id = (yoke_backend)yk_target_integer(target, "backend");
    const yk_backend *backend = yk_backend_find(runtime, id);
    if (!backend)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "this build of Yoke was made without %s",
                         yoke_backend_name(id));
    if (!backend->compiler || !backend->compiler->describe)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED,
                         "%s has no named architectures; use the output of `yoke info --json`",
                         backend->name);
    YK_TRY(backend->compiler->describe(target));
    yk_derive(target);
    return yk_target_status(target);
}

static yoke_status from_architecture(const yoke_runtime *runtime, yoke_backend backend,
                                     const char *architecture, yoke_target **target) {
    YK_TRY(yoke_target_create(target));
    yk_target_set_integer(*target, "backend", backend);
    yk_target_set_string(*target, "device_name", architecture);
    yoke_status status = yk_target_status(*target);
    if (!status)
        status = describe(runtime, *target);
    if (status) {
        yoke_target_release(*target);
        *target = NULL;
    }
    return status;
}

/* A device's own description stays as it is, for its absent values are part of its cache key. One
 * that a person wrote gets what the compiler knows. */
static yoke_status complete(const yoke_runtime *runtime, yoke_target *target) {
    const char *architecture = yk_target_string(target, "device_name");
    if (!architecture || !yoke_target_has(target, "backend") || yoke_target_has(target, "software"))
        return YOKE_SUCCESS;
    yoke_target *known = NULL;
    const yoke_status status = from_architecture(
        runtime, (yoke_backend)yk_target_integer(target, "backend"), architecture, &known);
    for (int i = 0; known && i < YK_PROPERTY_COUNT; i++)
        if (!target->values[i])
            target->values[i] = json_incref(known->values[i]);
    yoke_target_release(known);
    return status == YOKE_ERROR_OUT_OF_MEMORY ? status : YOKE_SUCCESS;
}

static yoke_status from_document(const yoke_runtime *runtime, const json_t *document,
                                 yoke_target **targets, size_t capacity, size_t *count) {
    YK_TRY(yk_document_target_count(document, count));
    for (size_t i = 0; i < *count && i < capacity; i++) {
        YK_TRY(yk_document_target(document, i, &targets[i]));
        YK_TRY(complete(runtime, targets[i]));
    }
    return YOKE_SUCCESS;
}

static yoke_status from_file(const yoke_runtime *runtime, const char *path, yoke_target **targets,
                             size_t capacity, size_t *count) {
    char *text = NULL;
    size_t size = 0;
    yoke_status status = yk_file_read(path, YOKE_MAX_JSON_SIZE, &text, &size);
    if (status == YOKE_ERROR_NOT_FOUND)
        return yoke_fail(status,
                         "%s; a target is host, an architecture such as cuda:sm_90, or a JSON file",
                         yoke_last_error());
    YK_TRY(status);
    json_t *document = NULL;
    status = yk_json_parse(text, size, YK_TARGET_FORMAT, &document);
    if (!status)
        status = from_document(runtime, document, targets, capacity, count);
    json_decref(document);
    free(text);
    return yk_within(status, "%s", path);
}

/* The backend that the name starts with, or -1 if it is a file's. */
static int backend_named(const char *name) {
    char word[16];
    const size_t length = strcspn(name, ":");
    if (length >= sizeof word || (name[length] && access(name, F_OK) == 0))
        return -1;
    snprintf(word, sizeof word, "%.*s", (int)length, name);
    return yk_choice_find(YK_PROPERTY_backend, word);
}

static yoke_status from_name(yoke_runtime *runtime, yoke_backend backend, const char *name,
                             yoke_target **target) {
    const char *colon = strchr(name, ':');
    if (!colon || !colon[1 + strspn(colon + 1, "0123456789")])
        return copy_of_device(runtime, name, target);
    char architecture[128];
    if (strlen(colon + 1) >= sizeof architecture)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the architecture's name is too long");
    for (size_t i = 0; colon[i]; i++)
        architecture[i] = yk_lower(colon[i + 1]);
    return yk_within(from_architecture(runtime, backend, architecture, target), "%s", name);
}

yoke_status yoke_target_load(yoke_runtime *runtime, const char *name, yoke_target **targets,
                             size_t capacity, size_t *count) {
    if (!name || !count || (capacity && !targets))
        return yk_null_argument(!name ? "name" : !count ? "count" : "targets");
    *count = 0;
    for (size_t i = 0; i < capacity; i++)
        targets[i] = NULL;
    YK_TRY(yk_runtime_check(runtime));
    const int backend = backend_named(name);
    if (backend >= 0) {
        yoke_target *target = NULL;
        YK_TRY(from_name(runtime, backend, name, &target));
        *count = 1;
        if (capacity)
            targets[0] = target;
        else
            yoke_target_release(target);
        return YOKE_SUCCESS;
    }
    const yoke_status status = from_file(runtime, name, targets, capacity, count);
    for (size_t i = 0; status && i < capacity; i++) {
        yoke_target_release(targets[i]);
        targets[i] = NULL;
    }
    if (status)
        *count = 0;
    return status;
}
