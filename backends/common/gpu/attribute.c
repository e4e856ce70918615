#include "backends/common/gpu/attribute.h"

#include "core/device/target.h"

static int read_attribute(const yk_gpu_driver *driver, int device,
                          const yk_gpu_attribute *attribute, yoke_target *target) {
    uint64_t values[3] = {0};
    for (int i = 0; i < (attribute->form == YK_GPU_TRIPLE ? 3 : 1); i++) {
        int value = 0;
        const int code = driver->attribute(device, attribute->number + i, &value);
        if (code)
            return code;
        values[i] = (unsigned)value;
    }
    if (attribute->form == YK_GPU_TRIPLE)
        yk_target_set_list(target, attribute->property, values, 3);
    else if (attribute->form == YK_GPU_FLAG)
        yk_target_set_boolean(target, attribute->property, values[0] != 0);
    else if (values[0] || attribute->form == YK_GPU_NUMBER)
        yk_target_set_integer(target, attribute->property,
                              attribute->form == YK_GPU_KILOHERTZ ? values[0] / 1000 : values[0]);
    return 0;
}

int yk_gpu_read_attributes(const yk_gpu_driver *driver, int device,
                           const yk_gpu_attribute *attributes, size_t count, yoke_target *target) {
    for (size_t i = 0; i < count; i++) {
        const int code = read_attribute(driver, device, &attributes[i], target);
        if (code == YK_GPU_INVALID_VALUE || code == YK_GPU_NOT_SUPPORTED)
            yk_gpu_dismiss(driver, code);
        else if (code)
            return code;
    }
    return 0;
}

void yk_gpu_describe_common(yoke_target *target, size_t memory_size) {
    const uint64_t warp_size = yk_target_integer(target, "warp_size");
    if (warp_size)
        yk_target_set_list(target, "sub_group_sizes", &warp_size, 1);
    yk_target_set_integer(target, "global_mem_size", memory_size);
    yk_target_set_integer(target, "max_mem_alloc_size_dev", memory_size);
    yk_target_set_integer(target, "max_parameter_size", 4096);
    yk_target_set_boolean(target, "device_pointers", true);
}
