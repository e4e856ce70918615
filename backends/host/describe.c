#include "backends/host/describe.h"

#include "backends/host/compiler.h"
#include "backends/host/entry.h"
#include "backends/host/thread_pool.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Local memory is ordinary memory, so this is Yoke's own limit: more than any GPU has. */
enum { LOCAL_MEMORY_SIZE = 1024 * 1024 };

yoke_status yk_host_describe_kernels(yoke_target *target) {
    static const uint64_t sub_group_sizes[] = {YK_HOST_SUB_GROUP_SIZES};
    static const uint64_t sides[] = {YK_HOST_MAX_GROUP_SIZE, YK_HOST_MAX_GROUP_SIZE,
                                     YK_HOST_MAX_GROUP_SIZE};
    static const char *const abilities[] = {
        "portable_kernels", "fp64",           "sub_groups", "int64_atomics", "device_pointers",
        "pinned_pointers",  "shared_pointers"};
    for (size_t i = 0; i < YK_COUNT(abilities); i++)
        yk_target_set_boolean(target, abilities[i], true);
    yk_target_set_list(target, "sub_group_sizes", sub_group_sizes, YK_COUNT(sub_group_sizes));
    yk_target_set_list(target, "max_work_item_sizes", sides, YK_COUNT(sides));
    yk_target_set_integer(target, "max_work_group_size", YK_HOST_MAX_GROUP_SIZE);
    yk_target_set_integer(target, "local_mem_size", LOCAL_MEMORY_SIZE);
    yk_target_set_integer(target, "max_parameter_size", YOKE_MAX_VALUE_BYTES);
    yk_target_set_integer(target, "mem_base_addr_align", 128);
    yk_target_set_integer(target, "bits", 8 * sizeof(void *));
    yk_host_describe_cpu(target);
    return yk_target_status(target);
}

/* The number after `label` in one of Linux's text files; 0 if there is none. */
static uint64_t number_in_file(const char *path, const char *label) {
    char *text = NULL;
    size_t size = 0;
    if (yk_file_read(path, 65536, &text, &size))
        return 0;
    const char *found = strstr(text, label);
    const uint64_t number = found ? strtoull(found + strlen(label), NULL, 10) : 0;
    free(text);
    return number;
}

yoke_status yk_host_free_memory(yk_context *context, uint64_t *bytes) {
    (void)context;
    *bytes = number_in_file("/proc/meminfo", "MemAvailable:") * 1024;
    return *bytes ? YOKE_SUCCESS
                  : yoke_fail(YOKE_ERROR_ABSENT, "/proc/meminfo does not give MemAvailable");
}

static const char *cpu_info(hwloc_topology_t topology, const char *name) {
    hwloc_obj_t object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
    for (; object; object = object->parent)
        if (hwloc_obj_get_info_by_name(object, name))
            return hwloc_obj_get_info_by_name(object, name);
    return NULL;
}

static void describe_maker(hwloc_topology_t topology, yoke_target *target) {
    static const struct {
        const char *info;
        const char *start;
        uint64_t pci_id;
    } makers[] = {{"CPUVendor", "GenuineIntel", 0x8086}, {"CPUVendor", "AuthenticAMD", 0x1022},
                  {"CPUImplementer", "0x41", 0x13B5},    {"CPUImplementer", "0x4e", 0x10DE},
                  {"CPUImplementer", "0x51", 0x5143},    {"CPUImplementer", "0x61", 0x106B},
                  {"CPUModel", "POWER", 0x1014}};
    for (size_t i = 0; i < YK_COUNT(makers); i++) {
        const char *value = cpu_info(topology, makers[i].info);
        if (value && !strncmp(value, makers[i].start, strlen(makers[i].start)))
            yk_target_set_integer(target, "vendor_id", makers[i].pci_id);
    }
    if (cpu_info(topology, "CPUVendor"))
        yk_target_set_string(target, "vendor_name", cpu_info(topology, "CPUVendor"));
    const char *model = cpu_info(topology, "CPUModel");
    char name[128];
    snprintf(name, sizeof name, "%s", model ? model : "CPU");
    for (size_t end = strlen(name); end && name[end - 1] == ' '; end--)
        name[end - 1] = '\0';
    yk_target_set_string(target, "name", name);
}

static void describe_memory(hwloc_topology_t topology, yoke_target *target) {
    const hwloc_obj_t root = hwloc_get_root_obj(topology);
    if (root->total_memory) {
        yk_target_set_integer(target, "global_mem_size", root->total_memory);
        yk_target_set_integer(target, "max_mem_alloc_size_dev", root->total_memory);
    }
    hwloc_obj_t cache = root;
    while (cache && !hwloc_obj_type_is_dcache(cache->type))
        cache = cache->first_child;
    if (cache && cache->attr->cache.size)
        yk_target_set_integer(target, "global_mem_cache_size", cache->attr->cache.size);
    if (cache && cache->attr->cache.linesize)
        yk_target_set_integer(target, "global_mem_cache_line_size", cache->attr->cache.linesize);
    yk_target_set_boolean(target, "host_unified_memory", true);
}

/* Without I/O devices, and without the x86 component, which visits every CPU in turn. */
static yoke_status describe_topology(yoke_target *target) {
    hwloc_topology_t topology = NULL;
    if (hwloc_topology_init(&topology))
        return yk_out_of_memory();
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology)) {
        yk_target_set_string(target, "name", "CPU");
        yk_target_warn(target, "no_topology", "hwloc cannot describe this machine: %s",
                       strerror(errno));
    } else {
        describe_maker(topology, target);
        describe_memory(topology, target);
    }
    hwloc_topology_destroy(topology);
    return YOKE_SUCCESS;
}

yoke_status yk_host_enumerate(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    unsigned threads = 0;
    yoke_target *target = NULL;
    YK_TRY(yk_thread_pool_default_size(&threads));
    YK_TRY(yk_enumeration_add(found, NULL, &target));
    yk_target_set_string(target, "type", "cpu");
    yk_target_set_string(target, "platform", "Host");
    yk_target_set_string(target, "driver", "Yoke");
    yk_target_set_string(target, "driver_version", YK_VERSION);
    yk_target_set_integer(target, "max_compute_units", threads);
    const uint64_t kilohertz =
        number_in_file("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "");
    if (kilohertz)
        yk_target_set_integer(target, "max_clock_frequency", kilohertz / 1000);
    YK_TRY(describe_topology(target));
    return yk_host_describe_kernels(target);
}
