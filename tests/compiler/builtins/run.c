#include "tests/compiler/builtins/run.h"

#include <stdlib.h>

void append(char **text, const char *format, ...) {
    char *added = NULL, *whole = NULL;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&added, format, arguments) >= 0);
    va_end(arguments);
    assert_true(asprintf(&whole, "%s%s", *text ? *text : "", added) >= 0);
    free(added);
    free(*text);
    *text = whole;
}

void *run_program(yoke_program *program, yoke_range range, const void *in, size_t in_size,
                  size_t out_size) {
    return trial_run(trial_queues[0], program, &(trial){"run", range, in, in_size, out_size, 0});
}

void *run_source(const char *source, yoke_range range, const void *in, size_t in_size,
                 size_t out_size) {
    yoke_program *program = trial_program(source, NULL);
    void *out = run_program(program, range, in, in_size, out_size);
    yoke_program_release(program);
    return out;
}

bool keeps_subnormals(void) {
    return trial_properties(trial_queues[0])->backend != YOKE_BACKEND_VULKAN;
}
