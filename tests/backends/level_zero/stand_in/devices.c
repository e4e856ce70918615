/* The driver and its devices. */
#include "stand_in.h"

#include <stdio.h>

enum { CARDS = 2, MAX_ROOTS = 4 };

static const product products[] = {
    {"pvc", 0x0BD6, 2, ZE_MAKE_VERSION(1, 7), {16, 32}, 2, 128, true},
    {"dg2", 0x56A0, 1, ZE_MAKE_VERSION(1, 3), {8, 16, 32}, 3, 16, false},
};

const product *the_product;
static object *driver;
static device *roots[MAX_ROOTS];
static uint32_t root_count;

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* Whether the mask names the device at this index, or this tile of it. */
static bool is_visible(uint32_t index, uint32_t tile) {
    char mask[128];
    char whole[16];
    char part[32];
    snprintf(mask, sizeof mask, ",%s,", setting("ZE_AFFINITY_MASK", "all"));
    snprintf(whole, sizeof whole, ",%u,", index);
    snprintf(part, sizeof part, ",%u.%u,", index, tile);
    return strstr(mask, ",all,") || strstr(mask, whole) || strstr(mask, part);
}

static device *create_device(uint32_t card, uint32_t tile, bool is_sub_device) {
    device *made = create(DEVICE, sizeof *made, driver);
    made->card = card;
    made->tile = tile;
    made->is_sub_device = is_sub_device;
    return made;
}

static void add_card(uint32_t card) {
    const char *hierarchy = setting("ZE_FLAT_DEVICE_HIERARCHY", "FLAT");
    const uint32_t tiles = the_product->tiles;
    if (tiles == 1 || strcmp(hierarchy, "COMPOSITE") != 0) {
        for (uint32_t tile = 0; tile < tiles; tile++)
            if (is_visible(card * tiles + tile, 0))
                roots[root_count++] =
                    create_device(card, tile, tiles > 1 && !strcmp(hierarchy, "COMBINED"));
        return;
    }
    if (is_visible(card, 0) && is_visible(card, 1)) {
        device *root = roots[root_count++] = create_device(card, 0, false);
        for (; root->tile_count < tiles; root->tile_count++)
            root->tiles[root->tile_count] = create_device(card, root->tile_count, true);
    } else if (is_visible(card, 0) || is_visible(card, 1)) {
        roots[root_count++] = create_device(card, is_visible(card, 1), false);
    }
}

static ze_result_t fake_zeInit(ze_init_flags_t flags) {
    ENTER();
    (void)flags;
    for (size_t i = 0; !driver && i < sizeof products / sizeof *products; i++) {
        if (strcmp(setting("STAND_IN_PRODUCT", "pvc"), products[i].name) != 0)
            continue;
        the_product = &products[i];
        driver = create(DRIVER, sizeof *driver, NULL);
        for (uint32_t card = 0; card < CARDS; card++)
            add_card(card);
    }
    return root_count ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNINITIALIZED;
}

/* The specification's way of asking for a list. Returns how many items to store. */
static uint32_t items_wanted(uint32_t *count, const void *items, uint32_t available) {
    const bool only_counting = *count == 0 || !items;
    if (only_counting || *count > available)
        *count = available;
    return only_counting ? 0 : *count;
}

static ze_result_t fake_zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers) {
    ENTER();
    if (items_wanted(count, drivers, root_count > 0))
        *drivers = (ze_driver_handle_t)driver;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDriverGetApiVersion(ze_driver_handle_t handle,
                                              ze_api_version_t *version) {
    ENTER();
    GET(object, asked, DRIVER, handle);
    *version = (ze_api_version_t)the_product->api_version;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDriverGetProperties(ze_driver_handle_t handle,
                                              ze_driver_properties_t *properties) {
    ENTER();
    GET(object, asked, DRIVER, handle);
    properties->driverVersion = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDriverGetExtensionProperties(ze_driver_handle_t handle, uint32_t *count,
                                                       ze_driver_extension_properties_t *items) {
    static const ze_driver_extension_properties_t extensions[] = {
        {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
        {ZE_GLOBAL_OFFSET_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
        {ZE_PCI_PROPERTIES_EXT_NAME, ZE_MAKE_VERSION(1, 0)}};
    ENTER();
    GET(object, asked, DRIVER, handle);
    const uint32_t wanted = items_wanted(count, items, sizeof extensions / sizeof *extensions);
    for (uint32_t i = 0; i < wanted; i++)
        items[i] = extensions[i];
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDeviceGet(ze_driver_handle_t handle, uint32_t *count,
                                    ze_device_handle_t *devices) {
    ENTER();
    GET(object, asked, DRIVER, handle);
    REQUIRE(*count <= root_count, "older Intel drivers neither lower this count nor stop early");
    for (uint32_t i = items_wanted(count, devices, root_count); i--;)
        devices[i] = (ze_device_handle_t)roots[i];
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDeviceGetSubDevices(ze_device_handle_t handle, uint32_t *count,
                                              ze_device_handle_t *devices) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    for (uint32_t i = items_wanted(count, devices, asked->tile_count); i--;)
        devices[i] = (ze_device_handle_t)asked->tiles[i];
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDeviceGetProperties(ze_device_handle_t handle,
                                              ze_device_properties_t *properties) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    const bool per_second = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    if (!per_second)
        REQUIRE_TYPE(properties, DEVICE_PROPERTIES);
    *properties = (ze_device_properties_t){
        properties->stype,
        properties->pNext,
        ZE_DEVICE_TYPE_GPU,
        0x8086,
        the_product->id,
        .flags = asked->is_sub_device ? ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE : 0,
        .subdeviceId = asked->is_sub_device ? asked->tile : 77,
        .coreClockRate = 1600,
        .maxMemAllocSize = LARGEST_ALLOCATION,
        .numThreadsPerEU = 8,
        .physicalEUSimdWidth = 16,
        .numEUsPerSubslice = 8,
        .numSubslicesPerSlice = 2,
        .numSlices = 1,
        .timerResolution = per_second ? TICKS_PER_SECOND : 1000000000 / TICKS_PER_SECOND,
        .timestampValidBits = 64,
        .kernelTimestampValidBits = CLOCK_BITS,
        .uuid.id = {0x86, 0x80, [8] = (uint8_t)asked->card,
                    [15] = (uint8_t)(asked->tile_count ? 0 : asked->tile + 1)}};
    snprintf(properties->name, sizeof properties->name, "Stand-in for %s", the_product->name);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDeviceGetComputeProperties(ze_device_handle_t handle,
                                                     ze_device_compute_properties_t *properties) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    REQUIRE_TYPE(properties, DEVICE_COMPUTE_PROPERTIES);
    *properties =
        (ze_device_compute_properties_t){properties->stype,
                                         properties->pNext,
                                         1024,
                                         1024,
                                         1024,
                                         1024,
                                         UINT32_MAX,
                                         UINT32_MAX,
                                         UINT32_MAX,
                                         .maxSharedLocalMemory = 65536,
                                         .numSubGroupSizes = the_product->sub_group_size_count};
    memcpy(properties->subGroupSizes, the_product->sub_group_sizes,
           sizeof the_product->sub_group_sizes);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDeviceGetModuleProperties(ze_device_handle_t handle,
                                                    ze_device_module_properties_t *properties) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    REQUIRE_TYPE(properties, DEVICE_MODULE_PROPERTIES);
    properties->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
    properties->flags = ZE_DEVICE_MODULE_FLAG_FP16 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS |
                        (the_product->data_centre ? ZE_DEVICE_MODULE_FLAG_FP64 : 0);
    properties->fp32flags = ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
    properties->maxArgumentsSize = 2048;
    return ZE_RESULT_SUCCESS;
}

/* The copy engine comes first, so that nobody can rely on the usual order. */
static ze_result_t
fake_zeDeviceGetCommandQueueGroupProperties(ze_device_handle_t handle, uint32_t *count,
                                            ze_command_queue_group_properties_t *groups) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    for (uint32_t i = items_wanted(count, groups, 1 + the_product->data_centre); i--;) {
        const bool computes = i == the_product->data_centre;
        REQUIRE_TYPE(&groups[i], COMMAND_QUEUE_GROUP_PROPERTIES);
        groups[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
                          (computes ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
        groups[i].maxMemoryFillPatternSize = computes ? the_product->max_fill_pattern : 1;
        groups[i].numQueues = computes ? COMPUTE_QUEUES : 1;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDeviceGetMemoryProperties(ze_device_handle_t handle, uint32_t *count,
                                                    ze_device_memory_properties_t *memories) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    if (!items_wanted(count, memories, 1))
        return ZE_RESULT_SUCCESS;
    REQUIRE_TYPE(memories, DEVICE_MEMORY_PROPERTIES);
    memories->totalSize = DEVICE_MEMORY * (asked->tile_count ? asked->tile_count : 1);
    memories->maxBusWidth = 64;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t
fake_zeDeviceGetMemoryAccessProperties(ze_device_handle_t handle,
                                       ze_device_memory_access_properties_t *properties) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    REQUIRE_TYPE(properties, DEVICE_MEMORY_ACCESS_PROPERTIES);
    properties->hostAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    properties->deviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    properties->sharedSingleDeviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDeviceGetCacheProperties(ze_device_handle_t handle, uint32_t *count,
                                                   ze_device_cache_properties_t *caches) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    if (!the_product->data_centre)
        return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    if (!items_wanted(count, caches, 1))
        return ZE_RESULT_SUCCESS;
    REQUIRE_TYPE(caches, DEVICE_CACHE_PROPERTIES);
    caches->cacheSize = 192 << 20;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeDevicePciGetPropertiesExt(ze_device_handle_t handle,
                                                    ze_pci_ext_properties_t *properties) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    REQUIRE_TYPE(properties, PCI_EXT_PROPERTIES);
    properties->address = (ze_pci_address_ext_t){asked->card * 0x10000, 0xC1, 0, 0};
    return ZE_RESULT_SUCCESS;
}

/* Only the tiles of one card reach each other. */
static ze_result_t fake_zeDeviceCanAccessPeer(ze_device_handle_t handle,
                                              ze_device_handle_t peer_handle,
                                              ze_bool_t *reachable) {
    ENTER();
    GET(device, asked, DEVICE, handle);
    GET(device, peer, DEVICE, peer_handle);
    *reachable = asked->card == peer->card;
    return ZE_RESULT_SUCCESS;
}

TABLE(Global, global) {
    table->pfnInit = fake_zeInit;
}

TABLE(Driver, driver) {
    table->pfnGet = fake_zeDriverGet;
    table->pfnGetApiVersion = fake_zeDriverGetApiVersion;
    table->pfnGetProperties = fake_zeDriverGetProperties;
    table->pfnGetExtensionProperties = fake_zeDriverGetExtensionProperties;
}

TABLE(Device, device) {
    table->pfnGet = fake_zeDeviceGet;
    table->pfnGetSubDevices = fake_zeDeviceGetSubDevices;
    table->pfnGetProperties = fake_zeDeviceGetProperties;
    table->pfnGetComputeProperties = fake_zeDeviceGetComputeProperties;
    table->pfnGetModuleProperties = fake_zeDeviceGetModuleProperties;
    table->pfnGetCommandQueueGroupProperties = fake_zeDeviceGetCommandQueueGroupProperties;
    table->pfnGetMemoryProperties = fake_zeDeviceGetMemoryProperties;
    table->pfnGetMemoryAccessProperties = fake_zeDeviceGetMemoryAccessProperties;
    table->pfnGetCacheProperties = fake_zeDeviceGetCacheProperties;
    table->pfnPciGetPropertiesExt = fake_zeDevicePciGetPropertiesExt;
    table->pfnCanAccessPeer = fake_zeDeviceCanAccessPeer;
}
