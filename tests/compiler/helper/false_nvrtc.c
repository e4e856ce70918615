/* NVRTC of release MAJOR.0, which knows the GPUs in CAPABILITIES. Every compilation fails, with the
 * first option as its log. */
#include <stdio.h>
#include <string.h>

static const int capabilities[] = {CAPABILITIES};
static char text[64];

int nvrtcVersion(int *major, int *minor) {
    *major = MAJOR;
    *minor = 0;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count) {
    *count = sizeof capabilities / sizeof *capabilities;
    return 0;
}

int nvrtcGetSupportedArchs(int *all) {
    memcpy(all, capabilities, sizeof capabilities);
    return 0;
}

int nvrtcCompileProgram(void *program, int count, const char *const *options) {
    (void)program;
    snprintf(text, sizeof text, "%s", count ? options[0] : "");
    return 1;
}

int nvrtcGetProgramLogSize(void *program, size_t *size) {
    (void)program;
    *size = sizeof text;
    return 0;
}

int nvrtcGetProgramLog(void *program, char *log) {
    (void)program;
    memcpy(log, text, sizeof text);
    return 0;
}

const char *nvrtcGetErrorString(int result) {
    (void)result;
    return "false NVRTC";
}

int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names) {
    (void)source, (void)name, (void)header_count, (void)headers, (void)header_names;
    *program = text;
    return 0;
}

int nvrtcDestroyProgram(void **program) {
    *program = NULL;
    return 0;
}

/* There is never any code. */
#define CODE_CALLS(kind)                                                                           \
    int nvrtcGet##kind##Size(void *program, size_t *size)                                          \
        __attribute__((alias("nvrtcGetProgramLogSize")));                                          \
    int nvrtcGet##kind(void *program, char *code) __attribute__((alias("nvrtcGetProgramLog")));
CODE_CALLS(CUBIN)
CODE_CALLS(PTX)
