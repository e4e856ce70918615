#include "compiler/normal/normal.h"

static void expand_operands(cc_value instruction);

/* The builder would fold an instruction of constants back into one, so it gets placeholders. */
static cc_value placeholder(LLVMBuilderRef builder, cc_value constant) {
    return LLVMBuildFreeze(builder, constant, "");
}

static cc_value build_like(LLVMBuilderRef builder, cc_value expression, cc_value first) {
    const LLVMOpcode opcode = LLVMGetConstOpcode(expression);
    const int count = LLVMGetNumOperands(expression);
    cc_value *rest = CC_NEW(cc_value, count);
    for (int i = 1; i < count; i++)
        rest[i - 1] = LLVMGetOperand(expression, i);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildInBoundsGEP2(builder, LLVMGetGEPSourceElementType(expression), first, rest,
                                     (unsigned)count - 1, "");
    if (opcode == LLVMICmp)
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(expression), first, rest[0], "");
    if (opcode == LLVMSelect)
        return LLVMBuildSelect(builder, first, rest[0], rest[1], "");
    if (opcode == LLVMExtractElement)
        return LLVMBuildExtractElement(builder, first, rest[0], "");
    if (count == 1)
        return LLVMBuildCast(builder, opcode, first, LLVMTypeOf(expression), "");
    if (opcode >= LLVMAdd && opcode <= LLVMXor)
        return LLVMBuildBinOp(builder, opcode, first, rest[0], "");
    cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot evaluate the constant %s",
            LLVMPrintValueToString(expression));
}

static bool has_expression(cc_value value) {
    const bool has_members =
        LLVMIsAConstantVector(value) || LLVMIsAConstantStruct(value) || LLVMIsAConstantArray(value);
    for (int i = 0; has_members && i < LLVMGetNumOperands(value); i++) {
        if (has_expression(LLVMGetOperand(value, i)))
            return true;
    }
    return LLVMIsAConstantExpr(value);
}

static cc_value expand_members(cc_value compound, cc_value before) {
    cc_value made = LLVMGetUndef(LLVMTypeOf(compound));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(compound); i++) {
        LLVMBuilderRef builder = cc_before(before);
        cc_value member = LLVMGetOperand(compound, i);
        cc_value held = placeholder(builder, member);
        made = LLVMIsAConstantVector(compound)
                   ? LLVMBuildInsertElement(builder, made, held, cc_integer(32, i), "")
                   : LLVMBuildInsertValue(builder, made, held, i, "");
        cc_replace(held, member);
        expand_operands(made);
    }
    return made;
}

static cc_value expand(cc_value expression, cc_value before) {
    if (!LLVMIsAConstantExpr(expression))
        return expand_members(expression, before);
    LLVMBuilderRef builder = cc_before(before);
    cc_value first = LLVMGetOperand(expression, 0);
    cc_value held = placeholder(builder, first);
    cc_value made = build_like(builder, expression, held);
    cc_replace(held, first);
    expand_operands(made);
    return made;
}

static void expand_operands(cc_value instruction) {
    const bool phi = cc_opcode(instruction) == LLVMPHI;
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        cc_value operand = LLVMGetOperand(instruction, i);
        if (!has_expression(operand))
            continue;
        cc_block from = phi ? LLVMGetIncomingBlock(instruction, i) : NULL;
        cc_value made = expand(operand, phi ? LLVMGetBasicBlockTerminator(from) : instruction);
        LLVMSetOperand(instruction, i, made);
        /* A phi takes one value on all edges from a block. */
        for (int k = i + 1; phi && k < LLVMGetNumOperands(instruction); k++) {
            if (LLVMGetIncomingBlock(instruction, k) == from)
                LLVMSetOperand(instruction, k, made);
        }
    }
}

void cc_expand_constants(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        expand_operands(all.items[i]);
}
