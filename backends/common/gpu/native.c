#include "backends/common/gpu/native.h"

#include "core/base/error.h"
#include "core/base/file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool add_options(char **list, const char *flag, const char *const *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *option;
        if (asprintf(&option, "%s%s", flag, values[i]) < 0)
            return false;
        list[i] = option;
    }
    return true;
}

void yk_gpu_mend_line_ends(char *text) {
    while ((text = strchr(text, '\r'))) {
        if (*++text != '\n')
            text[-1] = '\n';
    }
}

/* hipRTC's messages name a temporary file, unless the text itself says where it is from. */
static char *text_with_name(const yk_source *source) {
    static const char start[] = "#line 1 \"";
    char *text;
    if (asprintf(&text, "%s%s\"\n%s", start, source->name, yk_skip_byte_order_mark(source->bytes)) <
        0)
        return NULL;
    char *name = text + strlen(start);
    for (size_t i = 0; source->name[i]; i++) {
        if (strchr("\"\\\r\n", name[i]))
            name[i] = '_';
    }
    yk_gpu_mend_line_ends(text);
    return text;
}

yoke_status yk_gpu_compile_source(const yk_rtc *rtc, const yk_source *source,
                                  const char *const *options, size_t option_count,
                                  yk_image *image) {
    const size_t count = option_count + source->define_count + source->include_directory_count;
    char **list = calloc(count, sizeof *list);
    if (!list)
        return yk_out_of_memory();
    char **defines = list + option_count;
    char *text = text_with_name(source);
    yoke_status status;
    if (text && add_options(list, "", options, option_count) &&
        add_options(defines, "-D", source->defines, source->define_count) &&
        add_options(defines + source->define_count, "-I", source->include_directories,
                    source->include_directory_count))
        status = yk_rtc_compile(rtc, text, (const char *const *)list, count, image);
    else
        status = yk_out_of_memory();
    for (size_t i = 0; i < count; i++)
        free(list[i]);
    free(list);
    free(text);
    return status;
}

yoke_status yk_gpu_adopt_bytes(yk_image *image, const void *bytes, size_t size) {
    char *copy = malloc(YK_MAX(size, 1));
    if (!copy)
        return yk_out_of_memory();
    memcpy(copy, bytes, size);
    free(image->bytes);
    image->bytes = copy;
    image->size = size;
    return YOKE_SUCCESS;
}

yoke_status yk_gpu_add_kernel(yk_image *image, yk_signature **signature) {
    if (image->signature_count == YK_GPU_MAX_KERNELS)
        return yoke_fail(YOKE_ERROR_LIMIT, "it has more than %d kernels", YK_GPU_MAX_KERNELS);
    yk_signature *grown =
        reallocarray(image->signatures, image->signature_count + 1, sizeof *grown);
    if (!grown)
        return yk_out_of_memory();
    image->signatures = grown;
    *signature = &grown[image->signature_count++];
    **signature = (yk_signature){.parameters_known = true, .nd_range = true};
    return YOKE_SUCCESS;
}

yoke_status yk_gpu_set_parameter(yk_signature *signature, size_t index, yk_parameter parameter) {
    if (index >= YOKE_MAX_ARGUMENTS)
        return yoke_fail(YOKE_ERROR_LIMIT, "a kernel has more than %d parameters",
                         YOKE_MAX_ARGUMENTS);
    if (index >= signature->parameter_count) {
        yk_parameter *grown = reallocarray(signature->parameters, index + 1, sizeof *grown);
        if (!grown)
            return yk_out_of_memory();
        signature->parameters = grown;
        while (signature->parameter_count <= index)
            grown[signature->parameter_count++] = (yk_parameter){0};
    }
    signature->parameters[index] = parameter;
    return YOKE_SUCCESS;
}

/* Reads _Z5saxpy... as saxpy and _ZN4blas5saxpyE... as blas::saxpy, into a buffer that is twice as
 * long as the symbol. False for any other symbol. */
static bool plain_name(const char *symbol, char *name) {
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    const bool nested = symbol[2] == 'N';
    const char *at = symbol + 2 + nested;
    const char *const start = name;
    do {
        at += *at == 'L'; /* A static function. */
        if (!isdigit((unsigned char)*at))
            return false;
        char *word;
        const size_t length = strtoul(at, &word, 10);
        if (length == 0 || length > strlen(word))
            return false;
        name = stpcpy(name, name == start ? "" : "::");
        name = mempcpy(name, word, length);
        at = word + length;
    } while (nested && *at != 'E');
    *name = '\0';
    return *at != 'I';
}

static yoke_status name_kernel(yk_signature *signature) {
    bool complete = signature->symbol != NULL;
    for (size_t i = 0; i < signature->parameter_count; i++)
        complete = complete && signature->parameters[i].size;
    if (!complete)
        return yoke_fail(YOKE_ERROR_BUILD, "its description of a kernel is incomplete");
    signature->name = malloc(2 * strlen(signature->symbol) + 1);
    if (!signature->name)
        return yk_out_of_memory();
    if (!plain_name(signature->symbol, signature->name))
        memcpy(signature->name, signature->symbol, strlen(signature->symbol) + 1);
    return YOKE_SUCCESS;
}

static int compare_names(const void *first, const void *second) {
    return strcmp(((const yk_signature *)first)->name, ((const yk_signature *)second)->name);
}

yoke_status yk_gpu_name_kernels(yk_image *image) {
    yk_signature *signatures = image->signatures;
    const size_t count = image->signature_count;
    for (size_t i = 0; i < count; i++)
        YK_TRY(name_kernel(&signatures[i]));
    if (count)
        qsort(signatures, count, sizeof *signatures, compare_names);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && compare_names(&signatures[first], &signatures[end]) == 0)
            end++;
        for (size_t i = first; end - first > 1 && i < end; i++)
            memcpy(signatures[i].name, signatures[i].symbol, strlen(signatures[i].symbol) + 1);
    }
    return YOKE_SUCCESS;
}
