/* From the command line to a program's options. */
#include "cli/build/build.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_SUB_GROUP = 1024 };

static const struct {
    const char *name;
    const char *extension;
} languages[] = {
    [YOKE_LANGUAGE_OPENCL_C] = {"opencl", ".cl"},
    [YOKE_LANGUAGE_CUDA] = {"cuda", ".cu"},
    [YOKE_LANGUAGE_PTX] = {"ptx", ".ptx"},
    [YOKE_LANGUAGE_CUBIN] = {"cubin", ".cubin"},
    [YOKE_LANGUAGE_HIP] = {"hip", ".hip"},
    [YOKE_LANGUAGE_HIP_CODE_OBJECT] = {"hsaco", ".hsaco"},
    [YOKE_LANGUAGE_SPIRV] = {"spirv", ".spv"},
    [YOKE_LANGUAGE_VULKAN_SPIRV] = {"vulkan-spirv", ""},
    [YOKE_LANGUAGE_GLSL] = {"glsl", ".comp"},
};

cli_exit build_read_language(const cli_call *call, const char *path, yoke_language *language) {
    const char *name = cli_value(call, "language");
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; i < YK_COUNT(languages); i++) {
        *language = (yoke_language)i;
        if (name ? strcasecmp(name, languages[i].name) == 0
                 : extension && strcasecmp(extension, languages[i].extension) == 0)
            return CLI_SUCCESS;
    }
    *language = YOKE_LANGUAGE_OPENCL_C;
    if (name)
        return cli_usage_error("--language is \"%s\"; it must be opencl, cuda, ptx, cubin, hip, "
                               "hsaco, spirv, vulkan-spirv or glsl",
                               name);
    return CLI_SUCCESS;
}

static cli_exit read_math(const char *word, yoke_math *math) {
    static const char *const words[] = {
        [YOKE_MATH_DEFAULT] = "default", [YOKE_MATH_STRICT] = "strict", [YOKE_MATH_FAST] = "fast"};
    for (size_t i = 0; i < YK_COUNT(words); i++) {
        *math = (yoke_math)i;
        if (!word || strcasecmp(word, words[i]) == 0)
            return CLI_SUCCESS;
    }
    return cli_usage_error("--math is \"%s\"; it must be default, strict or fast", word);
}

static const char **gather(const cli_call *call, const char *name, size_t *count) {
    const char **values = (const char **)calloc(call->setting_count + 1, sizeof(char *));
    for (size_t i = 0; values && i < call->setting_count; i++) {
        if (strcmp(call->settings[i].name, name) == 0)
            values[(*count)++] = call->settings[i].value;
    }
    return values;
}

cli_exit build_read_options(const cli_call *call, yoke_program_options *options) {
    *options = (yoke_program_options){.size = sizeof *options, .flags = YOKE_PROGRAM_DEFERRED};
    options->defines = gather(call, "define", &options->define_count);
    options->include_directories = gather(call, "include", &options->include_directory_count);
    if (!options->defines || !options->include_directories)
        return cli_report(yk_out_of_memory());
    options->build_options = cli_value(call, "options");
    uint64_t sub_group_size = 0;
    const cli_exit result =
        cli_number(call, "sub-group-size", 1, LARGEST_SUB_GROUP, &sub_group_size);
    options->sub_group_size = (uint32_t)sub_group_size;
    return result ? result : read_math(cli_value(call, "math"), &options->math);
}

void build_clear_options(yoke_program_options *options) {
    free((void *)options->defines);
    free((void *)options->include_directories);
}
