/* clGetDeviceInfo: the queries of OpenCL 1.2 from the device's target, and the later ones. */
#include "bindings/opencl/device.h"
#include "bindings/opencl/vendors.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NAMES = 32, MOST_LIST_ITEMS = 16 };

typedef struct described_query {
    cl_device_info name;
    yoke_property_type type;
    const char *property;
    size_t size; /* Of a number. */
} described_query;

static const described_query described[] = {
#define YK_OPENCL(name, type, unit, constant, c_type, how)                                         \
    {constant, YOKE_PROPERTY_##type, "opencl." #name, sizeof(c_type)},
#include "core/device/opencl.def"
};

/* What OpenCL 3.0 leaves optional and Yoke lacks. The answer is this many zero bytes. */
static const struct {
    cl_device_info name;
    size_t size;
} absent[] = {
    {CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id)},
    {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, sizeof(cl_uint)},
    {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof(size_t)},
    {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, sizeof(size_t)},
    {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, sizeof(cl_command_queue_properties)},
    {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, sizeof(cl_uint)},
    {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, sizeof(cl_uint)},
    {CL_DEVICE_MAX_ON_DEVICE_QUEUES, sizeof(cl_uint)},
    {CL_DEVICE_MAX_ON_DEVICE_EVENTS, sizeof(cl_uint)},
    {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, sizeof(cl_device_device_enqueue_capabilities)},
    {CL_DEVICE_SVM_CAPABILITIES, sizeof(cl_device_svm_capabilities)},
    {CL_DEVICE_PIPE_SUPPORT, sizeof(cl_bool)},
    {CL_DEVICE_MAX_PIPE_ARGS, sizeof(cl_uint)},
    {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, sizeof(cl_uint)},
    {CL_DEVICE_PIPE_MAX_PACKET_SIZE, sizeof(cl_uint)},
    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, sizeof(cl_uint)},
    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, sizeof(cl_uint)},
    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, sizeof(cl_uint)},
    {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, sizeof(cl_bool)},
    {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, sizeof(cl_bool)},
    {CL_DEVICE_IL_VERSION, 1},
    {CL_DEVICE_ILS_WITH_VERSION, 0},
    {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, 0},
};

static size_t list_of(cl_device_id device, const char *property, uint64_t *items) {
    size_t count = 0;
    if (yoke_target_has(device->target, property))
        yoke_target_get_list(device->target, property, items, MOST_LIST_ITEMS, &count);
    return count < MOST_LIST_ITEMS ? count : MOST_LIST_ITEMS;
}

/* OpenCL has no way to say that a value is not known, so it is 0 or empty. */
static cl_int answer_described(cl_device_id device, const described_query *row, icd_query query) {
    _Static_assert(sizeof(size_t) == sizeof(uint64_t), "lists are copied as they are");
    uint64_t items[MOST_LIST_ITEMS];
    if (row->type == YOKE_PROPERTY_STRING)
        return icd_answer_text(query, icd_device_text(device, row->property));
    if (row->type == YOKE_PROPERTY_LIST)
        return icd_answer(query, items, list_of(device, row->property, items) * row->size);
    const uint64_t number = icd_device_number(device, row->property);
    return row->size == sizeof(cl_uint) ? ICD_ANSWER(query, cl_uint, (cl_uint)number)
                                        : ICD_ANSWER(query, cl_ulong, number);
}

static cl_int answer_names(icd_query query, const char *words, cl_version version) {
    cl_name_version names[MOST_NAMES] = {0};
    size_t count = 0;
    for (; *words && count < MOST_NAMES; words += strspn(words, " ")) {
        const size_t length = strcspn(words, " ");
        names[count].version = version;
        snprintf(names[count++].name, sizeof names->name, "%.*s", (int)length, words);
        words += length;
    }
    return icd_answer(query, names, count * sizeof *names);
}

static cl_int answer_features(cl_device_id device, icd_query query) {
    char words[512];
    snprintf(words, sizeof words, "%s%s%s",
             "__opencl_c_int64 __opencl_c_generic_address_space __opencl_c_atomic_order_acq_rel "
             "__opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_device "
             "__opencl_c_work_group_collective_functions",
             icd_device_number(device, "fp64") ? " __opencl_c_fp64" : "",
             icd_device_number(device, "sub_groups") ? " __opencl_c_subgroups" : "");
    return answer_names(query, words, CL_MAKE_VERSION(3, 0, 0));
}

static cl_uint most_sub_groups(cl_device_id device) {
    uint64_t sizes[MOST_LIST_ITEMS] = {1};
    uint64_t smallest = UINT64_MAX;
    const size_t count = list_of(device, "sub_group_sizes", sizes);
    for (size_t i = 0; i < (count ? count : 1); i++)
        smallest = sizes[i] && sizes[i] < smallest ? sizes[i] : smallest;
    return icd_device_number(device, "sub_groups")
               ? (cl_uint)(icd_device_number(device, "max_work_group_size") / smallest)
               : 0;
}

static cl_int answer_of_version_3(cl_device_id device, cl_device_info name, icd_query query) {
    static const cl_name_version languages[] = {{CL_MAKE_VERSION(1, 0, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}};
    const cl_device_atomic_capabilities atomics =
        CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
        CL_DEVICE_ATOMIC_SCOPE_DEVICE;
    const uint64_t warp = icd_device_number(device, "warp_size");
    switch (name) {
    case CL_DEVICE_NUMERIC_VERSION:
        return ICD_ANSWER(query, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return answer_names(query, icd_device_text(device, "opencl.extensions"),
                            CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return icd_answer(query, languages, sizeof languages);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return answer_features(device, query);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return ICD_ANSWER(query, cl_device_atomic_capabilities, atomics);
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
        return ICD_ANSWER(query, cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return ICD_ANSWER(query, cl_uint, most_sub_groups(device));
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ICD_ANSWER(query, size_t,
                          warp ? warp
                               : icd_device_number(device, "opencl.native_vector_width_float"));
    /* The specification's form for a driver that has passed no version of the tests. */
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        return icd_answer_text(query, "v0000-01-01-00");
    default:
        return icd_answer_for_vendor(device, name, query);
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *answer,
                       size_t *size) {
    const icd_query query = {capacity, answer, size};
    if (!icd_is(device, ICD_DEVICE))
        return CL_INVALID_DEVICE;
    if (name == CL_DEVICE_PLATFORM)
        return ICD_ANSWER(query, cl_platform_id, device->platform);
    for (size_t i = 0; i < ICD_COUNT(absent); i++) {
        if (absent[i].name == name)
            return icd_answer(query, &(uint64_t){0}, absent[i].size);
    }
    for (size_t i = 0; i < ICD_COUNT(described); i++) {
        if (described[i].name == name)
            return answer_described(device, &described[i], query);
    }
    return answer_of_version_3(device, name, query);
}
