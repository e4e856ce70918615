#include "core/device/derive.h"

#include "core/base/error.h"
#include "core/device/opencl.h"
#include "core/device/pci.h"
#include "core/device/properties.h"
#include "core/device/target.h"
#include "core/device/toolchain.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_GROUP_SIZE = 256, MAX_VERSION_NUMBERS = 4 };

yoke_vendor yk_vendor_of(uint64_t vendor_id) {
    /* PCI's ids. AMD has one for GPUs and one for CPUs, and Qualcomm's drivers report its older. */
    static const struct {
        uint64_t id;
        yoke_vendor vendor;
    } vendors[] = {
        {0x10DE, YOKE_VENDOR_NVIDIA},   {0x1002, YOKE_VENDOR_AMD}, {0x1022, YOKE_VENDOR_AMD},
        {0x8086, YOKE_VENDOR_INTEL},    {0x13B5, YOKE_VENDOR_ARM}, {0x106B, YOKE_VENDOR_APPLE},
        {0x5143, YOKE_VENDOR_QUALCOMM}, {0x1014, YOKE_VENDOR_IBM}, {0x17CB, YOKE_VENDOR_QUALCOMM},
    };
    for (size_t i = 0; i < YK_COUNT(vendors); i++)
        if (vendors[i].id == vendor_id)
            return vendors[i].vendor;
    return YOKE_VENDOR_UNKNOWN;
}

static void offer_integer(yoke_target *target, const char *name, uint64_t value) {
    if (!yoke_target_has(target, name))
        yk_target_set_integer(target, name, value);
}

static void derive_version_numbers(yoke_target *target, const char *from, const char *to) {
    const char *text = yk_target_string(target, from);
    uint64_t numbers[MAX_VERSION_NUMBERS];
    size_t count = 0;
    while (text && isdigit((unsigned char)*text) && count < MAX_VERSION_NUMBERS) {
        char *rest = NULL;
        numbers[count++] = strtoull(text, &rest, 10);
        text = *rest == '.' ? rest + 1 : NULL;
    }
    if (count && !yoke_target_has(target, to))
        yk_target_set_list(target, to, numbers, count);
}

static void derive_capability(yoke_target *target) {
    uint64_t capability[2] = {yk_target_integer(target, "compute_capability_major"),
                              yk_target_integer(target, "compute_capability_minor")};
    if (yk_target_list(target, "gpu_cc", capability, 2) == 2) {
        offer_integer(target, "compute_capability_major", capability[0]);
        offer_integer(target, "compute_capability_minor", capability[1]);
    } else if (capability[0]) {
        yk_target_set_list(target, "gpu_cc", capability, 2);
    }
}

void yk_derive(yoke_target *target) {
    if (yoke_target_has(target, "vendor_id"))
        offer_integer(target, "vendor", yk_vendor_of(yk_target_integer(target, "vendor_id")));
    if (yoke_target_has(target, "type") && !yoke_target_has(target, "is_gpu"))
        yk_target_set_integer(target, "type", yk_target_integer(target, "type"));
    const uint64_t largest_group = yk_target_integer(target, "max_work_group_size");
    if (largest_group)
        offer_integer(target, "default_work_group_size", YK_MIN(largest_group, USUAL_GROUP_SIZE));
    if (!yoke_target_has(target, "software")) {
        yk_target_set_string(target, "software", "Yoke");
        yk_target_set_string(target, "software_version", YK_VERSION);
    }
    derive_version_numbers(target, "software_version", "software_version_numbers");
    derive_version_numbers(target, "driver_version", "driver_version_numbers");
    derive_capability(target);
    yk_describe_toolchain(target);
}

typedef struct domain_search {
    yk_pci_address address;
    uint64_t vendor_id;
    int64_t domain;
    unsigned matches;
} domain_search;

static void consider_domain(const yk_pci_gpu *gpu, void *data) {
    domain_search *search = data;
    if (yk_pci_matches(gpu->address, search->address) &&
        (!search->vendor_id || gpu->vendor_id == search->vendor_id)) {
        search->domain = gpu->address.domain;
        search->matches++;
    }
}

/* The domain is taken only where no other is possible. */
static void derive_domain(yoke_target *target, const char *pci_directory) {
    const char *partial = yk_target_string(target, "pci_bus_address");
    domain_search search = {.vendor_id = yk_target_integer(target, "vendor_id")};
    if (!partial || yoke_target_has(target, "pci_address") ||
        !yk_pci_parse(partial, &search.address))
        return;
    yk_pci_visit_gpus(pci_directory, consider_domain, &search);
    if (search.matches != 1) {
        yk_target_warn(target, "pci_domain_unknown",
                       "the driver gives no PCI domain, and %u GPUs of this node are at %s, so "
                       "the device's address and nearest CPUs are not known",
                       search.matches, partial);
        return;
    }
    yk_target_set_pci_address(target, search.domain, search.address.bus, search.address.device,
                              search.address.function);
    yk_target_warn(target, "pci_domain_assumed",
                   "the driver gives no PCI domain; it is taken from the node's only GPU at %s",
                   partial);
}

static void derive_locality(yoke_target *target, const char *pci_directory) {
    const char *address = yk_target_string(target, "pci_address");
    char text[4096];
    if (!address)
        return;
    if (yk_pci_read(pci_directory, address, "numa_node", text, sizeof text) && *text != '-')
        offer_integer(target, "numa_node", strtoull(text, NULL, 10));
    if (!yoke_target_has(target, "local_cpus") &&
        yk_pci_read(pci_directory, address, "local_cpulist", text, sizeof text))
        yk_target_set_string(target, "local_cpus", text);
}

void yk_derive_for_device(yoke_target *target, const char *pci_directory) {
    offer_integer(target, "type", YOKE_DEVICE_OTHER);
    offer_integer(target, "vendor", yk_vendor_of(yk_target_integer(target, "vendor_id")));
    yk_derive(target);
    derive_domain(target, pci_directory);
    derive_locality(target, pci_directory);
    const long pages = sysconf(_SC_PHYS_PAGES);
    if (pages > 0)
        offer_integer(target, "max_mem_alloc_size_host", (uint64_t)pages * sysconf(_SC_PAGESIZE));
    /* A device that answers OpenCL's queries has only its own answers. */
    if (!yoke_target_has(target, "opencl.profile"))
        yk_answer_opencl_queries(target);
}
