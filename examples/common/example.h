/* What the examples share, none of it about Yoke: arguments, progress and pictures. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The whole number that an option was given. Ends the program with status 2 if it is not one, or
 * is out of range. */
size_t example_number(const char *option, const char *text, size_t least, size_t most);

/* Redraws a progress bar on standard error if that is a terminal; a fraction of 1 removes it. */
void example_progress(double fraction);

/* Writes rows of red, green and blue bytes, top first. On failure it says why and returns false. */
bool example_write_png(const char *path, const uint8_t *pixels, size_t width, size_t height);

#endif
