/* The prelude: the C++ text in prelude/ that gives OpenCL C's words their meaning. */
#ifndef YK_PRELUDE_H
#define YK_PRELUDE_H

#include "core/language/outline.h"

#include <xxhash.h>

typedef enum yk_platform { YK_PLATFORM_HOST, YK_PLATFORM_CUDA, YK_PLATFORM_HIP } yk_platform;

/* Chooses the parts whose names the source has, and marks those names as built in. */
void yk_prelude_choose(yk_unit *unit);

bool yk_prelude_has_vectors(const yk_unit *unit);
void yk_prelude_add_swizzles(yk_unit *unit);

/* Writes the chosen parts, up to where the user's text starts. For `loose`, see translate.h. */
void yk_prelude_write(const yk_unit *unit, yk_platform platform, bool loose, FILE *out);

/* Of all its text. */
XXH64_hash_t yk_prelude_hash(void);

/* What OpenCL compilers get instead. */
extern const char yk_opencl_range_text[];
extern const char yk_opencl_atomic_text[];

#endif
