/* What NVRTC and hipRTC share, written once over a table of their calls. */
#ifndef YK_RTC_H
#define YK_RTC_H

#include "core/compiler.h"

/* The two libraries' functions differ only in their handle and result types. 0 is success. */
typedef struct yk_rtc {
    const char *name; /* "NVRTC" or "hipRTC". */
    int (*version)(int *major, int *minor);
    const char *(*error_string)(int result);
    int (*create)(void **program, const char *text, const char *name);
    int (*compile)(void *program, int option_count, const char **options);
    int (*log_size)(void *program, size_t *size);
    int (*log)(void *program, char *log);
    int (*code_size)(void *program, size_t *size); /* Of the cubin or the code object. */
    int (*code)(void *program, char *code);
    void (*destroy)(void *program);
} yk_rtc;

/* Compiles any text, and sets the image's bytes, log and compiler_version. A rejected text is
 * YOKE_ERROR_BUILD with the log. For native languages. */
yoke_status yk_rtc_compile(const yk_rtc *rtc, const char *text, const char *name,
                           const char *const *options, size_t option_count, yk_image *image);

/* Builds OpenCL C, with its signatures. The prelude is CUDA's or HIP's by the target's backend, and
 * the sub-group size is the first of the target's. `options` name the architecture and say what
 * the source's math option means to this compiler; the language's own options are added. */
yoke_status yk_rtc_build_opencl_c(const yk_rtc *rtc, const yk_build *build,
                                  const char *const *options, size_t option_count, yk_image *image);

#endif
