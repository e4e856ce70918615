#include "backends/common/rtc/rtc.h"

#include "core/base/error.h"
#include "core/device/target.h"
#include "core/language/translate.h"

#include <stdlib.h>

enum { MAX_OPTIONS = 32 };

static yoke_status call_failed(const yk_rtc *rtc, const char *what, int result) {
    return yoke_fail(YOKE_ERROR_DRIVER, "%s cannot %s: %s", rtc->name, what,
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

static yoke_status compile_program(const yk_rtc *rtc, void *program, const char **options,
                                   size_t option_count, yk_image *image) {
    const int result = rtc->compile(program, (int)option_count, options);
    size_t log_size = 0;
    YK_TRY(fetch(rtc, program, false, &image->log, &log_size));
    if (!*image->log) {
        free(image->log);
        image->log = NULL;
    }
    if (result && !image->log)
        return call_failed(rtc, "compile", result);
    if (result)
        return yoke_fail(YOKE_ERROR_BUILD, "%s", image->log);
    char *code = NULL;
    const yoke_status status = fetch(rtc, program, true, &code, &image->size);
    image->bytes = code;
    return status;
}

yoke_status yk_rtc_compile(const yk_rtc *rtc, const char *text, const char *name,
                           const char *const *options, size_t option_count, yk_image *image) {
    int major = 0;
    int minor = 0;
    int result = rtc->version(&major, &minor);
    if (result)
        return call_failed(rtc, "give its version", result);
    if (asprintf(&image->compiler_version, "%s %d.%d", rtc->name, major, minor) < 0) {
        image->compiler_version = NULL;
        return yk_out_of_memory();
    }
    void *program = NULL;
    result = rtc->create(&program, text, name);
    if (result)
        return call_failed(rtc, "make a program", result);
    /* hipRTC's prototype lacks a const; it changes nothing. */
    const yoke_status status =
        compile_program(rtc, program, (const char **)options, option_count, image);
    rtc->destroy(program);
    return status;
}

/* The warnings would be about C++, which the user did not write. */
static size_t add_language_options(const yk_rtc *rtc, const yk_unit *unit, bool hip,
                                   const char **list, size_t count) {
    list[count++] = "-w";
    if (hip) {
        list[count++] = "-std=c++2a";
        list[count++] = "-fsigned-char";
        list[count++] = "-fno-strict-aliasing";
        list[count++] = "-Wno-c++11-narrowing";
        if (yk_unit_forbids_contraction(unit))
            list[count++] = "-ffp-contract=off";
        return count;
    }
    int major = 0;
    int minor = 0;
    rtc->version(&major, &minor);
    list[count++] = "-default-device";
    list[count++] = major >= 12 ? "-std=c++20" : "-std=c++17"; /* For designated initialisers. */
    if (major > 12 || (major == 12 && minor >= 4))
        list[count++] = "-minimal";
    return count;
}

static yoke_status build_once(const yk_rtc *rtc, const yk_build *build, const char *const *options,
                              size_t option_count, bool loose, yk_image *image) {
    const bool hip = yk_target_integer(build->target, "backend") == YOKE_BACKEND_HIP;
    const char *list[MAX_OPTIONS];
    if (option_count > MAX_OPTIONS / 2)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s is given too many options", rtc->name);
    memcpy(list, options, option_count * sizeof *list);
    const size_t count = add_language_options(rtc, build->unit, hip, list, option_count);
    char *text = NULL;
    YK_TRY(yk_unit_to_cxx(build->unit, build->target, hip ? YK_PLATFORM_HIP : YK_PLATFORM_CUDA,
                          loose, &text));
    const yoke_status status = yk_rtc_compile(rtc, text, "program.cu", list, count, image);
    free(text);
    if (status)
        return status == YOKE_ERROR_BUILD ? yk_unit_fail(build->unit, image->log) : status;
    return yk_unit_reflect(build->unit, build->target, image);
}

yoke_status yk_rtc_build_opencl_c(const yk_rtc *rtc, const yk_build *build,
                                  const char *const *options, size_t option_count,
                                  yk_image *image) {
    const yoke_status status = build_once(rtc, build, options, option_count, false, image);
    if (status != YOKE_ERROR_BUILD || !yk_log_blames_pointer(image->log))
        return status;
    yk_image_clear(image);
    return build_once(rtc, build, options, option_count, true, image);
}
