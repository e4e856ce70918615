/* Reading an option struct that may come from an older or a newer header. */
#ifndef YK_OPTIONS_H
#define YK_OPTIONS_H

#include <yoke/types.h>

/* Copies `given`, which may be NULL, into the `size` bytes of `options`, with zero for the fields
 * that it lacks. Fields that this library does not know must be zero. */
yoke_status yk_options_read(const void *given, void *options, size_t size, const char *type_name);

#endif
