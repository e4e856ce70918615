#include "bindings/opencl/device.h"

#include "bindings/opencl/vendors.h"

#include <stdio.h>
#include <string.h>

static uint64_t number_in(const yoke_target *target, const char *property) {
    uint64_t number = 0;
    bool truth = false;
    if (!yoke_target_has(target, property) || !yoke_target_get_integer(target, property, &number))
        return number;
    return !yoke_target_get_boolean(target, property, &truth) && truth;
}

uint64_t icd_device_number(cl_device_id device, const char *property) {
    return number_in(device->target, property);
}

const char *icd_device_text(cl_device_id device, const char *property) {
    const char *text = "";
    if (yoke_target_has(device->target, property))
        yoke_target_get_string(device->target, property, &text);
    return text;
}

static yoke_status narrow_sides(yoke_target *whole, const yoke_device *member) {
    uint64_t sides[3] = {0};
    size_t count = 0;
    const uint64_t *own = yoke_device_get_properties(member)->max_work_item_sizes;
    const yoke_status status = yoke_target_get_list(whole, "max_work_item_sizes", sides, 3, &count);
    for (size_t i = 0; i < 3; i++)
        sides[i] = own[i] < sides[i] ? own[i] : sides[i];
    return status ? status : yoke_target_set_list(whole, "max_work_item_sizes", sides, 3);
}

/* A launch may run on any member, so the whole can do only what each can. */
static yoke_status add_member(yoke_target *whole, const yoke_device *member) {
    static const char *const limits[] = {"global_mem_size",          "max_mem_alloc_size_dev",
                                         "max_constant_buffer_size", "max_work_group_size",
                                         "local_mem_size",           "max_parameter_size"};
    static const char *const abilities[] = {"fp64", "int64_atomics", "sub_groups",
                                            "host_unified_memory"};
    const yoke_target *own = yoke_device_target(member);
    yoke_status status = narrow_sides(whole, member);
    for (size_t i = 0; i < ICD_COUNT(limits) && !status; i++) {
        if (number_in(own, limits[i]) && number_in(own, limits[i]) < number_in(whole, limits[i]))
            status = yoke_target_set_integer(whole, limits[i], number_in(own, limits[i]));
    }
    for (size_t i = 0; i < ICD_COUNT(abilities) && !status; i++) {
        if (!number_in(own, abilities[i]))
            status = yoke_target_set_boolean(whole, abilities[i], false);
    }
    const char *const units = "max_compute_units";
    if (!status)
        status =
            yoke_target_set_integer(whole, units, number_in(whole, units) + number_in(own, units));
    return status;
}

static yoke_status join_members(cl_device_id device) {
    static const char *const of_one[] = {"pci_address", "uuid"};
    char name[256];
    snprintf(name, sizeof name, "%s and %zu more", icd_device_text(device, "name"),
             device->member_count - 1);
    yoke_status status = yoke_target_set_string(device->target, "name", name);
    for (size_t i = 0; i < ICD_COUNT(of_one) && !status; i++)
        status = yoke_target_unset(device->target, of_one[i]);
    for (size_t i = 1; i < device->member_count && !status; i++)
        status = add_member(device->target, device->members[i]);
    return status;
}

static yoke_status describe(cl_device_id device) {
    yoke_status status = yoke_target_copy(yoke_device_target(device->members[0]), &device->target);
    if (!status && device->member_count > 1)
        status = join_members(device);
    if (!status)
        status = yoke_target_describe_as_opencl(device->target);
    if (!status)
        status = icd_describe_vendor(device);
    size_t count = 0;
    if (!status)
        status = yoke_target_get_list(device->target, "max_work_item_sizes", device->largest_sides,
                                      3, &count);
    device->largest_buffer = status ? 0 : icd_device_number(device, "opencl.max_mem_alloc_size");
    device->is_host = device->member_count == 1 &&
                      yoke_device_get_properties(device->members[0])->backend == YOKE_BACKEND_HOST;
    return status;
}

static void destroy(void *object) {
    yoke_target_release(((cl_device_id)object)->target);
}

static yoke_status create(cl_platform_id platform, yoke_device *const *members, size_t count,
                          cl_device_id *made) {
    const size_t size = count * sizeof(yoke_device *);
    cl_device_id device = icd_create(ICD_DEVICE, sizeof *device + size, destroy);
    if (!device)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory");
    device->platform = platform;
    device->member_count = count;
    memcpy((void *)device->members, (const void *)members, size);
    const yoke_status status = describe(device);
    *made = icd_deliver(device, status ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS, NULL);
    return status;
}

yoke_status icd_device_obtain(cl_platform_id platform, yoke_device *const *members, size_t count,
                              cl_device_id *device) {
    pthread_mutex_lock(&platform->lock);
    cl_device_id _Atomic *place = &platform->devices;
    while ((*device = *place) && ((*device)->member_count != count ||
                                  memcmp((const void *)(*device)->members, (const void *)members,
                                         count * sizeof(yoke_device *)) != 0))
        place = &(*device)->next;
    const yoke_status status = *device ? YOKE_SUCCESS : create(platform, members, count, device);
    *place = *device;
    pthread_mutex_unlock(&platform->lock);
    return status;
}

cl_int clRetainDevice(cl_device_id device) {
    return icd_is(device, ICD_DEVICE) ? CL_SUCCESS : CL_INVALID_DEVICE;
}

cl_int clReleaseDevice(cl_device_id device) {
    return clRetainDevice(device);
}
