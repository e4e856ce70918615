#include "compiler/host/masks.h"

#include "compiler/host/build.h"

static bool is_mask(cc_value value) {
    return cc_kind(value) == LLVMVectorTypeKind &&
           LLVMGetElementType(LLVMTypeOf(value)) == cc_integer_type(1);
}

static cc_type wide_type(cc_value mask) {
    return LLVMVectorType(cc_integer_type(32), LLVMGetVectorSize(LLVMTypeOf(mask)));
}

static cc_value widened(cc_map *made, cc_value mask) {
    cc_value wide = cc_map_get(made, mask);
    if (wide)
        return wide;
    if (!LLVMIsAInstruction(mask))
        return LLVMBuildSExt(LLVMCreateBuilderInContext(cc_context()), mask, wide_type(mask), "");
    if (cc_opcode(mask) != LLVMPHI) {
        wide = LLVMBuildSExt(cc_before(LLVMGetNextInstruction(mask)), mask, wide_type(mask), "");
        cc_map_put(made, mask, wide);
        return wide;
    }
    wide = LLVMBuildPhi(cc_before(mask), wide_type(mask), "");
    cc_map_put(made, mask, wide);
    return wide;
}

static void narrow_before(cc_value user, cc_value mask, cc_value wide) {
    cc_value again =
        LLVMBuildICmp(cc_before(user), LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), "");
    for (unsigned i = 0; i < cc_input_count(user); i++) {
        if (LLVMGetOperand(user, i) == mask)
            LLVMSetOperand(user, i, again);
    }
}

static void pass_on(cc_map *made, cc_value mask) {
    const bool is_phi = cc_opcode(mask) == LLVMPHI;
    const cc_values users = cc_users(mask);
    for (size_t i = 0; i < users.count; i++) {
        cc_value user = users.items[i];
        if (cc_opcode(user) != LLVMPHI &&
            (is_phi || LLVMGetInstructionParent(user) != LLVMGetInstructionParent(mask)))
            narrow_before(user, mask, widened(made, mask));
    }
    for (unsigned i = 0; is_phi && i < LLVMCountIncoming(mask); i++) {
        cc_value incoming = widened(made, LLVMGetIncomingValue(mask, i));
        cc_block from = LLVMGetIncomingBlock(mask, i);
        LLVMAddIncoming(widened(made, mask), &incoming, &from, 1);
    }
}

void cc_keep_masks_wide(cc_value function) {
    const cc_values all = cc_instructions(function);
    cc_map made = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (is_mask(all.items[i]))
            pass_on(&made, all.items[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (is_mask(all.items[i]) && cc_opcode(all.items[i]) == LLVMPHI)
            cc_replace(all.items[i], LLVMGetPoison(LLVMTypeOf(all.items[i])));
    }
}
