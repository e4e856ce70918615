#include "core/program/source.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/program/digest.h"
#include "core/program/includes.h"
#include "core/program/saved.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    bool binary;
} languages[] = {
    [YOKE_LANGUAGE_OPENCL_C] = {"OpenCL C", false},
    [YOKE_LANGUAGE_CUDA] = {"CUDA C++", false},
    [YOKE_LANGUAGE_PTX] = {"PTX", false},
    [YOKE_LANGUAGE_CUBIN] = {"a cubin", true},
    [YOKE_LANGUAGE_HIP] = {"HIP C++", false},
    [YOKE_LANGUAGE_HIP_CODE_OBJECT] = {"a HIP code object", true},
    [YOKE_LANGUAGE_SPIRV] = {"kernel SPIR-V", true},
    [YOKE_LANGUAGE_VULKAN_SPIRV] = {"Vulkan SPIR-V", true},
    [YOKE_LANGUAGE_GLSL] = {"GLSL", false},
    [YOKE_LANGUAGE_FUNCTION] = {"a C function", true},
};

const char *yk_language_name(yoke_language language) {
    return languages[language].name;
}

bool yk_language_is_binary(yoke_language language) {
    return languages[language].binary;
}

static yoke_status check_options(const yoke_program_options *options) {
    if ((unsigned)options->language > YOKE_LANGUAGE_GLSL)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "yoke_program_options.language is %d, which is no language of a source",
                         (int)options->language);
    if ((unsigned)options->math > YOKE_MATH_FAST)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "yoke_program_options.math is %d, no yoke_math",
                         (int)options->math);
    if (options->flags &
        ~(uint32_t)(YOKE_PROGRAM_DEFERRED | YOKE_PROGRAM_PART | YOKE_PROGRAM_NO_LIBRARIES))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "yoke_program_options.flags has unknown bits: %#x",
                         options->flags);
    if (options->language != YOKE_LANGUAGE_OPENCL_C &&
        (options->header_count || options->part_count || (options->flags & YOKE_PROGRAM_PART)))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "headers and parts are only for OpenCL C");
    if (options->sub_group_size & (options->sub_group_size - 1))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the sub-group size %u is no power of two",
                         options->sub_group_size);
    return YOKE_SUCCESS;
}

static yoke_status check_text(const char *name, const char **text, size_t *size) {
    /* A size from sizeof counts the final NUL. */
    while (*size > 0 && (*text)[*size - 1] == '\0')
        --*size;
    const char *nul = memchr(*text, '\0', *size);
    if (nul)
        return yoke_fail(YOKE_ERROR_BUILD,
                         "%s has a NUL at byte %td: save text as UTF-8, not UTF-16, and give the "
                         "language of a binary",
                         name, nul - *text);
    if (*size >= 3) {
        const char *start = yk_skip_byte_order_mark(*text);
        *size -= (size_t)(start - *text);
        *text = start;
    }
    return YOKE_SUCCESS;
}

static yoke_status copy_bytes(const char *bytes, size_t size, yk_program_source *source) {
    const bool binary = yk_language_is_binary(source->given.language);
    if (binary && size == 0)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is %s, but its source_size is 0", source->name,
                         yk_language_name(source->given.language));
    if (size == 0)
        size = strnlen(bytes, YOKE_MAX_BINARY_SIZE + 1);
    if (size > YOKE_MAX_BINARY_SIZE)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", source->name,
                         YOKE_MAX_BINARY_SIZE);
    if (!binary)
        YK_TRY(check_text(source->name, &bytes, &size));
    source->bytes = malloc(size + 1);
    if (!source->bytes)
        return yk_out_of_memory();
    memcpy(source->bytes, bytes, size);
    source->bytes[size] = '\0';
    source->given.bytes = source->bytes;
    source->given.size = size;
    return YOKE_SUCCESS;
}

/* Names and folders stay out of the key, so that a bundle serves a source wherever it lies. */
static yk_key key_of_options(const yk_source *given) {
    yk_key key = {0};
    yk_key_add_integer(&key, given->language);
    yk_key_add_integer(&key, given->math);
    yk_key_add_integer(&key, given->sub_group_size);
    yk_key_add_integer(&key, given->define_count);
    for (size_t i = 0; i < given->define_count; i++)
        yk_key_add_text(&key, given->defines[i]);
    for (size_t i = 0; i < given->flag_count; i++)
        yk_key_add_text(&key, given->flags[i]);
    if (given->is_part)
        yk_key_add_text(&key, "part");
    if (given->parts_size)
        yk_key_add(&key, given->parts, given->parts_size);
    return key;
}

static void make_key(yk_program_source *source) {
    const yk_source *given = &source->given;
    source->key = key_of_options(given);
    yk_key_add_text(&source->key, YK_VERSION);
    yk_key_add(&source->key, given->bytes, given->size);
    if (given->language == YOKE_LANGUAGE_OPENCL_C) {
        yk_key_add_text(&source->key, YK_COMPILER_DIGEST);
        yk_key_add(&source->key, &source->snapshot.key, sizeof source->snapshot.key);
    }
}

/* A name such as kernels/heat.cl says where the source's includes are, if nothing else does. */
static yoke_status read_settings(const yoke_program_options *options, const char *folder,
                                 yk_program_source *source) {
    if (folder || options->language != YOKE_LANGUAGE_OPENCL_C || !strchr(source->name, '/'))
        return yk_settings_read(options, folder, &source->settings);
    char *path = strdup(source->name);
    const yoke_status status =
        path ? yk_settings_read(options, dirname(path), &source->settings) : yk_out_of_memory();
    free(path);
    return status;
}

/* Fills the source from its settings, and from what `form` has beside those. */
static yoke_status complete(const yk_source *form, bool closed, yk_program_source *source) {
    const yk_settings *settings = &source->settings;
    yk_source *given = &source->given;
    *given = (yk_source){.language = form->language,
                         .math = settings->math,
                         .sub_group_size = form->sub_group_size,
                         .name = source->name,
                         .defines = (const char *const *)settings->defines.items,
                         .define_count = settings->defines.count,
                         .include_directories = (const char *const *)settings->folders.items,
                         .include_directory_count = settings->folders.count,
                         .flags = (const char *const *)settings->flags.items,
                         .flag_count = settings->flags.count,
                         .folder = settings->working_folder,
                         .included = form->included,
                         .included_count = form->included_count,
                         .is_part = form->is_part,
                         .parts = source->parts.bytes,
                         .parts_size = source->parts.size};
    YK_TRY(copy_bytes(form->bytes, form->size, source));
    if (given->language == YOKE_LANGUAGE_OPENCL_C) {
        YK_TRY(yk_snapshot_take(given, closed, &source->snapshot));
        given->included = source->snapshot.files;
        given->included_count = source->snapshot.count;
    }
    make_key(source);
    return YOKE_SUCCESS;
}

static yoke_status place_headers(const yoke_program_options *options, yk_included *files) {
    for (size_t i = 0; i < options->header_count; i++) {
        const yoke_header *header = options->headers ? &options->headers[i] : NULL;
        if (!header || !header->name || !*header->name || !header->text)
            return yoke_fail(YOKE_ERROR_ARGUMENT,
                             "yoke_program_options.headers[%zu] lacks a name or a text", i);
        const char *folder = *header->name == '/' ? "" : YK_HEADER_FOLDER "/";
        char *path = NULL;
        if (asprintf(&path, "%s%s", folder, header->name) < 0)
            return yk_out_of_memory();
        files[i] = (yk_included){.path = path, .bytes = (char *)header->text};
    }
    return YOKE_SUCCESS;
}

static yoke_status complete_with_headers(const void *bytes, const yoke_program_options *options,
                                         yk_program_source *source) {
    if (options->header_count > YK_SOURCE_MAX_FILES)
        return yoke_fail(YOKE_ERROR_LIMIT, "a program has at most %d headers", YK_SOURCE_MAX_FILES);
    yk_included *headers = calloc(options->header_count + 1, sizeof *headers);
    if (!headers)
        return yk_out_of_memory();
    const yk_source form = {.language = options->language,
                            .sub_group_size = options->sub_group_size,
                            .bytes = bytes,
                            .size = options->source_size,
                            .included = headers,
                            .included_count = options->header_count,
                            .is_part = options->flags & YOKE_PROGRAM_PART};
    yoke_status status = place_headers(options, headers);
    if (!status)
        status = complete(&form, false, source);
    for (size_t i = 0; i < options->header_count; i++)
        free(headers[i].path);
    free(headers);
    return status;
}

static yoke_math strictest(yoke_math first, yoke_math second) {
    return first == YOKE_MATH_FAST || second == YOKE_MATH_STRICT ? second : first;
}

yoke_status yk_source_add_part(yk_program_source *source, const yk_program_source *part) {
    if (part->given.language != YOKE_LANGUAGE_OPENCL_C)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is %s, and only OpenCL C can be linked",
                         part->name, yk_language_name(part->given.language));
    source->parts_math =
        source->parts.size ? strictest(source->parts_math, part->given.math) : part->given.math;
    return yk_saved_append(&part->given, &source->parts);
}

yoke_status yk_source_copy(const void *bytes, const yoke_program_options *options,
                           const char *folder, yk_program_source *source) {
    YK_TRY(check_options(options));
    source->name = strdup(options->name && *options->name ? options->name : "source");
    if (!source->name)
        return yk_out_of_memory();
    YK_TRY(read_settings(options, folder, source));
    if (source->parts.size)
        source->settings.math = strictest(source->settings.math, source->parts_math);
    return complete_with_headers(bytes, options, source);
}

yoke_status yk_source_restore(const yk_source *saved, yk_program_source *source) {
    source->name = strdup(saved->name);
    source->parts = (yk_writer){.bytes = malloc(saved->parts_size + 1), .size = saved->parts_size};
    if (!source->name || !source->parts.bytes)
        return yk_out_of_memory();
    memcpy(source->parts.bytes, saved->parts, saved->parts_size);
    YK_TRY(yk_settings_restore(saved, &source->settings));
    return complete(saved, true, source);
}

void yk_source_clear(yk_program_source *source) {
    yk_snapshot_clear(&source->snapshot);
    yk_settings_clear(&source->settings);
    free(source->parts.bytes);
    free(source->bytes);
    free(source->name);
}

static yoke_status add_native_includes(const yk_program_source *source, yk_key *key,
                                       bool *complete) {
    *complete = true;
    const yoke_language language = source->given.language;
    if (language == YOKE_LANGUAGE_OPENCL_C || language == YOKE_LANGUAGE_PTX ||
        yk_language_is_binary(language))
        return YOKE_SUCCESS;
    return yk_includes_digest(&source->given, key, complete);
}

yoke_status yk_source_key(const yk_program_source *source, yk_key *key, bool *complete) {
    *key = source->key;
    return add_native_includes(source, key, complete);
}

yoke_status yk_source_identity(const yk_program_source *source, yk_key *key) {
    *key = key_of_options(&source->given);
    yk_key_add(key, source->given.bytes, source->given.size);
    yk_key_add_integer(key, source->snapshot.hash);
    bool complete = false;
    return add_native_includes(source, key, &complete);
}
