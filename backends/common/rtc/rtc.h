/* What NVRTC and hipRTC share, written once over a table of their calls. */
#ifndef YK_RTC_H
#define YK_RTC_H

#include "core/compiler.h"

#include <pthread.h>

/* The two libraries' functions differ only in their handle and result types. 0 is success. */
typedef struct yk_rtc {
    char name[64];    /* With its version, such as "NVRTC 13.0". */
    const char *path; /* Of the library. */
    int (*version)(int *major, int *minor);
    const char *(*error_string)(int result);
    int (*create)(void **program, const char *text, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int option_count, const char *const *options);
    int (*log_size)(void *program, size_t *size);
    int (*log)(void *program, char *log);
    int (*code_size)(void *program, size_t *size);
    int (*code)(void *program, char *code);
    int (*destroy)(void **program);
    /* NULL before NVRTC 12.8. Compiling stops once the callback gives 1. */
    int (*set_flow)(void *program, int (*callback)(void *data, void *unused), void *data);
    pthread_mutex_t *turn; /* Held around each build, if the compiler can do only one at a time. */
} yk_rtc;

/* Finds the calls in an open library. `prefix` starts their names, and `code` says which output is
 * taken: "CUBIN", "PTX" or "Code". False if one is missing. */
bool yk_rtc_bind(yk_rtc *rtc, void *library, const char *prefix, const char *code);

/* Compiles any text, and sets the image's bytes, log and compiler_version. A rejected text is
 * YOKE_ERROR_BUILD with the log and the compiler's name. */
yoke_status yk_rtc_compile(const yk_rtc *rtc, const char *text, const char *const *options,
                           size_t option_count, yk_image *image);

/* Replaces the text that yoke-cc printed with its code. */
yoke_status yk_rtc_finish(const yk_rtc *rtc, const char *const *options, size_t option_count,
                          yk_image *image);

#endif
