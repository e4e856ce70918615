/* The formulas of instructions. */
#include "compiler/facts/study.h"

static cc_node *node_of(const cc_study *study, cc_value instruction) {
    return cc_node_of(&study->flow, LLVMGetInstructionParent(instruction));
}

unsigned cc_aspect_bits(const cc_study *study, cc_value value, cc_aspect aspect) {
    const LLVMTypeKind kind = cc_kind(value);
    if (aspect == CC_BASE)
        return kind == LLVMPointerTypeKind && cc_origins_behind(&study->origins, value)->count ? 32
                                                                                               : 0;
    return kind == LLVMPointerTypeKind   ? 64
           : kind == LLVMIntegerTypeKind ? cc_bits(LLVMTypeOf(value))
                                         : 0;
}

cc_formula *cc_carry(cc_study *study, cc_formula *formula, const cc_node *from,
                     const cc_node *use) {
    if (study->flow.irreducible)
        return formula;
    for (const cc_node *loop = from->loop; loop && !cc_loop_holds(loop, use); loop = loop->outer)
        formula = cc_rewrite(&cc_stage_of(study, loop)->leaving, formula);
    return formula;
}

cc_formula *cc_formula_at(cc_study *study, cc_value value, cc_aspect aspect, const cc_node *use) {
    cc_formula *formula = cc_map_get(&study->formulas[aspect], value);
    if (formula)
        return cc_opcode(value) ? cc_carry(study, formula, node_of(study, value), use) : formula;
    const unsigned bits = aspect == CC_BASE ? 32 : cc_aspect_bits(study, value, aspect);
    if (LLVMIsAConstantInt(value))
        return cc_constant(bits, LLVMConstIntGetZExtValue(value));
    if (LLVMIsAConstantPointerNull(value))
        return cc_constant(bits, 0);
    return cc_spare(bits, cc_stage_of(study, use)->level);
}

cc_formula *cc_incoming(cc_study *study, cc_value phi, cc_aspect aspect, bool returning) {
    const cc_node *node = node_of(study, phi);
    cc_formula *result = NULL;
    for (unsigned i = LLVMCountIncoming(phi); i-- > 0;) {
        const cc_node *from = cc_node_of(&study->flow, LLVMGetIncomingBlock(phi, i));
        if (!from || (from->position >= node->position) != returning)
            continue;
        cc_value value = LLVMGetIncomingValue(phi, i);
        cc_formula *taken = cc_carry(study, cc_formula_at(study, value, aspect, from), from, node);
        result = result && result != taken ? cc_choose(cc_route(study, from, node), taken, result)
                                           : taken;
    }
    return result;
}

/* An instruction in its block. */
typedef struct place {
    cc_study *study;
    cc_value instruction;
    const cc_node *node;
    unsigned level;
} place;

static cc_formula *operand(const place *at, unsigned index, cc_aspect aspect) {
    return cc_formula_at(at->study, LLVMGetOperand(at->instruction, index), aspect, at->node);
}

static cc_formula *apply(const place *at, yk_operator op) {
    return cc_apply(op, operand(at, 0, CC_VALUE), operand(at, 1, CC_VALUE));
}

static cc_formula *compare(LLVMIntPredicate predicate, bool of_pointers, cc_formula *first,
                           cc_formula *second) {
    const bool is_signed = of_pointers || predicate >= LLVMIntSGT;
    const yk_operator less = is_signed ? YK_OP_LESS_SIGNED : YK_OP_LESS;
    switch (predicate) {
    case LLVMIntEQ:
        return cc_apply(YK_OP_EQUAL, first, second);
    case LLVMIntNE:
        return cc_not(cc_apply(YK_OP_EQUAL, first, second));
    case LLVMIntULT:
    case LLVMIntSLT:
        return cc_apply(less, first, second);
    case LLVMIntUGT:
    case LLVMIntSGT:
        return cc_apply(less, second, first);
    case LLVMIntULE:
    case LLVMIntSLE:
        return cc_not(cc_apply(less, second, first));
    default:
        return cc_not(cc_apply(less, first, second));
    }
}

/* Whether a pointer's formula is its distance from one known origin, as it is not if it may be
 * null. Inside a loop the base may not be known yet; then the pointer must move by steps alone. */
static const cc_origin *sure_origin(const place *at, unsigned index) {
    cc_value pointer = LLVMGetOperand(at->instruction, index);
    const cc_origin *origin = cc_only_origin(&at->study->origins, pointer);
    return origin && !origin->stray && cc_is_number(operand(at, index, CC_BASE), origin->number)
               ? origin
               : NULL;
}

static cc_formula *comparison(const place *at) {
    const bool of_pointers = cc_kind(LLVMGetOperand(at->instruction, 0)) == LLVMPointerTypeKind;
    if (of_pointers && (!sure_origin(at, 0) || sure_origin(at, 0) != sure_origin(at, 1)))
        return NULL;
    return compare(LLVMGetICmpPredicate(at->instruction), of_pointers, operand(at, 0, CC_VALUE),
                   operand(at, 1, CC_VALUE));
}

/* Only the difference of two addresses in one origin is known. */
static cc_formula *difference(const place *at) {
    place sides[2] = {*at, *at};
    for (unsigned i = 0; i < 2; i++) {
        sides[i].instruction = LLVMGetOperand(at->instruction, i);
        if (cc_opcode(sides[i].instruction) != LLVMPtrToInt || !sure_origin(&sides[i], 0) ||
            sure_origin(&sides[i], 0) != sure_origin(&sides[0], 0))
            return apply(at, YK_OP_SUBTRACT);
    }
    return cc_at_width(
        cc_apply(YK_OP_SUBTRACT, operand(&sides[0], 0, CC_VALUE), operand(&sides[1], 0, CC_VALUE)),
        cc_bits(LLVMTypeOf(at->instruction)), true);
}

static cc_formula *element_offset(const place *at) {
    const cc_address address = cc_address_of(at->instruction);
    cc_formula *offset = operand(at, 0, CC_VALUE);
    for (size_t i = 0; i < address.terms.count; i++) {
        const cc_term *term = &address.terms.items[i];
        cc_formula *index = cc_formula_at(at->study, term->index, CC_VALUE, at->node);
        offset = cc_apply(
            YK_OP_ADD, offset,
            cc_apply_number(YK_OP_MULTIPLY, cc_at_width(index, 64, true), (uint64_t)term->stride));
    }
    return cc_apply_number(YK_OP_ADD, offset, (uint64_t)address.offset);
}

static cc_formula *at_most(const place *at, cc_formula *bound) {
    const unsigned bits = cc_bits(LLVMTypeOf(at->instruction));
    return cc_apply(YK_OP_MIN, cc_unknown(bits, at->level), cc_at_width(bound, bits, false));
}

static cc_formula *items_in_group(void) {
    cc_formula *product = cc_constant(64, 1);
    for (unsigned d = 0; d < 3; d++)
        product = cc_apply(YK_OP_MULTIPLY, product, cc_leaf(YK_OP_LOCAL_SIZE, 64, d));
    return product;
}

static cc_formula *primitive_call(const place *at, cc_primitive primitive) {
    static const yk_operator along_dimension[CC_PRIMITIVE_COUNT] = {
        [CC_GLOBAL_ID] = YK_OP_GLOBAL_ID,         [CC_GLOBAL_SIZE] = YK_OP_GLOBAL_SIZE,
        [CC_GLOBAL_OFFSET] = YK_OP_GLOBAL_OFFSET, [CC_LOCAL_ID] = YK_OP_LOCAL_ID,
        [CC_LOCAL_SIZE] = YK_OP_LOCAL_SIZE,       [CC_GROUP_ID] = YK_OP_GROUP_ID,
        [CC_GROUP_COUNT] = YK_OP_GROUP_COUNT};
    if (along_dimension[primitive])
        return cc_leaf(along_dimension[primitive], 64, operand(at, 0, CC_VALUE)->value);
    switch (primitive) {
    case CC_DIMENSIONS:
        return cc_leaf(YK_OP_DIMENSIONS, 32, 0);
    case CC_SUB_GROUP_LANE:
    case CC_SUB_GROUP_ID:
        return at_most(at, cc_apply_number(YK_OP_SUBTRACT, items_in_group(), 1));
    case CC_SUB_GROUP_SIZE:
    case CC_SUB_GROUP_COUNT:
        return cc_apply_number(YK_OP_MAX, at_most(at, items_in_group()), 1);
    default:
        return NULL;
    }
}

static cc_formula *call(const place *at) {
    static const struct {
        const char *name;
        yk_operator op;
    } extremes[] = {{"llvm.umin.", YK_OP_MIN},
                    {"llvm.smin.", YK_OP_MIN_SIGNED},
                    {"llvm.umax.", YK_OP_MAX},
                    {"llvm.smax.", YK_OP_MAX_SIGNED}};
    const char *name = cc_callee(at->instruction);
    for (size_t i = 0; i < YK_COUNT(extremes); i++) {
        if (cc_starts(name, extremes[i].name))
            return apply(at, extremes[i].op);
    }
    if (cc_starts(name, "llvm.ct"))
        return at_most(at, cc_constant(64, cc_bits(LLVMTypeOf(at->instruction))));
    return primitive_call(at, cc_primitive_of(at->instruction));
}

static cc_formula *lane(const place *at) {
    cc_value vector = LLVMGetOperand(at->instruction, 0);
    cc_formula **lanes = cc_map_get(&at->study->lanes, vector);
    const cc_formula *index = operand(at, 1, CC_VALUE);
    if (!lanes || index->op != YK_OP_CONSTANT ||
        index->value >= LLVMGetVectorSize(LLVMTypeOf(vector)))
        return NULL;
    cc_formula *formula = lanes[index->value];
    return cc_opcode(vector) ? cc_carry(at->study, formula, node_of(at->study, vector), at->node)
                             : formula;
}

static yk_operator operator_of(LLVMOpcode opcode) {
    static const yk_operator operators[] = {[LLVMAdd] = YK_OP_ADD,
                                            [LLVMMul] = YK_OP_MULTIPLY,
                                            [LLVMUDiv] = YK_OP_DIVIDE,
                                            [LLVMSDiv] = YK_OP_DIVIDE_SIGNED,
                                            [LLVMURem] = YK_OP_REMAINDER,
                                            [LLVMSRem] = YK_OP_REMAINDER_SIGNED,
                                            [LLVMShl] = YK_OP_SHIFT_LEFT,
                                            [LLVMLShr] = YK_OP_SHIFT_RIGHT,
                                            [LLVMAShr] = YK_OP_SHIFT_RIGHT_SIGNED,
                                            [LLVMAnd] = YK_OP_AND,
                                            [LLVMOr] = YK_OP_OR,
                                            [LLVMXor] = YK_OP_XOR};
    return opcode < YK_COUNT(operators) ? operators[opcode] : YK_OP_CONSTANT;
}

/* NULL for what is not understood. */
static cc_formula *formula_of(const place *at, cc_aspect aspect, unsigned bits) {
    const LLVMOpcode opcode = cc_opcode(at->instruction);
    switch (opcode) {
    case LLVMPHI:
        return at->study->flow.irreducible ? NULL
                                           : cc_incoming(at->study, at->instruction, aspect, false);
    case LLVMSelect:
        return cc_choose(operand(at, 0, CC_VALUE), operand(at, 1, aspect), operand(at, 2, aspect));
    case LLVMGetElementPtr:
        return aspect == CC_BASE ? operand(at, 0, aspect) : element_offset(at);
    case LLVMFreeze:
    case LLVMAddrSpaceCast:
        return operand(at, 0, aspect);
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
        return cc_at_width(operand(at, 0, aspect), bits, opcode == LLVMSExt);
    case LLVMSub:
        return difference(at);
    case LLVMICmp:
        return comparison(at);
    case LLVMCall:
        return call(at);
    case LLVMLoad:
        return cc_loaded(at->study, at->instruction, 0, bits, at->node);
    case LLVMExtractElement:
        return lane(at);
    default:
        return operator_of(opcode) ? apply(at, operator_of(opcode)) : NULL;
    }
}

static void study_lanes(const place *at) {
    cc_type type = LLVMTypeOf(at->instruction), element = LLVMGetElementType(type);
    if (LLVMGetTypeKind(element) != LLVMIntegerTypeKind)
        return;
    cc_formula **lanes = CC_NEW(cc_formula *, LLVMGetVectorSize(type));
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
        lanes[i] =
            cc_loaded(at->study, at->instruction, i * cc_size(element), cc_bits(element), at->node);
    cc_map_put(&at->study->lanes, at->instruction, lanes);
}

void cc_study_value(cc_study *study, cc_value instruction, const cc_node *node) {
    const place at = {study, instruction, node, cc_stage_of(study, node)->level};
    if (cc_opcode(instruction) == LLVMLoad && cc_kind(instruction) == LLVMVectorTypeKind)
        study_lanes(&at);
    for (cc_aspect aspect = 0; aspect < CC_ASPECT_COUNT; aspect++) {
        const unsigned bits = cc_aspect_bits(study, instruction, aspect);
        if (!bits || cc_map_get(&study->formulas[aspect], instruction))
            continue;
        cc_formula *formula = formula_of(&at, aspect, bits);
        cc_map_put(&study->formulas[aspect], instruction,
                   formula ? formula : cc_unknown(bits, at.level));
    }
}
