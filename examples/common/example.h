/* What the examples share, none of it about Yoke: arguments, progress and files. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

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

/* A file that is being written. It replaces the one at `path` only once it is whole, so a full disk
 * does not cost the earlier result. */
typedef struct example_file {
    FILE *stream; /* NULL if it could not be opened. */
    const char *path;
    char target[PATH_MAX];     /* Where the path's links lead. */
    char draft[PATH_MAX + 32]; /* Empty for a pipe or a device, which is written directly. */
} example_file;

/* Call the second even if the first failed. On failure it says why and returns false. */
FILE *example_file_open(example_file *file, const char *path);
bool example_file_close(example_file *file);

/* Writes rows of red, green and blue bytes, top first. On failure it says why and returns false. */
bool example_write_png(const char *path, const uint8_t *pixels, size_t width, size_t height);

#endif
