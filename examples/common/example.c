#include "example.h"

#include <errno.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t example_number(const char *option, const char *text, size_t least, size_t most) {
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < (long long)least || number > (long long)most) {
        fprintf(stderr, "%s takes a whole number from %zu to %zu, not \"%s\"\n", option, least,
                most, text);
        exit(2);
    }
    return (size_t)number;
}

void example_progress(double fraction) {
    static const char bar[] = "########################################";
    const int width = sizeof bar - 1;
    if (!isatty(STDERR_FILENO))
        return;
    if (fraction < 1)
        fprintf(stderr, "\r[%-*.*s] %2d%%", width, (int)(fraction * width), bar,
                (int)(fraction * 100));
    else
        fputs("\r\033[K", stderr);
}

static void write_bytes(void *file, void *bytes, int size) {
    fwrite(bytes, 1, (size_t)size, file);
}

bool example_write_png(const char *path, const uint8_t *pixels, size_t width, size_t height) {
    FILE *file = fopen(path, "wb");
    bool written =
        file && stbi_write_png_to_func(write_bytes, file, (int)width, (int)height, 3, pixels, 0) &&
        !ferror(file);
    if (file && fclose(file))
        written = false;
    if (!written)
        fprintf(stderr, "cannot write %s: %s\n", path, strerror(errno));
    return written;
}
