/* Primitives, intrinsics and printf. */
#include "compiler/glsl/shader.h"

static const char *native_function(const char *name) {
    static const char *const functions[][2] = {
        {"cos", "cos"},           {"divide", "native_divide"},
        {"exp", "exp"},           {"exp2", "exp2"},
        {"log", "log"},           {"log2", "log2"},
        {"powr", "pow"},          {"recip", "native_recip"},
        {"rsqrt", "inversesqrt"}, {"sin", "sin"},
        {"sqrt", "sqrt"}};
    for (size_t i = 0; cc_starts(name, "yk_native_") && i < YK_COUNT(functions); i++) {
        if (strcmp(name, cc_format("yk_native_%s_f32", functions[i][0])) == 0)
            return functions[i][1];
    }
    return NULL;
}

bool glsl_provides(const cc_kernel *kernel, const char *name) {
    if (strcmp(name, "llvm.fma") == 0)
        return kernel->machine->abilities >> YK_GLSL_FUSED & 1;
    return native_function(name) || strcmp(name, GLSL_ARGUMENT_WORD) == 0;
}

const char *glsl_exact(glsl_shader *shader, const char *operation, cc_type type) {
    const bool wide = cc_bits(type) == 64;
    const bool fuses = strcmp(operation, "fma") == 0;
    if (fuses ? glsl_can(shader, YK_GLSL_FUSED)
              : glsl_can(shader, wide ? YK_GLSL_DOUBLE_DIVISION : YK_GLSL_FLOAT_DIVISION) ||
                    (shader->kernel->math == YOKE_MATH_FAST && !wide))
        return NULL;
    glsl_need(shader, wide ? "EXACT_DOUBLE" : "EXACT_FLOAT");
    return cc_format("exact_%s", operation);
}

static const char *apply(glsl_shader *shader, const char *function, cc_value call) {
    const char *text = cc_format("%s(%s", function, glsl_operand(shader, call, 0));
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        text = cc_format("%s, %s", text, glsl_operand(shader, call, i));
    return cc_format("%s)", text);
}

static const char *index_primitive(glsl_shader *shader, cc_primitive primitive, unsigned d) {
    const char axis = "xyz"[d];
    switch (primitive) {
    case CC_GLOBAL_ID:
        return cc_format("%s + uint64_t(item_id.%c)", glsl_hidden(shader, YK_GLSL_FIRST_ITEM + d),
                         axis);
    case CC_GROUP_ID:
        return cc_format("%s + uint64_t(gl_WorkGroupID.%c)",
                         glsl_hidden(shader, YK_GLSL_FIRST_GROUP + d), axis);
    case CC_LOCAL_ID:
        return cc_format("uint64_t(local_id.%c)", axis);
    case CC_LOCAL_SIZE:
        return cc_format("uint64_t(sides.%c)", axis);
    case CC_GLOBAL_SIZE:
        return glsl_hidden(shader, YK_GLSL_GLOBAL_SIZE + d);
    case CC_GLOBAL_OFFSET:
        return glsl_hidden(shader, YK_GLSL_GLOBAL_OFFSET + d);
    default:
        return glsl_hidden(shader, YK_GLSL_GROUP_COUNT + d);
    }
}

/* GLSL's barriers order local memory by themselves. */
static void synchronise(glsl_shader *shader, cc_primitive primitive, cc_value flags) {
    const bool global = !LLVMIsAConstantInt(flags) || LLVMConstIntGetZExtValue(flags) & 2;
    if (primitive == CC_FENCE)
        glsl_fence(shader, global ? "memoryBarrier" : "memoryBarrierShared");
    else if (primitive == CC_SUB_GROUP_BARRIER)
        glsl_fence(shader, "subgroupBarrier");
    else
        glsl_line(shader, global ? "groupMemoryBarrier(); barrier();" : "barrier();");
}

static const char *core_primitive(glsl_shader *shader, cc_primitive primitive, cc_value call) {
    static const char *const plain[CC_PRIMITIVE_COUNT] = {
        [CC_SUB_GROUP_LANE] = "gl_SubgroupInvocationID",
        [CC_SUB_GROUP_ID] = "gl_SubgroupID",
        [CC_SUB_GROUP_WIDTH] = "sub_group_width",
        [CC_SUB_GROUP_SIZE] = "min(sub_group_width, group_items - gl_SubgroupID * sub_group_width)",
        [CC_SUB_GROUP_COUNT] = "(group_items + sub_group_width - 1u) / sub_group_width"};
    if (plain[primitive])
        return plain[primitive];
    if (primitive <= CC_GROUP_COUNT)
        return index_primitive(shader, primitive,
                               (unsigned)glsl_bits_of_number(LLVMGetOperand(call, 0)));
    switch (primitive) {
    case CC_DIMENSIONS:
        return cc_format("uint(%s)", glsl_hidden(shader, YK_GLSL_DIMENSIONS));
    case CC_SPACE_OF:
        return apply(shader, "space_of", call);
    case CC_SHUFFLE:
        return apply(shader, "subgroupShuffle", call);
    case CC_BALLOT:
        return cc_format("packUint2x32(subgroupBallot(%s != 0u).xy)",
                         glsl_operand(shader, call, 0));
    default:
        synchronise(shader, primitive, LLVMGetOperand(call, 0));
        return NULL;
    }
}

static const char *integer_intrinsic(glsl_shader *shader, const char *name, cc_value call) {
    const unsigned bits = cc_bits(LLVMTypeOf(call));
    const char *type = glsl_type(LLVMTypeOf(call));
    const char *first = glsl_operand(shader, call, 0);
    if (cc_starts(name, "smin.") || cc_starts(name, "smax."))
        return cc_format("mix(%s, %s, %s %s %s)", glsl_operand(shader, call, 1), first,
                         glsl_signed(shader, LLVMGetOperand(call, 0)), name[2] == 'i' ? "<" : ">",
                         glsl_signed(shader, LLVMGetOperand(call, 1)));
    if (cc_starts(name, "umin.") || cc_starts(name, "umax."))
        return apply(shader, name[2] == 'i' ? "min" : "max", call);
    glsl_need(shader, "BIT_COUNTS");
    if (cc_starts(name, "ctlz."))
        return cc_format("%s(%d - highest_bit(%s))", type, bits - 1, first);
    if (cc_starts(name, "cttz."))
        return cc_format("%s(min(%uu, lowest_bit(%s)))", type, bits, first);
    return cc_starts(name, "ctpop.") ? cc_format("%s(count_bits(%s))", type, first) : NULL;
}

/* llvmpipe's trunc and roundEven of a double lose the sign of 0. The first also keeps fractions
 * above 2^24, and the second sends ties the wrong way. So these work on the magnitude. */
static const char *round_magnitude(const char *name, const char *size, cc_type type) {
    if (cc_starts(name, "trunc."))
        return cc_format("floor(%s)", size);
    const char *large = glsl_from_bits(type, "join(0u, opaque(0x43300000u))"); /* 2^52 */
    return cc_format("mix(%s, %s + %s - %s, %s < %s)", size, size, large, large, size, large);
}

static const char *real_intrinsic(glsl_shader *shader, const char *name, cc_value call) {
    static const char *const functions[][2] = {{"fmuladd.", "fma"},
                                               {"floor.", "floor"},
                                               {"ceil.", "ceil"},
                                               {"trunc.", "trunc"},
                                               {"rint.", "roundEven"}};
    cc_type type = LLVMTypeOf(call);
    const char *first = glsl_operand(shader, call, 0);
    const char *sign = cc_bits(type) == 64 ? "0x8000000000000000ul" : "0x80000000u";
    const char *magnitude = cc_format("%s & ~%s", glsl_to_bits(type, first), sign);
    if (cc_bits(type) == 64 && (cc_starts(name, "trunc.") || cc_starts(name, "rint."))) {
        const char *whole = round_magnitude(name, glsl_from_bits(type, magnitude), type);
        return glsl_from_bits(type, cc_format("%s | %s & %s", glsl_to_bits(type, whole),
                                              glsl_to_bits(type, first), sign));
    }
    for (size_t i = 0; i < YK_COUNT(functions); i++) {
        if (cc_starts(name, functions[i][0]))
            return apply(shader, functions[i][1], call);
    }
    if (cc_starts(name, "fma.") || cc_starts(name, "sqrt.")) {
        const char *own = name[0] == 'f' ? "fma" : "sqrt";
        const char *exact = glsl_exact(shader, own, type);
        return apply(shader, exact ? exact : own, call);
    }
    if (cc_starts(name, "fabs."))
        return glsl_from_bits(type, magnitude);
    const char *second = LLVMGetNumArgOperands(call) > 1 ? glsl_operand(shader, call, 1) : NULL;
    if (cc_starts(name, "copysign."))
        return glsl_from_bits(
            type, cc_format("%s | %s & %s", magnitude, glsl_to_bits(type, second), sign));
    if (cc_starts(name, "minnum.") || cc_starts(name, "maxnum."))
        return cc_format("mix(%s, %s, any(bvec2(isnan(%s), %s %s %s)))", first, second, first,
                         second, name[1] == 'i' ? "<" : ">", first);
    return NULL;
}

static yk_glsl_item item_of(cc_value value) {
    if (cc_kind(value) == LLVMPointerTypeKind && cc_space_of(value) == CC_CONSTANT)
        return YK_GLSL_TEXT;
    if (cc_is_real(LLVMTypeOf(value)))
        return cc_bits(LLVMTypeOf(value)) == 64 ? YK_GLSL_DOUBLE : YK_GLSL_FLOAT;
    return YK_GLSL_INTEGER;
}

/* The format says which constant pointers are text, and the others print as addresses. */
static yk_glsl_item *items_of(cc_value call) {
    const unsigned count = LLVMGetNumArgOperands(call);
    cc_value format = LLVMGetOperand(call, 0);
    format = LLVMIsAGlobalVariable(format) ? LLVMGetInitializer(format) : NULL;
    size_t length = 0;
    const char *next =
        format && LLVMIsAConstantDataArray(format) ? LLVMGetAsString(format, &length) : "";
    yk_glsl_item *items = CC_NEW(yk_glsl_item, count);
    items[0] = YK_GLSL_TEXT;
    for (unsigned i = 1; i < count; i++) {
        while (*next && (*next != '%' || next[1] == '%'))
            next += *next == '%' ? 2 : 1;
        next += strcspn(next, "diouxXcfFeEgGaAsp");
        items[i] = item_of(LLVMGetOperand(call, i));
        if (items[i] == YK_GLSL_TEXT && *next != 's')
            items[i] = YK_GLSL_INTEGER;
    }
    return items;
}

static const char *print(glsl_shader *shader, cc_value call) {
    const unsigned count = LLVMGetNumArgOperands(call);
    const yk_glsl_item *items = items_of(call);
    const char *report = glsl_hidden(shader, YK_GLSL_REPORT);
    const char *words = "1u";
    glsl_need(shader, "PRINT");
    shader->prints = shader->loops = true;
    for (unsigned i = 0; i < count; i++) {
        words = items[i] == YK_GLSL_TEXT
                    ? cc_format("%s + 1u + text_words(%s)", words, glsl_operand(shader, call, i))
                    : cc_format("%s + 3u", words);
    }
    const char *at =
        glsl_variable(shader, "uint64_t", cc_format("print_room(%s, %s)", report, words));
    glsl_open(shader, cc_format("if (%s != 0ul)", at));
    for (unsigned i = 0; i < count; i++) {
        cc_value value = LLVMGetOperand(call, i);
        glsl_line(shader, "print_%s(%s, %uu, uint64_t(%s));",
                  items[i] == YK_GLSL_TEXT ? "text" : "number", at, items[i],
                  glsl_to_bits(LLVMTypeOf(value), glsl_value(shader, value)));
    }
    glsl_close(shader);
    return cc_format("-uint(%s == 0ul)", at);
}

const char *glsl_call(glsl_shader *shader, cc_value call) {
    const char *name = cc_callee(call);
    if (!*name)
        glsl_refuse(call, "Vulkan has no inline assembly");
    if (cc_primitive_of(call))
        return core_primitive(shader, cc_primitive_of(call), call);
    if (native_function(name))
        return apply(shader, native_function(name), call);
    if (strcmp(name, GLSL_ARGUMENT_WORD) == 0)
        return cc_format("argument%u_%u", (unsigned)glsl_bits_of_number(LLVMGetOperand(call, 0)),
                         (unsigned)glsl_bits_of_number(LLVMGetOperand(call, 1)));
    if (strcmp(name, "printf") == 0)
        return print(shader, call);
    if (strcmp(name, "llvm.assume") == 0)
        return NULL;
    const char *text = NULL;
    if (cc_starts(name, "llvm.") && cc_kind(call) != LLVMVoidTypeKind)
        text = cc_is_real(LLVMTypeOf(call))
                   ? real_intrinsic(shader, name + strlen("llvm."), call)
                   : integer_intrinsic(shader, name + strlen("llvm."), call);
    if (!text)
        cc_fail(YOKE_ERROR_BUILD, "a fault in yoke-cc left a call of %s for GLSL", name);
    return text;
}
