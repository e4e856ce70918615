/* The compiler of host and sim devices, which is yoke-cc alone. */
#ifndef YK_HOST_COMPILER_H
#define YK_HOST_COMPILER_H

#include "core/compiler.h"

/* It builds for the target's device_name and device_features, and never for "native". */
extern const yk_compiler yk_host_compiler;

/* Sets the target's arch, triple, device_name and device_features to this machine's CPU, without
 * starting a compiler. On x86-64 the name is a level, such as x86-64-v3. */
void yk_host_describe_cpu(yoke_target *target);

#endif
