#include "bindings/opencl/vendors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the vendors' extensions; older headers lack some of them. */
enum {
    NV_CAPABILITY_MAJOR = 0x4000,
    NV_CAPABILITY_MINOR,
    NV_REGISTERS_PER_BLOCK,
    NV_WARP_SIZE,
    NV_GPU_OVERLAP,
    NV_KERNEL_TIMEOUT,
    NV_INTEGRATED_MEMORY,
    NV_COPY_ENGINES,
    NV_PCI_BUS,
    NV_PCI_SLOT,
    NV_PCI_DOMAIN,
    AMD_PREFERRED_GROUP_SIZE = 0x4030,
    AMD_MAX_GROUP_SIZE,
    AMD_TOPOLOGY = 0x4037,
    AMD_BOARD_NAME,
    AMD_FREE_MEMORY,
    AMD_SIMDS_PER_UNIT = 0x4040,
    AMD_SIMD_WIDTH,
    AMD_SIMD_INSTRUCTION_WIDTH,
    AMD_WAVEFRONT_WIDTH,
    AMD_LOCAL_MEMORY_PER_UNIT = 0x4047,
    AMD_GFXIP_MAJOR = 0x404A,
    AMD_GFXIP_MINOR,
    KHR_PCI_BUS_INFO = 0x410F
};

/* In the layout of KHR_PCI_BUS_INFO. */
typedef struct pci_address {
    cl_uint domain, bus, device, function;
} pci_address;

static bool all_are(cl_device_id device, yoke_backend backend) {
    for (size_t i = 0; i < device->member_count; i++) {
        if (yoke_device_get_properties(device->members[i])->backend != backend)
            return false;
    }
    return true;
}

/* They are asked once, since the members are gone after the runtime has closed. */
static bool offers(cl_device_id device, const char *extension) {
    return strstr(icd_device_text(device, "opencl.extensions"), extension);
}

static const char nvidia[] = " cl_nv_device_attribute_query cl_nv_pragma_unroll";
static const char amd[] = " cl_amd_device_attribute_query";
static const char pci[] = " cl_khr_pci_bus_info";

yoke_status icd_describe_vendor(cl_device_id device) {
    const bool is_amd = all_are(device, YOKE_BACKEND_HIP);
    char extensions[2048];
    snprintf(extensions, sizeof extensions, "%s cl_khr_icd%s%s%s",
             icd_device_text(device, "opencl.extensions"),
             yoke_target_has(device->target, "pci_address") ? pci : "",
             all_are(device, YOKE_BACKEND_CUDA) ? nvidia : "", is_amd ? amd : "");
    const yoke_status status =
        yoke_target_set_string(device->target, "opencl.extensions", extensions);
    /* AMD's driver names the instruction set, and programs choose their code by that. */
    return status || !is_amd ? status
                             : yoke_target_set_string(device->target, "opencl.name",
                                                      icd_device_text(device, "device_name"));
}

const char *icd_vendor_defines(cl_device_id device) {
    if (offers(device, nvidia))
        return "-D cl_nv_device_attribute_query -D cl_nv_pragma_unroll";
    return offers(device, amd) ? "-D cl_amd_device_attribute_query" : "";
}

/* Of "dddd:bb:dd.f"; all 0 if there is none. */
static pci_address address_of(cl_device_id device) {
    cl_uint parts[4] = {0};
    char *rest = (char *)icd_device_text(device, "pci_address");
    for (size_t i = 0; i < ICD_COUNT(parts) && *rest; i++)
        parts[i] = (cl_uint)strtoul(rest + (i > 0), &rest, 16);
    return (pci_address){parts[0], parts[1], parts[2], parts[3]};
}

static cl_int answer_number(cl_device_id device, const char *property, icd_query query) {
    return ICD_ANSWER(query, cl_uint, (cl_uint)icd_device_number(device, property));
}

static cl_int answer_for_nvidia(cl_device_id device, cl_device_info name, icd_query query) {
    const pci_address address = address_of(device);
    switch (name) {
    case NV_CAPABILITY_MAJOR:
        return answer_number(device, "compute_capability_major", query);
    case NV_CAPABILITY_MINOR:
        return answer_number(device, "compute_capability_minor", query);
    case NV_REGISTERS_PER_BLOCK:
        return answer_number(device, "registers_per_compute_unit", query);
    case NV_WARP_SIZE:
        return answer_number(device, "warp_size", query);
    case NV_GPU_OVERLAP:
        return ICD_ANSWER(query, cl_bool, icd_device_number(device, "copy_engines") > 0);
    case NV_KERNEL_TIMEOUT:
        return answer_number(device, "kernel_time_limit", query);
    case NV_INTEGRATED_MEMORY:
        return answer_number(device, "host_unified_memory", query);
    case NV_COPY_ENGINES:
        return answer_number(device, "copy_engines", query);
    case NV_PCI_BUS:
        return ICD_ANSWER(query, cl_uint, address.bus);
    case NV_PCI_SLOT:
        return ICD_ANSWER(query, cl_uint, address.device << 3 | address.function);
    case NV_PCI_DOMAIN:
        return ICD_ANSWER(query, cl_uint, address.domain);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int answer_topology(cl_device_id device, icd_query query) {
    const pci_address address = address_of(device);
    const struct {
        cl_uint is_pcie;
        cl_uchar unused[17], bus, device, function;
    } topology = {
        1, {0}, (cl_uchar)address.bus, (cl_uchar)address.device, (cl_uchar)address.function};
    return icd_answer(query, &topology, sizeof topology);
}

/* In KiB: all that is free, and the largest block, which Yoke cannot tell apart. */
static cl_int answer_free_memory(cl_device_id device, icd_query query) {
    uint64_t bytes = 0;
    if (!icd_enter(device->platform))
        return ICD_CLOSED;
    const yoke_status status = yoke_device_free_memory(device->members[0], &bytes);
    icd_leave(device->platform);
    const size_t sizes[] = {bytes >> 10, bytes >> 10};
    return status ? CL_OUT_OF_RESOURCES : icd_answer(query, sizes, sizeof sizes);
}

/* "gfx", the major version in decimal, and one digit each for the minor and the stepping. */
static cl_int answer_version(cl_device_id device, bool major, icd_query query) {
    const char *name = icd_device_text(device, "device_name");
    const unsigned long digits = strncmp(name, "gfx", 3) == 0 ? strtoul(name + 3, NULL, 16) : 0;
    return ICD_ANSWER(
        query, cl_uint,
        (cl_uint)(major ? (digits >> 12) * 10 + (digits >> 8 & 15) : digits >> 4 & 15));
}

/* A compute unit has four SIMDs of 16 lanes where wavefronts are 64 wide, else two of 32. */
static cl_int answer_for_amd(cl_device_id device, cl_device_info name, icd_query query) {
    const bool wide = icd_device_number(device, "warp_size") == 64;
    switch (name) {
    case AMD_PREFERRED_GROUP_SIZE:
        return ICD_ANSWER(query, size_t, icd_device_number(device, "default_work_group_size"));
    case AMD_MAX_GROUP_SIZE:
        return ICD_ANSWER(query, size_t, icd_device_number(device, "max_work_group_size"));
    case AMD_TOPOLOGY:
        return answer_topology(device, query);
    case AMD_BOARD_NAME:
        return icd_answer_text(query, icd_device_text(device, "name"));
    case AMD_FREE_MEMORY:
        return answer_free_memory(device, query);
    case AMD_SIMDS_PER_UNIT:
        return ICD_ANSWER(query, cl_uint, wide ? 4 : 2);
    case AMD_SIMD_WIDTH:
        return ICD_ANSWER(query, cl_uint, wide ? 16 : 32);
    case AMD_SIMD_INSTRUCTION_WIDTH:
        return ICD_ANSWER(query, cl_uint, 1);
    case AMD_WAVEFRONT_WIDTH:
        return answer_number(device, "warp_size", query);
    case AMD_LOCAL_MEMORY_PER_UNIT:
        return answer_number(device, "local_mem_per_compute_unit", query);
    case AMD_GFXIP_MAJOR:
    case AMD_GFXIP_MINOR:
        return answer_version(device, name == AMD_GFXIP_MAJOR, query);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_int icd_answer_for_vendor(cl_device_id device, cl_device_info name, icd_query query) {
    const pci_address address = address_of(device);
    if (name == KHR_PCI_BUS_INFO && offers(device, pci))
        return icd_answer(query, &address, sizeof address);
    if (offers(device, nvidia))
        return answer_for_nvidia(device, name, query);
    return offers(device, amd) ? answer_for_amd(device, name, query) : CL_INVALID_VALUE;
}
