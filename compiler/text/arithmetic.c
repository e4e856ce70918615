/* Arithmetic, comparisons, conversions and addresses. */
#include "compiler/text/printer.h"

#include <inttypes.h>

static const char *signed_text(cc_printer *printer, cc_value value) {
    const unsigned bits = cc_bits(LLVMTypeOf(value));
    if (bits == 1)
        return cc_format("-(yk_i32)%s", cc_text_of(printer, value));
    return cc_format("(yk_i%u)%s", bits, cc_text_of(printer, value));
}

static const char *number_text(cc_printer *printer, cc_value instruction, unsigned operand,
                               bool with_sign) {
    cc_value value = LLVMGetOperand(instruction, operand);
    if (with_sign)
        return signed_text(printer, value);
    if (cc_kind(value) == LLVMPointerTypeKind)
        return cc_format("(yk_u64)%s", cc_text_of(printer, value));
    /* C would make a narrow number an int, whose product can overflow. */
    return cc_format(cc_bits(LLVMTypeOf(value)) < 32 ? "(yk_u32)%s" : "%s",
                     cc_text_of(printer, value));
}

/* Cuts an integer expression to the instruction's width. */
static const char *narrowed(cc_value instruction, const char *expression) {
    const unsigned bits = cc_bits(LLVMTypeOf(instruction));
    if (bits == 1)
        return cc_format("(%s) & 1", expression);
    return cc_format(bits == 16 ? "yk_cut_u%u(%s)" : "(yk_u%u)(%s)", bits, expression);
}

static const char *binary(cc_printer *printer, cc_value instruction) {
    static const char *const symbols[] = {
        [LLVMAdd] = "+",  [LLVMFAdd] = "+", [LLVMSub] = "-",   [LLVMFSub] = "-",  [LLVMMul] = "*",
        [LLVMFMul] = "*", [LLVMUDiv] = "/", [LLVMSDiv] = "/",  [LLVMFDiv] = "/",  [LLVMURem] = "%",
        [LLVMSRem] = "%", [LLVMShl] = "<<", [LLVMLShr] = ">>", [LLVMAShr] = ">>", [LLVMAnd] = "&",
        [LLVMOr] = "|",   [LLVMXor] = "^"};
    const LLVMOpcode opcode = cc_opcode(instruction);
    cc_type type = LLVMTypeOf(instruction);
    if (cc_is_real(type) || (cc_bits(type) == 1 && opcode >= LLVMAnd))
        return cc_format("%s %s %s", cc_operand_text(printer, instruction, 0), symbols[opcode],
                         cc_operand_text(printer, instruction, 1));
    /* That a signed index cannot wrap is what lets a compiler simplify its address. */
    const bool with_sign = opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr ||
                           (opcode <= LLVMMul && cc_has_flag(instruction, "nsw"));
    return narrowed(instruction,
                    cc_format("%s %s %s", number_text(printer, instruction, 0, with_sign),
                              symbols[opcode], number_text(printer, instruction, 1, with_sign)));
}

static const char *compare_integers(cc_printer *printer, cc_value comparison) {
    static const char *const symbols[] = {"==", "!=", ">", ">=", "<", "<=", ">", ">=", "<", "<="};
    const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    const char *symbol = symbols[predicate - LLVMIntEQ];
    if (cc_kind(LLVMGetOperand(comparison, 0)) == LLVMPointerTypeKind)
        return cc_format("%s %s %s", cc_operand_text(printer, comparison, 0), symbol,
                         cc_operand_text(printer, comparison, 1));
    return cc_format("%s %s %s", number_text(printer, comparison, 0, predicate >= LLVMIntSGT),
                     symbol, number_text(printer, comparison, 1, predicate >= LLVMIntSGT));
}

/* A predicate from 8 on also holds of NaN, and is the opposite of the one that makes 15 with it. */
static const char *compare_reals(cc_printer *printer, cc_value comparison) {
    static const char *const symbols[] = {NULL, "==", ">", ">=", "<", "<="};
    const char *a = cc_operand_text(printer, comparison, 0);
    const char *b = cc_operand_text(printer, comparison, 1);
    const LLVMRealPredicate predicate = LLVMGetFCmpPredicate(comparison);
    const unsigned ordered =
        predicate < LLVMRealUNO ? predicate : LLVMRealPredicateTrue - predicate;
    const char *test = ordered == LLVMRealPredicateFalse ? "0"
                       : ordered == LLVMRealONE ? cc_format("(%s < %s) | (%s > %s)", a, b, a, b)
                       : ordered == LLVMRealORD ? cc_format("(%s == %s) & (%s == %s)", a, a, b, b)
                                                : cc_format("%s %s %s", a, symbols[ordered], b);
    return predicate < LLVMRealUNO ? test : cc_format("!(%s)", test);
}

static const char *address(cc_printer *printer, cc_value pointer) {
    const cc_address parts = cc_address_of(pointer);
    const char *text = cc_operand_text(printer, pointer, 0);
    for (size_t i = 0; i < parts.terms.count; i++) {
        const cc_term term = parts.terms.items[i];
        if (term.stride)
            text =
                cc_format("((%schar (*)[%" PRId64 "])%s)[%s]", cc_space_text(cc_space_of(pointer)),
                          term.stride, text, signed_text(printer, term.index));
    }
    return parts.offset ? cc_format("%s + %" PRId64 "l", text, parts.offset) : text;
}

static const char *change_space(cc_printer *printer, cc_value cast) {
    const char *pointer = cc_operand_text(printer, cast, 0);
    const cc_space from = cc_space_of(LLVMGetOperand(cast, 0));
    if (!printer->opencl)
        return pointer;
    const char *type = cc_type_text(LLVMTypeOf(cast));
    return cc_format("yk_is_null(%s, %d) ? (%s)0 : (%s)yk_tagged((yk_u64)%s, %d)", pointer, from,
                     type, type, pointer, cc_space_of(cast) == CC_GENERIC ? from : CC_GLOBAL);
}

static const char *convert(cc_printer *printer, cc_value cast) {
    const LLVMOpcode opcode = cc_opcode(cast);
    cc_type from = LLVMTypeOf(LLVMGetOperand(cast, 0));
    cc_type to = LLVMTypeOf(cast);
    const char *operand = cc_operand_text(printer, cast, 0);
    if (opcode == LLVMAddrSpaceCast)
        return change_space(printer, cast);
    if (opcode == LLVMBitCast)
        return cc_bits(to) == 16 || from == to
                   ? operand
                   : cc_format("yk_as_%s(%s)", cc_type_word(to), operand);
    if (opcode == LLVMFPExt && cc_bits(from) == 16)
        return cc_format("yk_from_half(%s)", operand);
    if (opcode == LLVMFPTrunc && cc_bits(to) == 16)
        return cc_format("yk_to_half(%s)", operand);
    if (opcode == LLVMTrunc || opcode == LLVMPtrToInt)
        return narrowed(cast, number_text(printer, cast, 0, false));
    if (opcode == LLVMFPToSI)
        return narrowed(cast, cc_format("(yk_i%u)%s", YK_MAX(cc_bits(to), 32U), operand));
    if (opcode == LLVMIntToPtr)
        operand = cc_format("(yk_u64)%s", operand);
    if (opcode == LLVMSExt || opcode == LLVMSIToFP)
        operand = signed_text(printer, LLVMGetOperand(cast, 0));
    return cc_format("(%s)%s", cc_type_text(to), operand);
}

const char *cc_expression_of(cc_printer *printer, cc_value instruction) {
    if (LLVMIsABinaryOperator(instruction))
        return binary(printer, instruction);
    if (LLVMIsACastInst(instruction))
        return convert(printer, instruction);
    switch (cc_opcode(instruction)) {
    case LLVMICmp:
        return compare_integers(printer, instruction);
    case LLVMFCmp:
        return compare_reals(printer, instruction);
    case LLVMGetElementPtr:
        return address(printer, instruction);
    case LLVMFNeg:
        return cc_format("-%s", cc_operand_text(printer, instruction, 0));
    case LLVMFreeze:
        return cc_operand_text(printer, instruction, 0);
    case LLVMSelect:
        return cc_format("%s ? %s : %s", cc_operand_text(printer, instruction, 0),
                         cc_operand_text(printer, instruction, 1),
                         cc_operand_text(printer, instruction, 2));
    case LLVMExtractElement:
        return cc_lane_text(printer, LLVMGetOperand(instruction, 0),
                            (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1)));
    case LLVMExtractValue:
        return cc_lane_text(printer, LLVMGetOperand(instruction, 0), *LLVMGetIndices(instruction));
    case LLVMPHI:
        return cc_format("next_%s", cc_text_of(printer, instruction));
    default:
        cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot print %s", LLVMPrintValueToString(instruction));
    }
}
