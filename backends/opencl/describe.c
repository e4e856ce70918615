#include "backends/opencl/describe.h"

#include "backends/opencl/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIST = 64 };

/* From the vendors' extensions; older headers lack some of them. */
enum {
    NV_PCI_BUS = 0x4008,
    NV_PCI_SLOT = 0x4009,
    NV_PCI_DOMAIN = 0x400A,
    AMD_TOPOLOGY = 0x4037,
    AMD_TOPOLOGY_IS_PCIE = 1,
    AMD_BOARD_NAME = 0x4038,
    AMD_WAVEFRONT_WIDTH = 0x4043,
};

typedef enum answer_kind { INTEGER, BOOLEAN, STRING, LIST, PLATFORM, DEVICE } answer_kind;

static const struct {
    const char *property;
    cl_device_info query;
    answer_kind kind;
} queries[] = {
#define YK_OPENCL(name, type, unit, constant, ...)                                                 \
    {"opencl." #name, constant,                                                                    \
     (constant) == CL_DEVICE_PLATFORM        ? PLATFORM                                            \
     : (constant) == CL_DEVICE_PARENT_DEVICE ? DEVICE                                              \
                                             : (type)},
#include "core/device/opencl.def"
#undef YK_OPENCL
};

/* A query that the driver refuses leaves its property absent; only a lack of memory is an error. */
typedef struct survey {
    yk_opencl_device *device;
    yoke_target *target;
    bool out_of_memory;
} survey;

static bool ask_exactly(const survey *of, cl_device_info query, void *answer, size_t size) {
    return !yk_cl.clGetDeviceInfo(of->device->id, query, size, answer, NULL);
}

static bool ask_integer(const survey *of, cl_device_info query, uint64_t *value) {
    union {
        uint32_t narrow;
        uint64_t wide;
    } answer = {.wide = 0};
    size_t size = 0;
    if (yk_cl.clGetDeviceInfo(of->device->id, query, 0, NULL, &size) || (size != 4 && size != 8) ||
        !ask_exactly(of, query, &answer, size))
        return false;
    *value = size == 4 ? answer.narrow : answer.wide;
    return true;
}

static void copy_integer(const survey *of, const char *property, cl_device_info query) {
    uint64_t value = 0;
    if (ask_integer(of, query, &value))
        yk_target_set_integer(of->target, property, value);
}

static void copy_text(survey *of, const char *property, yk_opencl_query query) {
    char *text = NULL;
    if (yk_opencl_ask(query, &text, NULL) == YOKE_ERROR_OUT_OF_MEMORY)
        of->out_of_memory = true;
    yk_target_set_string(of->target, property, text);
    free(text);
}

static yk_opencl_query of_device(cl_device_id device, cl_device_info query) {
    return (yk_opencl_query){.subject = YK_OF_DEVICE, .object = device, .name = query};
}

static yk_opencl_query of_platform(cl_platform_id platform, cl_platform_info query) {
    return (yk_opencl_query){.subject = YK_OF_PLATFORM, .object = platform, .name = query};
}

/* The items are as wide as a pointer. A list of partition properties may end in a 0. */
static void copy_list(const survey *of, const char *property, cl_device_info query) {
    size_t items[MAX_LIST];
    uint64_t values[MAX_LIST];
    size_t size = 0;
    if (yk_cl.clGetDeviceInfo(of->device->id, query, sizeof items, items, &size))
        return;
    const size_t count = YK_MIN(size, sizeof items) / sizeof *items;
    for (size_t i = 0; i < count; i++)
        values[i] = items[i];
    yk_target_set_list(of->target, property, values, count);
}

static void copy_query(survey *of, const char *property, cl_device_info query, answer_kind kind) {
    uint64_t value = 0;
    cl_device_id parent = NULL;
    switch (kind) {
    case INTEGER:
        copy_integer(of, property, query);
        break;
    case BOOLEAN:
        if (ask_integer(of, query, &value))
            yk_target_set_boolean(of->target, property, value != 0);
        break;
    case STRING:
        copy_text(of, property, of_device(of->device->id, query));
        break;
    case LIST:
        copy_list(of, property, query);
        break;
    case PLATFORM:
        copy_text(of, property, of_platform(of->device->platform, CL_PLATFORM_NAME));
        break;
    case DEVICE:
        if (ask_exactly(of, query, (void *)&parent, sizeof(cl_device_id)) && parent)
            copy_text(of, property, of_device(parent, CL_DEVICE_NAME));
        break;
    }
}

static bool has_extension(const survey *of, const char *name) {
    const char *list = yk_target_string(of->target, "opencl.extensions");
    const size_t length = strlen(name);
    for (const char *at = list; at && (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

/* Of a text such as "OpenCL 2.1 ...": 210. */
static unsigned version_in(const char *text) {
    const char *number = text ? strpbrk(text, "0123456789") : NULL;
    if (!number)
        return 0;
    char *end = NULL;
    const unsigned long major = strtoul(number, &end, 10);
    return (unsigned)(100 * major + (*end == '.' ? 10 * strtoul(end + 1, NULL, 10) : 0));
}

static void describe_generally(survey *of) {
    static const struct {
        const char *property;
        cl_device_info query;
        answer_kind kind;
    } general[] = {
        {"name", CL_DEVICE_NAME, STRING},
        {"vendor_name", CL_DEVICE_VENDOR, STRING},
        {"vendor_id", CL_DEVICE_VENDOR_ID, INTEGER},
        {"platform", CL_DEVICE_PLATFORM, PLATFORM},
        {"driver", CL_DEVICE_PLATFORM, PLATFORM},
        {"driver_version", CL_DRIVER_VERSION, STRING},
        {"api_version", CL_DEVICE_VERSION, STRING},
        {"extensions", CL_DEVICE_EXTENSIONS, STRING},
        {"bits", CL_DEVICE_ADDRESS_BITS, INTEGER},
        {"global_mem_size", CL_DEVICE_GLOBAL_MEM_SIZE, INTEGER},
        {"global_mem_cache_size", CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, INTEGER},
        {"global_mem_cache_line_size", CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, INTEGER},
        {"local_mem_size", CL_DEVICE_LOCAL_MEM_SIZE, INTEGER},
        {"max_constant_buffer_size", CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, INTEGER},
        {"max_mem_alloc_size_dev", CL_DEVICE_MAX_MEM_ALLOC_SIZE, INTEGER},
        {"max_parameter_size", CL_DEVICE_MAX_PARAMETER_SIZE, INTEGER},
        {"host_unified_memory", CL_DEVICE_HOST_UNIFIED_MEMORY, BOOLEAN},
        {"error_correction", CL_DEVICE_ERROR_CORRECTION_SUPPORT, BOOLEAN},
        {"max_compute_units", CL_DEVICE_MAX_COMPUTE_UNITS, INTEGER},
        {"max_clock_frequency", CL_DEVICE_MAX_CLOCK_FREQUENCY, INTEGER},
        {"max_work_group_size", CL_DEVICE_MAX_WORK_GROUP_SIZE, INTEGER},
        {"max_work_item_sizes", CL_DEVICE_MAX_WORK_ITEM_SIZES, LIST},
    };
    for (size_t i = 0; i < YK_COUNT(general); i++)
        copy_query(of, general[i].property, general[i].query, general[i].kind);

    const uint64_t type = yk_target_integer(of->target, "opencl.device_type");
    yk_target_set_integer(of->target, "type",
                          type & CL_DEVICE_TYPE_CPU           ? YOKE_DEVICE_CPU
                          : type & CL_DEVICE_TYPE_GPU         ? YOKE_DEVICE_GPU
                          : type & CL_DEVICE_TYPE_ACCELERATOR ? YOKE_DEVICE_ACCELERATOR
                                                              : YOKE_DEVICE_OTHER);
    uint64_t bits = 0;
    if (ask_integer(of, CL_DEVICE_MEM_BASE_ADDR_ALIGN, &bits))
        yk_target_set_integer(of->target, "mem_base_addr_align", bits / 8);
}

static void describe_abilities(survey *of) {
    yk_opencl_device *device = of->device;
    yoke_target *target = of->target;
    uint64_t value = 0;
    if (device->version >= 200 && yk_cl.clSVMAlloc &&
        ask_integer(of, CL_DEVICE_SVM_CAPABILITIES, &value))
        device->svm = value;
    const bool fine_grained = device->svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER;
    yk_target_set_boolean(target, "device_pointers", device->svm != 0);
    yk_target_set_boolean(target, "pinned_pointers", fine_grained);
    yk_target_set_boolean(target, "shared_pointers", fine_grained);
    device->compute_units = (unsigned)yk_target_integer(target, "max_compute_units");
    device->host_unified = yk_target_boolean(target, "host_unified_memory");

    const unsigned language = version_in(yk_target_string(target, "opencl.opencl_c_version"));
    const bool compiles = yk_target_boolean(target, "opencl.compiler_available") && language >= 120;
    device->opencl_c_2 = language >= 200;
    yk_target_set_boolean(target, "portable_kernels", compiles);
    if (!compiles)
        yk_target_warn(target, "no_compiler", "the driver has no compiler for OpenCL C 1.2");
    yk_target_set_boolean(target, "fp64", yk_target_integer(target, "opencl.double_fp_config"));
    yk_target_set_boolean(target, "fp16", has_extension(of, "cl_khr_fp16"));
    yk_target_set_boolean(target, "int64_atomics", has_extension(of, "cl_khr_int64_base_atomics"));
    if (device->version >= 210 || has_extension(of, "cl_khr_il_program"))
        copy_query(of, "il_version", CL_DEVICE_IL_VERSION, STRING);
}

/* PoCL lists every size up to 4096; of so long a list only the powers of two are kept. */
static void copy_sub_group_sizes(survey *of) {
    char *answer = NULL;
    size_t size = 0;
    const yoke_status status =
        yk_opencl_ask(of_device(of->device->id, CL_DEVICE_SUB_GROUP_SIZES_INTEL), &answer, &size);
    of->out_of_memory |= status == YOKE_ERROR_OUT_OF_MEMORY;
    const size_t listed = size / sizeof(size_t);
    uint64_t sizes[MAX_LIST];
    size_t count = 0;
    for (size_t i = 0; i < listed && count < MAX_LIST; i++) {
        const size_t width = ((const size_t *)answer)[i];
        if (width && (listed <= MAX_LIST || !(width & (width - 1))))
            sizes[count++] = width;
    }
    if (count)
        yk_target_set_list(of->target, "sub_group_sizes", sizes, count);
    free(answer);
}

static void describe_sub_groups(survey *of) {
    of->device->sub_groups =
        has_extension(of, "cl_khr_subgroups") || has_extension(of, "cl_intel_subgroups");
    yk_target_set_boolean(of->target, "sub_groups", of->device->sub_groups);
    uint64_t width = 0;
    if (has_extension(of, "cl_intel_required_subgroup_size")) {
        copy_sub_group_sizes(of);
    } else if ((has_extension(of, "cl_nv_device_attribute_query") &&
                ask_integer(of, CL_DEVICE_WARP_SIZE_NV, &width)) ||
               (has_extension(of, "cl_amd_device_attribute_query") &&
                ask_integer(of, AMD_WAVEFRONT_WIDTH, &width) && width)) {
        yk_target_set_integer(of->target, "warp_size", width);
        yk_target_set_list(of->target, "sub_group_sizes", &width, 1);
    }
    if (of->device->sub_groups && !yoke_target_has(of->target, "sub_group_sizes")) {
        yk_target_warn(of->target, "sub_group_sizes_unknown",
                       "the driver has sub-groups, but does not list their sizes");
    }
}

static bool locate_by_khronos(const survey *of) {
    cl_device_pci_bus_info_khr info;
    if (!has_extension(of, "cl_khr_pci_bus_info") ||
        !ask_exactly(of, CL_DEVICE_PCI_BUS_INFO_KHR, &info, sizeof info))
        return false;
    yk_target_set_pci_address(of->target, info.pci_domain, info.pci_bus, info.pci_device,
                              info.pci_function);
    return true;
}

/* AMD's header declares the three bytes signed, which turns bus 0xc1 negative. */
static bool locate_by_amd(const survey *of) {
    struct {
        cl_uint type;
        cl_uchar unused[17];
        cl_uchar bus, device, function;
    } topology;
    if (!has_extension(of, "cl_amd_device_attribute_query") ||
        !ask_exactly(of, AMD_TOPOLOGY, &topology, sizeof topology) ||
        topology.type != AMD_TOPOLOGY_IS_PCIE)
        return false;
    yk_target_set_pci_address(of->target, -1, topology.bus, topology.device, topology.function);
    return true;
}

/* The slot is the device above the function's three bits. Old drivers lack the domain. */
static bool locate_by_nvidia(const survey *of) {
    uint64_t bus = 0;
    uint64_t slot = 0;
    uint64_t domain = 0;
    if (!has_extension(of, "cl_nv_device_attribute_query") || !ask_integer(of, NV_PCI_BUS, &bus) ||
        !ask_integer(of, NV_PCI_SLOT, &slot))
        return false;
    const bool has_domain = ask_integer(of, NV_PCI_DOMAIN, &domain);
    yk_target_set_pci_address(of->target, has_domain ? (int64_t)domain : -1, (unsigned)bus,
                              (unsigned)(slot >> 3), (unsigned)(slot & 7));
    return true;
}

/* Older PoCL gives Intel's id for every x86 processor. */
static void correct_vendor(const survey *of) {
    const char *name = yk_target_string(of->target, "vendor_name");
    if (!name || strcmp(name, "AuthenticAMD") != 0 ||
        yk_target_integer(of->target, "vendor_id") != 0x8086)
        return;
    yk_target_set_integer(of->target, "vendor_id", 0x1022);
    yk_target_warn(of->target, "vendor_corrected",
                   "the driver gives Intel's vendor id for an AMD processor");
}

static void describe_identity(survey *of) {
    correct_vendor(of);
    uint8_t uuid[CL_UUID_SIZE_KHR];
    if (has_extension(of, "cl_khr_device_uuid") &&
        ask_exactly(of, CL_DEVICE_UUID_KHR, uuid, sizeof uuid))
        yk_target_set_uuid(of->target, uuid);
    const bool is_gpu = yk_target_integer(of->target, "type") == YOKE_DEVICE_GPU;
    if (!locate_by_khronos(of) && !locate_by_amd(of) && !locate_by_nvidia(of) && is_gpu)
        yk_target_warn(of->target, "no_pci_address",
                       "the driver gives no PCI address, so the GPU's place is not known");
    const char *platform = yk_target_string(of->target, "platform");
    of->device->pocl = platform && !strcmp(platform, "Portable Computing Language");
    of->device->nvidia = has_extension(of, "cl_nv_compiler_options");
    if (has_extension(of, "cl_nv_device_attribute_query")) {
        copy_integer(of, "compute_capability_major", CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
        copy_integer(of, "compute_capability_minor", CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    }
    /* AMD's driver gives the instruction set as the name. */
    char board[256] = "";
    if (has_extension(of, "cl_amd_device_attribute_query") &&
        ask_exactly(of, AMD_BOARD_NAME, board, sizeof board - 1) && *board) {
        copy_query(of, "device_name", CL_DEVICE_NAME, STRING);
        yk_target_set_string(of->target, "name", board);
    }
}

static yoke_status add_device(yk_enumeration *found, yk_opencl_device known) {
    survey of = {.device = malloc(sizeof known)};
    if (!of.device)
        return yk_out_of_memory();
    *of.device = known;
    const yoke_status status = yk_enumeration_add(found, of.device, &of.target);
    if (status) {
        free(of.device);
        return status;
    }
    for (size_t i = 0; i < YK_COUNT(queries); i++)
        copy_query(&of, queries[i].property, queries[i].query, queries[i].kind);
    describe_generally(&of);
    describe_abilities(&of);
    describe_sub_groups(&of);
    describe_identity(&of);
    if (!yk_target_boolean(of.target, "opencl.available"))
        yk_target_warn(of.target, "unavailable", "the driver says that the device is unavailable");
    return of.out_of_memory ? yk_out_of_memory() : YOKE_SUCCESS;
}

static yoke_status add_platform(yk_enumeration *found, cl_platform_id platform, size_t *added) {
    cl_uint count = 0;
    const cl_int error = yk_cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count);
    if (error == CL_DEVICE_NOT_FOUND || (!error && !count))
        return YOKE_SUCCESS;
    YK_TRY(yk_opencl_check(error, "clGetDeviceIDs"));
    char *text = NULL;
    YK_TRY(yk_opencl_ask(of_platform(platform, CL_PLATFORM_VERSION), &text, NULL));
    const unsigned version = version_in(text);
    free(text);
    if (version < 120)
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "the platform is older than OpenCL 1.2");

    cl_device_id *ids = (cl_device_id *)calloc(count, sizeof(cl_device_id));
    if (!ids)
        return yk_out_of_memory();
    yoke_status status = YK_CL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, ids, NULL);
    for (cl_uint i = 0; i < count && !status; i++, ++*added)
        status = add_device(
            found, (yk_opencl_device){.platform = platform, .id = ids[i], .version = version});
    free((void *)ids);
    return status;
}

/* One broken platform does not cost the user the others' devices. */
yoke_status yk_opencl_enumerate(const yk_setting *setting, yk_enumeration *found) {
    (void)setting;
    YK_TRY(yk_opencl_load_driver());
    cl_platform_id platforms[MAX_LIST];
    cl_uint count = 0;
    const cl_int error = yk_cl.clGetPlatformIDs(MAX_LIST, platforms, &count);
    if (error == CL_PLATFORM_NOT_FOUND_KHR)
        return YOKE_SUCCESS;
    YK_TRY(yk_opencl_check(error, "clGetPlatformIDs"));
    size_t added = 0;
    yoke_status failure = YOKE_SUCCESS;
    char reason[256] = "";
    for (cl_uint i = 0; i < count && i < MAX_LIST; i++) {
        const size_t before = added;
        const yoke_status status = add_platform(found, platforms[i], &added);
        if (status && added > before)
            return status;
        if (status && !failure) {
            failure = status;
            snprintf(reason, sizeof reason, "platform %u: %s", i, yoke_last_error());
        }
    }
    return failure && !added ? yoke_fail(failure, "%s", reason) : YOKE_SUCCESS;
}
