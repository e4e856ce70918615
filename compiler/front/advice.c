/* What to do about the errors that people make who come from C or CUDA. */
#include "compiler/front/front.h"

#include <regex.h>

static const struct {
    const char *pattern; /* Of Clang's log, which quotes the source's lines. */
    const char *advice;
} mistakes[] = {
    {"error: unknown type name[^\n]*\n[^ ;(\n]*\\.cl\n",
     "the source is a file's name, not its text; read a file with yoke_program_create_from_file"},
    {"error: [^\n]*'(__global__|__device__|__shared__|threadIdx|blockIdx|blockDim)'",
     "this looks like CUDA. In OpenCL C write `kernel void f(global float *x)` and "
     "get_global_id(0); to keep it, give the program the language cuda"},
    {"error: '(math|stdio|stdlib|stdint|stdbool|string|float|limits)\\.h' file not found",
     "OpenCL C has no C library; remove the #include, as sqrt, printf, uint and the like are built "
     "in"},
    {"error: [^\n]*'(a?sin|a?cos|a?tan|atan2|tanh|sqrt|exp|log|pow|fabs|fmin|fmax|floor|ceil)f'",
     "OpenCL C's functions take any type under one name; drop the f, as in sqrt(x)"},
    {"error: [^\n]*'u?int(8|16|32|64)_t'",
     "OpenCL C's integers have fixed sizes: char, short, int and long, and uchar to ulong"},
    {"error: pointer arguments to kernel functions must reside",
     "declare a buffer's parameter as `global float *x`"},
};

static bool matches(const char *log, const char *pattern) {
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB))
        return false;
    const bool found = regexec(&expression, log, 0, NULL, 0) == 0;
    regfree(&expression);
    return found;
}

const char *cc_with_advice(const char *log) {
    for (size_t i = 0; i < YK_COUNT(mistakes); i++) {
        if (matches(log, mistakes[i].pattern))
            return cc_format("%snote: %s\n", log, mistakes[i].advice);
    }
    return log;
}
