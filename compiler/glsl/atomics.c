/* Atomic updates: by GLSL's own function where it has one, and else by a loop around a swap. */
#include "compiler/glsl/shader.h"

typedef struct update {
    const char *function;
    const char *infix; /* NULL if `plain` is the operation. */
    const char *plain;
    bool is_signed;
} update;

static update update_of(cc_value instruction) {
    static const update updates[] = {
        [LLVMAtomicRMWBinOpXchg] = {"atomicExchange"},
        [LLVMAtomicRMWBinOpAdd] = {"atomicAdd", "+"},
        [LLVMAtomicRMWBinOpSub] = {"atomicAdd", "-"},
        [LLVMAtomicRMWBinOpAnd] = {"atomicAnd", "&"},
        [LLVMAtomicRMWBinOpOr] = {"atomicOr", "|"},
        [LLVMAtomicRMWBinOpXor] = {"atomicXor", "^"},
        [LLVMAtomicRMWBinOpMax] = {"atomicMax", NULL, "max", true},
        [LLVMAtomicRMWBinOpMin] = {"atomicMin", NULL, "min", true},
        [LLVMAtomicRMWBinOpUMax] = {"atomicMax", NULL, "max"},
        [LLVMAtomicRMWBinOpUMin] = {"atomicMin", NULL, "min"},
        [LLVMAtomicRMWBinOpFAdd] = {"atomicAdd", "+"},
    };
    if (cc_opcode(instruction) != LLVMAtomicRMW)
        return updates[LLVMAtomicRMWBinOpXchg];
    const size_t index = LLVMGetAtomicRMWBinOp(instruction);
    if (index >= YK_COUNT(updates) || !updates[index].function)
        glsl_refuse(instruction, "Vulkan has no such atomic operation");
    return updates[index];
}

static const char *bits_of_operand(glsl_shader *shader, cc_value instruction, unsigned index) {
    return glsl_to_bits(glsl_accessed_type(instruction), glsl_operand(shader, instruction, index));
}

/* The bits that the instruction leaves where there were the old ones. */
static const char *updated(glsl_shader *shader, cc_value instruction, const char *old) {
    cc_type type = glsl_accessed_type(instruction);
    const update how = update_of(instruction);
    if (cc_opcode(instruction) == LLVMAtomicCmpXchg)
        return cc_format("(%s == %s ? %s : %s)", old, bits_of_operand(shader, instruction, 1),
                         bits_of_operand(shader, instruction, 2), old);
    if (!how.infix && !how.plain)
        return bits_of_operand(shader, instruction, cc_opcode(instruction) != LLVMStore);
    const char *operand = glsl_operand(shader, instruction, 1);
    if (how.infix)
        return glsl_to_bits(type,
                            cc_format("(%s %s %s)", glsl_from_bits(type, old), how.infix, operand));
    const char *compared = !how.is_signed        ? glsl_type(type)
                           : cc_bits(type) == 64 ? "int64_t"
                                                 : "int";
    return cc_format("%s(%s(%s(%s), %s(%s)))", glsl_type(type), how.plain, compared, old, compared,
                     operand);
}

static const char *target_of(glsl_shader *shader, glsl_place place, const char *type,
                             unsigned bytes) {
    return place.region ? glsl_word(place) : glsl_global(shader, place.address, type, bytes, true);
}

/* Gives the old bits, or NULL if GLSL has no function for it. */
static const char *by_function(glsl_shader *shader, cc_value instruction, glsl_place place) {
    cc_type type = glsl_accessed_type(instruction);
    const unsigned bytes = (unsigned)cc_stored_size(type);
    const char *bits_type = glsl_bits_type(bytes);
    const update how = update_of(instruction);
    const bool adds_reals = cc_is_real(type) && how.infix;
    if (place.region && (bytes != glsl_word_bytes(place.region) || how.is_signed || adds_reals))
        return NULL;
    if (adds_reals) {
        if (!glsl_can(shader, bytes == 8 ? YK_GLSL_DOUBLE_ADD : YK_GLSL_FLOAT_ADD))
            return NULL;
        return glsl_to_bits(type, cc_format("atomicAdd(%s, %s)",
                                            target_of(shader, place, glsl_type(type), bytes),
                                            glsl_operand(shader, instruction, 1)));
    }
    const char *operand = bits_of_operand(shader, instruction, 1);
    if (cc_opcode(instruction) == LLVMAtomicCmpXchg)
        return cc_format("atomicCompSwap(%s, %s, %s)", target_of(shader, place, bits_type, bytes),
                         operand, bits_of_operand(shader, instruction, 2));
    const char *as = !how.is_signed ? bits_type : bytes == 8 ? "int64_t" : "int";
    return cc_format("%s(%s(%s, %s%s(%s)))", bits_type, how.function,
                     target_of(shader, place, as, bytes), how.infix && *how.infix == '-' ? "-" : "",
                     as, operand);
}

static const char *by_swaps(glsl_shader *shader, cc_value instruction, glsl_place place) {
    const unsigned bytes = (unsigned)cc_stored_size(glsl_accessed_type(instruction));
    const char *type = glsl_bits_type(place.region ? glsl_word_bytes(place.region) : bytes);
    const char *target = target_of(shader, place, type, bytes);
    const char *word = glsl_variable(shader, type, target);
    const char *old = glsl_part_of(place, word, bytes);
    const char *wanted = glsl_with_part(place, word, bytes, updated(shader, instruction, old));
    if (place.region && place.region->space == CC_PRIVATE) {
        glsl_line(shader, "%s = %s;", target, wanted);
        return old;
    }
    shader->loops = true;
    glsl_open(shader, "for (;;)");
    const char *seen =
        glsl_variable(shader, type, cc_format("atomicCompSwap(%s, %s, %s)", target, word, wanted));
    glsl_line(shader, "if (%s == %s) break;", seen, word);
    glsl_line(shader, "%s = %s;", word, seen);
    glsl_close(shader);
    return old;
}

void glsl_atomic(glsl_shader *shader, cc_value instruction, glsl_place place) {
    cc_type type = glsl_accessed_type(instruction);
    if (cc_bits(type) < 32)
        glsl_refuse(instruction, "Vulkan has no atomic operations on less than 32 bits");
    if (cc_bits(type) == 64 && !place.region && !shader->kernel->machine->int64_atomics &&
        !(cc_is_real(type) && glsl_can(shader, YK_GLSL_DOUBLE_ADD)))
        glsl_refuse(instruction, "the device lacks shaderBufferInt64Atomics");
    const bool is_private = place.region && place.region->space == CC_PRIVATE;
    const char *old = is_private ? NULL : by_function(shader, instruction, place);
    old = old ? old : by_swaps(shader, instruction, place);
    if (cc_opcode(instruction) == LLVMStore)
        return;
    const char *result = glsl_value(shader, instruction);
    glsl_line(shader, "%s = %s;", result, glsl_from_bits(type, old));
    if (cc_opcode(instruction) == LLVMAtomicCmpXchg)
        glsl_line(shader, "%s = %s == %s;", glsl_lane(shader, instruction, 1), result,
                  glsl_operand(shader, instruction, 1));
}
