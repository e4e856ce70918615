#include "core/device/selector.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = fuzz_text(bytes, size);
    yk_selector selector;
    if (!yk_selector_parse(text, &selector)) {
        fuzz_require(selector.term_count > 0);
        yk_selector_clear(&selector);
    }
    free(text);
    return 0;
}
