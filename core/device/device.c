/* One device: its context, its properties as a struct, and its warnings. */
#include "core/base/error.h"
#include "core/base/float_mode.h"
#include "core/device/listing.h"
#include "core/device/properties.h"
#include "core/device/target.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_SUB_GROUP_SIZES = 16, MAX_WARNINGS = 64 };

/* The application may be reading one at any time, so a new warning makes a new snapshot, and the
 * older ones stay until the runtime closes. */
typedef struct yk_snapshot {
    yoke_device_properties properties;
    uint64_t sub_group_sizes[MAX_SUB_GROUP_SIZES];
    struct yk_snapshot *older;
    char *code, *message; /* Of the warning that it adds. */
    yoke_warning warnings[];
} yk_snapshot;

static int64_t integer_or_minus_one(const yoke_target *target, const char *name) {
    return yoke_target_has(target, name) ? (int64_t)yk_target_integer(target, name) : -1;
}

#define INTEGER(field) .field = yk_target_integer(target, #field)
#define BOOLEAN(field) .field = yk_target_boolean(target, #field)
#define STRING(field) .field = yk_target_string(target, #field)

static yoke_device_properties read_scalars(const yoke_target *target) {
    return (yoke_device_properties){
        .size = sizeof(yoke_device_properties),
        .vendor = (yoke_vendor)yk_target_integer(target, "vendor"),
        .backend = (yoke_backend)yk_target_integer(target, "backend"),
        .type = (yoke_device_type)yk_target_integer(target, "type"),
        .partition = integer_or_minus_one(target, "partition"),
        .numa_node = integer_or_minus_one(target, "numa_node"),
        STRING(name),
        STRING(platform),
        STRING(pci_address),
        STRING(uuid),
        STRING(local_cpus),
        INTEGER(global_mem_size),
        INTEGER(global_mem_cache_line_size),
        INTEGER(global_mem_cache_size),
        INTEGER(local_mem_size),
        INTEGER(max_compute_units),
        INTEGER(max_mem_alloc_size_dev),
        INTEGER(max_mem_alloc_size_host),
        INTEGER(mem_base_addr_align),
        INTEGER(default_work_group_size),
        INTEGER(max_work_group_size),
        INTEGER(max_clock_frequency),
        BOOLEAN(fp64),
        BOOLEAN(fp16),
        BOOLEAN(sub_groups),
        BOOLEAN(portable_kernels),
        BOOLEAN(device_pointers),
        BOOLEAN(pinned_pointers),
        BOOLEAN(shared_pointers),
    };
}

yoke_status yk_device_publish(yoke_device *device) {
    const yoke_target *target = device->description;
    const size_t warning_count = json_array_size(target->warnings);
    yk_snapshot *snapshot = calloc(1, sizeof *snapshot + warning_count * sizeof(yoke_warning));
    if (!snapshot)
        return yk_out_of_memory();
    yoke_device_properties *properties = &snapshot->properties;
    *properties = read_scalars(target);
    yk_target_list(target, "max_work_item_sizes", properties->max_work_item_sizes, 3);
    properties->sub_group_size_count =
        yk_target_list(target, "sub_group_sizes", snapshot->sub_group_sizes, MAX_SUB_GROUP_SIZES);
    if (properties->sub_group_size_count)
        properties->sub_group_sizes = snapshot->sub_group_sizes;
    for (size_t i = 0; i < warning_count; i++) {
        const json_t *warning = json_array_get(target->warnings, i);
        snapshot->warnings[i].code = json_string_value(json_object_get(warning, "code"));
        snapshot->warnings[i].message = json_string_value(json_object_get(warning, "message"));
    }
    properties->warnings = warning_count ? snapshot->warnings : NULL;
    properties->warning_count = warning_count;
    device->snapshot = snapshot;
    return YOKE_SUCCESS;
}

static void snapshot_free(yk_snapshot *snapshot) {
    free(snapshot->code);
    free(snapshot->message);
    free(snapshot);
}

void yk_device_destroy(yoke_device *device) {
    if (device->context)
        device->backend->close(device->context);
    if (device->backend->forget)
        device->backend->forget(device->handle);
    for (yk_snapshot *snapshot = device->snapshot, *older = NULL; snapshot; snapshot = older) {
        older = snapshot->older;
        snapshot_free(snapshot);
    }
    yoke_target_release(device->description);
    pthread_mutex_destroy(&device->opening);
    free(device);
}

static bool has_warning(const yk_snapshot *snapshot, const char *code, const char *message) {
    for (size_t i = 0; i < snapshot->properties.warning_count; i++)
        if (strcmp(snapshot->warnings[i].code, code) == 0 &&
            strcmp(snapshot->warnings[i].message, message) == 0)
            return true;
    return false;
}

/* NULL if there is no room for another. */
static yk_snapshot *with_warning(yk_snapshot *older, const char *code, const char *message) {
    const size_t count = older->properties.warning_count;
    if (count >= MAX_WARNINGS)
        return NULL;
    yk_snapshot *snapshot = calloc(1, sizeof *snapshot + (count + 1) * sizeof(yoke_warning));
    if (!snapshot)
        return NULL;
    snapshot->code = strdup(code);
    snapshot->message = strdup(message);
    if (!snapshot->code || !snapshot->message) {
        snapshot_free(snapshot);
        return NULL;
    }
    snapshot->older = older;
    memcpy(snapshot->warnings, older->warnings, count * sizeof(yoke_warning));
    snapshot->warnings[count] = (yoke_warning){snapshot->code, snapshot->message};
    snapshot->properties = older->properties;
    snapshot->properties.warnings = snapshot->warnings;
    snapshot->properties.warning_count = count + 1;
    return snapshot;
}

void yk_device_warn(yoke_device *device, const char *code, const char *message) {
    yk_snapshot *older = device->snapshot;
    for (;;) {
        if (has_warning(older, code, message))
            return;
        yk_snapshot *newer = with_warning(older, code, message);
        if (!newer || atomic_compare_exchange_strong(&device->snapshot, &older, newer))
            break;
        snapshot_free(newer);
    }
    yk_runtime_warn(device->runtime, code, message);
}

yoke_status yk_device_open(yoke_device *device) {
    if (device->context)
        return YOKE_SUCCESS;
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&device->opening);
    if (!device->context) {
        yk_context *context = NULL;
        device->traits = (yk_traits){0};
        const fenv_t mode = yk_enter_ieee_mode();
        status = device->backend->open(device->handle, &context, &device->traits);
        fesetenv(&mode);
        if (!status)
            device->context = context;
    }
    pthread_mutex_unlock(&device->opening);
    return yk_within(status, "opening %s", device->id);
}

const char *yoke_device_id(const yoke_device *device) {
    return device ? device->id : NULL;
}

const yoke_device_properties *yoke_device_get_properties(const yoke_device *device) {
    return device ? &device->snapshot->properties : NULL;
}

const yoke_target *yoke_device_target(const yoke_device *device) {
    return device ? device->description : NULL;
}

yoke_status yoke_device_free_memory(yoke_device *device, uint64_t *bytes) {
    if (!device || !bytes)
        return yk_null_argument(device ? "bytes" : "device");
    YK_TRY(yk_runtime_check(device->runtime));
    if (!device->backend->free_memory)
        return yoke_fail(YOKE_ERROR_ABSENT, "%s: the driver does not report free memory",
                         device->id);
    YK_TRY(yk_device_open(device));
    const yoke_status status = device->backend->free_memory(device->context, bytes);
    return yk_within(status == YOKE_ERROR_UNSUPPORTED ? YOKE_ERROR_ABSENT : status, "%s",
                     device->id);
}
