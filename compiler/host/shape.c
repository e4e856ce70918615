#include "compiler/host/shape.h"

#include "compiler/host/gang.h"

enum {
    MAX_WIDTH = 64,
    LEAST_PERIOD = 16, /* An index that repeats sooner seldom counts up through a whole gang. */
    MAX_STRIDE = 1 << 25
};

cc_shape cc_shape_of(const cc_shapes *shapes, cc_value value) {
    const cc_shape *shape = cc_map_get(&shapes->by_value, value);
    if (shape)
        return *shape;
    return LLVMIsAInstruction(value) ? (cc_shape){0} : CC_UNIFORM;
}

static cc_shape operand_shape(const cc_shapes *shapes, cc_value instruction, unsigned operand) {
    return cc_shape_of(shapes, LLVMGetOperand(instruction, operand));
}

static cc_shape likely(int64_t stride) {
    return (cc_shape){.kind = CC_SHAPE_LIKELY, .stride = stride};
}

/* The shape of a value that is one or the other in all lanes alike. */
static cc_shape either(cc_shape first, cc_shape second) {
    if (!first.kind || !second.kind)
        return first.kind ? first : second;
    if (first.kind == CC_SHAPE_ANY || second.kind == CC_SHAPE_ANY)
        return CC_VARYING;
    if (first.stride == second.stride)
        return (cc_shape){.kind = YK_MAX(first.kind, second.kind), .stride = first.stride};
    return first.stride && second.stride ? CC_VARYING : likely(first.stride + second.stride);
}

/* ... and of one that lanes choose each for itself, as at the edge of a periodic grid. */
static cc_shape mixed(cc_shape shape) {
    return shape.kind != CC_SHAPE_ANY && shape.stride ? likely(shape.stride) : CC_VARYING;
}

static cc_shape linear(cc_value instruction, cc_shape first, cc_shape second, int64_t stride) {
    cc_shape shape = {.kind = YK_MAX(first.kind, second.kind), .stride = stride};
    if (shape.kind == CC_SHAPE_EXACT && cc_bits(LLVMTypeOf(instruction)) < 64) {
        shape.extends_signed =
            first.extends_signed && second.extends_signed && cc_has_flag(instruction, "nsw");
        shape.extends_unsigned =
            first.extends_unsigned && second.extends_unsigned && cc_has_flag(instruction, "nuw");
    }
    return shape;
}

static bool small_constant(cc_value value, int64_t *number) {
    if (!LLVMIsAConstantInt(value))
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return *number > -MAX_STRIDE && *number < MAX_STRIDE;
}

/* Of a division, a remainder or a mask by a uniform value. */
static cc_shape periodic(cc_value instruction, int64_t stride) {
    int64_t by = 0;
    const LLVMOpcode opcode = cc_opcode(instruction);
    const bool known = small_constant(LLVMGetOperand(instruction, 1), &by);
    if (opcode == LLVMLShr || opcode == LLVMAShr)
        return known && by < 4 ? CC_VARYING : likely(0);
    if (opcode == LLVMAnd)
        return known && (by & (LEAST_PERIOD - 1)) != LEAST_PERIOD - 1 ? CC_VARYING : likely(stride);
    if (known && by < LEAST_PERIOD)
        return CC_VARYING;
    return likely(opcode == LLVMURem || opcode == LLVMSRem ? stride : 0);
}

static cc_shape of_arithmetic(const cc_shapes *shapes, cc_value instruction) {
    const cc_shape first = operand_shape(shapes, instruction, 0);
    const cc_shape second = operand_shape(shapes, instruction, 1);
    int64_t by = 0;
    switch (cc_opcode(instruction)) {
    case LLVMAdd:
        return linear(instruction, first, second, first.stride + second.stride);
    case LLVMSub:
        return linear(instruction, first, second, first.stride - second.stride);
    case LLVMMul:
        if (small_constant(LLVMGetOperand(instruction, 0), &by) ||
            small_constant(LLVMGetOperand(instruction, 1), &by))
            return linear(instruction, first, second, (first.stride + second.stride) * by);
        return CC_VARYING;
    case LLVMShl:
        if (small_constant(LLVMGetOperand(instruction, 1), &by) && by >= 0 && by < 24)
            return linear(instruction, first, second, first.stride * (INT64_C(1) << by));
        return CC_VARYING;
    case LLVMOr:
    case LLVMXor:
        return CC_VARYING;
    default:
        return second.stride ? CC_VARYING : periodic(instruction, first.stride);
    }
}

static cc_shape of_address(const cc_shapes *shapes, cc_value instruction) {
    const cc_address address = cc_address_of(instruction);
    cc_shape shape = operand_shape(shapes, instruction, 0);
    for (size_t i = 0; i < address.terms.count; i++) {
        const cc_term term = address.terms.items[i];
        const cc_shape index = cc_shape_of(shapes, term.index);
        if (index.stride && (cc_bits(LLVMTypeOf(term.index)) != 64 || term.stride > MAX_STRIDE))
            return CC_VARYING;
        shape.kind = YK_MAX(shape.kind, index.kind);
        shape.stride += index.stride * term.stride;
    }
    return shape;
}

static cc_shape of_cast(const cc_shapes *shapes, cc_value cast) {
    cc_value operand = LLVMGetOperand(cast, 0);
    const cc_shape from = cc_shape_of(shapes, operand);
    const LLVMOpcode opcode = cc_opcode(cast);
    if (opcode == LLVMSExt || opcode == LLVMZExt) {
        const bool keeps = opcode == LLVMSExt ? from.extends_signed : from.extends_unsigned;
        return (cc_shape){.kind = keeps ? from.kind : CC_SHAPE_LIKELY, .stride = from.stride};
    }
    if (opcode == LLVMIntToPtr && cc_bits(LLVMTypeOf(operand)) != 64)
        return CC_VARYING;
    const bool of_id = opcode == LLVMTrunc && cc_bits(LLVMTypeOf(cast)) == 32 &&
                       strcmp(cc_callee(operand), CC_LANES_FROM) == 0;
    return (cc_shape){from.kind, from.stride, of_id, of_id};
}

static bool is_bound(cc_value call) {
    const char *name = cc_callee(call);
    return cc_starts(name, "llvm.smin.") || cc_starts(name, "llvm.smax.") ||
           cc_starts(name, "llvm.umin.") || cc_starts(name, "llvm.umax.");
}

static cc_shape of_index(const cc_shapes *shapes, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMSelect) {
        const cc_shape shape =
            either(operand_shape(shapes, instruction, 1), operand_shape(shapes, instruction, 2));
        return cc_is_uniform(shapes, LLVMGetOperand(instruction, 0)) ? shape : mixed(shape);
    }
    bool strided = false;
    for (unsigned i = 0; i < cc_input_count(instruction); i++) {
        const cc_shape shape = operand_shape(shapes, instruction, i);
        if (shape.kind == CC_SHAPE_ANY)
            return CC_VARYING;
        strided |= shape.stride != 0;
    }
    if (opcode == LLVMLoad)
        return CC_VARYING;
    if (!strided)
        return likely(0);
    if (LLVMIsABinaryOperator(instruction))
        return of_arithmetic(shapes, instruction);
    if (LLVMIsACastInst(instruction) || opcode == LLVMFreeze)
        return of_cast(shapes, instruction);
    if (opcode == LLVMGetElementPtr)
        return of_address(shapes, instruction);
    if (is_bound(instruction))
        return mixed(
            either(operand_shape(shapes, instruction, 0), operand_shape(shapes, instruction, 1)));
    return CC_VARYING;
}

static cc_shape of_phi(const cc_shapes *shapes, const cc_stop *stop, cc_value phi) {
    cc_shape shape = cc_shape_of(shapes, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        shape = either(shape, cc_shape_of(shapes, LLVMGetIncomingValue(phi, i)));
    shape.extends_signed = shape.extends_unsigned = false;
    return stop->joins ? mixed(shape) : shape;
}

/* A stride means something only to an integer or a pointer, and only if a gang cannot wrap twice.
 */
static cc_shape fit_to_type(cc_shape shape, cc_value value) {
    if (shape.kind == CC_SHAPE_EXACT && !shape.stride)
        return CC_UNIFORM;
    const LLVMTypeKind kind = cc_kind(value);
    const unsigned bits = kind == LLVMPointerTypeKind   ? 64
                          : kind == LLVMIntegerTypeKind ? cc_bits(LLVMTypeOf(value))
                                                        : 0;
    if (bits < 8 || bits > 64 || shape.kind == CC_SHAPE_ANY)
        return CC_VARYING;
    const int64_t most = bits < 32 ? (INT64_C(1) << (bits - 1)) / MAX_WIDTH : MAX_STRIDE;
    return shape.stride > -most && shape.stride < most ? shape : CC_VARYING;
}

static cc_shape of_instruction(const cc_shapes *shapes, const cc_stop *stop, cc_value instruction) {
    if (cc_opcode(instruction) == LLVMPHI)
        return of_phi(shapes, stop, instruction);
    const cc_shape given = shapes->source(shapes, instruction);
    if (given.kind)
        return given;
    bool uniform = true;
    for (unsigned i = 0; i < cc_input_count(instruction); i++)
        uniform &= cc_is_uniform(shapes, LLVMGetOperand(instruction, i));
    if (uniform)
        return CC_UNIFORM;
    const LLVMTypeKind kind = cc_kind(instruction);
    const bool is_index = kind == LLVMPointerTypeKind ||
                          (kind == LLVMIntegerTypeKind && cc_bits(LLVMTypeOf(instruction)) <= 64);
    return is_index ? of_index(shapes, instruction) : CC_VARYING;
}

static bool set_shape(cc_shapes *shapes, cc_value value, cc_shape shape) {
    cc_shape *kept = cc_map_get(&shapes->by_value, value);
    if (!kept)
        cc_map_put(&shapes->by_value, value, kept = CC_NEW(cc_shape, 1));
    const bool changed = kept->kind != shape.kind || kept->stride != shape.stride;
    *kept = shape;
    return changed;
}

static bool visit(cc_shapes *shapes, cc_stop *stop) {
    bool changed = false;
    CC_EACH_INSTRUCTION (instruction, stop->block) {
        const cc_shape shape = of_instruction(shapes, stop, instruction);
        changed |= set_shape(shapes, instruction, fit_to_type(shape, instruction));
    }
    if (stop->next[1])
        stop->splits |=
            !cc_is_uniform(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(stop->block)));
    return changed;
}

/* It starts from the hope that all is uniform. The shapes of phis only get worse, so it ends. */
cc_shapes cc_shapes_of(cc_value function, cc_shape_source source) {
    cc_shapes shapes = {.route = cc_route_of(function), .source = source};
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        const cc_shape given = source(&shapes, LLVMGetParam(function, i));
        if (given.kind)
            set_shape(&shapes, LLVMGetParam(function, i), given);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < shapes.route.stops.count; i++) {
            if (shapes.route.stops.items[i]->block)
                changed |= visit(&shapes, shapes.route.stops.items[i]);
        }
        while (cc_route_follow(&shapes.route))
            changed = true;
    }
    return shapes;
}
