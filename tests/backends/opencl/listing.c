/* Listing OpenCL devices, on platforms that this test makes up. */
#include "backends/opencl/log.h"
#include "core/device/target.h"
#include "tests/backends/opencl/rig.h"

#include <stdlib.h>

typedef struct answer {
    cl_device_info query;
    const void *bytes;
    size_t size;
} answer;

#define NUMBER(query, value)                                                                       \
    { query, &(const cl_uint){value}, sizeof(cl_uint) }
#define TEXT(query, text)                                                                          \
    { query, text, sizeof(text) }

/* Each has one GPU, which answers only these queries, or else `error`. */
typedef struct platform {
    const char *version;
    const answer *answers;
    cl_int error;
} platform;

static platform platforms[2];
static cl_uint platform_count;
static int contexts_made;

static cl_int reply(const void *bytes, size_t size, size_t capacity, void *to, size_t *given) {
    if (to && capacity < size)
        return CL_INVALID_VALUE;
    if (to)
        memcpy(to, bytes, size);
    if (given)
        *given = size;
    return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *ids, cl_uint *count) {
    for (cl_uint i = 0; i < platform_count && i < capacity; i++)
        ids[i] = (cl_platform_id)&platforms[i];
    *count = platform_count;
    return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int get_platform_info(cl_platform_id id, cl_platform_info query, size_t capacity,
                                void *to, size_t *size) {
    const char *text = query == CL_PLATFORM_VERSION ? ((platform *)id)->version : "Made up";
    return reply(text, strlen(text) + 1, capacity, to, size);
}

static cl_int get_devices(cl_platform_id id, cl_device_type type, cl_uint capacity,
                          cl_device_id *ids, cl_uint *count) {
    (void)type;
    if (capacity)
        ids[0] = (cl_device_id)id;
    if (count)
        *count = 1;
    return ((platform *)id)->error;
}

static cl_int get_device_info(cl_device_id id, cl_device_info query, size_t capacity, void *to,
                              size_t *size) {
    static const cl_device_type gpu = CL_DEVICE_TYPE_GPU;
    if (query == CL_DEVICE_TYPE)
        return reply(&gpu, sizeof gpu, capacity, to, size);
    for (const answer *next = ((platform *)id)->answers; next && next->bytes; next++)
        if (next->query == query)
            return reply(next->bytes, next->size, capacity, to, size);
    return CL_INVALID_VALUE;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *ids,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *error) {
    (void)properties, (void)count, (void)ids, (void)notify, (void)data;
    contexts_made++;
    *error = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static void play(cl_uint count, platform first, platform second) {
    platform_count = count;
    platforms[0] = first;
    platforms[1] = second;
    contexts_made = 0;
    yk_cl.clGetPlatformIDs = get_platforms;
    yk_cl.clGetPlatformInfo = get_platform_info;
    yk_cl.clGetDeviceIDs = get_devices;
    yk_cl.clGetDeviceInfo = get_device_info;
    yk_cl.clCreateContext = create_context;
}

static yoke_device *the_device(const opencl_rig *rig) {
    yoke_device *device = NULL;
    size_t count = 0;
    assert_ok(yoke_select(rig->runtime, "opencl:*", &device, 1, &count));
    assert_int_equal(count, 1);
    return device;
}

static const yoke_device_properties *describe(const opencl_rig *rig, const answer *answers) {
    play(1, (platform){"OpenCL 1.2 x", answers, 0}, (platform){0});
    return yoke_device_get_properties(the_device(rig));
}

static bool warns(const yoke_device_properties *properties, const char *code) {
    for (size_t i = 0; i < properties->warning_count; i++)
        if (!strcmp(properties->warnings[i].code, code))
            return true;
    return false;
}

static void expect_an_empty_list(const opencl_rig *rig) {
    size_t count = 0;
    assert_ok(yoke_backend_check(rig->runtime, YOKE_BACKEND_OPENCL));
    assert_fails(yoke_select(rig->runtime, "opencl:*", NULL, 0, &count), YOKE_ERROR_NOT_FOUND,
                 "opencl");
}

static void no_platform_is_an_empty_list(void **state) {
    play(0, (platform){0}, (platform){0});
    expect_an_empty_list(*state);
}

static void no_device_is_an_empty_list(void **state) {
    play(1, (platform){"OpenCL 3.0 x", NULL, CL_DEVICE_NOT_FOUND}, (platform){0});
    expect_an_empty_list(*state);
}

static void a_broken_platform_hides_no_other(void **state) {
    play(2, (platform){"OpenCL 3.0 x", NULL, CL_OUT_OF_RESOURCES},
         (platform){"OpenCL 3.0 y", NULL, 0});
    the_device(*state);
}

static void a_platform_that_is_too_old_is_the_reason(void **state) {
    const opencl_rig *rig = *state;
    play(1, (platform){"OpenCL 1.1 x", NULL, 0}, (platform){0});
    assert_fails(yoke_backend_check(rig->runtime, YOKE_BACKEND_OPENCL), YOKE_ERROR_UNAVAILABLE,
                 "older than OpenCL 1.2");
}

static void listing_creates_no_context(void **state) {
    describe(*state, NULL);
    assert_int_equal(contexts_made, 0);
    yoke_native native = {.size = sizeof native};
    assert_fails(yoke_device_native(the_device(*state), &native), YOKE_ERROR_UNAVAILABLE,
                 "CL_DEVICE_NOT_AVAILABLE");
    assert_int_equal(contexts_made, 1);
}

static void what_the_driver_does_not_give_is_absent(void **state) {
    const yoke_device_properties *properties = describe(*state, NULL);
    assert_int_equal(properties->sub_group_size_count, 0);
    assert_null(properties->pci_address);
    assert_true(warns(properties, "no_pci_address"));
    assert_false(properties->portable_kernels);
    assert_false(yoke_target_has(yoke_device_target(the_device(*state)), "opencl.max_samplers"));
}

static void alignment_of_4096_bits_is_512_bytes(void **state) {
    const answer answers[] = {NUMBER(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 4096), {0}};
    assert_int_equal(describe(*state, answers)->mem_base_addr_align, 512);
    uint64_t bits = 0;
    assert_ok(yoke_target_get_integer(yoke_device_target(the_device(*state)),
                                      "opencl.mem_base_addr_align", &bits));
    assert_int_equal(bits, 4096);
}

static void amd_gives_an_unsigned_bus_and_its_wavefront(void **state) {
    static const struct {
        cl_uint type;
        cl_uchar bytes[20];
    } topology = {1, {[17] = 0xC1, [18] = 2, [19] = 1}};
    const answer answers[] = {TEXT(CL_DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
                              TEXT(CL_DEVICE_NAME, "gfx90a"),
                              TEXT(0x4038, "Instinct"),
                              {0x4037, &topology, sizeof topology},
                              NUMBER(0x4043, 64),
                              {0}};
    const yoke_device_properties *properties = describe(*state, answers);
    assert_string_equal(properties->name, "Instinct");
    assert_int_equal(properties->sub_group_sizes[0], 64);
    const char *address = properties->pci_address;
    if (!address)
        assert_ok(yoke_target_get_string(yoke_device_target(the_device(*state)), "pci_bus_address",
                                         &address));
    assert_contains(address, "c1:02.1");
}

static void nvidia_gives_its_slot_and_warp(void **state) {
    const answer answers[] = {TEXT(CL_DEVICE_EXTENSIONS, "a cl_nv_device_attribute_query b"),
                              NUMBER(0x4008, 0x3B),
                              NUMBER(0x4009, 6 << 3 | 2),
                              NUMBER(0x400A, 0x10000),
                              NUMBER(CL_DEVICE_WARP_SIZE_NV, 32),
                              {0}};
    const yoke_device_properties *properties = describe(*state, answers);
    assert_string_equal(properties->pci_address, "10000:3b:06.2");
    assert_int_equal(properties->sub_group_sizes[0], 32);
    assert_false(properties->sub_groups);
}

static void khronos_and_intel_extensions_are_read(void **state) {
    static const cl_device_pci_bus_info_khr place = {1, 0x4D, 0, 0};
    static const size_t sizes[] = {16, 32};
    const answer answers[] = {TEXT(CL_DEVICE_EXTENSIONS,
                                   "cl_khr_pci_bus_info cl_khr_device_uuid cl_intel_subgroups "
                                   "cl_intel_required_subgroup_size cl_khr_int64_base_atomics_not"),
                              {CL_DEVICE_PCI_BUS_INFO_KHR, &place, sizeof place},
                              {CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizes, sizeof sizes},
                              {CL_DEVICE_UUID_KHR, "0123456789abcdef", CL_UUID_SIZE_KHR},
                              {0}};
    const yoke_device_properties *properties = describe(*state, answers);
    assert_string_equal(properties->pci_address, "0001:4d:00.0");
    assert_string_equal(properties->uuid, "30313233-3435-3637-3839-616263646566");
    assert_int_equal(properties->sub_group_size_count, 2);
    assert_int_equal(properties->sub_group_sizes[1], 32);
    assert_true(properties->sub_groups);
    assert_false(yk_target_boolean(yoke_device_target(the_device(*state)), "int64_atomics"));
}

static void a_wrong_vendor_id_is_corrected_with_a_warning(void **state) {
    const answer answers[] = {
        TEXT(CL_DEVICE_VENDOR, "AuthenticAMD"), NUMBER(CL_DEVICE_VENDOR_ID, 0x8086), {0}};
    const yoke_device_properties *properties = describe(*state, answers);
    assert_int_equal(properties->vendor, YOKE_VENDOR_AMD);
    assert_true(warns(properties, "vendor_corrected"));
}

static void a_log_that_ignores_line_directives_is_relocated(void **state) {
    (void)state;
    char *log = strdup("<kernel>:1:2: a\n<kernel>:4:1: b\n<kernel>:6:9: c <kernel>:8:1");
    assert_ok(yk_opencl_relocate_log("x\n#line 1 \"my file.cl\"\n\n\n#line 7 \"b.h\"\n\n#line 30\n",
                                     &log));
    assert_string_equal(log, "<kernel>:1:2: a\nmy file.cl:2:1: b\nb.h:7:9: c b.h:30:1");
    free(log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_that_ignores_line_directives_is_relocated),
        RIG_TEST(no_platform_is_an_empty_list),
        RIG_TEST(no_device_is_an_empty_list),
        RIG_TEST(a_broken_platform_hides_no_other),
        RIG_TEST(a_platform_that_is_too_old_is_the_reason),
        RIG_TEST(listing_creates_no_context),
        RIG_TEST(what_the_driver_does_not_give_is_absent),
        RIG_TEST(alignment_of_4096_bits_is_512_bytes),
        RIG_TEST(amd_gives_an_unsigned_bus_and_its_wavefront),
        RIG_TEST(nvidia_gives_its_slot_and_warp),
        RIG_TEST(khronos_and_intel_extensions_are_read),
        RIG_TEST(a_wrong_vendor_id_is_corrected_with_a_warning),
    };
    if (yk_opencl_load_driver()) {
        printf("# skipped: %s\n", yoke_last_error());
        return 77;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
