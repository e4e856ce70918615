/* The files that a CUDA, HIP or GLSL source may include, as part of its cache key. */
#ifndef YK_INCLUDES_H
#define YK_INCLUDES_H

#include "core/compiler.h"
#include "core/program/key.h"

/* Adds the contents of every file that an #include line could mean, whatever the conditions around
 * it. A name found in none of the source's folders is the compiler's own. `*complete` becomes false
 * if a macro names a file, or there are too many. */
yoke_status yk_includes_digest(const yk_source *source, yk_key *key, bool *complete);

/* Calls `visit` with the path of each of those files, as it was found. */
yoke_status yk_includes_visit(const yk_source *source,
                              yoke_status (*visit)(const char *path, void *data), void *data);

#endif
