/* For the compilers that get OpenCL C as C++: the host's, NVRTC and hipRTC. */
#ifndef YK_TRANSLATE_H
#define YK_TRANSLATE_H

#include "core/language/prelude.h"

/* The whole text to compile, from malloc. It includes no file. If it is `loose`, nothing that a
 * pointer may point to is const, and pointers convert to other types. */
yoke_status yk_unit_to_cxx(const yk_unit *unit, const yoke_target *target, yk_platform platform,
                           bool loose, char **text);

/* C only warns of a pointer that loses its const or changes its type, so real kernels have them,
 * and C++ rejects those. Whether the log is worth a second, loose try. */
bool yk_log_blames_pointer(const char *log);

/* Whether the math option or a pragma forbids contraction. */
bool yk_unit_forbids_contraction(const yk_unit *unit);

/* Reads the signatures out of the compiled image, which is an ELF file. A host kernel that needs
 * stacks gets a `convention` of 1. */
yoke_status yk_unit_reflect(const yk_unit *unit, const yoke_target *target, yk_image *image);

/* Fails with YOKE_ERROR_BUILD and the compiler's log, put in the user's terms. */
yoke_status yk_unit_fail(const yk_unit *unit, const char *log);

/* Closes a stream of open_memstream. After a failure the text is freed, and NULL. */
yoke_status yk_text_close(FILE *out, char **text);

#endif
