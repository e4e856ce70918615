/* Hashes and random number generators are often written with signed integers, and count on them to
 * wrap. A compiler that assumes otherwise gives results that depend on the form and on the split.
 * That assumption is worth keeping for indices, so hashes are told from them by their constants. */
#include "compiler/normal/normal.h"

/* Park and Miller's 16807 is among the smallest in use. */
enum { LEAST_MULTIPLIER = 10000 };

static bool is_multiplier(cc_value value) {
    if (!LLVMIsAConstantInt(value) || cc_bits(LLVMTypeOf(value)) > 64)
        return false;
    const long long number = LLVMConstIntGetSExtValue(value);
    return (number & 1) && (number >= LEAST_MULTIPLIER || number <= -LEAST_MULTIPLIER);
}

static bool is_arithmetic(LLVMOpcode opcode) {
    return opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul;
}

/* Whether the result is as large as its operands. A remainder or a mask is not. */
static bool carries(cc_value value) {
    const LLVMOpcode opcode = cc_opcode(value);
    return is_arithmetic(opcode) || opcode == LLVMShl || opcode == LLVMXor || opcode == LLVMOr ||
           opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc || opcode == LLVMPHI ||
           opcode == LLVMSelect;
}

static void reach(cc_map *reached, cc_values *pending, cc_value value) {
    if (!carries(value) || cc_map_get(reached, value))
        return;
    cc_map_put(reached, value, value);
    CC_PUSH(*pending, value);
}

/* What passes between functions is judged once they are inlined. */
static bool may_take_index(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    cc_value callee = opcode == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return opcode == LLVMGetElementPtr || opcode == LLVMRet ||
           (callee && !LLVMIsDeclaration(callee));
}

static cc_map find_indices(cc_values all) {
    cc_map indices = {0};
    cc_values pending = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (may_take_index(all.items[i]))
            CC_PUSH(pending, all.items[i]);
    }
    while (pending.count) {
        cc_value user = pending.items[--pending.count];
        for (int k = 0; k < LLVMGetNumOperands(user); k++)
            reach(&indices, &pending, LLVMGetOperand(user, k));
    }
    return indices;
}

void cc_let_hashes_wrap(cc_value function) {
    const cc_values all = cc_instructions(function);
    cc_map indices = find_indices(all);
    cc_map hashes = {0};
    cc_values pending = {0};
    for (size_t i = 0; i < all.count; i++) {
        cc_value product = all.items[i];
        if (cc_opcode(product) == LLVMMul && !cc_map_get(&indices, product) &&
            (is_multiplier(LLVMGetOperand(product, 0)) ||
             is_multiplier(LLVMGetOperand(product, 1))))
            reach(&hashes, &pending, product);
    }
    while (pending.count) {
        cc_value hash = pending.items[--pending.count];
        for (LLVMUseRef use = LLVMGetFirstUse(hash); use; use = LLVMGetNextUse(use))
            reach(&hashes, &pending, LLVMGetUser(use));
    }
    for (size_t i = 0; i < all.count; i++) {
        cc_value step = all.items[i];
        if (!cc_map_get(&hashes, step) || !is_arithmetic(cc_opcode(step)) ||
            !cc_has_flag(step, "nsw"))
            continue;
        const cc_value operands[] = {LLVMGetOperand(step, 0), LLVMGetOperand(step, 1)};
        cc_replace(step, cc_build_like(step, operands, LLVMTypeOf(step)));
    }
    cc_map_clear(&indices);
    cc_map_clear(&hashes);
}
