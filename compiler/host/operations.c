/* The wide forms of all instructions but branches, phis and plain loads and stores. Idle lanes
 * compute too, on any values, wherever that has no effect. */
#include "compiler/host/lanes.h"

enum { MOST_UNROLLED_LANES = 16 };

static cc_shape between_lanes(const cc_shapes *shapes, cc_value value) {
    const cc_primitive primitive = cc_primitive_of(value);
    const LLVMOpcode opcode = cc_opcode(value);
    if (strcmp(cc_callee(value), CC_LANES_FROM) == 0)
        return (cc_shape){.kind = CC_SHAPE_EXACT, .stride = 1};
    if (primitive == CC_BALLOT)
        return CC_UNIFORM;
    if (primitive == CC_SHUFFLE)
        return cc_is_uniform(shapes, LLVMGetOperand(value, 0)) ||
                       cc_is_uniform(shapes, LLVMGetOperand(value, 1))
                   ? CC_UNIFORM
                   : CC_VARYING;
    const bool counts_each_time = opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg ||
                                  strcmp(cc_callee(value), "printf") == 0;
    return counts_each_time ? CC_VARYING : (cc_shape){0};
}

cc_shapes cc_lane_shapes(const cc_gang *gang) {
    return cc_shapes_of(gang->function, between_lanes);
}

/* Lane 0 may be idle and have overflowed, so its value is computed afresh in the wider type. */
static cc_value extended_first(const cc_widener *wide, cc_value narrow, cc_value extension,
                               cc_map *done) {
    cc_value result = cc_map_get(done, narrow);
    if (result)
        return result;
    if (LLVMIsABinaryOperator(narrow) && !cc_is_uniform(&wide->shapes, narrow)) {
        cc_value left = extended_first(wide, LLVMGetOperand(narrow, 0), extension, done);
        cc_value right = extended_first(wide, LLVMGetOperand(narrow, 1), extension, done);
        result = LLVMBuildBinOp(wide->builder, cc_opcode(narrow), left, right, "");
    } else {
        result = LLVMBuildCast(wide->builder, cc_opcode(extension), cc_first(wide, narrow),
                               LLVMTypeOf(extension), "");
    }
    cc_map_put(done, narrow, result);
    return result;
}

static cc_value lane_number(const cc_widener *wide, cc_value any) {
    return LLVMBuildAnd(wide->builder, LLVMBuildFreeze(wide->builder, any, ""),
                        cc_integer(32, wide->width - 1), "");
}

static cc_value ballot(const cc_widener *wide, cc_value call) {
    LLVMBuilderRef builder = wide->builder;
    cc_value votes =
        LLVMBuildIsNotNull(builder, cc_all_lanes(wide, LLVMGetOperand(call, 0), 0), "");
    votes = LLVMBuildSelect(builder, wide->mask, votes, cc_constant_mask(wide, false), "");
    return LLVMBuildZExt(builder, cc_mask_bits(wide, votes), cc_integer_type(64), "");
}

static cc_value shuffled_lane(const cc_widener *wide, cc_value call, unsigned lane) {
    cc_value from = cc_one_lane(wide, LLVMGetOperand(call, 1), cc_integer(32, lane));
    cc_value values =
        LLVMBuildFreeze(wide->builder, cc_all_lanes(wide, LLVMGetOperand(call, 0), 0), "");
    return LLVMBuildExtractElement(wide->builder, values, lane_number(wide, from), "");
}

static cc_value shuffle(const cc_widener *wide, cc_value call) {
    LLVMBuilderRef builder = wide->builder;
    cc_value values = LLVMBuildFreeze(builder, cc_all_lanes(wide, LLVMGetOperand(call, 0), 0), "");
    cc_value from = LLVMBuildFreeze(builder, cc_all_lanes(wide, LLVMGetOperand(call, 1), 0), "");
    from = LLVMBuildAnd(builder, from, cc_spread(wide, cc_integer(32, wide->width - 1), 0), "");
    cc_value result = LLVMGetPoison(LLVMTypeOf(values));
    for (unsigned i = 0; i < wide->width; i++) {
        cc_value lane = cc_integer(32, i);
        cc_value taken = LLVMBuildExtractElement(
            builder, values, LLVMBuildExtractElement(builder, from, lane, ""), "");
        result = LLVMBuildInsertElement(builder, result, taken, lane, "");
    }
    return result;
}

static cc_value first_lane(const cc_widener *wide, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (strcmp(cc_callee(instruction), CC_LANES_FROM) == 0)
        return cc_first(wide, LLVMGetOperand(instruction, 0));
    if (cc_primitive_of(instruction) == CC_BALLOT)
        return ballot(wide, instruction);
    if (cc_primitive_of(instruction) == CC_SHUFFLE)
        return cc_is_uniform(&wide->shapes, LLVMGetOperand(instruction, 0))
                   ? cc_first(wide, LLVMGetOperand(instruction, 0))
                   : shuffled_lane(wide, instruction, 0);
    cc_value *inputs = CC_NEW(cc_value, cc_input_count(instruction));
    bool uniform = true;
    for (unsigned i = 0; i < cc_input_count(instruction); i++) {
        inputs[i] = cc_first(wide, LLVMGetOperand(instruction, i));
        uniform &= cc_is_uniform(&wide->shapes, LLVMGetOperand(instruction, i));
    }
    if (uniform)
        return cc_insert_copy(wide->builder, instruction, inputs);
    if (opcode == LLVMSExt || opcode == LLVMZExt)
        return extended_first(wide, LLVMGetOperand(instruction, 0), instruction, &(cc_map){0});
    return cc_rebuild(wide->builder, instruction, LLVMTypeOf(instruction), inputs);
}

/* `results` has a variable for each part. */
static void run_in_lane(const cc_widener *wide, cc_value instruction, cc_value lane,
                        const cc_value *results) {
    LLVMBuilderRef builder = wide->builder;
    cc_value *inputs = CC_NEW(cc_value, cc_input_count(instruction));
    for (unsigned i = 0; i < cc_input_count(instruction); i++)
        inputs[i] = cc_one_lane(wide, LLVMGetOperand(instruction, i), lane);
    cc_value result = cc_insert_copy(builder, instruction, inputs);
    for (unsigned i = 0; i < cc_part_count(LLVMTypeOf(result)); i++) {
        cc_value part = result;
        if (cc_kind(result) == LLVMStructTypeKind)
            part = LLVMBuildExtractValue(builder, result, i, "");
        else if (cc_kind(result) == LLVMVectorTypeKind)
            part = LLVMBuildExtractElement(builder, result, cc_integer(32, i), "");
        cc_value all = cc_read_variable(builder, results[i]);
        LLVMBuildStore(builder, LLVMBuildInsertElement(builder, all, part, lane, ""), results[i]);
    }
}

static void run_lane_by_lane(const cc_widener *wide, cc_value instruction, cc_value *parts) {
    const unsigned count = cc_part_count(LLVMTypeOf(instruction));
    for (unsigned i = 0; i < count; i++) {
        cc_type type = cc_part_vector(wide, LLVMTypeOf(instruction), i);
        parts[i] = cc_new_variable(wide->function, type);
        LLVMBuildStore(wide->builder, LLVMConstNull(type), parts[i]);
    }
    cc_block after = cc_new_block(wide->function);
    /* Only these are quick enough for the loop to matter. */
    const bool is_quick = cc_is_atomic(instruction)
                              ? cc_space_of(cc_accessed_pointer(instruction)) == CC_LOCAL
                              : cc_is_division(instruction);
    if (is_quick && wide->width <= MOST_UNROLLED_LANES) {
        cc_block partly = cc_go_on_if(wide, cc_every_lane(wide, wide->mask), false);
        for (unsigned lane = 0; lane < wide->width; lane++)
            run_in_lane(wide, instruction, cc_integer(32, lane), parts);
        LLVMBuildBr(wide->builder, after);
        LLVMPositionBuilderAtEnd(wide->builder, partly);
    }
    const cc_lane_loop loop = cc_open_lane_loop(wide);
    run_in_lane(wide, instruction, loop.lane, parts);
    cc_close_lane_loop(wide, loop);
    LLVMBuildBr(wide->builder, after);
    LLVMPositionBuilderAtEnd(wide->builder, after);
    for (unsigned i = 0; i < count; i++)
        parts[i] = cc_read_variable(wide->builder, parts[i]);
}

/* No CPU here divides vectors of integers, but the quotient of two doubles that hold 32 bits each
 * never rounds up to the next integer. */
static cc_value divide_as_doubles(const cc_widener *wide, LLVMOpcode opcode, const cc_value *in) {
    LLVMBuilderRef builder = wide->builder;
    const bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    const LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    cc_type doubles = LLVMVectorType(cc_real_type(64), wide->width);
    cc_value real = LLVMBuildFDiv(builder, LLVMBuildCast(builder, to_real, in[0], doubles, ""),
                                  LLVMBuildCast(builder, to_real, in[1], doubles, ""), "");
    cc_value quotient =
        LLVMBuildCast(builder, is_signed ? LLVMFPToSI : LLVMFPToUI, real, LLVMTypeOf(in[0]), "");
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return LLVMBuildSub(builder, in[0], LLVMBuildMul(builder, quotient, in[1], ""), "");
}

/* NULL if the instruction has no vector form. */
static cc_value as_vector(const cc_widener *wide, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    const unsigned count = cc_input_count(instruction);
    if (cc_accessed_pointer(instruction) || cc_part_count(LLVMTypeOf(instruction)) != 1 ||
        cc_kind(instruction) == LLVMVectorTypeKind ||
        (cc_is_long_division(instruction) && !cc_all_busy(wide)))
        return NULL;
    cc_value *in = CC_NEW(cc_value, count);
    for (unsigned i = 0; i < count; i++) {
        cc_value input = LLVMGetOperand(instruction, i);
        if (cc_kind(input) == LLVMVectorTypeKind || cc_kind(input) == LLVMStructTypeKind)
            return NULL;
        const bool may_be_scalar = opcode == LLVMGetElementPtr || (opcode == LLVMSelect && !i);
        in[i] = may_be_scalar && cc_is_uniform(&wide->shapes, input) ? cc_first(wide, input)
                                                                     : cc_all_lanes(wide, input, 0);
    }
    cc_type type = cc_part_vector(wide, LLVMTypeOf(instruction), 0);
    if (cc_starts(cc_callee(instruction), "yk_rare_")) {
        in[0] =
            LLVMBuildSelect(wide->builder, wide->mask, in[0], cc_constant_mask(wide, false), "");
        return cc_call(wide->builder, cc_format("%s.v%u", cc_callee(instruction), wide->width),
                       type, in, count);
    }
    if (cc_is_division(instruction) && cc_bits(LLVMTypeOf(instruction)) <= 32 &&
        !LLVMIsAConstant(in[1]))
        return divide_as_doubles(wide, opcode, in);
    return cc_rebuild(wide->builder, instruction, type, in);
}

/* Returns whether the instruction only takes a part of a value, or replaces one. */
static bool move_parts(const cc_widener *wide, cc_value instruction, cc_value *parts) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMExtractValue) {
        parts[0] = cc_all_lanes(wide, LLVMGetOperand(instruction, 0), *LLVMGetIndices(instruction));
        return true;
    }
    if (opcode != LLVMExtractElement && opcode != LLVMInsertElement)
        return false;
    cc_value whole = LLVMGetOperand(instruction, 0);
    cc_value index = LLVMGetOperand(instruction, cc_input_count(instruction) - 1);
    const unsigned count = cc_part_count(LLVMTypeOf(whole));
    if (!LLVMIsAConstantInt(index) || LLVMConstIntGetZExtValue(index) >= count)
        return false;
    const unsigned chosen = (unsigned)LLVMConstIntGetZExtValue(index);
    if (opcode == LLVMExtractElement)
        parts[0] = cc_all_lanes(wide, whole, chosen);
    for (unsigned i = 0; opcode == LLVMInsertElement && i < count; i++)
        parts[i] = i == chosen ? cc_all_lanes(wide, LLVMGetOperand(instruction, 1), 0)
                               : cc_all_lanes(wide, whole, i);
    return true;
}

void cc_widen_instruction(cc_widener *wide, cc_value instruction) {
    if (cc_shape_of(&wide->shapes, instruction).kind == CC_SHAPE_EXACT) {
        cc_set_first(wide, instruction, first_lane(wide, instruction));
        return;
    }
    if (cc_accessed_pointer(instruction) && !cc_is_atomic(instruction)) {
        cc_widen_access(wide, instruction);
        return;
    }
    cc_value *parts = cc_set_parts(wide, instruction);
    if (move_parts(wide, instruction, parts))
        return;
    cc_value vector = cc_primitive_of(instruction) == CC_SHUFFLE ? shuffle(wide, instruction)
                                                                 : as_vector(wide, instruction);
    if (vector)
        parts[0] = vector;
    else
        run_lane_by_lane(wide, instruction, parts);
}
