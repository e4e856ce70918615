#include "backends/common/rtc/rtc.h"

#include "core/base/cancel.h"
#include "core/base/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool yk_rtc_bind(yk_rtc *rtc, void *library, const char *prefix, const char *code) {
    const struct {
        void *pointer;
        const char *words[3];
    } calls[] = {{&rtc->version, {"Version", "", ""}},
                 {&rtc->error_string, {"GetErrorString", "", ""}},
                 {&rtc->create, {"CreateProgram", "", ""}},
                 {&rtc->compile, {"CompileProgram", "", ""}},
                 {&rtc->log_size, {"GetProgramLogSize", "", ""}},
                 {&rtc->log, {"GetProgramLog", "", ""}},
                 {&rtc->code_size, {"Get", code, "Size"}},
                 {&rtc->code, {"Get", code, ""}},
                 {&rtc->destroy, {"DestroyProgram", "", ""}}};
    for (size_t i = 0; i < YK_COUNT(calls); i++) {
        char name[64];
        const char *const *words = calls[i].words;
        snprintf(name, sizeof name, "%s%s%s%s", prefix, words[0], words[1], words[2]);
        void *address = dlsym(library, name);
        Dl_info owner;
        if (!address || !dladdr(address, &owner))
            return false;
        memcpy(calls[i].pointer, &address, sizeof address);
        rtc->path = owner.dli_fname;
    }
    void *optional = dlsym(library, "nvrtcSetFlowCallback");
    memcpy(&rtc->set_flow, &optional, sizeof optional);
    return true;
}

static yoke_status call_failed(const yk_rtc *rtc, const char *what, int result) {
    return yoke_fail(YOKE_ERROR_DRIVER, "%s (%s) cannot %s: %s", rtc->name, rtc->path, what,
                     rtc->error_string(result));
}

/* Takes the log or the code, with a NUL after it. */
static yoke_status fetch(const yk_rtc *rtc, void *program, bool code, char **bytes, size_t *size) {
    int result = (code ? rtc->code_size : rtc->log_size)(program, size);
    if (!result) {
        *bytes = calloc(*size + 1, 1);
        if (!*bytes)
            return yk_out_of_memory();
        result = *size ? (code ? rtc->code : rtc->log)(program, *bytes) : 0;
    }
    return result ? call_failed(rtc, code ? "give its code" : "give its log", result)
                  : YOKE_SUCCESS;
}

static int is_called_off(void *flag, void *unused) {
    (void)unused;
    return atomic_load((const atomic_bool *)flag);
}

static yoke_status compile_program(const yk_rtc *rtc, void *program, const char *const *options,
                                   size_t option_count, yk_image *image) {
    if (rtc->set_flow && yk_cancel_flag())
        rtc->set_flow(program, is_called_off, (void *)yk_cancel_flag());
    const int result = rtc->compile(program, (int)option_count, options);
    if (result && yk_is_cancelled())
        return yoke_fail(YOKE_ERROR_STATE, "the build was called off");
    size_t log_size = 0;
    YK_TRY(fetch(rtc, program, false, &image->log, &log_size));
    if (!*image->log) {
        free(image->log);
        image->log = NULL;
    }
    if (result && !image->log)
        return call_failed(rtc, "compile", result);
    if (result)
        return yoke_fail(YOKE_ERROR_BUILD, "%s (%s) says:\n%s", rtc->name, rtc->path, image->log);
    char *code = NULL;
    const yoke_status status = fetch(rtc, program, true, &code, &image->size);
    image->bytes = code;
    return status;
}

static yoke_status compile_text(const yk_rtc *rtc, const char *text, const char *const *options,
                                size_t option_count, yk_image *image) {
    void *program = NULL;
    const int result = rtc->create(&program, text, "program.cu", 0, NULL, NULL);
    if (result)
        return call_failed(rtc, "make a program", result);
    const yoke_status status = compile_program(rtc, program, options, option_count, image);
    rtc->destroy(&program);
    return status;
}

yoke_status yk_rtc_compile(const yk_rtc *rtc, const char *text, const char *const *options,
                           size_t option_count, yk_image *image) {
    image->compiler_version = strdup(rtc->name);
    if (!image->compiler_version)
        return yk_out_of_memory();
    if (rtc->turn)
        pthread_mutex_lock(rtc->turn);
    const yoke_status status = compile_text(rtc, text, options, option_count, image);
    if (rtc->turn)
        pthread_mutex_unlock(rtc->turn);
    return status;
}

yoke_status yk_rtc_finish(const yk_rtc *rtc, const char *const *options, size_t option_count,
                          yk_image *image) {
    char *text = yk_image_take_text(image);
    const yoke_status status = yk_rtc_compile(rtc, text, options, option_count, image);
    free(text);
    return status;
}
