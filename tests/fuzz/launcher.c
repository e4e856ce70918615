/* The input is an environment, one NAME=VALUE to a line. */
#include "scheduler/binding/launcher.h"
#include "tests/fuzz/fuzz.h"

typedef struct lines {
    const char *first, *end;
} lines;

static const char *look_up(const char *name, void *data) {
    const lines *all = data;
    const size_t length = strlen(name);
    for (const char *line = all->first; line < all->end; line += strlen(line) + 1) {
        if (strncmp(line, name, length) == 0 && line[length] == '=')
            return line + length + 1;
    }
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = fuzz_text(bytes, size);
    for (char *end = text; (end = memchr(end, '\n', (size_t)(text + size - end)));)
        *end = '\0';
    lines all = {text, text + size};
    yk_launcher launcher;
    char message[256];
    if (!yk_launcher_read(look_up, &all, &launcher) && launcher.source) {
        fuzz_require(launcher.rank >= 0 && (!launcher.size || launcher.rank < launcher.size));
        yk_launcher_disagrees(look_up, &all, &launcher, message, sizeof message);
    }
    yk_launcher_job_rank(look_up, &all);
    free(text);
    return 0;
}
