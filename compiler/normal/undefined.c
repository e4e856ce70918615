/* Kernels read variables that are not yet set, and entries past the end of an array, and drop the
 * value. A device gives some value for those. LLVM gives undef or poison, and then removes the code
 * around a branch on it, and all lanes of a vector that is divided by it. */
#include "compiler/normal/normal.h"

enum { MOST_STEPS = 4 };

/* An operand is made 0 unless it is the empty vector or struct in which lanes are gathered. */
static bool needs_value(cc_value operand) {
    if (!LLVMIsUndef(operand))
        return false;
    const LLVMTypeKind kind = cc_kind(operand);
    return !LLVMIsPoison(operand) || (kind != LLVMVectorTypeKind && kind != LLVMStructTypeKind);
}

static void define_operands(cc_value function, bool of_phis) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        const LLVMOpcode opcode = cc_opcode(all.items[i]);
        if (opcode == LLVMStore || (opcode == LLVMPHI && !of_phis))
            continue;
        for (int k = 0; k < LLVMGetNumOperands(all.items[i]); k++) {
            cc_value operand = LLVMGetOperand(all.items[i], k);
            if (needs_value(operand))
                LLVMSetOperand(all.items[i], k, LLVMConstNull(LLVMTypeOf(operand)));
        }
    }
}

void cc_define_operands(cc_value function) {
    define_operands(function, true);
}

void cc_promote_variables(LLVMModuleRef module) {
    cc_run_passes(module, "function(sroa)", NULL);
    CC_EACH_FUNCTION (function, module) {
        define_operands(function, false);
    }
}

static bool is_table_load(cc_value value) {
    if (cc_opcode(value) != LLVMLoad || cc_kind(value) == LLVMVectorTypeKind)
        return false;
    cc_value base = LLVMGetOperand(value, 0);
    while (cc_opcode(base) == LLVMGetElementPtr)
        base = LLVMGetOperand(base, 0);
    return LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base);
}

/* Whether unrolling may make it a constant: a counter or a table's entry, or a few steps from one.
 */
static bool follows_counter(cc_value value) {
    for (int step = 0; step < MOST_STEPS; step++) {
        if (cc_opcode(value) == LLVMPHI || is_table_load(value))
            return true;
        if (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value) &&
            cc_opcode(value) != LLVMFreeze)
            return false;
        const bool second =
            LLVMIsABinaryOperator(value) && LLVMIsConstant(LLVMGetOperand(value, 0));
        value = LLVMGetOperand(value, second);
    }
    return false;
}

static bool is_division(cc_value value) {
    const LLVMOpcode opcode = cc_opcode(value);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static bool is_risk(cc_value value) {
    return cc_opcode(value) == LLVMFPToSI || cc_opcode(value) == LLVMFPToUI ||
           is_table_load(value) ||
           (is_division(value) && follows_counter(LLVMGetOperand(value, 1)));
}

void cc_freeze_risks(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value risk = all.items[i];
        if (!is_risk(risk))
            continue;
        cc_value frozen = LLVMBuildFreeze(cc_before(LLVMGetNextInstruction(risk)), risk, "");
        LLVMReplaceAllUsesWith(risk, frozen);
        LLVMSetOperand(frozen, 0, risk);
    }
}

void cc_thaw_risks(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_opcode(all.items[i]) != LLVMFreeze)
            continue;
        cc_value frozen = LLVMGetOperand(all.items[i], 0);
        if (is_risk(frozen) || is_division(frozen))
            cc_replace(all.items[i], frozen);
    }
}

void cc_doubt_booleans(cc_value function) {
    const unsigned range = LLVMGetMDKindIDInContext(cc_context(), "range", strlen("range"));
    const unsigned noundef = LLVMGetMDKindIDInContext(cc_context(), "noundef", strlen("noundef"));
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_opcode(all.items[i]) != LLVMLoad)
            continue;
        LLVMSetMetadata(all.items[i], range, NULL);
        LLVMSetMetadata(all.items[i], noundef, NULL);
    }
}
