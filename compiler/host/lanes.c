#include "compiler/host/lanes.h"

unsigned cc_part_count(cc_type type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMStructTypeKind)
        return LLVMCountStructElementTypes(type);
    return kind == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : kind != LLVMVoidTypeKind;
}

cc_type cc_part_vector(const cc_widener *wide, cc_type type, unsigned part) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        type = LLVMStructGetTypeAtIndex(type, part);
    else if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return LLVMVectorType(type, wide->width);
}

static cc_wide *set_value(cc_widener *wide, cc_value narrow) {
    cc_wide *made = CC_NEW(cc_wide, 1);
    cc_map_put(&wide->values, narrow, made);
    return made;
}

void cc_set_first(cc_widener *wide, cc_value narrow, cc_value first) {
    set_value(wide, narrow)->first = first;
}

cc_value *cc_set_parts(cc_widener *wide, cc_value narrow) {
    return set_value(wide, narrow)->parts = CC_NEW(cc_value, cc_part_count(LLVMTypeOf(narrow)));
}

cc_value cc_first(const cc_widener *wide, cc_value narrow) {
    const cc_wide *made = cc_map_get(&wide->values, narrow);
    return made ? made->first : narrow;
}

static cc_value splat(const cc_widener *wide, cc_value value) {
    cc_value none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(value), wide->width));
    cc_value one = LLVMBuildInsertElement(wide->builder, none, value, cc_integer(32, 0), "");
    cc_value zeros = LLVMConstNull(LLVMVectorType(cc_integer_type(32), wide->width));
    return LLVMBuildShuffleVector(wide->builder, one, none, zeros, "");
}

static cc_type step_type(cc_value value) {
    return cc_kind(value) == LLVMPointerTypeKind ? cc_integer_type(64) : LLVMTypeOf(value);
}

static cc_value constant_step(cc_value first, int64_t step) {
    cc_type type = step_type(first);
    return LLVMConstInt(type, (uint64_t)step & (UINT64_MAX >> (64 - cc_bits(type))), false);
}

cc_value cc_spread(const cc_widener *wide, cc_value first, int64_t stride) {
    if (!stride)
        return splat(wide, first);
    cc_value *steps = CC_NEW(cc_value, wide->width);
    for (unsigned lane = 0; lane < wide->width; lane++)
        steps[lane] = constant_step(first, stride * lane);
    cc_value all = LLVMConstVector(steps, wide->width);
    if (cc_kind(first) == LLVMPointerTypeKind)
        return cc_byte_offset(wide->builder, first, all);
    return LLVMBuildAdd(wide->builder, splat(wide, first), all, "");
}

cc_value cc_all_lanes(const cc_widener *wide, cc_value narrow, unsigned part) {
    const cc_wide *made = cc_map_get(&wide->values, narrow);
    if (made && made->parts)
        return made->parts[part];
    cc_value first = cc_first(wide, narrow);
    if (cc_kind(first) == LLVMVectorTypeKind)
        first = LLVMBuildExtractElement(wide->builder, first, cc_integer(32, part), "");
    else if (cc_kind(first) == LLVMStructTypeKind)
        first = LLVMBuildExtractValue(wide->builder, first, part, "");
    return cc_spread(wide, first, cc_shape_of(&wide->shapes, narrow).stride);
}

static cc_value exact_lane(const cc_widener *wide, cc_value first, int64_t stride, cc_value lane) {
    if (!stride)
        return first;
    cc_value step = LLVMBuildIntCast2(wide->builder, lane, step_type(first), false, "");
    step = LLVMBuildMul(wide->builder, step, constant_step(first, stride), "");
    return cc_kind(first) == LLVMPointerTypeKind ? cc_byte_offset(wide->builder, first, step)
                                                 : LLVMBuildAdd(wide->builder, first, step, "");
}

/* An address is put together from the lane of its index, which is narrower and so cheaper to take
 * out of a vector. */
cc_value cc_one_lane(const cc_widener *wide, cc_value narrow, cc_value lane) {
    const cc_shape shape = cc_shape_of(&wide->shapes, narrow);
    if (shape.kind == CC_SHAPE_EXACT)
        return exact_lane(wide, cc_first(wide, narrow), shape.stride, lane);
    const LLVMOpcode opcode = cc_opcode(narrow);
    if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast ||
        ((opcode == LLVMSExt || opcode == LLVMZExt) &&
         cc_bits(LLVMTypeOf(LLVMGetOperand(narrow, 0))) > 1)) {
        cc_value *inputs = CC_NEW(cc_value, cc_input_count(narrow));
        for (unsigned i = 0; i < cc_input_count(narrow); i++)
            inputs[i] = cc_one_lane(wide, LLVMGetOperand(narrow, i), lane);
        return cc_rebuild(wide->builder, narrow, LLVMTypeOf(narrow), inputs);
    }
    cc_value whole = LLVMGetPoison(LLVMTypeOf(narrow));
    for (unsigned i = 0; i < cc_part_count(LLVMTypeOf(narrow)); i++) {
        cc_value part =
            LLVMBuildExtractElement(wide->builder, cc_all_lanes(wide, narrow, i), lane, "");
        if (cc_kind(narrow) == LLVMVectorTypeKind)
            whole = LLVMBuildInsertElement(wide->builder, whole, part, cc_integer(32, i), "");
        else if (cc_kind(narrow) == LLVMStructTypeKind)
            whole = LLVMBuildInsertValue(wide->builder, whole, part, i, "");
        else
            whole = part;
    }
    return whole;
}

cc_value cc_constant_mask(const cc_widener *wide, bool busy) {
    cc_type type = LLVMVectorType(cc_integer_type(1), wide->width);
    return busy ? LLVMConstAllOnes(type) : LLVMConstNull(type);
}

bool cc_all_busy(const cc_widener *wide) {
    return wide->mask == cc_constant_mask(wide, true);
}

cc_value cc_mask_bits(const cc_widener *wide, cc_value mask) {
    cc_type type = cc_integer_type(wide->width);
    return mask == cc_constant_mask(wide, true) ? LLVMConstAllOnes(type)
                                                : LLVMBuildBitCast(wide->builder, mask, type, "");
}

cc_value cc_any_lane(const cc_widener *wide, cc_value mask) {
    return LLVMBuildIsNotNull(wide->builder, cc_mask_bits(wide, mask), "");
}

cc_value cc_every_lane(const cc_widener *wide, cc_value mask) {
    return LLVMBuildICmp(wide->builder, LLVMIntEQ, cc_mask_bits(wide, mask),
                         LLVMConstAllOnes(cc_integer_type(wide->width)), "");
}

cc_block cc_go_on_if(const cc_widener *wide, cc_value condition, bool likely) {
    cc_block then = cc_new_block(wide->function);
    cc_block otherwise = cc_new_block(wide->function);
    cc_value branch = LLVMBuildCondBr(wide->builder, condition, then, otherwise);
    if (likely) {
        static const char kind[] = "branch_weights";
        LLVMMetadataRef weights[] = {LLVMMDStringInContext2(cc_context(), kind, strlen(kind)),
                                     LLVMValueAsMetadata(cc_integer(32, 200)),
                                     LLVMValueAsMetadata(cc_integer(32, 1))};
        LLVMSetMetadata(
            branch, LLVMGetMDKindIDInContext(cc_context(), "prof", strlen("prof")),
            LLVMMetadataAsValue(cc_context(), LLVMMDNodeInContext2(cc_context(), weights, 3)));
    }
    LLVMPositionBuilderAtEnd(wide->builder, then);
    return otherwise;
}

cc_lane_loop cc_open_lane_loop(const cc_widener *wide) {
    LLVMBuilderRef builder = wide->builder;
    cc_value all = LLVMBuildZExt(builder, cc_mask_bits(wide, wide->mask), cc_integer_type(64), "");
    cc_block before = LLVMGetInsertBlock(builder);
    cc_block body = cc_new_block(wide->function);
    LLVMBuildBr(builder, body);
    LLVMPositionBuilderAtEnd(builder, body);
    cc_value left = LLVMBuildPhi(builder, cc_integer_type(64), "");
    LLVMAddIncoming(left, &all, &before, 1);
    cc_value lane =
        cc_call_intrinsic(builder, "llvm.cttz", (cc_value[]){left, cc_integer(1, 1)}, 2);
    return (cc_lane_loop){LLVMBuildTrunc(builder, lane, cc_integer_type(32), ""), left};
}

void cc_close_lane_loop(const cc_widener *wide, cc_lane_loop loop) {
    LLVMBuilderRef builder = wide->builder;
    cc_value below = LLVMBuildSub(builder, loop.left, cc_integer(64, 1), "");
    cc_value left = LLVMBuildAnd(builder, loop.left, below, "");
    cc_block last = LLVMGetInsertBlock(builder);
    cc_block after = cc_new_block(wide->function);
    LLVMAddIncoming(loop.left, &left, &last, 1);
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, left, ""),
                    LLVMGetInstructionParent(loop.left), after);
    LLVMPositionBuilderAtEnd(builder, after);
}
