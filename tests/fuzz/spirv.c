/* Yoke's own reading and rewriting of SPIR-V, without the validator in front of it. */
#include "backends/common/spirv/kernel.h"
#include "backends/common/spirv/shader.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static yk_shader shader;
    yk_image kernels = {0};
    uint32_t *words = NULL;
    size_t count = 0;
    uint64_t shared = 0;
    if (!yk_shader_read(bytes, size, &shader) && !yk_shader_wrap(&shader, true, &words, &count))
        yk_shader_shared_bytes(&shader, shader.group, &shared);
    free(words);
    yk_spirv_clear(&shader.module);
    if (!yk_spirv_read(bytes, size, &shader.module))
        yk_spirv_kernels(&shader.module, &kernels);
    yk_spirv_clear(&shader.module);
    yk_image_clear(&kernels);
    return 0;
}
