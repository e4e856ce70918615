/* The token pass, for every kind of compiler. */
#include "core/device/target.h"
#include "core/language/translate.h"
#include "core/language/unit.h"
#include "tests/fuzz/fuzz.h"

static void translate(const yk_unit *unit, bool capable) {
    yoke_target *target = NULL;
    fuzz_require(!yk_target_create(&target));
    yk_target_set_boolean(target, "fp64", capable);
    yk_target_set_boolean(target, "sub_groups", capable);
    yk_target_set_list(target, "sub_group_sizes", (const uint64_t[]){32}, 1);
    yk_opencl_text opencl = {0};
    yk_unit_to_opencl(unit, target, capable, &opencl);
    yk_opencl_text_clear(&opencl);
    char *text = NULL;
    if (!yk_unit_to_cxx(unit, target, capable ? YK_PLATFORM_CUDA : YK_PLATFORM_HOST, false, &text))
        free(text);
    yoke_target_release(target);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    /* Made-up #include lines must not reach files outside the folder that the fuzzer runs in. */
    if (memmem(bytes, size, "include", 7) && memchr(bytes, '/', size))
        return 0;
    char *text = fuzz_text(bytes, size);
    const yk_source source = {.name = "fuzzed.cl", .bytes = text, .size = size};
    yk_unit *unit = NULL;
    if (!yk_unit_create(&source, &unit)) {
        translate(unit, size % 2);
        yk_unit_destroy(unit);
    }
    free(text);
    return 0;
}
