/* What the library itself reads of a source: its #include lines, its build options, and yoke-cc's
 * answers. */
#include "core/program/source.h"
#include "core/program/protocol.h"
#include "tests/fuzz/fuzz.h"

static void copy(const char *text, const char *build_options) {
    yk_program_source source = {0};
    yk_source_copy(text, &(yoke_program_options){.build_options = build_options}, NULL, &source);
    yk_source_clear(&source);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = fuzz_text(bytes, size);
    /* Made-up #include lines must not reach files outside the folder that the fuzzer runs in. */
    if (!strstr(text, "include") || !strchr(text, '/'))
        copy(text, NULL);
    copy("", text);
    const char *rest = text;
    yk_answer answer;
    yk_answer_read(&rest, &size, &answer);
    yk_image_clear(&answer.image);
    free(text);
    return 0;
}
