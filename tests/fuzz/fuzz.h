/* What the libFuzzer targets share. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include <stdlib.h>
#include <string.h>
#include <yoke/yoke.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A copy with a NUL after it, in a block of its own so that reading past it is caught. */
static inline char *fuzz_text(const uint8_t *bytes, size_t size) {
    char *text = calloc(size + 1, 1);
    return size ? memcpy(text, bytes, size) : text;
}

static inline void fuzz_require(bool holds) {
    if (!holds)
        abort();
}

#endif
