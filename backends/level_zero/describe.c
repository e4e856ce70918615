/* The properties of a device, and of the products that can be named as targets. */
#include "backends/level_zero/level_zero.h"
#include "core/device/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INTEL = 0x8086, MAX_MASK_INDEX = 256, WHOLE_CARD = 63 };

static const struct product {
    const char *name;
    uint32_t ids[2][2]; /* Ranges of PCI device ids. */
    bool fp64;
    uint64_t sub_group_sizes[3];
    size_t sub_group_size_count;
} products[] = {
    {"pvc", {{0x0BD0, 0x0BDB}, {0x0B69, 0x0B6E}}, true, {16, 32}, 2},
    {"dg2", {{0x5690, 0x56C2}, {0x4F80, 0x4F88}}, false, {8, 16, 32}, 3},
};

static void describe_code(yoke_target *target) {
    yk_target_set_string(target, "arch", "spir64");
    yk_target_set_string(target, "triple", "spir64-unknown-unknown");
    yk_target_set_integer(target, "bits", 64);
}

yoke_status yk_ze_describe_product(yoke_target *target) {
    const char *name = yk_target_string(target, "device_name");
    for (size_t i = 0; name && i < YK_COUNT(products); i++) {
        const struct product *product = &products[i];
        if (strcmp(name, product->name) != 0)
            continue;
        describe_code(target);
        yk_target_set_string(target, "type", "gpu");
        yk_target_set_integer(target, "vendor_id", INTEL);
        yk_target_set_boolean(target, "portable_kernels", true);
        yk_target_set_boolean(target, "fp64", product->fp64);
        yk_target_set_boolean(target, "fp16", true);
        yk_target_set_boolean(target, "int64_atomics", true);
        yk_target_set_boolean(target, "sub_groups", true);
        yk_target_set_list(target, "sub_group_sizes", product->sub_group_sizes,
                           product->sub_group_size_count);
        return YOKE_SUCCESS;
    }
    return yoke_fail(YOKE_ERROR_NOT_FOUND,
                     "\"%s\" is not a Level Zero target; they are pvc and dg2, and for another "
                     "device the output of `yoke info --json` on its node",
                     name ? name : "");
}

static void set_known(yoke_target *target, const char *name, uint64_t value) {
    if (value)
        yk_target_set_integer(target, name, value);
}

static void describe_identity(const yk_ze_device *device, yoke_target *target) {
    const ze_device_properties_t *core = &device->core;
    const yk_ze_driver *driver = device->driver;
    const bool intel_gpu = core->vendorId == INTEL && core->type == ZE_DEVICE_TYPE_GPU;
    char text[32];
    yk_target_set_string(target, "name", core->name);
    yk_target_set_string(target, "type",
                         core->type == ZE_DEVICE_TYPE_GPU   ? "gpu"
                         : core->type == ZE_DEVICE_TYPE_CPU ? "cpu"
                                                            : "accelerator");
    yk_target_set_string(target, "platform", "Level Zero");
    yk_target_set_integer(target, "vendor_id", core->vendorId);
    yk_target_set_integer(target, "product_id", core->deviceId);
    yk_target_set_uuid(target, core->uuid.id);
    yk_target_set_string(target, "extensions", driver->extensions);
    snprintf(text, sizeof text, "%u.%u", (unsigned)ZE_MAJOR_VERSION(driver->api_version),
             (unsigned)ZE_MINOR_VERSION(driver->api_version));
    yk_target_set_string(target, "api_version", text);
    snprintf(text, sizeof text, "%u", driver->version); /* The specification gives it no parts. */
    yk_target_set_string(target, "driver_version", text);
    for (size_t i = 0; intel_gpu && i < YK_COUNT(products); i++)
        for (size_t range = 0; range < 2; range++)
            if (core->deviceId >= products[i].ids[range][0] &&
                core->deviceId <= products[i].ids[range][1])
                yk_target_set_string(target, "device_name", products[i].name);
}

static void describe_memory(const yk_ze_device *device, yoke_target *target) {
    const ze_device_memory_access_properties_t *access = &device->access;
    const uint64_t relaxed = device->driver->large_allocations ? device->memory.totalSize : 0;
    set_known(target, "global_mem_size", device->memory.totalSize);
    set_known(target, "max_mem_alloc_size_dev", YK_MAX(device->core.maxMemAllocSize, relaxed));
    set_known(target, "global_mem_cache_size", device->cache_size);
    set_known(target, "local_mem_size", device->compute.maxSharedLocalMemory);
    set_known(target, "max_parameter_size", device->module.maxArgumentsSize);
    set_known(target, "memory_clock_frequency", device->memory.maxClockRate);
    set_known(target, "memory_bus_width", device->memory.maxBusWidth);
    yk_target_set_integer(target, "mem_base_addr_align", YK_ZE_ALIGNMENT);
    yk_target_set_boolean(target, "host_unified_memory",
                          device->core.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED);
    yk_target_set_boolean(target, "error_correction",
                          device->core.flags & ZE_DEVICE_PROPERTY_FLAG_ECC);
    yk_target_set_boolean(target, "device_pointers",
                          access->deviceAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW);
    yk_target_set_boolean(target, "pinned_pointers",
                          access->hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW);
    yk_target_set_boolean(target, "shared_pointers",
                          access->sharedSingleDeviceAllocCapabilities &
                              ZE_MEMORY_ACCESS_CAP_FLAG_RW);
}

static void describe_kernels(const yk_ze_device *device, yoke_target *target) {
    const ze_device_compute_properties_t *compute = &device->compute;
    const ze_device_properties_t *core = &device->core;
    const uint32_t spirv = device->module.spirvVersionSupported;
    /* Vector engines, as Intel's OpenCL and SYCL count them. */
    set_known(target, "max_compute_units",
              (uint64_t)core->numSlices * core->numSubslicesPerSlice * core->numEUsPerSubslice);
    set_known(target, "max_clock_frequency", core->coreClockRate);
    set_known(target, "opencl.profiling_timer_resolution", (uint64_t)(device->ns_per_tick + 0.5));
    yk_target_set_boolean(target, "portable_kernels", spirv && device->has_compute);
    if (!spirv)
        return;
    char version[32];
    snprintf(version, sizeof version, "SPIR-V_%u.%u", ZE_MAJOR_VERSION(spirv),
             ZE_MINOR_VERSION(spirv));
    const uint64_t sides[] = {compute->maxGroupSizeX, compute->maxGroupSizeY,
                              compute->maxGroupSizeZ};
    const uint64_t counts[] = {compute->maxGroupCountX, compute->maxGroupCountY,
                               compute->maxGroupCountZ};
    uint64_t sizes[ZE_SUBGROUPSIZE_COUNT];
    const size_t size_count = YK_MIN(compute->numSubGroupSizes, ZE_SUBGROUPSIZE_COUNT);
    for (size_t i = 0; i < size_count; i++)
        sizes[i] = compute->subGroupSizes[i];
    describe_code(target);
    yk_target_set_string(target, "il_version", version);
    set_known(target, "max_work_group_size", compute->maxTotalGroupSize);
    yk_target_set_list(target, "max_work_item_sizes", sides, YK_COUNT(sides));
    yk_target_set_list(target, "max_group_counts", counts, YK_COUNT(counts));
    yk_target_set_list(target, "sub_group_sizes", sizes, size_count);
    yk_target_set_boolean(target, "sub_groups", size_count);
    yk_target_set_boolean(target, "fp64", device->module.flags & ZE_DEVICE_MODULE_FLAG_FP64);
    yk_target_set_boolean(target, "fp16", device->module.flags & ZE_DEVICE_MODULE_FLAG_FP16);
    yk_target_set_boolean(target, "int64_atomics",
                          device->module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS);
}

/* In FLAT mode a tile is known only by sharing its PCI address with another. */
static void describe_place(yk_ze_device *const *all, size_t count, size_t index,
                           yoke_target *target) {
    const yk_ze_device *device = all[index];
    const ze_pci_address_ext_t *address = &device->pci.address;
    size_t sharing = 0;
    size_t earlier = 0;
    for (size_t i = 0; device->has_pci && i < count; i++) {
        const bool same = all[i]->driver == device->driver && all[i]->has_pci &&
                          !memcmp(&all[i]->pci.address, address, sizeof *address);
        sharing += same;
        earlier += same && i < index;
    }
    if (device->has_pci)
        yk_target_set_pci_address(target, address->domain, address->bus, address->device,
                                  address->function);
    if (device->core.flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE)
        yk_target_set_integer(target, "partition", device->core.subdeviceId);
    else if (sharing > 1)
        yk_target_set_integer(target, "partition", earlier);
}

/* For each index in a mask such as "0,2.1", a bit for each tile that it names, or WHOLE_CARD. */
static bool read_mask(const char *mask, uint64_t tiles[MAX_MASK_INDEX]) {
    for (char *end = NULL;; mask = end + 1) {
        const unsigned long root = strtoul(mask, &end, 10);
        unsigned long tile = WHOLE_CARD;
        if (end == mask || root >= MAX_MASK_INDEX)
            return false;
        if (*end == '.' && (tile = strtoul(end + 1, &end, 10)) >= WHOLE_CARD)
            return false;
        tiles[root] |= UINT64_C(1) << tile;
        if (*end != ',')
            return !*end;
    }
}

/* Turns the device's place among those that the mask leaves into its place among all. */
static bool unmask(const yk_ze_device *device, const char *mask, uint32_t *root, int *tile) {
    uint64_t tiles[MAX_MASK_INDEX] = {0};
    uint32_t named = 0;
    if (!read_mask(mask, tiles))
        return false;
    for (uint32_t i = 0; i < MAX_MASK_INDEX; i++)
        if (tiles[i] && named++ == device->root)
            *root = i;
    uint64_t bits = tiles[*root];
    if (named != device->root_count || bits >> WHOLE_CARD)
        return named == device->root_count;
    if ((uint32_t)__builtin_popcountll(bits) != YK_MAX(device->tile_count, 1))
        return false;
    for (uint32_t i = 0; i < device->tile; i++)
        bits &= bits - 1;
    *tile = __builtin_ctzll(bits);
    return true;
}

/* Every driver applies the mask to its own devices, so it names one GPU only if one has them all.
 */
static void describe_visibility(yk_ze_device *const *all, size_t count, size_t index,
                                yoke_target *target) {
    const yk_ze_device *device = all[index];
    for (size_t i = 0; i < count; i++)
        if (all[i]->core.type == ZE_DEVICE_TYPE_GPU && all[i]->driver != device->driver)
            return;
    const char *mask = getenv("ZE_AFFINITY_MASK");
    uint32_t root = device->root;
    int tile = device->tile_count ? (int)device->tile : -1;
    if (device->core.type != ZE_DEVICE_TYPE_GPU ||
        (mask && *mask && !unmask(device, mask, &root, &tile)))
        return;
    char name[32];
    if (tile < 0)
        snprintf(name, sizeof name, "%u", root);
    else
        snprintf(name, sizeof name, "%u.%d", root, tile);
    yk_target_set_string(target, "visibility_variable", "ZE_AFFINITY_MASK");
    yk_target_set_string(target, "visibility_name", name);
}

void yk_ze_describe(yk_ze_device *const *all, size_t count, size_t index, yoke_target *target) {
    describe_identity(all[index], target);
    describe_memory(all[index], target);
    describe_kernels(all[index], target);
    describe_place(all, count, index, target);
    describe_visibility(all, count, index, target);
}
