#include "core/warnings.h"

#include "core/base/environment.h"
#include "core/base/error.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_WARNINGS = 256 };

/* The hashes of those printed, then zeros. It takes no lock, and so is safe across a fork. */
static _Atomic uint64_t printed[MOST_WARNINGS];
static atomic_bool overflowed;

static void print_once(const char *code, const char *message, void *data) {
    (void)data;
    const uint64_t seed = XXH3_64bits(code, strlen(code));
    const uint64_t hash = XXH3_64bits_withSeed(message, strlen(message), seed) | 1;
    for (size_t i = 0; i < MOST_WARNINGS; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&printed[i], &found, hash)) {
            fprintf(stderr, "yoke: warning: %s [%s]\n", message, code);
            return;
        }
        if (found == hash)
            return;
    }
    if (!atomic_exchange(&overflowed, true))
        fprintf(stderr, "yoke: warning: after %d warnings, no more are printed\n", MOST_WARNINGS);
}

yoke_status yk_warnings_set_default(yoke_options *options) {
    bool wanted = true;
    YK_TRY(yk_env_flag(YK_ENV_WARNINGS, &wanted));
    if (wanted && !options->on_warning)
        options->on_warning = print_once;
    return YOKE_SUCCESS;
}
