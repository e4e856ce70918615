/* Yoke's answers to OpenCL's device queries, from the table in opencl.def. */
#ifndef YK_DEVICE_OPENCL_H
#define YK_DEVICE_OPENCL_H

#include <yoke/target.h>

/* Also sets `extensions` and `max_constant_buffer_size`, where the driver has none. A failure stays
 * in the target, as with the setters. */
void yk_answer_opencl_queries(yoke_target *target);

#endif
