/* Calls of primitives, intrinsics, printf and inline PTX. */
#include "compiler/text/printer.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

/* OpenCL C spells long as l, where C spells it ll. */
static char *format_of(cc_printer *printer, cc_value call) {
    cc_value variable = LLVMGetOperand(call, 0);
    cc_value text = LLVMIsAGlobalVariable(variable) ? LLVMGetInitializer(variable) : NULL;
    if (!text)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "the format of a printf is not a string literal");
    size_t size = 0;
    const char *from = LLVMIsAConstantDataSequential(text) ? LLVMGetAsString(text, &size) : "";
    char *format = CC_NEW(char, size + 1);
    size_t length = 0;
    for (bool converting = false; *from; from++) {
        if (!(printer->opencl && converting && cc_starts(from, "ll")))
            format[length++] = *from;
        converting = converting ? strchr("-+ #.0123456789hl", *from) != NULL : *from == '%';
    }
    return cc_quoted(format, length);
}

/* Takes the next string of a printed inline assembly value, whose escapes are \XX. */
static char *take_string(const char **printed) {
    const char *from = strchr(*printed, '"') + 1;
    char *text = CC_NEW(char, strlen(from) + 1);
    for (char *to = text; *from != '"'; to++) {
        const bool coded = from[0] == '\\' && from[1] != '\\';
        *to = (char)(coded ? strtol((const char[]){from[1], from[2], '\0'}, NULL, 16) : *from);
        from += coded ? 3 : *from == '\\' ? 2 : 1;
    }
    *printed = from + 1;
    return text;
}

/* LLVM writes an operand as $0 or ${0}, and a dollar as $$. C writes %0, and a percent as %%. */
static char *template_of(const char *from) {
    char *text = CC_NEW(char, 2 * strlen(from) + 1);
    char *to = text;
    for (; *from; from++) {
        if (*from == '%') {
            to = stpcpy(to, "%%");
        } else if (*from != '$' || from[1] == '$') {
            *to++ = *from;
            from += *from == '$';
        } else if (from[1] == '{') {
            to += sprintf(to, "%%%.*s", (int)strspn(from + 2, "0123456789"), from + 2);
            from = strchr(from, '}');
        } else {
            *to++ = '%';
        }
    }
    return cc_quoted(text, strlen(text));
}

static const char *output_text(cc_printer *printer, cc_value call, unsigned index) {
    return cc_kind(call) == LLVMStructTypeKind ? cc_lane_text(printer, call, index)
                                               : cc_text_of(printer, call);
}

static const char *with_item(const char *list, const char *constraint, const char *operand) {
    return cc_format("%s%s%s(%s)", list, *list ? ", " : "",
                     cc_quoted(constraint, strlen(constraint)), operand);
}

/* An input that is tied to an output has that output's number as its constraint, which NVRTC does
 * not take. It becomes the first value of an output that is also read. Clang puts it last. */
static void print_assembly(cc_printer *printer, cc_value call) {
    const char *printed = LLVMPrintValueToString(LLVMGetCalledValue(call));
    const bool is_volatile = strstr(printed, "asm sideeffect");
    const char *template = template_of(take_string(&printed));
    char *constraints = take_string(&printed);
    CC_LIST(char *) results = {0};
    const char *inputs = "";
    unsigned input_count = 0;
    bool clobbers = false;
    for (const char *word; (word = strsep(&constraints, ",")) && *word;) {
        if (strchr(word, '*'))
            cc_fail(YOKE_ERROR_UNSUPPORTED, "its inline PTX has an operand in memory");
        const unsigned tied =
            isdigit((unsigned char)*word) ? (unsigned)strtoul(word, NULL, 10) : UINT_MAX;
        if (*word == '=') {
            CC_PUSH(results, cc_format("=%s", word + strspn(word, "=&")));
        } else if (*word == '~') {
            clobbers = true;
        } else if (tied < results.count) {
            *results.items[tied] = '+';
            cc_print(printer, "    %s = %s;\n", output_text(printer, call, tied),
                     cc_operand_text(printer, call, input_count++));
        } else {
            inputs = with_item(inputs, word, cc_operand_text(printer, call, input_count++));
        }
    }
    const char *outputs = "";
    for (unsigned i = 0; i < results.count; i++)
        outputs = with_item(outputs, results.items[i], output_text(printer, call, i));
    cc_print(printer, "    asm%s(%s : %s : %s%s);\n", is_volatile ? " volatile" : "", template,
             outputs, inputs, clobbers ? " : \"memory\"" : "");
}

/* llvm.smin.i32 is yk_smin(32, ...), and llvm.sqrt.f32 is yk_sqrt_f32(...). */
static const char *intrinsic_head(cc_value call, unsigned *count) {
    const char *name = cc_callee(call) + strlen("llvm.");
    const int length = (int)strcspn(name, ".");
    cc_type type = LLVMTypeOf(call);
    if (cc_is_real(type))
        return cc_format("yk_%.*s_%s(", length, name, cc_type_word(type));
    if (cc_starts(name, "ct"))
        *count = 1;
    return cc_format("yk_%.*s(%u, ", length, name, cc_bits(type));
}

void cc_print_call(cc_printer *printer, cc_value call) {
    const char *name = cc_callee(call);
    if (!*name) {
        print_assembly(printer, call);
        return;
    }
    if (cc_starts(name, "llvm.assume"))
        return;
    fputs("    ", printer->out);
    if (cc_kind(call) != LLVMVoidTypeKind)
        cc_print(printer, "%s = ", cc_text_of(printer, call));
    unsigned count = LLVMGetNumArgOperands(call);
    const cc_primitive primitive = cc_primitive_of(call);
    if (primitive >= CC_GLOBAL_ID && primitive <= CC_GROUP_COUNT) {
        cc_print(printer, "%s(%llu);\n", name, LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0)));
        return;
    }
    fputs(cc_starts(name, "llvm.") ? intrinsic_head(call, &count) : cc_format("%s(", name),
          printer->out);
    for (unsigned i = 0; i < count; i++)
        cc_print(printer, "%s%s", i ? ", " : "",
                 !i && strcmp(name, "printf") == 0 ? format_of(printer, call)
                                                   : cc_operand_text(printer, call, i));
    fputs(");\n", printer->out);
}
