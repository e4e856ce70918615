#include "core/program/settings.h"

#include "core/base/array.h"
#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/program/snapshot.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_OPTIONS = 65536 };

static yoke_status add_joined(yk_texts *list, const char *first, const char *joint,
                              const char *second) {
    if (list->count == MOST_OPTIONS)
        return yoke_fail(YOKE_ERROR_LIMIT, "a program has at most %d options of each kind",
                         MOST_OPTIONS);
    YK_TRY(YK_RESERVE(list->items, list->capacity, list->count + 1));
    if (asprintf(&list->items[list->count], "%s%s%s", first, joint, second) < 0)
        return yk_out_of_memory();
    list->count++;
    return YOKE_SUCCESS;
}

static yoke_status add_define(yk_settings *settings, const char *define) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    const size_t length = strspn(define, letters);
    if (length == 0 || strspn(define, "0123456789") > 0 || !strchr("=(", define[length]) ||
        strpbrk(define, "\r\n"))
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "the define \"%s\" is not NAME or NAME=VALUE on one line", define);
    return add_joined(&settings->defines, define, "", "");
}

/* A program may be built long after it is made, and the working directory may have changed. */
static yoke_status add_folder(yk_settings *settings, const char *folder) {
    return settings->working_folder && *folder != '/'
               ? add_joined(&settings->folders, settings->working_folder, "/", folder)
               : add_joined(&settings->folders, folder, "", "");
}

static yoke_status add_each(yk_settings *settings, const char *const *list, size_t count,
                            const char *field, yoke_status (*add)(yk_settings *, const char *)) {
    if (count > MOST_OPTIONS)
        return yoke_fail(YOKE_ERROR_LIMIT, "%zu %s are above the limit of %d", count, field,
                         MOST_OPTIONS);
    for (size_t i = 0; i < count; i++) {
        if (!list || !list[i] || !*list[i])
            return yoke_fail(YOKE_ERROR_ARGUMENT, "yoke_program_options.%s[%zu] is NULL or empty",
                             field, i);
        YK_TRY(add(settings, list[i]));
    }
    return YOKE_SUCCESS;
}

/* Cuts the next word out of the text; NULL at its end. Quotes keep a word's spaces. They are
 * dropped unless they follow a define's =, where they make a string. */
static char *next_word(char **text) {
    char *from = *text;
    while (yk_is_space(*from))
        from++;
    char *word = from;
    char *to = from;
    bool quoted = false;
    bool kept = false;
    for (; *from && (quoted || !yk_is_space(*from)); from++) {
        const bool escaped = *from == '\\' && (from[1] == '"' || from[1] == ' ');
        from += escaped;
        if (*from == '"' && !escaped) {
            kept = quoted ? kept : to > word && to[-1] == '=';
            quoted = !quoted;
            if (!kept)
                continue;
        }
        *to++ = *from;
    }
    const bool found = from != word;
    *text = from + (*from != '\0');
    *to = '\0';
    return found ? word : NULL;
}

static bool matches(const char *word, const char *const *patterns) {
    while (*patterns && fnmatch(*patterns, word, 0) != 0)
        patterns++;
    return *patterns;
}

static yoke_status add_flag(yk_settings *settings, const char *word) {
    static const char *const meant[] = {"-cl-std=CL1.[012]",
                                        "-cl-std=CL[23].0",
                                        "-w",
                                        "-Werror",
                                        "-cl-single-precision-constant",
                                        NULL};
    /* These allow what Yoke need not do, or ask for what it always does. */
    static const char *const harmless[] = {"-cl-mad-enable",
                                           "-cl-no-signed-zeros",
                                           "-cl-unsafe-math-optimizations",
                                           "-cl-finite-math-only",
                                           "-cl-denorms-are-zero",
                                           "-cl-opt-disable",
                                           "-cl-strict-aliasing",
                                           "-cl-kernel-arg-info",
                                           "-cl-uniform-work-group-size",
                                           "-cl-no-subgroup-ifp",
                                           "-cl-fp32-correctly-rounded-divide-sqrt",
                                           "-cl-nv-*",
                                           "-cl-intel-*",
                                           "-fno-bin-*",
                                           "-fbin-*",
                                           "-g",
                                           "-O[0-5]",
                                           NULL};
    if (matches(word, meant))
        return add_joined(&settings->flags, word, "", "");
    if (strcmp(word, "-cl-fast-relaxed-math") == 0)
        settings->math = YOKE_MATH_FAST;
    else if (!matches(word, harmless))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "\"%s\" is not a build option of OpenCL C", word);
    return YOKE_SUCCESS;
}

static yoke_status add_words(yk_settings *settings, char *text) {
    for (const char *word; (word = next_word(&text));) {
        if (*word != '-' || !word[1] || !strchr("DIU", word[1])) {
            YK_TRY(add_flag(settings, word));
            continue;
        }
        const char *operand = word[2] ? word + 2 : next_word(&text);
        if (!operand || !*operand)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "the build option %s needs a name after it",
                             word);
        YK_TRY(word[1] == 'D'   ? add_define(settings, operand)
               : word[1] == 'I' ? add_folder(settings, operand)
                                : add_joined(&settings->flags, "-U", "", operand));
    }
    return YOKE_SUCCESS;
}

yoke_status yk_settings_read(const yoke_program_options *options, const char *folder,
                             yk_settings *settings) {
    *settings = (yk_settings){.math = options->math};
    const bool portable = options->language == YOKE_LANGUAGE_OPENCL_C;
    if (portable) {
        settings->working_folder = getcwd(NULL, 0);
        if (!settings->working_folder && errno != ENOMEM)
            settings->working_folder = strdup("/proc/self/cwd");
        if (!settings->working_folder)
            return yk_out_of_memory();
    }
    if (options->header_count)
        YK_TRY(add_folder(settings, YK_HEADER_FOLDER));
    if (folder)
        YK_TRY(add_folder(settings, folder));
    YK_TRY(add_each(settings, options->defines, options->define_count, "defines", add_define));
    YK_TRY(add_each(settings, options->include_directories, options->include_directory_count,
                    "include_directories", add_folder));
    if (!options->build_options)
        return YOKE_SUCCESS;
    char *text = strdup(options->build_options);
    const yoke_status status = text ? add_words(settings, text) : yk_out_of_memory();
    free(text);
    if (!status && !portable && settings->flags.count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the build option %s is only for OpenCL C",
                         settings->flags.items[0]);
    return status;
}

static yoke_status add_as_it_is(yk_texts *list, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        YK_TRY(add_joined(list, texts[i], "", ""));
    return YOKE_SUCCESS;
}

yoke_status yk_settings_restore(const yk_source *saved, yk_settings *settings) {
    *settings = (yk_settings){.math = saved->math, .working_folder = strdup(saved->folder)};
    if (!settings->working_folder)
        return yk_out_of_memory();
    YK_TRY(add_as_it_is(&settings->defines, saved->defines, saved->define_count));
    YK_TRY(add_as_it_is(&settings->flags, saved->flags, saved->flag_count));
    return add_as_it_is(&settings->folders, saved->include_directories,
                        saved->include_directory_count);
}

static void texts_clear(yk_texts *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
}

void yk_settings_clear(yk_settings *settings) {
    texts_clear(&settings->defines);
    texts_clear(&settings->folders);
    texts_clear(&settings->flags);
    free(settings->working_folder);
}
