/* Constant variables become one block of words, which the backend keeps in global memory. So every
 * constant pointer is an address, wherever it points. */
#include "compiler/glsl/shader.h"

uint64_t glsl_bits_of_number(cc_value constant) {
    if (LLVMIsUndef(constant) || LLVMIsNull(constant))
        return 0;
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(constant, cc_integer_type(cc_bits(LLVMTypeOf(constant))));
    if (!LLVMIsAConstantInt(constant))
        glsl_refuse(constant, cc_format("Vulkan cannot hold the constant %s",
                                        LLVMPrintValueToString(constant)));
    return LLVMConstIntGetZExtValue(constant);
}

/* The number that an expression stands for, if the constants were at address 0. */
static uint64_t evaluate(const glsl_shader *shader, cc_value value, bool *is_address) {
    if (LLVMIsAGlobalVariable(value)) {
        *is_address = true;
        return cc_map_get_number(&shader->offsets, value);
    }
    const LLVMOpcode opcode = LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : 0;
    if (opcode == LLVMGetElementPtr)
        return evaluate(shader, LLVMGetOperand(value, 0), is_address) +
               (uint64_t)cc_address_of(value).offset;
    const bool converts = opcode == LLVMAddrSpaceCast || opcode == LLVMPtrToInt ||
                          opcode == LLVMIntToPtr || opcode == LLVMBitCast;
    if (converts && cc_bits(LLVMTypeOf(value)) == 64)
        return evaluate(shader, LLVMGetOperand(value, 0), is_address);
    return glsl_bits_of_number(value);
}

static void put(glsl_shader *shader, cc_value value, uint64_t offset) {
    cc_type type = LLVMTypeOf(value);
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsUndef(value) || LLVMIsNull(value))
        return;
    if (kind == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            put(shader, LLVMGetAggregateElement(value, i), offset + cc_member_offset(type, i));
    } else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
        const unsigned count =
            kind == LLVMArrayTypeKind ? LLVMGetArrayLength(type) : LLVMGetVectorSize(type);
        const uint64_t stride = cc_size(LLVMGetElementType(type));
        for (unsigned i = 0; i < count; i++)
            put(shader, LLVMGetAggregateElement(value, i), offset + i * stride);
    } else if (LLVMIsAConstantInt(value) && cc_bits(type) == 128) {
        put(shader, cc_integer(64, cc_word_of(value, 0)), offset);
        put(shader, cc_integer(64, cc_word_of(value, 1)), offset + 8);
    } else {
        bool is_address = false;
        const uint64_t bits = evaluate(shader, value, &is_address);
        memcpy((char *)shader->constants.items + offset, &bits, cc_stored_size(type));
        if (is_address)
            CC_PUSH(shader->constant_pointers, (uint32_t)offset);
    }
}

void glsl_gather_constants(glsl_shader *shader) {
    const cc_values all = cc_globals_of(shader->kernel->function);
    cc_values constants = {0};
    uint64_t end = 0;
    for (size_t i = 0; i < all.count; i++) {
        cc_value variable = all.items[i];
        if (cc_space_of(variable) == CC_LOCAL)
            continue;
        if (cc_space_of(variable) == CC_PRIVATE || !LLVMGetInitializer(variable))
            glsl_refuse(variable, cc_format("Vulkan has no place for %s", cc_name(variable)));
        cc_type type = LLVMGlobalGetValueType(variable);
        end += -end % YK_MAX(LLVMGetAlignment(variable), cc_alignment(type));
        cc_map_put_number(&shader->offsets, variable, end);
        end += cc_size(type);
        CC_PUSH(constants, variable);
    }
    for (uint64_t offset = 0; constants.count && offset <= end; offset += sizeof(uint32_t))
        CC_PUSH(shader->constants, 0);
    for (size_t i = 0; i < constants.count; i++)
        put(shader, LLVMGetInitializer(constants.items[i]),
            cc_map_get_number(&shader->offsets, constants.items[i]));
}
