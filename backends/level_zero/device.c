/* Finding the devices of every driver. A card with tiles is listed as its tiles, whether the driver
 * shows them as devices (FLAT) or as sub-devices (COMPOSITE). */
#include "backends/level_zero/level_zero.h"
#include "core/device/enumeration.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DRIVERS = 16, MAX_DEVICES = 256, MAX_PARTS = 32 };

typedef struct device_list {
    yk_ze_device *items[MAX_DEVICES];
    size_t count;
} device_list;

static void driver_release(yk_ze_driver *driver) {
    if (atomic_fetch_sub(&driver->references, 1) != 1)
        return;
    pthread_mutex_destroy(&driver->lock);
    free(driver->extensions);
    free(driver);
}

void yk_ze_forget(void *device) {
    driver_release(((yk_ze_device *)device)->driver);
    free(device);
}

/* A query that a driver does not implement leaves its properties absent. For such a call the loader
 * answers "uninitialized" or "unsupported", depending on its version. */
static yoke_status optional(ze_result_t result, const char *call, bool *answered) {
    *answered = result == ZE_RESULT_SUCCESS;
    if (result == ZE_RESULT_ERROR_UNSUPPORTED_FEATURE || result == ZE_RESULT_ERROR_UNINITIALIZED ||
        result == ZE_RESULT_ERROR_UNSUPPORTED_VERSION)
        return YOKE_SUCCESS;
    return yk_ze_check(result, call);
}

#define OPTIONAL(answered, call, ...) optional(yk_ze.call(__VA_ARGS__), #call, answered)

static yoke_status read_extensions(yk_ze_driver *driver) {
    uint32_t count = 0;
    YK_TRY(YK_ZE(zeDriverGetExtensionProperties, driver->handle, &count, NULL));
    ze_driver_extension_properties_t *list = calloc(count + 1, sizeof *list);
    char *end = driver->extensions = calloc(count + 1, ZE_MAX_EXTENSION_NAME);
    yoke_status status = list && end ? YOKE_SUCCESS : yk_out_of_memory();
    if (!status && count)
        status = YK_ZE(zeDriverGetExtensionProperties, driver->handle, &count, list);
    for (uint32_t i = 0; !status && i < count; i++) {
        end = stpcpy(stpcpy(end, i ? " " : ""), list[i].name);
        driver->large_allocations |= !strcmp(list[i].name, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME);
    }
    free(list);
    return status;
}

static yoke_status read_driver(yk_ze_driver *driver) {
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    YK_TRY(YK_ZE(zeDriverGetApiVersion, driver->handle, &driver->api_version));
    YK_TRY(YK_ZE(zeDriverGetProperties, driver->handle, &properties));
    driver->version = properties.driverVersion;
    return read_extensions(driver);
}

/* Kernels go to the first group that computes, and copies to the first that only copies. */
static yoke_status choose_engines(yk_ze_device *device) {
    ze_command_queue_group_properties_t groups[MAX_PARTS];
    uint32_t count = MAX_PARTS;
    for (size_t i = 0; i < MAX_PARTS; i++)
        groups[i] = (ze_command_queue_group_properties_t){
            .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    YK_TRY(YK_ZE(zeDeviceGetCommandQueueGroupProperties, device->handle, &count, groups));
    bool has_copy = false;
    for (uint32_t i = 0; i < count; i++) {
        const bool computes = groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        const bool copies = groups[i].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
        const yk_ze_engine engine = {i, YK_MAX(groups[i].numQueues, 1),
                                     groups[i].maxMemoryFillPatternSize, computes};
        if (computes && !device->has_compute)
            device->engines[YK_STREAM_COMPUTE] = engine;
        if (copies && !computes && !has_copy)
            device->engines[YK_STREAM_COPY] = engine;
        device->has_compute |= computes;
        has_copy |= copies && !computes;
    }
    if (!has_copy)
        device->engines[YK_STREAM_COPY] = device->engines[YK_STREAM_COMPUTE];
    return YOKE_SUCCESS;
}

static yoke_status read_memory(yk_ze_device *device) {
    ze_device_cache_properties_t caches[MAX_PARTS];
    uint32_t count = 1;
    bool answered = false;
    device->access.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES;
    device->memory.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES;
    YK_TRY(OPTIONAL(&answered, zeDeviceGetMemoryAccessProperties, device->handle, &device->access));
    YK_TRY(
        OPTIONAL(&answered, zeDeviceGetMemoryProperties, device->handle, &count, &device->memory));
    for (size_t i = 0; i < MAX_PARTS; i++)
        caches[i] =
            (ze_device_cache_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES};
    count = MAX_PARTS;
    YK_TRY(OPTIONAL(&answered, zeDeviceGetCacheProperties, device->handle, &count, caches));
    for (uint32_t i = 0; answered && i < count; i++)
        device->cache_size = YK_MAX(device->cache_size, caches[i].cacheSize);
    return YOKE_SUCCESS;
}

static yoke_status read_device(yk_ze_device *device) {
    /* Under the newer type the timer is in ticks per second, not in rounded nanoseconds. */
    const bool exact_timer = device->driver->api_version >= ZE_API_VERSION_1_2;
    bool answered = false;
    device->core.stype =
        exact_timer ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES;
    device->compute.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES;
    device->module.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES;
    device->pci.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES;
    YK_TRY(YK_ZE(zeDeviceGetProperties, device->handle, &device->core));
    const double resolution = (double)device->core.timerResolution;
    device->ns_per_tick = exact_timer && resolution > 0 ? 1e9 / resolution : resolution;
    YK_TRY(OPTIONAL(&answered, zeDeviceGetComputeProperties, device->handle, &device->compute));
    YK_TRY(OPTIONAL(&answered, zeDeviceGetModuleProperties, device->handle, &device->module));
    YK_TRY(OPTIONAL(&device->has_pci, zeDevicePciGetPropertiesExt, device->handle, &device->pci));
    YK_TRY(read_memory(device));
    return choose_engines(device);
}

static yoke_status add_device(const yk_ze_device *place, device_list *list) {
    if (list->count == MAX_DEVICES)
        return yoke_fail(YOKE_ERROR_LIMIT, "there are more than %d devices", MAX_DEVICES);
    yk_ze_device *device = malloc(sizeof *device);
    if (!device)
        return yk_out_of_memory();
    *device = *place;
    atomic_fetch_add(&device->driver->references, 1);
    list->items[list->count++] = device;
    return read_device(device);
}

static yoke_status add_devices(yk_ze_driver *driver, device_list *list) {
    ze_device_handle_t roots[MAX_DEVICES];
    yk_ze_device place = {.driver = driver};
    YK_TRY(read_driver(driver));
    /* Counted first: older Intel drivers do not lower a count that is too high. */
    YK_TRY(YK_ZE(zeDeviceGet, driver->handle, &place.root_count, NULL));
    place.root_count = YK_MIN(place.root_count, MAX_DEVICES);
    if (place.root_count)
        YK_TRY(YK_ZE(zeDeviceGet, driver->handle, &place.root_count, roots));
    for (place.root = 0; place.root < place.root_count; place.root++) {
        ze_device_handle_t tiles[MAX_PARTS];
        bool answered = false;
        place.tile_count = 0;
        YK_TRY(
            OPTIONAL(&answered, zeDeviceGetSubDevices, roots[place.root], &place.tile_count, NULL));
        place.tile_count = answered ? YK_MIN(place.tile_count, MAX_PARTS) : 0;
        if (place.tile_count)
            YK_TRY(YK_ZE(zeDeviceGetSubDevices, roots[place.root], &place.tile_count, tiles));
        for (place.tile = 0; place.tile < YK_MAX(place.tile_count, 1); place.tile++) {
            place.handle = place.tile_count ? tiles[place.tile] : roots[place.root];
            YK_TRY(add_device(&place, list));
        }
    }
    return YOKE_SUCCESS;
}

/* A driver that fails adds nothing. */
static yoke_status add_driver(ze_driver_handle_t handle, device_list *list) {
    yk_ze_driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return yk_out_of_memory();
    driver->handle = handle;
    driver->references = 1;
    pthread_mutex_init(&driver->lock, NULL);
    const size_t before = list->count;
    const yoke_status status = add_devices(driver, list);
    while (status && list->count > before)
        yk_ze_forget(list->items[--list->count]);
    driver_release(driver);
    return status;
}

/* One failing driver does not hide the devices of the others. */
static yoke_status find_devices(device_list *list) {
    ze_driver_handle_t drivers[MAX_DRIVERS];
    uint32_t count = 0;
    YK_TRY(yk_ze_load());
    YK_TRY(YK_ZE(zeDriverGet, &count, NULL));
    count = YK_MIN(count, MAX_DRIVERS);
    if (count)
        YK_TRY(YK_ZE(zeDriverGet, &count, drivers));
    yoke_status failure = YOKE_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const yoke_status status = add_driver(drivers[i], list);
        if (status == YOKE_ERROR_OUT_OF_MEMORY)
            return status;
        failure = status ? status : failure;
    }
    return list->count ? YOKE_SUCCESS : failure;
}

yoke_status yk_ze_enumerate(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    device_list list = {0};
    yoke_status status = find_devices(&list);
    size_t added = 0;
    while (!status && added < list.count) {
        yoke_target *target = NULL;
        status = yk_enumeration_add(found, list.items[added], &target);
        if (!status)
            yk_ze_describe(list.items, list.count, added++, target);
    }
    while (added < list.count)
        yk_ze_forget(list.items[added++]);
    return status;
}
