/* The interface of libyoke-spirv, which holds shaderc and the validator of SPIRV-Tools.
 *
 * They are megabytes of C++ that distributions often ship only as static libraries, so Yoke links
 * them into a module of its own and opens that on first use. Outputs are from malloc, and a failure
 * without a log means that memory ran out. */
#ifndef YK_SPIRV_PLUGIN_H
#define YK_SPIRV_PLUGIN_H

#include "core/compiler.h"

/* Checks a module against Vulkan's rules, or else against those that hold everywhere. */
YOKE_API bool yoke_spirv_validate(const uint32_t *words, size_t count, bool vulkan, char **log);

/* Compiles a GLSL compute shader, which starts at `text`, for Vulkan 1.2. */
YOKE_API bool yoke_spirv_compile(const yk_source *source, const char *text, size_t length,
                                 yk_image *image);

#endif
