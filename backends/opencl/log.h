/* NVIDIA's compiler ignores #line, and counts the lines of the whole text as those of <kernel>. */
#ifndef YK_OPENCL_LOG_H
#define YK_OPENCL_LOG_H

#include <yoke/types.h>

/* Replaces `*log`, which is from malloc, by one that names the places as the text's #line does. */
yoke_status yk_opencl_relocate_log(const char *text, char **log);

#endif
