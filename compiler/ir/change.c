/* Building and moving instructions. */
#include "compiler/ir/ir.h"
#include "compiler/ir/primitive.h"

#include <llvm-c/DebugInfo.h>

static LLVMBuilderRef the_builder(void) {
    static LLVMBuilderRef builder;
    if (!builder)
        builder = LLVMCreateBuilderInContext(cc_context());
    return builder;
}

LLVMBuilderRef cc_before(cc_value instruction) {
    LLVMPositionBuilderBefore(the_builder(), instruction);
    LLVMSetCurrentDebugLocation2(the_builder(), LLVMInstructionGetDebugLoc(instruction));
    return the_builder();
}

LLVMBuilderRef cc_at_end(cc_block block) {
    LLVMPositionBuilderAtEnd(the_builder(), block);
    LLVMSetCurrentDebugLocation2(the_builder(), NULL);
    return the_builder();
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void cc_add_attribute(cc_value function, LLVMAttributeIndex index, const char *name,
                      uint64_t value) {
    LLVMAddAttributeAtIndex(function, index,
                            LLVMCreateEnumAttribute(cc_context(), attribute_kind(name), value));
}

void cc_remove_attribute(cc_value function, LLVMAttributeIndex index, const char *name) {
    LLVMRemoveEnumAttributeAtIndex(function, index, attribute_kind(name));
}

static LLVMModuleRef module_of(LLVMBuilderRef builder) {
    return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
}

static cc_value declare(LLVMModuleRef module, const char *name, cc_type type) {
    cc_value function = LLVMAddFunction(module, name, type);
    cc_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    if (cc_starts(name, "yk_") && !cc_primitive_is_pure(name)) {
        cc_add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
    } else if (cc_starts(name, "yk_")) {
        cc_add_attribute(function, LLVMAttributeFunctionIndex, "memory", 0);
        cc_add_attribute(function, LLVMAttributeFunctionIndex, "willreturn", 0);
        cc_add_attribute(function, LLVMAttributeFunctionIndex, "speculatable", 0);
    }
    return function;
}

cc_value cc_call(LLVMBuilderRef builder, const char *name, cc_type result,
                 const cc_value *arguments, unsigned count) {
    cc_value function = LLVMGetNamedFunction(module_of(builder), name);
    if (!function) {
        cc_type *types = CC_NEW(cc_type, count);
        for (unsigned i = 0; i < count; i++)
            types[i] = LLVMTypeOf(arguments[i]);
        function = declare(module_of(builder), name, LLVMFunctionType(result, types, count, false));
    }
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function,
                          (cc_value *)arguments, count, "");
}

cc_value cc_call_intrinsic(LLVMBuilderRef builder, const char *name, const cc_value *arguments,
                           unsigned count) {
    cc_type type = LLVMTypeOf(arguments[0]);
    const unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    cc_value function =
        LLVMGetIntrinsicDeclaration(module_of(builder), id, &type, LLVMIntrinsicIsOverloaded(id));
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function,
                          (cc_value *)arguments, count, "");
}

cc_value cc_build_like(cc_value instruction, const cc_value *operands, cc_type type) {
    LLVMBuilderRef builder = cc_before(instruction);
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (LLVMIsACastInst(instruction))
        return LLVMBuildCast(builder, opcode, operands[0], type, "");
    if (LLVMIsABinaryOperator(instruction))
        return LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    switch (opcode) {
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), operands[0], operands[1],
                             "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, operands[0], "");
    default:
        cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot simplify the instruction %s",
                LLVMPrintValueToString(instruction));
    }
}

void cc_replace(cc_value instruction, cc_value with) {
    LLVMReplaceAllUsesWith(instruction, with);
    LLVMInstructionEraseFromParent(instruction);
}

/* The head moves, and not the tail, since the C API cannot change which block a phi names. */
cc_block cc_split_before(cc_value instruction) {
    cc_block tail = LLVMGetInstructionParent(instruction);
    cc_block head = LLVMInsertBasicBlockInContext(cc_context(), tail, "");
    for (LLVMUseRef use; (use = LLVMGetFirstUse(LLVMBasicBlockAsValue(tail)));) {
        cc_value branch = LLVMGetUser(use);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
            if (LLVMGetSuccessor(branch, i) == tail)
                LLVMSetSuccessor(branch, i, head);
        }
    }
    LLVMBuilderRef builder = cc_at_end(head);
    for (cc_value moved; (moved = LLVMGetFirstInstruction(tail)) != instruction;) {
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilder(builder, moved);
    }
    LLVMBuildBr(builder, tail);
    return head;
}
