/* The host's properties. */
#ifndef YK_HOST_DESCRIBE_H
#define YK_HOST_DESCRIBE_H

#include "core/device/enumeration.h"

yoke_status yk_host_enumerate(const yk_setting *setting, yk_enumeration *found);

/* What follows from running kernels as host code, which sim devices do too. */
yoke_status yk_host_describe_kernels(yoke_target *target);

yoke_status yk_host_free_memory(yk_context *context, uint64_t *bytes);

#endif
