/* Questions about values. */
#include "compiler/ir/ir.h"

#include <llvm-c/DebugInfo.h>
#include <llvm/Config/llvm-config.h>

const char *cc_name(cc_value value) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

LLVMOpcode cc_opcode(cc_value value) {
    return LLVMGetInstructionOpcode(value);
}

const char *cc_callee(cc_value instruction) {
    if (cc_opcode(instruction) != LLVMCall || !LLVMIsAFunction(LLVMGetCalledValue(instruction)))
        return "";
    return cc_name(LLVMGetCalledValue(instruction));
}

/* LLVM 16 tells flags only in print. Printing numbers all values of the function first, unless the
 * instruction is a copy that names none of them. */
bool cc_has_flag(cc_value instruction, const char *flag) {
    cc_value copy = LLVMInstructionClone(instruction);
    LLVMInstructionSetDebugLoc(copy, NULL);
    for (int i = 0; i < LLVMGetNumOperands(copy); i++) {
        cc_value operand = LLVMGetOperand(copy, i);
        if (!LLVMIsAConstantInt(operand))
            LLVMSetOperand(copy, i, LLVMGetPoison(LLVMTypeOf(operand)));
    }
    char *text = LLVMPrintValueToString(copy);
    const char *found = strstr(text, flag);
    const bool has = found && found[-1] == ' ' && found[strlen(flag)] == ' ';
    LLVMDisposeMessage(text);
    LLVMDeleteInstruction(copy);
    return has;
}

cc_type cc_by_value_type(cc_value function, unsigned parameter) {
    LLVMAttributeRef attribute = LLVMGetEnumAttributeAtIndex(
        function, parameter + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
    return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

unsigned cc_argument_alignment(cc_value call, unsigned argument) {
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(
        call, argument + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
}

cc_values cc_instructions(cc_value function) {
    cc_values all = {0};
    CC_EACH_BLOCK (block, function) {
        CC_EACH_INSTRUCTION (instruction, block) {
            CC_PUSH(all, instruction);
        }
    }
    return all;
}

static void find_globals(cc_value value, cc_map *seen, cc_values *found) {
    if (!LLVMIsAConstant(value) || LLVMIsAFunction(value) || LLVMIsAConstantInt(value) ||
        cc_map_get(seen, value))
        return;
    cc_map_put(seen, value, value);
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        find_globals(LLVMGetOperand(value, i), seen, found);
    if (LLVMIsAGlobalVariable(value))
        CC_PUSH(*found, value);
}

cc_values cc_globals_of(cc_value function) {
    cc_values found = {0};
    cc_map seen = {0};
    CC_EACH_BLOCK (block, function) {
        CC_EACH_INSTRUCTION (instruction, block) {
            for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
                find_globals(LLVMGetOperand(instruction, i), &seen, &found);
        }
    }
    cc_map_clear(&seen);
    return found;
}

cc_value cc_case_value(cc_value branch, unsigned successor) {
#if LLVM_VERSION_MAJOR >= 22
    return LLVMGetSwitchCaseValue(branch, successor);
#else
    return LLVMGetOperand(branch, 2 * successor);
#endif
}

const char *cc_place(cc_value instruction) {
    if (!LLVMInstructionGetDebugLoc(instruction) || !LLVMGetDebugLocLine(instruction))
        return NULL;
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(instruction, &length);
    return cc_format("%.*s:%u", (int)length, file, LLVMGetDebugLocLine(instruction));
}

cc_address cc_address_of(cc_value element_pointer) {
    cc_address address = {0};
    uint64_t offset = 0;
    cc_type type = LLVMGetGEPSourceElementType(element_pointer);
    for (int i = 1; i < LLVMGetNumOperands(element_pointer); i++) {
        cc_value index = LLVMGetOperand(element_pointer, i);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            const unsigned member = (unsigned)LLVMConstIntGetZExtValue(index);
            offset += cc_member_offset(type, member);
            type = LLVMStructGetTypeAtIndex(type, member);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        if (LLVMIsAConstantInt(index))
            offset += (uint64_t)LLVMConstIntGetSExtValue(index) * cc_size(type);
        else
            CC_PUSH(address.terms, (cc_term){index, (int64_t)cc_size(type)});
    }
    address.offset = (int64_t)offset;
    return address;
}

bool cc_is_volatile_copy(cc_value instruction) {
    return cc_starts(cc_callee(instruction), "llvm.mem") &&
           !LLVMIsNull(LLVMGetOperand(instruction, 3));
}
