/* The frame of a printed kernel: prelude, constants, parameters and storage. */
#include "compiler/text/printer.h"

#include "compiler/builtins/builtins.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>

static const char common_prelude[] = {
#include "common.inc.inc"
};

void cc_print(cc_printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(printer->out, format, arguments);
    va_end(arguments);
}

bool cc_prelude_defines(const char *prelude, const char *name) {
    return strstr(prelude, cc_format("#define %s(", name)) ||
           strstr(prelude, cc_format("#define %s ", name));
}

void cc_printer_start(cc_printer *printer, cc_kernel *kernel, const char *settings,
                      const char *const *preludes,
                      bool (*provides)(const cc_kernel *, const char *)) {
    cc_define_primitives(kernel, provides);
    *printer =
        (cc_printer){.kernel = kernel, .opencl = kernel->machine->dialect == YK_DIALECT_OPENCL};
    printer->out = open_memstream(&printer->text, &printer->size);
    if (!printer->out)
        cc_check(yk_out_of_memory());
    cc_print(printer, "#define YK_FAST_MATH %d\n%s", kernel->math == YOKE_MATH_FAST, settings);
    for (; *preludes; preludes++)
        fputs(*preludes, printer->out);
    fputs(common_prelude, printer->out);
}

/* A name that no compiler has a meaning for, and that a profiler's user still knows. */
static char *symbol_of(const char *name) {
    char *symbol = cc_format("yoke_%s", name);
    for (char *letter = symbol; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    return symbol;
}

static bool is_passed_in_struct(cc_value function, unsigned index) {
    return cc_by_value_type(function, index) ||
           cc_kind(LLVMGetParam(function, index)) == LLVMVectorTypeKind;
}

static void print_parameter_type(cc_printer *printer, unsigned index) {
    const yk_parameter *parameter = &printer->kernel->signature.parameters[index];
    cc_value value = LLVMGetParam(printer->kernel->function, index);
    cc_type word = cc_kind(value) == LLVMVectorTypeKind
                       ? LLVMGetElementType(LLVMTypeOf(value))
                       : cc_integer_type(8 * YK_MIN(YK_MAX(parameter->alignment, 1U), 4U));
    /* PoCL loses a struct argument that is aligned to more than 16 bytes. No access is wider. */
    const unsigned alignment = YK_MIN(parameter->alignment, printer->opencl ? 16U : UINT_MAX);
    cc_print(printer, "typedef struct YK_ALIGNED(%u) { %s words[%" PRIu64 "]; } yk_given_%u;\n",
             YK_MAX(alignment, 1U), cc_type_text(word),
             YK_MAX(parameter->size / cc_size(word), UINT64_C(1)), index);
}

static const char *parameter_text(cc_printer *printer, unsigned index) {
    cc_value function = printer->kernel->function;
    cc_value value = LLVMGetParam(function, index);
    if (is_passed_in_struct(function, index))
        return cc_format("yk_given_%u given_%u", index, index);
    if (cc_kind(value) == LLVMPointerTypeKind && cc_space_of(value) == CC_LOCAL)
        return cc_format("YK_LOCAL_PARAMETER given_%u", index);
    const bool alone = LLVMGetEnumAttributeAtIndex(
        function, index + 1, LLVMGetEnumAttributeKindForName("noalias", strlen("noalias")));
    return cc_format("%s %s%s", cc_type_text(LLVMTypeOf(value)), alone ? "YK_RESTRICT " : "",
                     cc_text_of(printer, value));
}

static void unpack_parameter(cc_printer *printer, unsigned index) {
    cc_value value = LLVMGetParam(printer->kernel->function, index);
    cc_type type = LLVMTypeOf(value);
    if (cc_kind(value) == LLVMVectorTypeKind) {
        for (unsigned lane = 0; lane < LLVMGetVectorSize(type); lane++)
            cc_print(printer, "    %s %s = given_%u.words[%u];\n",
                     cc_type_text(LLVMGetElementType(type)), cc_lane_text(printer, value, lane),
                     index, lane);
    } else if (cc_by_value_type(printer->kernel->function, index)) {
        cc_print(printer, "    char *%s = (char *)&given_%u;\n", cc_text_of(printer, value), index);
    } else if (cc_kind(value) == LLVMPointerTypeKind && cc_space_of(value) == CC_LOCAL) {
        cc_print(printer, "    YK_LOCAL char *%s = YK_LOCAL_ARGUMENT(given_%u);\n",
                 cc_text_of(printer, value), index);
    }
}

/* An array for a local variable or an alloca, whose words are as large as its alignment allows. */
static void print_storage(cc_printer *printer, cc_value value, uint64_t size) {
    const unsigned alignment = YK_MAX(LLVMGetAlignment(value), 1U);
    const unsigned word = YK_MIN(alignment, 8U);
    const char *name = cc_text_of(printer, value);
    const bool local = cc_space_of(value) == CC_LOCAL;
    cc_print(printer, "    %syk_u%u YK_ALIGNED(%u) %s_words[%" PRIu64 "];\n",
             local ? "YK_SHARED " : "", 8 * word, alignment, name,
             YK_MAX((size + word - 1) / word, UINT64_C(1)));
    cc_print(printer, "#define %s ((%s)%s_words)\n", name, cc_type_text(LLVMTypeOf(value)), name);
}

static void print_variables(cc_printer *printer, cc_values globals) {
    for (size_t i = 0; i < globals.count; i++) {
        if (cc_space_of(globals.items[i]) == CC_LOCAL)
            print_storage(printer, globals.items[i],
                          cc_size(LLVMGlobalGetValueType(globals.items[i])));
    }
    const cc_values all = cc_instructions(printer->kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_opcode(all.items[i]) == LLVMAlloca)
            print_storage(printer, all.items[i],
                          cc_size(LLVMGetAllocatedType(all.items[i])) *
                              LLVMConstIntGetZExtValue(LLVMGetOperand(all.items[i], 0)));
    }
}

cc_code cc_printer_finish(cc_printer *printer, const char *attributes, const char *first_parameter,
                          const char *last_parameter) {
    yk_signature *signature = &printer->kernel->signature;
    cc_value function = printer->kernel->function;
    const unsigned count = LLVMCountParams(function);
    const cc_values globals = cc_globals_of(function);
    for (size_t i = 0; i < globals.count; i++) {
        if (cc_space_of(globals.items[i]) != CC_LOCAL)
            cc_print_constant(printer, globals.items[i]);
    }
    for (unsigned i = 0; i < count; i++) {
        if (is_passed_in_struct(function, i))
            print_parameter_type(printer, i);
    }
    signature->symbol = symbol_of(signature->name);
    cc_print(printer, "\n%s %s(%s", attributes, signature->symbol,
             first_parameter ? first_parameter : "");
    for (unsigned i = 0; i < count; i++)
        cc_print(printer, "%s\n        %s%s", first_parameter ? "," : "",
                 parameter_text(printer, i), last_parameter ? "," : "");
    cc_print(printer, "%s) {\n", last_parameter ? last_parameter : "");
    print_variables(printer, globals);
    for (unsigned i = 0; i < count; i++)
        unpack_parameter(printer, i);
    cc_print_body(printer);
    cc_print(printer, "}\n");
    if (fclose(printer->out) != 0)
        cc_check(yk_out_of_memory());
    return (cc_code){printer->text, printer->size};
}
