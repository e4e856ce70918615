/* Asking a driver for IEEE's arithmetic, which GLSL has no words for. */
#ifndef YK_SPIRV_IEEE_H
#define YK_SPIRV_IEEE_H

#include "backends/common/spirv/module.h"

/* Each is the sum of the widths, of 16, 32 and 64, that are to have the mode. */
typedef struct yk_spirv_modes {
    uint32_t subnormals;
    uint32_t special_values; /* NaNs, infinities and signed zeros. */
    uint32_t nearest;
} yk_spirv_modes;

static inline bool yk_spirv_may_be_contracted(SpvOp opcode) {
    return opcode == SpvOpFAdd || opcode == SpvOpFSub || opcode == SpvOpFMul ||
           opcode == SpvOpFDiv || (opcode >= SpvOpVectorTimesScalar && opcode <= SpvOpDot);
}

/* Makes a module, from malloc, that has the modes, and whose operations on reals may be neither
 * contracted nor rearranged. The given one is glslang's, and has none of this. */
yoke_status yk_spirv_hold_to_ieee(const yk_spirv *module, yk_spirv_modes modes, uint32_t **words,
                                  size_t *count);

#endif
