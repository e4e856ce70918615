/* Small pieces of IR that several families build. */
#include "compiler/builtins/expand.h"

#include <math.h>

cc_type cc_element_type(cc_type type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

unsigned cc_lane_count(cc_type type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

cc_value cc_lane(LLVMBuilderRef builder, cc_value value, unsigned lane) {
    if (cc_kind(value) != LLVMVectorTypeKind)
        return value;
    return LLVMBuildExtractElement(builder, value, cc_integer(32, lane), "");
}

cc_value cc_from_lanes(LLVMBuilderRef builder, const cc_value *lanes, unsigned count) {
    if (count <= 1)
        return count ? lanes[0] : NULL;
    cc_value vector = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(lanes[0]), count));
    for (unsigned i = 0; i < count; i++)
        vector = LLVMBuildInsertElement(builder, vector, lanes[i], cc_integer(32, i), "");
    return vector;
}

cc_value cc_integer_like(cc_value like, uint64_t value) {
    return cc_integer(cc_bits(LLVMTypeOf(like)), value);
}

cc_value cc_real_like(cc_value like, double value) {
    return LLVMConstReal(LLVMTypeOf(like), value);
}

cc_value cc_lowest(unsigned bits, bool is_signed) {
    return cc_integer(bits, is_signed ? UINT64_C(1) << (bits - 1) : 0);
}

cc_value cc_highest(unsigned bits, bool is_signed) {
    return cc_integer(bits, is_signed ? (UINT64_C(1) << (bits - 1)) - 1 : UINT64_MAX);
}

cc_value cc_as_integer(LLVMBuilderRef builder, cc_value value) {
    return LLVMBuildBitCast(builder, value, cc_integer_type(cc_bits(LLVMTypeOf(value))), "");
}

cc_value cc_resize(LLVMBuilderRef builder, cc_value integer, unsigned bits, bool is_signed) {
    return LLVMBuildIntCast2(builder, integer, cc_integer_type(bits), is_signed, "");
}

cc_value cc_widen_half(LLVMBuilderRef builder, cc_value value) {
    if (cc_kind(value) != LLVMHalfTypeKind)
        return value;
    return LLVMBuildFPExt(builder, value, cc_real_type(32), "");
}

cc_value cc_narrow_half(LLVMBuilderRef builder, cc_value value, cc_type type) {
    if (type != cc_real_type(16) || cc_kind(value) != LLVMFloatTypeKind)
        return value;
    return LLVMBuildFPTrunc(builder, value, type, "");
}

cc_value cc_unary(LLVMBuilderRef builder, const char *intrinsic, cc_value x) {
    return cc_call_intrinsic(builder, intrinsic, &x, 1);
}

cc_value cc_smaller(LLVMBuilderRef builder, cc_value x, cc_value y, bool is_signed) {
    const char *of_integers = is_signed ? "llvm.smin" : "llvm.umin";
    return cc_call_intrinsic(builder, cc_is_real(LLVMTypeOf(x)) ? "llvm.minnum" : of_integers,
                             (cc_value[]){x, y}, 2);
}

cc_value cc_larger(LLVMBuilderRef builder, cc_value x, cc_value y, bool is_signed) {
    const char *of_integers = is_signed ? "llvm.smax" : "llvm.umax";
    return cc_call_intrinsic(builder, cc_is_real(LLVMTypeOf(x)) ? "llvm.maxnum" : of_integers,
                             (cc_value[]){x, y}, 2);
}

cc_value cc_copy_sign(LLVMBuilderRef builder, cc_value magnitude, cc_value sign) {
    return cc_call_intrinsic(builder, "llvm.copysign", (cc_value[]){magnitude, sign}, 2);
}

cc_value cc_is_infinite(LLVMBuilderRef builder, cc_value x) {
    return LLVMBuildFCmp(builder, LLVMRealOEQ, cc_unary(builder, "llvm.fabs", x),
                         cc_real_like(x, INFINITY), "");
}

cc_value cc_multiply_add(const cc_use *use, cc_value x, cc_value y, cc_value z) {
    if (use->math == YOKE_MATH_STRICT)
        return LLVMBuildFAdd(use->builder, LLVMBuildFMul(use->builder, x, y, ""), z, "");
    return cc_call_intrinsic(use->builder, "llvm.fmuladd", (cc_value[]){x, y, z}, 3);
}

cc_value cc_call_typed(LLVMBuilderRef builder, const char *name, bool is_signed, cc_type result,
                       const cc_value *arguments, unsigned count) {
    cc_type type = LLVMTypeOf(arguments[0]);
    const char *of_integers = is_signed ? "i" : "u";
    return cc_call(
        builder, cc_format("yk_%s_%s%u", name, cc_is_real(type) ? "f" : of_integers, cc_bits(type)),
        result, arguments, count);
}

cc_value cc_ask(LLVMBuilderRef builder, cc_primitive primitive) {
    return cc_call(builder, cc_primitive_name(primitive), cc_integer_type(32), NULL, 0);
}

cc_value cc_ask_along(LLVMBuilderRef builder, cc_primitive primitive, unsigned dimension) {
    cc_value argument = cc_integer(32, dimension);
    return cc_call(builder, cc_primitive_name(primitive), cc_integer_type(64), &argument, 1);
}

cc_value cc_synchronise(LLVMBuilderRef builder, cc_primitive primitive, cc_value flags) {
    const uint64_t asked = LLVMIsAConstantInt(flags) ? LLVMConstIntGetZExtValue(flags) : UINT64_MAX;
    cc_value argument = cc_integer(32, asked & CC_BOTH_FENCES);
    return cc_call(builder, cc_primitive_name(primitive), cc_void_type(), &argument, 1);
}

cc_branch cc_open_branch(cc_value before, cc_value condition) {
    cc_branch branch = {.from = cc_split_before(before), .after = before};
    cc_block rest = LLVMGetInstructionParent(before);
    cc_block inside = LLVMInsertBasicBlockInContext(cc_context(), rest, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(branch.from));
    LLVMBuilderRef builder = cc_before(before); /* For its line. */
    LLVMPositionBuilderAtEnd(builder, branch.from);
    LLVMBuildCondBr(builder, condition, inside, rest);
    LLVMPositionBuilderAtEnd(builder, inside);
    branch.end = LLVMBuildBr(builder, rest);
    cc_before(branch.end);
    return branch;
}

cc_value cc_merge(const cc_branch *branch, cc_value taken, cc_value skipped) {
    cc_value phi = LLVMBuildPhi(cc_before(branch->after), LLVMTypeOf(taken), "");
    LLVMAddIncoming(phi, (cc_value[]){taken, skipped},
                    (cc_block[]){LLVMGetInstructionParent(branch->end), branch->from}, 2);
    return phi;
}

cc_value cc_open_variable(const cc_branch *branch, cc_value first) {
    cc_value phi = LLVMBuildPhi(cc_before(branch->end), LLVMTypeOf(first), "");
    LLVMAddIncoming(phi, &first, (cc_block[]){branch->from}, 1);
    return phi;
}

void cc_repeat_while(cc_branch *branch, cc_value condition, cc_value variable, cc_value next) {
    cc_block body = LLVMGetInstructionParent(branch->end);
    cc_value jump = LLVMBuildCondBr(cc_before(branch->end), condition, body,
                                    LLVMGetInstructionParent(branch->after));
    LLVMInstructionEraseFromParent(branch->end);
    branch->end = jump;
    LLVMAddIncoming(variable, &next, &body, 1);
    cc_before(branch->after);
}
