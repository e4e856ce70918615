/* The OpenCL drivers that are registered with the system's loader. */
#ifndef YK_ICD_LIST_H
#define YK_ICD_LIST_H

#include <yoke/types.h>

#define YK_OWN_OPENCL_DRIVER "libyoke-opencl.so"

/* The libraries of all but Yoke's own driver, each followed by a colon; the caller frees the text.
 * They are those of YOKE_OPENCL_DRIVERS, or else those that the loaders' variables and folders
 * name.
 * `*through_loader` tells whether the loader may be asked instead: it would find just these. */
yoke_status yk_list_opencl_drivers(char **libraries, bool *through_loader);

#endif
