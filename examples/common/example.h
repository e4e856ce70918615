/* What the examples share, none of it about Yoke: arguments, progress and pictures. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `--name` sets one of a whole number in a range, a text, or a flag. */
typedef struct example_option {
    const char *name;
    size_t *number;
    size_t least, most;
    const char **text;
    bool *flag;
} example_option;

/* Reads the options, a list that ends in {0}, and returns the selector or NULL. Ends the program
 * after --help, and with status 2 after a mistake. */
const char *example_parse(int count, char **words, const char *usage,
                          const example_option *options);

/* Redraws a progress bar on standard error if that is a terminal; a fraction of 1 removes it. */
void example_progress(double fraction);

/* Writes rows of red, green and blue bytes, top first. On failure it says why and returns false. */
bool example_write_png(const char *path, const uint8_t *pixels, size_t width, size_t height);

#endif
