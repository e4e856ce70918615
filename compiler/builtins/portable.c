/* Links the portable definitions of primitives. library/ defines yk_NAME as portable_NAME, in
 * OpenCL C, so a definition may call built-in functions and with them further primitives. */
#include "compiler/builtins/portable.h"

#include "compiler/builtins/expand.h"

#include <stdlib.h>

static _Alignas(8) const signed char numbers_bitcode[] = {
#include "numbers.bc.inc"
};
static _Alignas(8) const signed char groups_bitcode[] = {
#include "groups.bc.inc"
};
static _Alignas(8) const signed char float_bitcode[] = {
#include "float.bc.inc"
};
static _Alignas(8) const signed char double_bitcode[] = {
#include "double.bc.inc"
};

typedef enum library { NUMBERS, GROUPS, FLOATS, DOUBLES, LIBRARY_COUNT } library;

static const struct {
    const signed char *bytes;
    size_t size; /* Without the NUL that embedding adds. */
} libraries[] = {[NUMBERS] = {numbers_bitcode, sizeof numbers_bitcode - 1},
                 [GROUPS] = {groups_bitcode, sizeof groups_bitcode - 1},
                 [FLOATS] = {float_bitcode, sizeof float_bitcode - 1},
                 [DOUBLES] = {double_bitcode, sizeof double_bitcode - 1}};

enum { SCRATCH_WORDS = 256 }; /* SLOTS in library/groups.cl. */

static library library_of(const char *primitive) {
    const char *type = strrchr(primitive, '_');
    if (!cc_primitive_is_pure(primitive))
        return GROUPS;
    if (cc_starts(primitive, "yk_convert_") || cc_starts(primitive, "yk_nextafter_"))
        return NUMBERS;
    return strcmp(type, "_f32") == 0 ? FLOATS : strcmp(type, "_f64") == 0 ? DOUBLES : NUMBERS;
}

/* The local memory that all work-group functions of a kernel share. */
static cc_value scratch(LLVMModuleRef module) {
    cc_value variable = LLVMGetNamedGlobal(module, "yk_scratch");
    if (variable)
        return variable;
    cc_type type = LLVMArrayType(cc_integer_type(64), SCRATCH_WORDS);
    variable = LLVMAddGlobalInAddressSpace(module, type, "yk_scratch", CC_LOCAL);
    LLVMSetInitializer(variable, LLVMGetUndef(type));
    LLVMSetLinkage(variable, LLVMInternalLinkage);
    LLVMSetAlignment(variable, sizeof(uint64_t));
    return variable;
}

/* The library reaches scratch memory, rare paths and exact multiply-adds through declarations
 * whose names start with library_. */
static void resolve_hook(LLVMModuleRef module, cc_value call, const cc_dialect_view *dialect) {
    const char *name = cc_callee(call) + strlen("library_");
    cc_value arguments[CC_MOST_ARGUMENTS];
    const unsigned count = LLVMGetNumArgOperands(call);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    LLVMBuilderRef builder = cc_before(call);
    const char *primitive = cc_format("yk_%s", name);
    if (strcmp(name, "scratch") == 0)
        cc_replace(call, scratch(module));
    else if (cc_starts(name, "exact_mad") && dialect->provides(dialect->kernel, "llvm.fma"))
        cc_replace(call, cc_call_intrinsic(builder, "llvm.fma", arguments, count));
    else
        cc_replace(call, cc_call(builder, primitive, LLVMTypeOf(call), arguments, count));
}

/* Gives a function from the library what the front end gives to the user's. */
static void adopt(cc_value function, const cc_dialect_view *dialect) {
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    cc_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    if (cc_starts(cc_name(function), "portable_rare_")) /* Its callers pass a bare i1. */
        cc_remove_attribute(function, 1, "zeroext");
    cc_expand_builtins(function, YOKE_MATH_DEFAULT);
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_starts(cc_callee(all.items[i]), "library_"))
            resolve_hook(LLVMGetGlobalParent(function), all.items[i], dialect);
        else if (cc_opcode(all.items[i]) == LLVMCall)
            LLVMSetInstructionCallConv(all.items[i], LLVMCCallConv);
    }
    free(all.items);
}

static bool is_missing(cc_value function, const cc_dialect_view *dialect) {
    const char *name = cc_name(function);
    LLVMUseRef use = LLVMGetFirstUse(function);
    return use && LLVMIsDeclaration(function) && cc_starts(name, "yk_") &&
           !cc_primitive_of(LLVMGetUser(use)) && !dialect->provides(dialect->kernel, name);
}

/* Points the calls of missing primitives to their portable names. Gives a bit for each library
 * that must now be linked. */
static unsigned redirect(LLVMModuleRef module, const cc_dialect_view *dialect) {
    unsigned wanted = 0;
    CC_EACH_FUNCTION (function, module) {
        if (!is_missing(function, dialect))
            continue;
        const char *name = cc_format("portable_%s", cc_name(function) + strlen("yk_"));
        cc_value linked = LLVMGetNamedFunction(module, name);
        if (linked) {
            LLVMReplaceAllUsesWith(function, linked);
            LLVMDeleteFunction(function);
        } else {
            wanted |= 1U << library_of(cc_name(function));
            LLVMSetValueName2(function, name, strlen(name));
        }
    }
    return wanted;
}

static void adopt_linked(LLVMModuleRef module, const cc_dialect_view *dialect) {
    CC_EACH_FUNCTION (function, module) {
        if (!cc_starts(cc_name(function), "portable_") ||
            LLVMGetLinkage(function) == LLVMInternalLinkage || !LLVMGetFirstUse(function))
            continue;
        if (LLVMIsDeclaration(function))
            cc_fail(YOKE_ERROR_BUILD, "yoke-cc has no definition of %s", cc_name(function));
        adopt(function, dialect);
    }
}

bool cc_link_portable(LLVMModuleRef module, const cc_dialect_view *dialect) {
    bool linked = false;
    for (unsigned wanted; (wanted = redirect(module, dialect)); linked = true) {
        for (library each = 0; each < LIBRARY_COUNT; each++) {
            if (wanted >> each & 1)
                cc_link_needed(module,
                               cc_open_bitcode(libraries[each].bytes, libraries[each].size));
        }
        adopt_linked(module, dialect);
    }
    cc_drop_unused_declarations(module);
    return linked;
}

void cc_define_primitives(cc_kernel *kernel,
                          bool (*provides)(const cc_kernel *kernel, const char *name)) {
    if (cc_link_portable(kernel->module, &(cc_dialect_view){kernel, provides}))
        cc_normalise(kernel->module);
}
