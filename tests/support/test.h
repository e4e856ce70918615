/* What every test program includes. */
#ifndef YK_TEST_H
#define YK_TEST_H

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <yoke/yoke.h>

#include <cmocka.h>

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if (call)                                                                                  \
            fail_msg("%s: %s", #call, yoke_last_error());                                          \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" is not in: %s", part, text);                                          \
    } while (0)

/* The call returns this status, with these words in its message. */
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        assert_string_equal(yoke_status_name(call), yoke_status_name(status));                     \
        assert_contains(yoke_last_error(), words);                                                 \
    } while (0)

#define skip_because(...)                                                                          \
    do {                                                                                           \
        printf("# skipped: " __VA_ARGS__);                                                         \
        printf("\n");                                                                              \
        skip();                                                                                    \
    } while (0)

static inline int test_remove_entry(const char *path, const struct stat *status, int kind,
                                    struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static inline int test_remove_folder(const char *path) {
    return nftw(path, test_remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* SplitMix64: the same numbers from the same seed on every machine. */
static inline uint64_t test_random(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

#endif
