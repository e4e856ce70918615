#include "core/program/libraries.h"

#include "core/base/error.h"
#include "core/device/properties.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The folder in which the libraries seem to lie. */
#define FOLDER "/yoke-libraries/"

static const char including[] = "#include \"" FOLDER;
static const char restart[] = "#line 1\n";

static const char *own_text(const char *text) {
    const char *end = strncmp(text, including, strlen(including)) ? NULL : strstr(text, restart);
    return end ? end + strlen(restart) : text;
}

/* A library's name may be any text, so its number is what tells its file from the others'. */
static yoke_status place_library(size_t number, const char *name, const json_t *text,
                                 yk_included *file) {
    char *path = NULL;
    const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    if (asprintf(&path, FOLDER "%zu-%.100s", number, last) < 0)
        return yk_out_of_memory();
    for (char *letter = path; *letter; letter++) {
        if (*letter <= ' ' || *letter > '~' || strchr("\"\\?#", *letter))
            *letter = '_';
    }
    *file = (yk_included){path, (char *)json_string_value(text), json_string_length(text)};
    return YOKE_SUCCESS;
}

/* `files` starts with the libraries, which are found before any of the same path. */
static yoke_status include_all(const yk_source *source, yk_included *files, size_t count,
                               yk_program_source *linked) {
    const char *own = own_text(source->bytes);
    size_t size = strlen(restart) + strlen(own) + 1;
    for (size_t i = 0; i < count; i++)
        size += strlen("#include \"\"\n") + strlen(files[i].path);
    char *text = malloc(size);
    if (!text)
        return yk_out_of_memory();
    char *end = text;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(stpcpy(end, "#include \""), files[i].path), "\"\n");
    stpcpy(stpcpy(end, restart), own);
    for (size_t i = 0; i < source->included_count; i++)
        files[count + i] = source->included[i];
    yk_source whole = *source;
    whole.bytes = text;
    whole.size = size - 1;
    whole.included = files;
    whole.included_count += count;
    whole.parts = source->parts ? source->parts : "";
    const yoke_status status = yk_source_restore(&whole, linked);
    free(text);
    return status;
}

yoke_status yk_libraries_link(const yoke_target *target, const yk_source *source,
                              yk_program_source *linked) {
    json_t *libraries = target->values[YK_PROPERTY_library_sources];
    if (!json_object_size(libraries) || source->language != YOKE_LANGUAGE_OPENCL_C ||
        source->is_part)
        return YOKE_SUCCESS;
    yk_included *files =
        calloc(json_object_size(libraries) + source->included_count, sizeof *files);
    if (!files)
        return yk_out_of_memory();
    yoke_status status = YOKE_SUCCESS;
    size_t count = 0;
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach (libraries, name, text) {
        if (!status)
            status = place_library(count + 1, name, text, &files[count]);
        count += !status;
    }
    if (!status)
        status = include_all(source, files, count, linked);
    for (size_t i = 0; i < count; i++)
        free(files[i].path);
    free(files);
    return status;
}

yoke_status yk_libraries_link_current(yk_program_source *source) {
    const yoke_target *target = NULL;
    if (yoke_target_current(&target))
        return YOKE_SUCCESS;
    yk_program_source linked = {0};
    const yoke_status status = yk_libraries_link(target, &source->given, &linked);
    if (!status && linked.bytes) {
        linked.parts_math = source->parts_math;
        yk_source_clear(source);
        *source = linked;
    } else {
        yk_source_clear(&linked);
    }
    return status;
}
