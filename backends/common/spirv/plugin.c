#include "backends/common/spirv/plugin.h"

#include <pthread.h>
#include <shaderc/shaderc.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION_1_6 = 0x10600 };

bool yoke_spirv_validate(const uint32_t *words, size_t count, bool vulkan, char **log) {
    const spv_target_env shader_rules =
        words[1] >= VERSION_1_6 ? SPV_ENV_VULKAN_1_3 : SPV_ENV_VULKAN_1_2;
    spv_context context = spvContextCreate(vulkan ? shader_rules : SPV_ENV_UNIVERSAL_1_6);
    spv_validator_options options = spvValidatorOptionsCreate();
    spv_const_binary_t binary = {words, count};
    spv_diagnostic diagnostic = NULL;
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetAllowLocalSizeId(options, true);
    const bool valid =
        spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    *log = valid ? NULL : strdup(diagnostic ? diagnostic->error : "the validator gave no reason");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return valid;
}

/* For a version that has no compute shaders, glslang prints all its built-ins to stdout. */
static bool has_compute_version(const char *text) {
    const char *directive = strstr(text, "#version");
    const long version = directive ? strtol(directive + strlen("#version"), NULL, 10) : 0;
    return version == 310 || version == 320 ||
           (version >= 420 && version <= 460 && version % 10 == 0);
}

static void set_options(shaderc_compile_options_t options, const yk_source *source) {
    if (!has_compute_version(source->bytes))
        shaderc_compile_options_set_forced_version_profile(options, 450, shaderc_profile_core);
    /* No optimization: drivers do that, and it would drop unused arguments and their names. */
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_2);
    for (size_t i = 0; i < source->define_count; i++) {
        const char *define = source->defines[i];
        const size_t length = strcspn(define, "=");
        const char *value = define[length] ? define + length + 1 : "1";
        shaderc_compile_options_add_macro_definition(options, define, length, value, strlen(value));
    }
}

static bool take_result(shaderc_compilation_result_t result, yk_image *image) {
    const char *log = shaderc_result_get_error_message(result);
    const bool built =
        shaderc_result_get_compilation_status(result) == shaderc_compilation_status_success;
    if (*log || !built)
        image->log = strdup(*log ? log : "shaderc gave no reason");
    if (!built)
        return false;
    image->size = shaderc_result_get_length(result);
    image->bytes = malloc(image->size);
    if (image->bytes) {
        memcpy(image->bytes, shaderc_result_get_bytes(result), image->size);
        return true;
    }
    free(image->log);
    image->log = NULL;
    return false;
}

/* It is thread-safe. It is kept because glslang parses its built-ins again
 * once no compiler is left. */
static shaderc_compiler_t shared_compiler(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static shaderc_compiler_t compiler;
    pthread_mutex_lock(&lock);
    if (!compiler)
        compiler = shaderc_compiler_initialize();
    shaderc_compiler_t found = compiler;
    pthread_mutex_unlock(&lock);
    return found;
}

bool yoke_spirv_compile(const yk_source *source, const char *text, size_t length, yk_image *image) {
    shaderc_compiler_t compiler = shared_compiler();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compilation_result_t result = NULL;
    image->compiler_version = strdup(YK_SHADERC_VERSION);
    if (compiler && options && image->compiler_version) {
        set_options(options, source);
        result = shaderc_compile_into_spv(compiler, text, length, shaderc_compute_shader,
                                          source->name, "main", options);
    }
    const bool built = result && take_result(result, image);
    shaderc_result_release(result);
    shaderc_compile_options_release(options);
    return built;
}
