#include "backends/host/compiler.h"

#include "backends/host/entry.h"
#include "core/base/error.h"

#include <string.h>

static bool is_plain_name(const char *text, size_t size) {
    return size && strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-._") >= size;
}

/* A target may come from a file, so its words are checked before LLVM sees them. */
static yoke_status describe_hardware(const yk_build *build, yk_hardware *machine) {
    (void)build;
    const char *name = machine->processor;
    if (name && (!is_plain_name(name, strlen(name)) || strcmp(name, "native") == 0))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "\"%s\" is not a CPU, such as x86-64-v3", name);
    for (const char *features = machine->features; features && *features;) {
        const size_t size = strcspn(features, ",");
        if (*features != '+' || !is_plain_name(features + 1, size - 1))
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "the CPU's features are not a list such as +avx2,+fma");
        features += size + (features[size] == ',');
    }
    machine->dialect = YK_DIALECT_HOST;
    machine->sub_group_size = YK_HOST_SUB_GROUP_SIZE;
    return YOKE_SUCCESS;
}

static bool accepts(const yoke_target *target, yoke_language language) {
    (void)target;
    return language == YOKE_LANGUAGE_OPENCL_C || language == YOKE_LANGUAGE_FUNCTION;
}

const yk_compiler yk_host_compiler = {.accepts = accepts, .machine = describe_hardware};
