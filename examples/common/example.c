#include "example.h"

#include <errno.h>
#include <getopt.h>
#include <stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OPTIONS = 16 };

static size_t read_number(const example_option *option, const char *text) {
    char *end = NULL;
    const long long number = strtoll(text, &end, 10);
    if (end == text || *end || number < (long long)option->least ||
        number > (long long)option->most) {
        fprintf(stderr, "--%s takes a whole number from %zu to %zu, not \"%s\"\n", option->name,
                option->least, option->most, text);
        exit(2);
    }
    return (size_t)number;
}

const char *example_parse(int count, char **words, const char *usage,
                          const example_option *options) {
    /* An option's code is its place in the list. */
    struct option names[MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < MOST_OPTIONS && options[i].name; i++)
        names[i + 1] = (struct option){options[i].name,
                                       options[i].flag ? no_argument : required_argument, NULL, i};
    for (int code; (code = getopt_long(count, words, "h", names, NULL)) != -1;) {
        if (code >= MOST_OPTIONS) {
            fputs(usage, code == 'h' ? stdout : stderr);
            exit(code == 'h' ? 0 : 2);
        }
        const example_option *option = &options[code];
        if (option->flag)
            *option->flag = true;
        else if (option->text)
            *option->text = optarg;
        else
            *option->number = read_number(option, optarg);
    }
    if (count - optind > 1) {
        fprintf(stderr, "Give one selector; join several with ;\n%s", usage);
        exit(2);
    }
    return words[optind];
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

FILE *example_file_open(example_file *file, const char *path) {
    *file = (example_file){.path = path};
    if (!realpath(path, file->target))
        snprintf(file->target, sizeof file->target, "%s", path);
    struct stat earlier;
    if (stat(path, &earlier) != 0 || S_ISREG(earlier.st_mode))
        snprintf(file->draft, sizeof file->draft, "%s.%ld", file->target, (long)getpid());
    file->stream = fopen(*file->draft ? file->draft : path, "wb");
    return file->stream;
}

bool example_file_close(example_file *file) {
    FILE *stream = file->stream;
    const bool drafted = *file->draft;
    bool saved = stream && fflush(stream) == 0 && !ferror(stream) &&
                 (!drafted || fsync(fileno(stream)) == 0);
    saved = stream && fclose(stream) == 0 && saved &&
            (!drafted || rename(file->draft, file->target) == 0);
    if (!saved)
        fprintf(stderr, "cannot write %s: %s\n", file->path, strerror(errno));
    if (!saved && drafted)
        remove(file->draft);
    return saved;
}

static void write_bytes(void *file, void *bytes, int size) {
    fwrite(bytes, 1, (size_t)size, file);
}

bool example_write_png(const char *path, const uint8_t *pixels, size_t width, size_t height) {
    example_file file;
    if (example_file_open(&file, path) &&
        !stbi_write_png_to_func(write_bytes, file.stream, (int)width, (int)height, 3, pixels, 0)) {
        fclose(file.stream);
        file.stream = NULL;
        errno = ENOMEM;
    }
    return example_file_close(&file);
}
