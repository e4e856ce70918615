#include "backends/common/spirv/ieee.h"

#include "core/base/error.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <stdlib.h>
#include <string.h>

enum { MODE_COUNT = 3, MOST_MODE_WORDS = MODE_COUNT * (2 + 3 * 4) };

typedef struct mode {
    SpvCapability capability;
    SpvExecutionMode mode;
    uint32_t widths;
} mode;

static uint32_t *put(uint32_t *next, SpvOp opcode, const uint32_t *operands, uint32_t count) {
    *next = (count + 1) << SpvWordCountShift | opcode;
    return mempcpy(next + 1, operands, count * sizeof *operands);
}

static uint32_t *put_modes(uint32_t *next, const mode modes[MODE_COUNT], uint32_t entry) {
    for (size_t i = 0; i < MODE_COUNT; i++)
        for (uint32_t width = 16; width <= 64; width *= 2)
            if (modes[i].widths & width)
                next = put(next, SpvOpExecutionMode, (uint32_t[]){entry, modes[i].mode, width}, 3);
    return next;
}

static uint32_t *put_decorations(uint32_t *next, const yk_spirv *module) {
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at))
        if (yk_spirv_may_be_contracted(at.opcode) || at.opcode == SpvOpFNegate ||
            (at.opcode == SpvOpExtInst && yk_word(at, 4) == GLSLstd450Fma))
            next = put(next, SpvOpDecorate,
                       (uint32_t[]){yk_word(at, 2), SpvDecorationNoContraction}, 2);
    return next;
}

yoke_status yk_spirv_hold_to_ieee(const yk_spirv *module, yk_spirv_modes modes, uint32_t **words,
                                  size_t *count) {
    const mode all[MODE_COUNT] = {
        {SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve, modes.subnormals},
        {SpvCapabilitySignedZeroInfNanPreserve, SpvExecutionModeSignedZeroInfNanPreserve,
         modes.special_values},
        {SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE, modes.nearest}};
    /* Even an instruction of one word may get a decoration of three. */
    *words = malloc((4 * (size_t)module->count + MOST_MODE_WORDS) * sizeof **words);
    if (!*words)
        return yk_out_of_memory();
    uint32_t *next = mempcpy(*words, module->words, YK_SPIRV_HEADER_WORDS * sizeof *next);
    for (size_t i = 0; i < MODE_COUNT; i++)
        if (all[i].widths)
            next = put(next, SpvOpCapability, (uint32_t[]){all[i].capability}, 1);
    bool has_modes = false;
    bool has_decorations = false;
    for (yk_instruction at = yk_spirv_first(module); at.length; at = yk_spirv_next(module, at)) {
        if (at.opcode == SpvOpDecorate && !has_decorations)
            next = put_decorations(next, module);
        next = mempcpy(next, at.words, at.length * sizeof *next);
        if (at.opcode == SpvOpEntryPoint && !has_modes)
            next = put_modes(next, all, yk_word(at, 2));
        has_decorations |= at.opcode == SpvOpDecorate;
        has_modes |= at.opcode == SpvOpEntryPoint;
    }
    *count = (size_t)(next - *words);
    return YOKE_SUCCESS;
}
