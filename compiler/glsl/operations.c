/* Arithmetic, comparisons, conversions and addresses. */
#include "compiler/glsl/shader.h"

#include <inttypes.h>

/* An expression of any integer type, as a value of this one. */
static const char *cut_to(cc_type type, const char *value) {
    const unsigned bits = cc_bits(type);
    if (bits == 1)
        return cc_format("(uint(%s) & 1u) != 0u", value);
    if (bits == 16)
        return cc_format("opaque(uint(%s)) & 0xffffu", value);
    if (bits < 32)
        return cc_format("uint(%s) & %#xu", value, (1U << bits) - 1);
    return cc_format("%s(%s)", glsl_type(type), value);
}

static const char *signed_operation(glsl_shader *shader, cc_value instruction) {
    const char *left = glsl_signed(shader, LLVMGetOperand(instruction, 0));
    const char *right = glsl_signed(shader, LLVMGetOperand(instruction, 1));
    const LLVMOpcode opcode = cc_opcode(instruction);
    /* GLSL's % is undefined for negative operands. */
    const char *text = opcode == LLVMSRem
                           ? cc_format("%s - %s / %s * %s", left, left, right, right)
                           : cc_format("%s %s %s", left, opcode == LLVMSDiv ? "/" : ">>", right);
    return cut_to(LLVMTypeOf(instruction), text);
}

/* llvmpipe takes 0 / x and 0 * x for 0, also where they are NaN. */
static const char *arithmetic_operand(glsl_shader *shader, cc_value instruction, unsigned index) {
    cc_value operand = LLVMGetOperand(instruction, index);
    cc_type type = LLVMTypeOf(operand);
    if (LLVMIsAConstantFP(operand) && LLVMIsNull(operand))
        return glsl_from_bits(type, cc_bits(type) == 64 ? "uint64_t(opaque(0u))" : "opaque(0u)");
    return glsl_operand(shader, instruction, index);
}

static const char *binary(glsl_shader *shader, cc_value instruction) {
    static const char *const signs[] = {
        [LLVMAdd] = "+",  [LLVMSub] = "-",  [LLVMMul] = "*",   [LLVMUDiv] = "/", [LLVMURem] = "%",
        [LLVMShl] = "<<", [LLVMAnd] = "&",  [LLVMLShr] = ">>", [LLVMOr] = "|",   [LLVMXor] = "^",
        [LLVMFAdd] = "+", [LLVMFSub] = "-", [LLVMFMul] = "*",  [LLVMFDiv] = "/"};
    const LLVMOpcode opcode = cc_opcode(instruction);
    cc_type type = LLVMTypeOf(instruction);
    if (opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr)
        return signed_operation(shader, instruction);
    const char *left = arithmetic_operand(shader, instruction, 0);
    const char *right = arithmetic_operand(shader, instruction, 1);
    const char *exact = opcode == LLVMFDiv ? glsl_exact(shader, "divide", type) : NULL;
    if (exact)
        return cc_format("%s(%s, %s)", exact, left, right);
    if (cc_bits(type) == 1) /* && and || could become branches. */
        return opcode == LLVMXor
                   ? cc_format("%s != %s", left, right)
                   : cc_format("%s(bvec2(%s, %s))", opcode == LLVMAnd ? "all" : "any", left, right);
    const char *text = cc_format("%s %s %s", left, signs[opcode], right);
    return cc_bits(type) < 32 ? cut_to(type, text) : text;
}

static const char *compare_integers(glsl_shader *shader, cc_value instruction) {
    static const char *const signs[] = {"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
    const LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    const char *(*read)(glsl_shader *, cc_value) =
        predicate >= LLVMIntSGT ? glsl_signed : glsl_value;
    const char *left = read(shader, LLVMGetOperand(instruction, 0));
    const char *right = read(shader, LLVMGetOperand(instruction, 1));
    return cc_format("%s %s %s", left, signs[predicate - LLVMIntEQ], right);
}

/* A driver may turn !(a < b) into a >= b, so NaNs are asked for by name. */
static const char *compare_reals(glsl_shader *shader, cc_value instruction) {
    static const char *const signs[] = {NULL, "==", ">", ">=", "<", "<=", "!=", NULL};
    const LLVMRealPredicate predicate = LLVMGetFCmpPredicate(instruction);
    const char *left = glsl_operand(shader, instruction, 0);
    const char *right = glsl_operand(shader, instruction, 1);
    const char *sign = signs[predicate % LLVMRealUNO];
    const char *nans = cc_format("isnan(%s), isnan(%s)", left, right);
    if (predicate == LLVMRealPredicateFalse || predicate == LLVMRealPredicateTrue)
        return predicate == LLVMRealPredicateTrue ? "true" : "false";
    if (!sign)
        return cc_format("%sany(bvec2(%s))", predicate == LLVMRealORD ? "!" : "", nans);
    if (predicate == LLVMRealONE)
        return cc_format("any(bvec2(%s < %s, %s > %s))", left, right, left, right);
    if (predicate < LLVMRealUNO || predicate == LLVMRealUNE)
        return cc_format("%s %s %s", left, sign, right);
    return cc_format("any(bvec3(%s, %s %s %s))", nans, left, sign, right);
}

static bool only_makes_addresses(cc_value value) {
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
        const LLVMOpcode opcode = cc_opcode(LLVMGetUser(use));
        if (opcode != LLVMGetElementPtr && opcode != LLVMAdd && opcode != LLVMSub &&
            opcode != LLVMMul && opcode != LLVMShl)
            return false;
    }
    return true;
}

/* llvmpipe forgets the sign of a widened int when it compares that with a constant. */
static const char *extend_sign(glsl_shader *shader, cc_value cast) {
    const char *narrow = glsl_signed(shader, LLVMGetOperand(cast, 0));
    if (cc_bits(LLVMTypeOf(cast)) < 64)
        return cut_to(LLVMTypeOf(cast), narrow);
    if (only_makes_addresses(cast))
        return cc_format("uint64_t(int64_t(%s))", narrow);
    return cc_format("join(uint(%s), opaque(uint(%s >> 31)))", narrow, narrow);
}

static const char *convert(glsl_shader *shader, cc_value instruction) {
    cc_value operand = LLVMGetOperand(instruction, 0);
    cc_type from = LLVMTypeOf(operand);
    cc_type to = LLVMTypeOf(instruction);
    const char *value = glsl_value(shader, operand);
    switch (cc_opcode(instruction)) {
    case LLVMSExt:
        return extend_sign(shader, instruction);
    case LLVMTrunc:
    case LLVMFPToUI:
        return cut_to(to, value);
    case LLVMPtrToInt:
        return cut_to(to, glsl_to_bits(from, value));
    case LLVMFPToSI:
        return cut_to(to, cc_format(cc_bits(to) == 64 ? "int64_t(%s)" : "int(%s)", value));
    case LLVMSIToFP:
        return cc_format("%s(%s)", glsl_type(to), glsl_signed(shader, operand));
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
        return glsl_from_bits(to, glsl_to_bits(from, value));
    default:
        if (LLVMGetTypeKind(from) != LLVMHalfTypeKind && LLVMGetTypeKind(to) != LLVMHalfTypeKind)
            return cc_format("%s(%s)", glsl_type(to), value);
        glsl_need(shader, glsl_can(shader, YK_GLSL_HALF_CONVERSION) ? "HALVES" : "SOFT_HALVES");
        return cc_format(cc_bits(to) == 16 ? "to_half(%s)" : "from_half(%s)", value);
    }
}

static const char *element_address(glsl_shader *shader, cc_value instruction) {
    const cc_address address = cc_address_of(instruction);
    const bool narrow = glsl_is_in_region(LLVMTypeOf(instruction));
    const uint64_t mask = narrow ? UINT32_MAX : UINT64_MAX;
    const char *suffix = narrow ? "u" : "ul";
    const char *text = glsl_operand(shader, instruction, 0);
    for (size_t i = 0; i < address.terms.count; i++) {
        const cc_term *term = &address.terms.items[i];
        text = cc_format(narrow ? "%s + uint(%s) * %" PRIu64 "u"
                                : "%s + uint64_t(int64_t(%s)) * %" PRIu64 "ul",
                         text, glsl_signed(shader, term->index), (uint64_t)term->stride & mask);
    }
    if (!address.offset)
        return text;
    return cc_format("%s + %#" PRIx64 "%s", text, (uint64_t)address.offset & mask, suffix);
}

static const char *expression(glsl_shader *shader, cc_value instruction) {
    cc_value first = LLVMGetOperand(instruction, 0);
    switch (cc_opcode(instruction)) {
    case LLVMAlloca:
    case LLVMInsertElement:
        return NULL;
    case LLVMCall:
        return glsl_call(shader, instruction);
    case LLVMGetElementPtr:
        return element_address(shader, instruction);
    case LLVMICmp:
        return compare_integers(shader, instruction);
    case LLVMFCmp:
        return compare_reals(shader, instruction);
    case LLVMFNeg:
        return cc_format("-%s", glsl_value(shader, first));
    case LLVMFreeze:
        return glsl_value(shader, first);
    case LLVMSelect: /* Unlike ?:, mix never becomes a branch. */
        return cc_format("mix(%s, %s, %s)", glsl_operand(shader, instruction, 2),
                         glsl_operand(shader, instruction, 1), glsl_value(shader, first));
    case LLVMExtractElement:
        return glsl_lane(shader, first,
                         (unsigned)glsl_bits_of_number(LLVMGetOperand(instruction, 1)));
    case LLVMExtractValue:
        return glsl_lane(shader, first, *LLVMGetIndices(instruction));
    default:
        if (LLVMIsACastInst(instruction))
            return convert(shader, instruction);
        if (!LLVMIsABinaryOperator(instruction) || cc_opcode(instruction) == LLVMFRem)
            cc_fail(YOKE_ERROR_BUILD, "a fault in yoke-cc left this for GLSL: %s",
                    LLVMPrintValueToString(instruction));
        return binary(shader, instruction);
    }
}

void glsl_instruction(glsl_shader *shader, cc_value instruction) {
    if (glsl_accessed_pointer(instruction)) {
        glsl_access(shader, instruction);
        return;
    }
    const char *text = expression(shader, instruction);
    if (text)
        glsl_line(shader, "%s = %s;", glsl_value(shader, instruction), text);
}
