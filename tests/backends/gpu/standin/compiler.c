/* The stand-in NVRTC and hipRTC. The real compiler builds the source, so its diagnostics and its
 * image are real; the system's C++ compiler builds the same text for the CPU, to follow it. */
#include "tests/backends/gpu/standin/cpu_code.h"
#include "tests/backends/gpu/standin/engine.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#ifdef STANDIN_HIP
#include <hip/hiprtc.h>
#define RTC(name) hiprtc##name
#define RTC_CODE hiprtcGetCode
#define RTC_CODE_SIZE hiprtcGetCodeSize
#else
#include <nvrtc.h>
#define RTC(name) nvrtc##name
#define RTC_CODE nvrtcGetCUBIN
#define RTC_CODE_SIZE nvrtcGetCUBINSize
#endif

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

enum { INTERNAL_ERROR = 11 };

typedef struct program {
    RTC(Program) real;
    char *text;
    char *image;
    size_t image_size;
} program;

static void *real_library;

__attribute__((constructor)) static void open_real_library(void) {
    static const char *const files[] = {STANDIN_REAL_COMPILERS};
    for (size_t i = 0; !real_library && i < sizeof files / sizeof *files; i++)
        real_library = dlopen(files[i], RTLD_NOW | RTLD_LOCAL);
    if (!real_library)
        abort();
}

#define TEXT(name) #name
#define REAL(name) ((__typeof__(&(name)))dlsym(real_library, TEXT(name)))

/* Counts the call, and says whether it is to fail. Compiling does not hold the lock. */
static bool fails(const char *call) {
    __attribute__((cleanup(call_end))) const int entered = call_begin(call, NOTHING);
    return entered != 0;
}

RTC(Result) RTC(Version)(int *major, int *minor) {
    return REAL(RTC(Version))(major, minor);
}

const char *RTC(GetErrorString)(RTC(Result) result) {
    return REAL(RTC(GetErrorString))(result);
}

#ifndef STANDIN_HIP
nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
    return REAL(nvrtcGetNumSupportedArchs)(count);
}

nvrtcResult nvrtcGetSupportedArchs(int *capabilities) {
    return REAL(nvrtcGetSupportedArchs)(capabilities);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram handle, size_t *size) {
    return REAL(nvrtcGetPTXSize)(((program *)handle)->real, size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram handle, char *text) {
    return REAL(nvrtcGetPTX)(((program *)handle)->real, text);
}
#endif

/* The headers' lists of strings are const in different places from release to release. */
int create(program **made, const char *text, const char *name, int header_count,
           const char **headers, const char **header_names) __asm__(STANDIN_PREFIX "CreateProgram");
int compile(program *own, int option_count,
            const char **options) __asm__(STANDIN_PREFIX "CompileProgram");

int create(program **made, const char *text, const char *name, int header_count,
           const char **headers, const char **header_names) {
    RTC(Program) real;
    if (fails(STANDIN_PREFIX "CreateProgram") || header_count)
        return INTERNAL_ERROR;
    TRY(REAL(RTC(CreateProgram))(&real, text, name, 0, headers, header_names));
    *made = malloc(sizeof **made);
    if (!*made)
        abort();
    **made = (program){.real = real, .text = strdup(text)};
    return 0;
}

int compile(program *own, int option_count, const char **options) {
    if (fails(STANDIN_PREFIX "CompileProgram"))
        return INTERNAL_ERROR;
    TRY(REAL(RTC(CompileProgram))(own->real, option_count, options));
    TRY(REAL(RTC_CODE_SIZE)(own->real, &own->image_size));
    own->image = malloc(own->image_size);
    TRY(REAL(RTC_CODE)(own->real, own->image));
    return append_cpu_code(own->text, options, option_count, &own->image, &own->image_size)
               ? 0
               : INTERNAL_ERROR;
}

RTC(Result) RTC(GetProgramLogSize)(RTC(Program) handle, size_t *size) {
    return REAL(RTC(GetProgramLogSize))(((program *)handle)->real, size);
}

RTC(Result) RTC(GetProgramLog)(RTC(Program) handle, char *log) {
    return REAL(RTC(GetProgramLog))(((program *)handle)->real, log);
}

RTC(Result) RTC_CODE_SIZE(RTC(Program) handle, size_t *size) {
    *size = ((program *)handle)->image_size;
    return fails(__func__) ? INTERNAL_ERROR : 0;
}

RTC(Result) RTC_CODE(RTC(Program) handle, char *code) {
    memcpy(code, ((program *)handle)->image, ((program *)handle)->image_size);
    return fails(__func__) ? INTERNAL_ERROR : 0;
}

RTC(Result) RTC(DestroyProgram)(RTC(Program) * handle) {
    program *own = (program *)*handle;
    const RTC(Result) result = REAL(RTC(DestroyProgram))(&own->real);
    free(own->text);
    free(own->image);
    free(own);
    *handle = NULL;
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
