/* Stands between `yoke bench` and the library, and plants the fault that FAULT names:
 *   wrong   each kernel is a little wrong, most of them at a single index
 *   noise   the clock runs unevenly
 *   fading  timed commands take longer after half a second of the burn-in
 */
#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/yoke.h>

static const char *const mistakes[][2] = {
    {"out[i] = expression;", "out[i] = expression + (i == 777);"},
    {"out[i] = (float)total;", "out[i] = (float)total + (i == 99);"},
    {"counter[0] += 1;", "counter[0] += counter[0] == 2 ? 2 : 1;"},
    {"next[i] = value;", "next[i] = x == 9 && y == 3 ? now[i] : value;"},
    {"x += strength * dx;", "x += (i == 200 ? 2 : 1) * strength * dx;"},
    {"(words)] += 1;", "(words)] += words[0] == 2 ? 2 : 1;"},
    {"place[0] = line;", "place[0] = line ^ (place[0] == 0);"},
    /* One bit, once: the next pass leaves no trace of it. */
    {"place, passes + 1);", "place, passes + 1) ^ (uint)(place == 9 && passes == 4);"},
    {"= (type)(seed + 3 * j) / 1024;",
     "= (type)(seed + 3 * j) / 1024 + (get_global_id(0) == 300) * 1e-6f;"},
};

/* The linker gives these their names. */
yoke_status real_create(yoke_runtime *runtime, const void *source,
                        const yoke_program_options *options,
                        yoke_program **program) __asm__("__real_yoke_program_create");
yoke_status wrong_create(yoke_runtime *runtime, const void *source,
                         const yoke_program_options *options,
                         yoke_program **program) __asm__("__wrap_yoke_program_create");
double real_time(yoke_runtime *runtime) __asm__("__real_yoke_time");
double uneven_time(yoke_runtime *runtime) __asm__("__wrap_yoke_time");
yoke_status real_duration(yoke_event *event, double *seconds) __asm__("__real_yoke_event_duration");
yoke_status fading_duration(yoke_event *event,
                            double *seconds) __asm__("__wrap_yoke_event_duration");

static bool fault_is(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

/* Each interval is up to 20% too long, by a fixed sequence. */
double uneven_time(yoke_runtime *runtime) {
    static double last_real;
    static double last_given;
    static unsigned calls;
    const double now = real_time(runtime);
    last_given += (now - last_real) * (1 + 0.02 * (calls++ * 7 % 11));
    last_real = now;
    return fault_is("noise") ? last_given : now;
}

static uint64_t burn_ns;

/* The burn-in's clock moves only when it is read, so every machine gets through as many rounds. */
uint64_t stepped_now_ns(void);
uint64_t stepped_now_ns(void) {
    return burn_ns += 9000000;
}

yoke_status fading_duration(yoke_event *event, double *seconds) {
    YK_TRY(real_duration(event, seconds));
    if (fault_is("fading") && burn_ns > 500000000)
        *seconds *= 2;
    return YOKE_SUCCESS;
}

static char *replace(char *text, const char *right, const char *wrong) {
    const char *place = text ? strstr(text, right) : NULL;
    char *changed = NULL;
    if (place &&
        asprintf(&changed, "%.*s%s%s", (int)(place - text), text, wrong, place + strlen(right)) < 0)
        changed = NULL;
    free(text);
    return changed;
}

yoke_status wrong_create(yoke_runtime *runtime, const void *source,
                         const yoke_program_options *options, yoke_program **program) {
    if (!fault_is("wrong") || !strstr(source, "kernel void nbody"))
        return real_create(runtime, source, options, program);
    char *text = strdup(source);
    for (size_t i = 0; i < YK_COUNT(mistakes); i++)
        text = replace(text, mistakes[i][0], mistakes[i][1]);
    const yoke_status status =
        text ? real_create(runtime, text, options, program)
             : yoke_fail(YOKE_ERROR_ARGUMENT, "the kernels have changed; update the mistakes");
    free(text);
    return status;
}
