/* Splitting unions and structs leaves integers such as i24. Each is held in the next regular width,
 * with zeros above it. */
#include "compiler/normal/normal.h"
#include "compiler/normal/order.h"

static bool is_odd(cc_type type) {
    const unsigned bits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? cc_bits(type) : 64;
    return bits < 64 && bits != 1 && (bits < 8 || bits & (bits - 1));
}

static cc_type regular(cc_type type) {
    return is_odd(type) ? cc_integer_type(cc_bits(type) < 32 ? 32 : 64) : type;
}

static cc_value held(void *widened, cc_value value) {
    if (!is_odd(LLVMTypeOf(value)))
        return value;
    if (LLVMIsAInstruction(value))
        return cc_map_get(widened, value);
    return LLVMConstInt(regular(LLVMTypeOf(value)),
                        LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0, false);
}

static cc_value with_sign(cc_map *widened, cc_value value, cc_value user) {
    cc_value wide = held(widened, value);
    const unsigned bits = cc_bits(LLVMTypeOf(wide));
    cc_value spare = cc_integer(bits, bits - cc_bits(LLVMTypeOf(value)));
    LLVMBuilderRef builder = cc_before(user);
    return LLVMBuildAShr(builder, LLVMBuildShl(builder, wide, spare, ""), spare, "");
}

/* Loads the value, or stores it, byte by byte. */
static cc_value access_bytes(cc_value access, cc_type odd, cc_value stored) {
    LLVMBuilderRef builder = cc_before(access);
    cc_type byte = cc_integer_type(8);
    cc_value sum = LLVMConstNull(regular(odd));
    for (uint64_t i = 0; i < cc_stored_size(odd); i++) {
        cc_value offset = cc_integer(64, i);
        cc_value shift = LLVMConstInt(regular(odd), 8 * i, false);
        cc_value pointer = LLVMBuildInBoundsGEP2(
            builder, byte, LLVMGetOperand(access, stored != NULL), &offset, 1, "");
        if (stored) {
            cc_value shifted = LLVMBuildLShr(builder, stored, shift, "");
            LLVMBuildStore(builder, LLVMBuildTrunc(builder, shifted, byte, ""), pointer);
        } else {
            cc_value loaded = LLVMBuildZExt(builder, LLVMBuildLoad2(builder, byte, pointer, ""),
                                            regular(odd), "");
            sum = LLVMBuildOr(builder, sum, LLVMBuildShl(builder, loaded, shift, ""), "");
        }
    }
    return sum;
}

static bool reads_signs(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    return opcode == LLVMSExt || opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr ||
           opcode == LLVMSIToFP ||
           (opcode == LLVMICmp && LLVMGetICmpPredicate(instruction) >= LLVMIntSGT);
}

static cc_value widen(cc_map *widened, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    cc_type type = regular(LLVMTypeOf(instruction));
    cc_value first = LLVMGetOperand(instruction, 0);
    if (opcode == LLVMPHI)
        return LLVMBuildPhi(cc_before(instruction), type, "");
    if (opcode == LLVMLoad)
        return access_bytes(instruction, LLVMTypeOf(instruction), NULL);
    if (opcode == LLVMStore)
        return access_bytes(instruction, LLVMTypeOf(first), held(widened, first));
    cc_value operands[3] = {0};
    for (int i = 0; i < LLVMGetNumOperands(instruction) && i < 3; i++) {
        cc_value operand = LLVMGetOperand(instruction, i);
        operands[i] = reads_signs(instruction) && is_odd(LLVMTypeOf(operand))
                          ? with_sign(widened, operand, instruction)
                          : held(widened, operand);
    }
    if (opcode == LLVMTrunc || opcode == LLVMZExt || opcode == LLVMSExt)
        return LLVMBuildIntCast2(cc_before(instruction), operands[0], type, opcode == LLVMSExt, "");
    return cc_build_like(instruction, operands, type);
}

static bool meets_odd(cc_value instruction) {
    bool found = is_odd(LLVMTypeOf(instruction));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        found |= is_odd(LLVMTypeOf(LLVMGetOperand(instruction, i)));
    return found;
}

void cc_widen_integers(cc_value function) {
    const cc_values all = cc_in_order(function);
    cc_map widened = {0};
    cc_values dead = {0};
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        if (!meets_odd(instruction))
            continue;
        cc_type type = LLVMTypeOf(instruction);
        cc_value wide = widen(&widened, instruction);
        if (is_odd(type) && cc_opcode(instruction) != LLVMPHI) {
            const uint64_t mask = (UINT64_C(1) << cc_bits(type)) - 1;
            wide = LLVMBuildAnd(cc_before(instruction), wide,
                                LLVMConstInt(regular(type), mask, false), "");
        }
        if (is_odd(type))
            cc_map_put(&widened, instruction, wide);
        else if (cc_opcode(instruction) != LLVMStore)
            LLVMReplaceAllUsesWith(instruction, wide);
        CC_PUSH(dead, instruction);
    }
    for (size_t i = 0; i < dead.count; i++) {
        if (cc_opcode(dead.items[i]) == LLVMPHI)
            cc_copy_edges(dead.items[i], held(&widened, dead.items[i]), held, &widened);
    }
    cc_erase_all(dead);
}
