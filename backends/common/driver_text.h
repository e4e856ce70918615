/* OpenCL C that a driver's compiler reads as the user wrote it, because Clang is missing or does
 * not know a vendor's words in it. Yoke then knows only what the driver tells of its kernels. */
#ifndef YK_DRIVER_TEXT_H
#define YK_DRIVER_TEXT_H

#include "core/compiler.h"

/* The text with its defines, and the options for its folders, flags and math. The caller frees
 * both, also after a failure. */
yoke_status yk_driver_text(const yk_build *build, bool exact_division, char **text, char **options);

/* The option for the math mode. `exact_division` says that the compiler can round it correctly. */
const char *yk_driver_math_option(yoke_math math, bool exact_division);

#endif
