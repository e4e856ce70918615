/* Lines of text, and the expressions that stand for values. */
#include "compiler/glsl/shader.h"

#include <inttypes.h>
#include <stdarg.h>

void glsl_line(glsl_shader *shader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(shader->body, "%*s", (int)YK_MIN(shader->depth, 16U), "");
    vfprintf(shader->body, format, arguments);
    fputc('\n', shader->body);
    va_end(arguments);
}

void glsl_open(glsl_shader *shader, const char *head) {
    glsl_line(shader, "%s {", head);
    shader->depth++;
}

void glsl_else(glsl_shader *shader) {
    shader->depth--;
    glsl_open(shader, "} else");
}

void glsl_close(glsl_shader *shader) {
    shader->depth--;
    glsl_line(shader, "}");
}

void glsl_need(glsl_shader *shader, const char *section) {
    for (size_t i = 0; i < shader->sections.count; i++) {
        if (strcmp(shader->sections.items[i], section) == 0)
            return;
    }
    CC_PUSH(shader->sections, section);
}

void glsl_refuse(cc_value instruction, const char *why) {
    const char *place = LLVMIsAInstruction(instruction) ? cc_place(instruction) : NULL;
    cc_fail(YOKE_ERROR_UNSUPPORTED, "%s%s%s", place ? place : "", place ? ": " : "", why);
}

const char *glsl_type(cc_type type) {
    const LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind)
        return kind == LLVMFloatTypeKind ? "float" : "double";
    if (cc_bits(type) == 1)
        return "bool";
    return glsl_is_in_region(type) ? "uint" : glsl_bits_type(cc_stored_size(type));
}

const char *glsl_variable(glsl_shader *shader, const char *type, const char *value) {
    const char *name = cc_format("v%zu", shader->variable_count++);
    fprintf(shader->variables, "%s %s;\n", type, name);
    if (value)
        glsl_line(shader, "%s = %s;", name, value);
    return name;
}

const char *glsl_hidden(glsl_shader *shader, yk_glsl_hidden hidden) {
    shader->needs[hidden] = true;
    return cc_format("hidden%d", hidden);
}

const char *glsl_to_bits(cc_type type, const char *value) {
    if (glsl_is_in_region(type))
        return cc_format("widen(%s, %uu)", value, LLVMGetPointerAddressSpace(type));
    if (LLVMGetTypeKind(type) == LLVMFloatTypeKind)
        return cc_format("floatBitsToUint(%s)", value);
    if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind)
        return cc_format("doubleBitsToUint64(%s)", value);
    return value;
}

const char *glsl_from_bits(cc_type type, const char *bits) {
    if (glsl_is_in_region(type))
        return cc_format("uint(%s)", bits);
    if (LLVMGetTypeKind(type) == LLVMFloatTypeKind)
        return cc_format("uintBitsToFloat(%s)", bits);
    if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind)
        return cc_format("uint64BitsToDouble(%s)", bits);
    return cc_bits(type) == 1 ? cc_format("(%s != 0u)", bits) : bits;
}

/* The part of a piece that lies in the wanted bytes, moved to its place among them. */
static const char *moved_piece(const glsl_piece *piece, uint64_t offset, uint64_t bytes) {
    const char *bits = piece->bits;
    if (piece->offset < offset)
        bits = cc_format("(%s >> %" PRIu64 ")", bits, 8 * (offset - piece->offset));
    if ((piece->bytes == 8) != (bytes == 8))
        bits = cc_format("%s(%s)", glsl_bits_type(bytes), bits);
    if (piece->offset > offset)
        bits = cc_format("(%s << %" PRIu64 ")", bits, 8 * (piece->offset - offset));
    if (bytes < 4 && piece->offset + piece->bytes > offset + bytes)
        bits = cc_format("(%s & %uu)", bits, (1U << 8 * bytes) - 1);
    return bits;
}

const char *glsl_bits_at(const glsl_pieces *pieces, uint64_t offset, uint64_t bytes) {
    const char *bits = NULL;
    for (size_t i = 0; i < pieces->count; i++) {
        const glsl_piece *piece = &pieces->items[i];
        if (piece->offset >= offset + bytes || piece->offset + piece->bytes <= offset)
            continue;
        if (bytes == 8 && piece->bytes < 8)
            return cc_format("join(%s, %s)", glsl_bits_at(pieces, offset, 4),
                             glsl_bits_at(pieces, offset + 4, 4));
        const char *moved = moved_piece(piece, offset, bytes);
        bits = bits ? cc_format("(%s | %s)", bits, moved) : moved;
    }
    return bits;
}

static const char *literal(cc_type type, uint64_t bits) {
    const bool wide = cc_bits(type) == 64 && !glsl_is_in_region(type);
    const char *text =
        cc_format(bits < 1024 ? "%" PRIu64 "u%s" : "%#" PRIx64 "u%s", bits, wide ? "l" : "");
    if (cc_bits(type) == 1)
        return bits ? "true" : "false";
    return glsl_is_in_region(type) ? text : glsl_from_bits(type, text);
}

static const char *address_of(glsl_shader *shader, cc_value variable) {
    const size_t offset = cc_map_get_number(&shader->offsets, variable);
    if (glsl_is_in_region(LLVMTypeOf(variable)))
        return cc_format("%#zxu", GLSL_FIRST_ADDRESS + offset);
    return cc_format("(%s + %zuul)", glsl_hidden(shader, YK_GLSL_CONSTANTS), offset);
}

static const char *argument(glsl_shader *shader, cc_value parameter, cc_type type, unsigned lane) {
    unsigned index = 0;
    while (LLVMGetParam(shader->kernel->function, index) != parameter)
        index++;
    if (glsl_is_in_region(type))
        return cc_format("(%#" PRIx64 "u + argument%u_0)",
                         GLSL_FIRST_ADDRESS + glsl_region_of(shader, parameter)->bytes, index);
    const uint64_t bytes = cc_stored_size(type);
    glsl_pieces words = {0};
    for (uint64_t word = lane * bytes / 4; word * 4 < (lane + 1) * bytes; word++)
        CC_PUSH(words, (glsl_piece){word * 4, 4, cc_format("argument%u_%" PRIu64, index, word)});
    return glsl_from_bits(type, glsl_bits_at(&words, lane * bytes, bytes));
}

static cc_type lane_type(cc_type type, unsigned index) {
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
        return LLVMStructGetTypeAtIndex(type, index);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static const char *result(glsl_shader *shader, cc_value instruction, unsigned index) {
    cc_type type = LLVMTypeOf(instruction);
    const char **names = cc_map_get(&shader->names, instruction);
    if (!names) {
        const bool vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
        names = CC_NEW(const char *, vector ? LLVMGetVectorSize(type) : 2);
        cc_map_put(&shader->names, instruction, (void *)names);
    }
    if (!names[index])
        names[index] = glsl_variable(shader, glsl_type(lane_type(type, index)), NULL);
    return names[index];
}

const char *glsl_lane(glsl_shader *shader, cc_value value, unsigned index) {
    cc_type type = lane_type(LLVMTypeOf(value), index);
    for (; cc_opcode(value) == LLVMInsertElement; value = LLVMGetOperand(value, 0)) {
        if (LLVMConstIntGetZExtValue(LLVMGetOperand(value, 2)) == index)
            return glsl_operand(shader, value, 1);
    }
    if (LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value))
        return address_of(shader, value);
    if (LLVMIsAInstruction(value))
        return result(shader, value, index);
    if (LLVMIsAArgument(value))
        return argument(shader, value, type, index);
    if (type != LLVMTypeOf(value))
        return glsl_value(shader, LLVMGetAggregateElement(value, index));
    return literal(type, glsl_bits_of_number(value));
}

const char *glsl_value(glsl_shader *shader, cc_value value) {
    return glsl_lane(shader, value, 0);
}

const char *glsl_operand(glsl_shader *shader, cc_value instruction, unsigned index) {
    return glsl_value(shader, LLVMGetOperand(instruction, index));
}

const char *glsl_signed(glsl_shader *shader, cc_value value) {
    const char *text = glsl_value(shader, value);
    const unsigned bits = glsl_is_in_region(LLVMTypeOf(value)) ? 32 : cc_bits(LLVMTypeOf(value));
    if (bits == 1)
        return cc_format("(-int(%s))", text);
    if (bits < 32)
        return cc_format("(int(%s << %u) >> %u)", text, 32 - bits, 32 - bits);
    return cc_format(bits == 64 ? "int64_t(%s)" : "int(%s)", text);
}
