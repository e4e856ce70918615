/* Finding and describing OpenCL devices. */
#ifndef YK_OPENCL_DESCRIBE_H
#define YK_OPENCL_DESCRIBE_H

#include "core/device/enumeration.h"

/* Each device is a yk_opencl_device from malloc. */
yoke_status yk_opencl_enumerate(const yk_setting *setting, yk_enumeration *found);

#endif
