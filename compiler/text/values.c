/* The text of types and values. */
#include "compiler/text/printer.h"

#include <math.h>

size_t cc_number(cc_printer *printer, const void *value_or_block) {
    if (!cc_map_get_number(&printer->numbers, value_or_block))
        cc_map_put_number(&printer->numbers, value_or_block, ++printer->count);
    return cc_map_get_number(&printer->numbers, value_or_block);
}

const char *cc_type_word(cc_type type) {
    const unsigned bits = cc_bits(type);
    if (cc_is_real(type) && bits > 16)
        return bits == 32 ? "f32" : "f64";
    static const char *const words[] = {
        [1] = "u1", [8] = "u8", [16] = "u16", [32] = "u32", [64] = "u64"};
    if (bits >= YK_COUNT(words) || !words[bits])
        cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot print the type %s", LLVMPrintTypeToString(type));
    return words[bits];
}

const char *cc_space_text(cc_space space) {
    static const char *const texts[] = {"", "YK_GLOBAL ", "YK_CONSTANT ", "YK_LOCAL ",
                                        "YK_GLOBAL "};
    return texts[space];
}

const char *cc_type_text(cc_type type) {
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return cc_format("%schar *", cc_space_text((cc_space)LLVMGetPointerAddressSpace(type)));
    return cc_format("yk_%s", cc_type_word(type));
}

static const char *real_text(cc_value constant) {
    const unsigned bits = cc_bits(LLVMTypeOf(constant));
    const unsigned long long pattern =
        LLVMConstIntGetZExtValue(LLVMConstBitCast(constant, cc_integer_type(bits)));
    LLVMBool inexact = false;
    const double value = LLVMConstRealGetDouble(constant, &inexact);
    if (bits == 16)
        return cc_format("(yk_u16)%#llxu", pattern);
    /* Some compilers flush a subnormal literal. */
    if (value != 0 && !(bits == 32 ? isnormal((float)value) : isnormal(value)))
        return cc_format("yk_as_f%u((yk_u%u)%#llxul)", bits, bits, pattern);
    return cc_format("(%a%s)", value, bits == 32 ? "f" : "");
}

const char *cc_text_of(cc_printer *printer, cc_value value) {
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalVariable(value))
        return cc_format("v%zu", cc_number(printer, value));
    if (LLVMIsAConstantFP(value))
        return real_text(value);
    const unsigned long long number =
        LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : 0;
    if (LLVMIsAConstantInt(value) && cc_bits(LLVMTypeOf(value)) == 32)
        return cc_format("%lluu", number);
    if (!LLVMIsAConstantInt(value) && !LLVMIsUndef(value) && !LLVMIsNull(value))
        cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot print %s", LLVMPrintValueToString(value));
    return cc_format("((%s)%llu%s)", cc_type_text(LLVMTypeOf(value)), number, number ? "ul" : "");
}

const char *cc_operand_text(cc_printer *printer, cc_value instruction, unsigned operand) {
    return cc_text_of(printer, LLVMGetOperand(instruction, operand));
}

const char *cc_lane_text(cc_printer *printer, cc_value value, unsigned lane) {
    for (; cc_opcode(value) == LLVMInsertElement; value = LLVMGetOperand(value, 0)) {
        if (LLVMConstIntGetZExtValue(LLVMGetOperand(value, 2)) == lane)
            return cc_operand_text(printer, value, 1);
    }
    if (LLVMIsAConstant(value))
        return cc_text_of(printer, LLVMGetAggregateElement(value, lane));
    return cc_format("v%zu_%u", cc_number(printer, value), lane);
}

char *cc_quoted(const char *bytes, size_t size) {
    char *text = CC_NEW(char, 4 * size + 3);
    char *end = stpcpy(text, "\"");
    for (size_t i = 0; i < size; i++) {
        const unsigned char letter = (unsigned char)bytes[i];
        const bool plain = letter >= ' ' && letter <= '~' && !strchr("\"\\?", letter);
        end += sprintf(end, plain ? "%c" : "\\%03o", letter);
    }
    strcpy(end, "\"");
    return text;
}
