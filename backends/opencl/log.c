#include "backends/opencl/log.h"

#include "core/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char unnamed[] = "<kernel>";

/* The compiler's own log is bounded by its limit on errors, but not on warnings. */
enum { MOST_PLACES = 200 };

static void print_place(FILE *out, const char *text, unsigned long wanted) {
    const char *file = unnamed;
    size_t length = strlen(unnamed);
    unsigned long number = 1;
    for (unsigned long line = 1; line < wanted && *text; line++) {
        const char *end = strchrnul(text, '\n');
        number++;
        text += strspn(text, " \t");
        if (!strncmp(text, "#line ", strlen("#line "))) {
            char *rest = NULL;
            number = strtoul(text + strlen("#line "), &rest, 10);
            const char *open = memchr(rest, '"', rest < end ? (size_t)(end - rest) : 0);
            const char *close = open ? memrchr(open, '"', (size_t)(end - open)) : NULL;
            if (close != open) {
                file = open + 1;
                length = (size_t)(close - file);
            }
        }
        text = end + (*end == '\n');
    }
    fprintf(out, "%.*s:%lu", (int)length, file, number);
}

yoke_status yk_opencl_relocate_log(const char *text, char **log) {
    char *relocated = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&relocated, &size);
    if (!out)
        return yk_out_of_memory();
    char *rest = *log;
    const char *found = NULL;
    for (int places = 0; places < MOST_PLACES && (found = strstr(rest, "<kernel>:")); places++) {
        fwrite(rest, 1, (size_t)(found - rest), out);
        print_place(out, text, strtoul(found + sizeof unnamed, &rest, 10));
    }
    fputs(rest, out);
    const bool failed = ferror(out);
    if (fclose(out) || failed || !relocated) {
        free(relocated);
        return yk_out_of_memory();
    }
    free(*log);
    *log = relocated;
    return YOKE_SUCCESS;
}
