/* Turns OpenCL's printf into C's: one conversion for each lane, and arguments of the types that C
 * expects. Where a value's type differs from its conversion's, the value is converted. */
#include "compiler/builtins/expand.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_VALUES = 32 }; /* CUDA's limit for one call. */
enum { WIDEST_FIELD = 65536 };

typedef struct printing {
    cc_value call;
    LLVMBuilderRef builder;
    unsigned next; /* The call's first argument that has not been printed. */
    CC_LIST(char) format;
    cc_value arguments[1 + MOST_VALUES];
    unsigned count; /* Of the values, which follow the format. */
} printing;

typedef struct conversion {
    const char *options; /* Flags, width and precision. */
    unsigned lanes;
    unsigned bits; /* Of an integer. */
    char letter;
} conversion;

static _Noreturn void refuse(cc_value call, const char *why) {
    const char *place = cc_place(call);
    cc_fail(YOKE_ERROR_BUILD, "%s%serror: printf %s", place ? place : "", place ? ": " : "", why);
}

/* The constant text that a pointer points to, or NULL. */
static const char *literal(cc_value pointer) {
    if (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    if (!LLVMIsAGlobalVariable(pointer) || !LLVMIsGlobalConstant(pointer))
        return NULL;
    cc_value bytes = LLVMGetInitializer(pointer);
    if (bytes && LLVMIsAConstantAggregateZero(bytes))
        return "";
    if (!bytes || !LLVMIsAConstantDataArray(bytes) || !LLVMIsConstantString(bytes))
        return NULL;
    size_t length = 0;
    const char *text = LLVMGetAsString(bytes, &length);
    return cc_format("%.*s", (int)length, text);
}

static void flush(printing *p) {
    cc_value callee = LLVMGetCalledValue(p->call);
    cc_value text =
        LLVMConstStringInContext(cc_context(), p->format.items, (unsigned)p->format.count, false);
    cc_value format =
        LLVMAddGlobalInAddressSpace(LLVMGetGlobalParent(callee), LLVMTypeOf(text), "format",
                                    cc_space_of(LLVMGetOperand(p->call, 0)));
    LLVMSetInitializer(format, text);
    LLVMSetGlobalConstant(format, true);
    LLVMSetLinkage(format, LLVMPrivateLinkage);
    LLVMSetAlignment(format, 1);
    p->arguments[0] = format;
    LLVMBuildCall2(p->builder, LLVMGlobalGetValueType(callee), callee, p->arguments, 1 + p->count,
                   "");
    p->format.count = 0;
    p->count = 0;
}

static void add_text(printing *p, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        CC_PUSH(p->format, text[i]);
}

static cc_value take(printing *p) {
    if (p->next >= LLVMGetNumArgOperands(p->call))
        refuse(p->call, "has more conversions than values");
    return LLVMGetOperand(p->call, p->next++);
}

static cc_value as_expected(const printing *p, const conversion *c, cc_value value) {
    LLVMBuilderRef builder = p->builder;
    const bool is_signed = strchr("dic", c->letter);
    if (strchr("sp", c->letter) && cc_kind(value) == LLVMPointerTypeKind)
        return value;
    if (c->letter == 's')
        refuse(p->call, "needs a string for %s");
    if (cc_kind(value) == LLVMPointerTypeKind)
        value = LLVMBuildPtrToInt(builder, value, cc_integer_type(64), "");
    if (strchr("aAeEfFgG", c->letter))
        return cc_round_to_real(builder, value, true, cc_real_type(64), CC_TO_NEAREST);
    if (cc_is_real(LLVMTypeOf(value)))
        value = LLVMBuildFPToSI(builder, cc_widen_half(builder, value), cc_integer_type(64), "");
    if (c->letter == 'p')
        return LLVMBuildIntToPtr(builder, cc_resize(builder, value, 64, false),
                                 cc_pointer_type(CC_GLOBAL), "");
    value = cc_resize(builder, value, c->bits, is_signed);
    return c->bits < 32 ? cc_resize(builder, value, 32, is_signed) : value;
}

/* A literal becomes part of the format, so that no dialect needs its address. */
static void add_literal(printing *p, const conversion *c, const char *text) {
    char *end = NULL;
    const long width = strtol(c->options + strspn(c->options, "-+ #0"), &end, 10);
    const long precision = *end == '.' ? strtol(end + 1, NULL, 10) : INT_MAX;
    if (width > WIDEST_FIELD)
        refuse(p->call, cc_format("has a field of more than %d characters", WIDEST_FIELD));
    const char *padded = cc_format("%*.*s", (int)(strchr(c->options, '-') ? -width : width),
                                   (int)YK_MIN(precision, INT_MAX), text);
    for (const char *percent; (percent = strchr(padded, '%')); padded = percent + 1) {
        add_text(p, padded, (size_t)(percent - padded));
        add_text(p, "%%", 2);
    }
    add_text(p, padded, strlen(padded));
}

static void add_conversion(printing *p, const conversion *c) {
    cc_value stars[2];
    unsigned star_count = 0;
    for (const char *option = c->options; *option; option++) {
        if (*option == '*' && star_count < 2)
            stars[star_count++] = as_expected(p, &(conversion){.bits = 32, .letter = 'd'}, take(p));
    }
    cc_value value = take(p);
    if (c->letter == 's' && star_count == 0 && literal(value)) {
        add_literal(p, c, literal(value));
        return;
    }
    if (cc_lane_count(LLVMTypeOf(value)) != c->lanes)
        refuse(p->call, cc_format("has a conversion of %u lanes for a value of %u", c->lanes,
                                  cc_lane_count(LLVMTypeOf(value))));
    const bool is_long = c->bits == 64 && strchr("diouxX", c->letter);
    for (unsigned lane = 0; lane < c->lanes; lane++) {
        if (p->count + star_count >= MOST_VALUES)
            flush(p);
        const char *text =
            cc_format("%s%%%s%s%c", lane ? "," : "", c->options, is_long ? "ll" : "", c->letter);
        add_text(p, text, strlen(text));
        for (unsigned i = 0; i < star_count; i++)
            p->arguments[++p->count] = stars[i];
        p->arguments[++p->count] = as_expected(p, c, cc_lane(p->builder, value, lane));
    }
}

/* Reads what follows a percent sign, and gives the text after it; NULL if it is no conversion. */
static const char *read_conversion(const char *text, conversion *c) {
    const char *start = text;
    text += strspn(text, "-+ #0123456789.*");
    *c = (conversion){.options = cc_format("%.*s", (int)(text - start), start), .lanes = 1};
    if (*text == 'v') {
        char *end = NULL;
        c->lanes = (unsigned)strtoul(text + 1, &end, 10);
        text = end;
    }
    const size_t length = strspn(text, "hlzjt");
    if (*text == 'h')
        c->bits = length == 1 ? 16 : text[1] == 'h' ? 8 : 32;
    else
        c->bits = length ? 64 : 32;
    c->letter = text[length];
    if (!c->letter || !strchr("diouxXaAeEfFgGcsp", c->letter))
        return NULL;
    if (c->letter == 'c')
        c->bits = 32;
    return text + length + 1;
}

static void print_format(cc_value call, cc_value before, const char *text) {
    printing p = {.call = call, .builder = cc_before(before), .next = 1};
    for (const char *percent; (percent = strchr(text, '%'));) {
        add_text(&p, text, (size_t)(percent - text));
        conversion c;
        const char *after = read_conversion(percent + 1, &c);
        if (after)
            add_conversion(&p, &c);
        else /* What is no conversion is printed as it stands. */
            add_text(&p, "%%", 2);
        text = after ? after : percent + 1 + (percent[1] == '%');
    }
    add_text(&p, text, strlen(text));
    flush(&p);
}

static void print(cc_value call, cc_value before, cc_value format) {
    if (literal(format)) {
        print_format(call, before, literal(format));
        return;
    }
    if (cc_opcode(format) != LLVMSelect)
        refuse(call, "needs a format that is known when the program is built");
    cc_value first = LLVMGetOperand(format, 0);
    cc_value second = LLVMBuildNot(cc_before(before), first, "");
    print(call, cc_open_branch(before, first).end, LLVMGetOperand(format, 1));
    print(call, cc_open_branch(before, second).end, LLVMGetOperand(format, 2));
}

static cc_values calls_of(cc_value function) {
    cc_values calls = {0};
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        if (cc_opcode(LLVMGetUser(use)) == LLVMCall)
            CC_PUSH(calls, LLVMGetUser(use));
    }
    return calls;
}

/* A format may reach printf through variables and through the parameters of helpers. */
static void expose_formats(LLVMModuleRef module, cc_values calls) {
    bool hidden = false;
    for (size_t i = 0; i < calls.count; i++)
        hidden |= !literal(LLVMGetOperand(calls.items[i], 0));
    if (!hidden)
        return;
    CC_EACH_FUNCTION (function, module) {
        if (!LLVMIsDeclaration(function) && !cc_is_kernel(function)) {
            cc_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
            cc_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
            cc_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
        }
    }
    cc_run_passes(module, "always-inline,function(sroa,early-cse,simplifycfg),globaldce", NULL);
}

void cc_expand_printf(LLVMModuleRef module) {
    cc_value function = LLVMGetNamedFunction(module, "printf");
    if (!function || !LLVMIsDeclaration(function))
        return;
    expose_formats(module, calls_of(function));
    function = LLVMGetNamedFunction(module, "printf");
    const cc_values calls = function ? calls_of(function) : (cc_values){0};
    for (size_t i = 0; i < calls.count; i++) {
        print(calls.items[i], calls.items[i], LLVMGetOperand(calls.items[i], 0));
        cc_replace(calls.items[i], cc_integer(32, 0)); /* OpenCL's result for success. */
    }
}
