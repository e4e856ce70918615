/* The GLSL compiler and the SPIR-V validator. YOKE_ERROR_UNAVAILABLE means that they are missing.
 */
#ifndef YK_SPIRV_TOOLS_H
#define YK_SPIRV_TOOLS_H

#include "core/compiler.h"

enum { YK_GLSL_MAX_BYTES = 1 << 20 };

/* Checks a module against Vulkan's rules, or else against those that hold everywhere. */
yoke_status yk_spirv_validate(const uint32_t *words, size_t count, bool vulkan);

/* Sets the image's bytes, log and compiler version. */
yoke_status yk_glsl_compile(const yk_source *source, yk_image *image);

/* The same for yoke-cc's text, whose expressions are short whatever its size. */
yoke_status yk_glsl_compile_generated(const yk_source *source, yk_image *image);

/* The same for a source that is SPIR-V already. It needs no tool. */
yoke_status yk_spirv_take_source(const yk_source *source, yk_image *image);

#endif
