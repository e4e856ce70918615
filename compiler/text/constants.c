/* Constant variables, as arrays of words. One that holds pointers is a struct of words and
 * pointers, since C++ takes no cast between the two as a constant. */
#include "compiler/text/printer.h"

#include <inttypes.h>

typedef struct image {
    unsigned char *bytes; /* Where a pointer stands, its offset from its variable. */
    cc_value *pointees;   /* For each 8 bytes. */
    bool has_pointers;
} image;

static void put_number(image *made, uint64_t offset, uint64_t number, uint64_t size) {
    for (uint64_t i = 0; i < size; i++)
        made->bytes[offset + i] = (unsigned char)(number >> 8 * i);
}

static void put_address(image *made, uint64_t offset, cc_value address, uint64_t size) {
    uint64_t distance = 0;
    for (; LLVMIsAConstantExpr(address); address = LLVMGetOperand(address, 0)) {
        const LLVMOpcode opcode = LLVMGetConstOpcode(address);
        if (opcode == LLVMGetElementPtr)
            distance += (uint64_t)cc_address_of(address).offset;
        else if (opcode != LLVMAddrSpaceCast && opcode != LLVMIntToPtr && opcode != LLVMPtrToInt)
            break;
    }
    if (LLVMIsAConstantInt(address)) {
        distance += LLVMConstIntGetZExtValue(address);
    } else if (!LLVMIsNull(address)) {
        if (!LLVMIsAGlobalVariable(address) || offset % 8 || size != 8)
            cc_fail(YOKE_ERROR_UNSUPPORTED,
                    "a constant holds an address that is packed or computed");
        made->pointees[offset / 8] = address;
        made->has_pointers = true;
    }
    put_number(made, offset, distance, size);
}

static void put(image *made, uint64_t offset, cc_value constant) {
    cc_type type = LLVMTypeOf(constant);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return;
    if (cc_kind(constant) == LLVMStructTypeKind) {
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            put(made, offset + cc_member_offset(type, i), LLVMGetAggregateElement(constant, i));
    } else if (cc_kind(constant) == LLVMArrayTypeKind || cc_kind(constant) == LLVMVectorTypeKind) {
        cc_value item;
        for (unsigned i = 0; (item = LLVMGetAggregateElement(constant, i)); i++)
            put(made, offset + i * cc_size(LLVMTypeOf(item)), item);
    } else if (LLVMIsAConstantInt(constant) && cc_bits(type) == 128) {
        put_number(made, offset, cc_word_of(constant, 0), 8);
        put_number(made, offset + 8, cc_word_of(constant, 1), 8);
    } else if (LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant)) {
        cc_value bits = LLVMConstBitCast(constant, cc_integer_type(cc_bits(type)));
        put_number(made, offset, LLVMConstIntGetZExtValue(bits), cc_stored_size(type));
    } else {
        put_address(made, offset, constant, cc_stored_size(type));
    }
}

static void print_word(cc_printer *printer, const image *made, uint64_t offset, unsigned size) {
    uint64_t number = 0;
    for (unsigned i = 0; i < size; i++)
        number |= (uint64_t)made->bytes[offset + i] << 8 * i;
    cc_value pointee = made->pointees[offset / 8];
    if (pointee)
        cc_print(printer, "%s + %" PRId64, cc_text_of(printer, pointee), (int64_t)number);
    else
        cc_print(printer, "%#" PRIx64 "u", number);
}

static void print_mixed_type(cc_printer *printer, const image *made, uint64_t size,
                             const char *name) {
    cc_print(printer, "typedef struct {\n");
    for (uint64_t offset = 0; offset < size; offset += 8)
        cc_print(printer, "    %s at%" PRIu64 ";\n",
                 made->pointees[offset / 8] ? "yk_constant_pointer" : "yk_u64", offset);
    cc_print(printer, "} %s_type;\n", name);
}

void cc_print_constant(cc_printer *printer, cc_value variable) {
    if (printer->opencl && cc_space_of(variable) != CC_CONSTANT)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "%s is a global variable; declare it as constant",
                cc_name(variable));
    const uint64_t size = YK_MAX(cc_size(LLVMGlobalGetValueType(variable)), UINT64_C(1));
    image made = {CC_NEW(unsigned char, size + 8), CC_NEW(cc_value, size / 8 + 1), false};
    put(&made, 0, LLVMGetInitializer(variable));
    const unsigned alignment = YK_MAX(LLVMGetAlignment(variable), made.has_pointers ? 8U : 1U);
    const unsigned word = YK_MIN(alignment, 8U);
    const char *name = cc_text_of(printer, variable);
    if (made.has_pointers) {
        print_mixed_type(printer, &made, size, name);
        cc_print(printer, "YK_TABLE(%s_type)", name);
    } else {
        cc_print(printer, "YK_TABLE(yk_u%u)", 8 * word);
    }
    cc_print(printer, " YK_ALIGNED(%u) %s_words[] = {", alignment, name);
    for (uint64_t offset = 0; offset < size; offset += word) {
        fputs(offset / word % 8 ? " " : "\n    ", printer->out);
        print_word(printer, &made, offset, word);
        fputc(',', printer->out);
    }
    cc_print(printer, "};\n#define %s ((YK_CONSTANT char *)%s_words)\n", name, name);
}
