/* Makes each kernel of `yoke bench` a little wrong, most of them at a single index. */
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
};

/* The linker gives these their names. */
yoke_status real_create(yoke_runtime *runtime, const void *source,
                        const yoke_program_options *options,
                        yoke_program **program) __asm__("__real_yoke_program_create");
yoke_status wrong_create(yoke_runtime *runtime, const void *source,
                         const yoke_program_options *options,
                         yoke_program **program) __asm__("__wrap_yoke_program_create");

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
    if (!strstr(source, "kernel void nbody"))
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
