/* Describing a device from its driver's numbered attributes. */
#ifndef YK_GPU_ATTRIBUTE_H
#define YK_GPU_ATTRIBUTE_H

#include "backends/common/gpu/driver.h"

typedef enum yk_gpu_form {
    YK_GPU_AMOUNT, /* 0 means that the driver does not know. */
    YK_GPU_NUMBER,
    YK_GPU_KILOHERTZ,
    YK_GPU_FLAG,
    YK_GPU_TRIPLE /* Three attributes with consecutive numbers. */
} yk_gpu_form;

typedef struct yk_gpu_attribute {
    const char *property;
    yk_gpu_form form;
    int number;
} yk_gpu_attribute;

/* An attribute that the driver does not have is left absent. Of two rows for one property, the
 * later wins. Returns the driver's code. */
int yk_gpu_read_attributes(const yk_gpu_driver *driver, int device,
                           const yk_gpu_attribute *attributes, size_t count, yoke_target *target);

/* Sets what is true of every CUDA and HIP device, given its sub-group size and memory. */
void yk_gpu_describe_common(yoke_target *target, size_t memory_size);

#endif
