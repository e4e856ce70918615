#include "core/device/identity.h"

#include "core/base/error.h"
#include "core/device/derive.h"
#include "core/device/pci.h"
#include "core/device/target.h"

#include <stdlib.h>
#include <string.h>

static const yoke_device_properties *about(const yoke_device *device) {
    return yoke_device_get_properties(device);
}

static bool both_equal(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

/* One backend can have several drivers, which it tells apart by `platform`. */
static bool same_driver(const yoke_device *a, const yoke_device *b) {
    return a->backend == b->backend && (about(a)->platform == about(b)->platform ||
                                        both_equal(about(a)->platform, about(b)->platform));
}

typedef bool (*likeness)(const yoke_device *a, const yoke_device *b);

static bool same_address(const yoke_device *a, const yoke_device *b) {
    return both_equal(about(a)->pci_address, about(b)->pci_address);
}

static bool same_uuid(const yoke_device *a, const yoke_device *b) {
    return both_equal(about(a)->uuid, about(b)->uuid);
}

static bool same_type(const yoke_device *a, const yoke_device *b) {
    return about(a)->type == about(b)->type;
}

/* The devices of its driver that are like it, and its place among them. */
typedef struct siblings {
    size_t count, place;
} siblings;

static siblings find_siblings(const yoke_device *device, const yk_device_list *list,
                              likeness alike) {
    siblings found = {0};
    for (size_t i = 0; i < list->count; i++) {
        if (list->devices[i] == device)
            found.place = found.count;
        found.count += same_driver(device, list->devices[i]) && alike(device, list->devices[i]);
    }
    return found;
}

static bool uuids_decide(const yoke_device *a, const yoke_device *b, const yk_device_list *list) {
    return same_uuid(a, b) && find_siblings(a, list, same_uuid).count == 1 &&
           find_siblings(b, list, same_uuid).count == 1;
}

typedef enum evidence { DIFFERENT, OVERLAPPING, SAME_PLACE, SAME_PARTITION, SAME_UUID } evidence;

static evidence compare_at_address(const yoke_device *a, const yoke_device *b,
                                   const yk_device_list *list) {
    if (uuids_decide(a, b, list))
        return SAME_UUID;
    if (about(a)->partition >= 0 && about(b)->partition >= 0)
        return about(a)->partition == about(b)->partition ? SAME_PARTITION : DIFFERENT;
    /* Where one driver shows a whole card and another its tiles, the card must not count again. */
    const siblings of_a = find_siblings(a, list, same_address);
    const siblings of_b = find_siblings(b, list, same_address);
    return of_a.count == of_b.count && of_a.place == of_b.place ? SAME_PLACE : OVERLAPPING;
}

/* `preferred` comes before `device` in the list. */
static evidence compare(const yoke_device *preferred, const yoke_device *device,
                        const yk_device_list *list) {
    if (same_driver(preferred, device) || !(YK_REAL_BACKENDS & YK_BACKEND_BIT(device->backend->id)))
        return DIFFERENT;
    if (about(preferred)->type == YOKE_DEVICE_CPU || about(device)->type == YOKE_DEVICE_CPU) {
        const bool whole_cpus = same_type(preferred, device) &&
                                find_siblings(preferred, list, same_type).count == 1 &&
                                find_siblings(device, list, same_type).count == 1;
        return whole_cpus ? SAME_PLACE : DIFFERENT;
    }
    if (about(preferred)->pci_address && about(device)->pci_address)
        return same_address(preferred, device) ? compare_at_address(preferred, device, list)
                                               : DIFFERENT;
    return uuids_decide(preferred, device, list) ? SAME_UUID : DIFFERENT;
}

/* The likeliest match that comes earlier in the list, or NULL. */
static yoke_device *earlier_view(const yoke_device *device, const yk_device_list *list) {
    yoke_device *view = NULL;
    evidence strongest = DIFFERENT;
    for (size_t i = 0; i < list->count && list->devices[i] != device; i++) {
        const evidence found = compare(list->devices[i], device, list);
        if (found > strongest) {
            strongest = found;
            view = list->devices[i];
        }
    }
    return view;
}

yoke_device *yk_device_primary(yoke_device *device, const yk_device_list *list) {
    for (yoke_device *view = device; view; view = earlier_view(view, list))
        device = view;
    return device;
}

bool yk_device_is_alias(yoke_device *device, yoke_device *other, const yk_device_list *list) {
    return !same_driver(device, other) &&
           yk_device_primary(device, list) == yk_device_primary(other, list);
}

yoke_status yoke_device_aliases(yoke_device *device, yoke_device **aliases, size_t capacity,
                                size_t *count) {
    if (!device || !count || (capacity && !aliases))
        return yk_null_argument(!device ? "device" : !count ? "count" : "aliases");
    *count = 0;
    YK_TRY(yk_runtime_check(device->runtime));
    if (!(YK_REAL_BACKENDS & YK_BACKEND_BIT(device->backend->id)))
        return YOKE_SUCCESS;
    yk_device_list list;
    YK_TRY(yk_devices_list(device->runtime->devices, YK_REAL_BACKENDS, &list));
    for (size_t i = 0; i < list.count; i++) {
        if (!yk_device_is_alias(device, list.devices[i], &list))
            continue;
        if (*count < capacity)
            aliases[*count] = list.devices[i];
        ++*count;
    }
    free(list.devices);
    return YOKE_SUCCESS;
}

/* Each vendor's own backend, and the variables that its driver reads. HIP also falls back on
 * CUDA's variable. */
typedef struct vendor_driver {
    yoke_vendor vendor;
    const char *name;
    yoke_backend backend;
    const char *variables[3];
    const char *borrowed_variable;
} vendor_driver;

static const vendor_driver vendor_drivers[] = {
    {YOKE_VENDOR_NVIDIA, "NVIDIA", YOKE_BACKEND_CUDA, {"CUDA_VISIBLE_DEVICES"}, NULL},
    {YOKE_VENDOR_AMD,
     "AMD",
     YOKE_BACKEND_HIP,
     {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
     "CUDA_VISIBLE_DEVICES"},
    {YOKE_VENDOR_INTEL, "Intel", YOKE_BACKEND_LEVEL_ZERO, {"ZE_AFFINITY_MASK"}, NULL},
};

static const vendor_driver *driver_of(yoke_vendor vendor) {
    for (size_t i = 0; i < YK_COUNT(vendor_drivers); i++)
        if (vendor_drivers[i].vendor == vendor)
            return &vendor_drivers[i];
    return NULL;
}

static const char *variable_in_force(const vendor_driver *driver) {
    for (size_t i = 0; i < YK_COUNT(driver->variables) && driver->variables[i]; i++)
        if (getenv(driver->variables[i]))
            return driver->variables[i];
    return NULL;
}

static bool hides_everything(const char *variable) {
    const char *value = getenv(variable);
    return value && (!*value || *value == '-' || strcmp(value, "NoDevFiles") == 0);
}

const char *yk_device_hidden_by(const yoke_device *device, const yk_device_list *list) {
    const vendor_driver *driver = driver_of(about(device)->vendor);
    const yk_backend_set other_backends = YK_REAL_BACKENDS & ~YK_NATIVE_BACKENDS;
    if (!driver || about(device)->type != YOKE_DEVICE_GPU ||
        !(other_backends & YK_BACKEND_BIT(device->backend->id)))
        return NULL;
    const char *variable = variable_in_force(driver);
    /* Without the driver's own answer, only a value that leaves nothing can be understood. */
    if (!(list->available & YK_BACKEND_BIT(driver->backend)))
        return variable && hides_everything(variable) ? variable : NULL;
    if (!variable && driver->borrowed_variable && getenv(driver->borrowed_variable))
        return driver->borrowed_variable;
    return variable;
}

void yk_visibility_print(FILE *out) {
    bool any = false;
    for (size_t i = 0; i < YK_COUNT(vendor_drivers); i++) {
        const char *const *variables = vendor_drivers[i].variables;
        for (size_t j = 0; j < YK_COUNT(vendor_drivers[i].variables) && variables[j]; j++) {
            const char *value = getenv(variables[j]);
            if (value)
                fprintf(out, "%s %s=\"%.200s\"", any ? "" : "\n  visibility is limited by",
                        variables[j], value);
            any |= value != NULL;
        }
    }
}

typedef struct unreached_search {
    const yk_devices *devices;
    const yk_device_list *list;
    yoke_warning_function report;
    void *data;
} unreached_search;

/* A GPU of that vendor whose address is not known may be this one. */
static bool may_be(const yoke_device *device, const yk_pci_gpu *gpu) {
    const char *text = about(device)->pci_address;
    if (!text)
        text = yk_target_string(device->description, "pci_bus_address");
    yk_pci_address address;
    if (text && yk_pci_parse(text, &address))
        return yk_pci_matches(address, gpu->address);
    return about(device)->type == YOKE_DEVICE_GPU &&
           about(device)->vendor == yk_vendor_of(gpu->vendor_id);
}

static void check_reached(const yk_pci_gpu *gpu, void *data) {
    const unreached_search *search = data;
    /* Other vendors' display controllers are a server's management console. */
    const vendor_driver *driver = driver_of(yk_vendor_of(gpu->vendor_id));
    if (!driver)
        return;
    for (size_t i = 0; i < search->list->count; i++)
        if (may_be(search->list->devices[i], gpu))
            return;
    const yk_enumeration *native = &search->devices->backends[driver->backend];
    const char *variable = variable_in_force(driver);
    const char *reason = native->listed && native->status
                             ? native->reason
                             : "its driver does not list it, perhaps because the job or container "
                               "has no access to it";
    char message[YK_REASON_SIZE + 256];
    snprintf(message, sizeof message, "no backend reaches the %s GPU at %s; %s: %s%s%s%s",
             driver->name, gpu->name, yoke_backend_name(driver->backend), reason,
             variable ? " (" : "", variable ? variable : "", variable ? " is set)" : "");
    search->report("gpu_unreached", message, search->data);
}

void yk_devices_find_unreached(const yk_devices *devices, const yk_device_list *list,
                               yoke_warning_function report, void *data) {
    unreached_search search = {devices, list, report, data};
    yk_pci_visit_gpus(devices->pci_directory, check_reached, &search);
}
