/* A runtime over a stand-in backend, whose compiler and driver count what they are asked to do.
 *
 * cuda:0 and cuda:1 are sm_90, and cuda:2 is sm_80 without fp64. vulkan:0 runs only GLSL.
 * The compiler makes a kernel of each "void NAME(", with a parameter for each "int" (a value) and
 * each "*" (memory) between the parentheses. It rejects a source that says "mistake". */
#ifndef TEST_PROGRAM_FIXTURE_H
#define TEST_PROGRAM_FIXTURE_H

#include "core/program/kernel.h"
#include "tests/support/test.h"

#include <limits.h>

typedef struct stand_in {
    _Atomic int builds, loads, unloads, functions, contexts;
    _Atomic int loads_to_refuse;
    yoke_status build_status; /* What the compiler answers instead of building. */
    bool in_driver;
    size_t code_size;
    int warning_count;
    char warning[1024]; /* The last one: "code: message". */
} stand_in;

extern stand_in driver;
extern yoke_runtime *runtime;
extern char folder[PATH_MAX / 2]; /* Empty at first; the cache is its "cache". */

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* Closes the runtime and opens another, as a new process would. */
yoke_status restart(uint32_t flags);

yoke_device *device(const char *id);

/* A path inside the folder, valid for the next few calls. */
const char *path_of(const char *name);
const char *write_file(const char *name, const char *text);

/* Built for cuda:0 if the options name no devices and are not deferred. */
yoke_program *program_of(const char *source, yoke_program_options options);
yoke_kernel *kernel_of(const char *source, yoke_language language, const char *name);
yoke_build_origin origin_of(yoke_program *program);

#endif
