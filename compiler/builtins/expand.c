/* Finds the built-in function that a call names, and applies it to whole values or to lanes. */
#include "compiler/builtins/expand.h"

#include <stdlib.h>

static const cc_builtin *const families[] = {
    cc_work_item_builtins,  cc_integer_builtins,   cc_real_builtins,
    cc_relational_builtins, cc_geometric_builtins, cc_conversion_builtins,
    cc_memory_builtins,     cc_atomic_builtins,    cc_group_builtins};

/* Steps over an identifier and the length before it. Gives NULL if there is none. */
static char *read_identifier(const char **text) {
    char *start = NULL;
    const unsigned long length = strtoul(*text, &start, 10);
    if (length == 0 || strlen(start) < length)
        return NULL;
    *text = start + length;
    return cc_format("%.*s", (int)length, start);
}

static cc_type mangled_number(const char *text, bool *is_signed) {
    static const char integers[] = "cshtijlm";
    static const unsigned bits[] = {8, 16, 8, 16, 32, 32, 64, 64};
    if (cc_starts(text, "Dh"))
        return cc_real_type(16);
    if (*text == 'f' || *text == 'd')
        return cc_real_type(*text == 'f' ? 32 : 64);
    const char *found = *text ? strchr(integers, *text == 'a' ? 'c' : *text) : NULL;
    *is_signed = found && strchr("csil", *found);
    return found ? cc_integer_type(bits[found - integers]) : NULL;
}

/* LLVM's types tell all but signedness and what a pointer points to. In every built-in function
 * the first parameter decides those, and its mangling never refers to an earlier type. */
static bool demangle(const char *symbol, cc_use *use) {
    if (cc_starts(symbol, "__to_")) {
        use->name = symbol + strlen("__");
        return true;
    }
    if (!cc_starts(symbol, "_Z"))
        return false;
    const char *text = symbol + strlen("_Z");
    use->name = read_identifier(&text);
    while (*text && strchr("PKVU", *text)) {
        if (*text++ == 'U')
            free(read_identifier(&text));
    }
    if (cc_starts(text, "Dv")) {
        char *end = NULL;
        use->lanes = (unsigned)strtoul(text + strlen("Dv"), &end, 10);
        text = end + (*end == '_');
    }
    use->element = mangled_number(text, &use->is_signed);
    return use->name != NULL;
}

/* What a * stands for, or "" without one. NULL if the name is another. */
static const char *match_name(const cc_builtin *builtin, const char *name) {
    const size_t length = strcspn(builtin->name, "*");
    const bool same = strncmp(builtin->name, name, length) == 0;
    return same && (builtin->name[length] || !name[length]) ? name + length : NULL;
}

static bool is_builtin_name(const char *name) {
    for (size_t i = 0; i < YK_COUNT(families); i++) {
        for (const cc_builtin *builtin = families[i]; builtin->name; builtin++) {
            if (match_name(builtin, name))
                return true;
        }
    }
    return false;
}

bool cc_overloads_builtin(LLVMModuleRef module) {
    CC_EACH_FUNCTION (function, module) {
        cc_use use = {0};
        if (!LLVMIsDeclaration(function) && demangle(cc_name(function), &use) &&
            is_builtin_name(use.name))
            return true;
    }
    return false;
}

static bool matches(const cc_builtin *builtin, cc_use *use) {
    use->rest = match_name(builtin, use->name);
    if (!use->rest || use->count < builtin->least_arguments)
        return false;
    use->variant = builtin->variant;
    const bool pointer = use->count > 0 && cc_kind(use->arguments[0]) == LLVMPointerTypeKind;
    const unsigned numbers = builtin->form & (CC_OF_INTEGERS | CC_OF_REALS);
    if (pointer != ((builtin->form & CC_OF_POINTER) != 0))
        return false;
    return !numbers ||
           (use->element && (numbers & (cc_is_real(use->element) ? CC_OF_REALS : CC_OF_INTEGERS)));
}

static cc_value expand_lane(const cc_builtin *builtin, const cc_use *whole, unsigned lane) {
    cc_use use = *whole;
    cc_type result = cc_element_type(whole->result);
    const bool as_float = builtin->form & CC_AS_FLOAT;
    use.result = as_float && result == cc_real_type(16) ? cc_real_type(32) : result;
    for (unsigned i = 0; i < use.count; i++) {
        use.arguments[i] = cc_lane(use.builder, use.arguments[i], lane);
        if (as_float)
            use.arguments[i] = cc_widen_half(use.builder, use.arguments[i]);
    }
    cc_value value = builtin->expand(&use);
    return value ? cc_narrow_half(use.builder, value, result) : NULL;
}

static cc_value apply(const cc_builtin *builtin, const cc_use *use) {
    if (!(builtin->form & CC_BY_LANE))
        return builtin->expand(use);
    cc_value lanes[CC_MOST_LANES];
    const unsigned count = cc_lane_count(use->result);
    for (unsigned lane = 0; lane < count; lane++) {
        lanes[lane] = expand_lane(builtin, use, lane);
        if (!lanes[lane])
            return NULL;
    }
    return cc_from_lanes(use->builder, lanes, count);
}

static cc_value expand(cc_use *use) {
    for (size_t i = 0; i < YK_COUNT(families); i++) {
        for (const cc_builtin *builtin = families[i]; builtin->name; builtin++) {
            if (builtin->name[0] == use->name[0] && matches(builtin, use))
                return apply(builtin, use);
        }
    }
    return NULL;
}

static void expand_call(cc_value call, yoke_math math) {
    cc_use use = {.call = call, .math = math, .lanes = 1, .result = LLVMTypeOf(call)};
    if (!demangle(cc_callee(call), &use) || !LLVMIsDeclaration(LLVMGetCalledValue(call)))
        return;
    use.count = LLVMGetNumArgOperands(call);
    if (use.count > CC_MOST_ARGUMENTS || use.lanes > CC_MOST_LANES ||
        cc_lane_count(use.result) > CC_MOST_LANES)
        return;
    for (unsigned i = 0; i < use.count; i++)
        use.arguments[i] = LLVMGetOperand(call, i);
    use.builder = cc_before(call);
    cc_value value = expand(&use);
    if (value && use.result == cc_void_type())
        LLVMInstructionEraseFromParent(call);
    else if (value && LLVMTypeOf(value) == use.result)
        cc_replace(call, value);
}

void cc_expand_builtins(cc_value function, yoke_math math) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++)
        expand_call(all.items[i], math);
    free(all.items);
}

void cc_drop_unused_declarations(LLVMModuleRef module) {
    CC_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    }
}

void cc_define_builtins(LLVMModuleRef module, yoke_math math) {
    CC_EACH_FUNCTION (function, module) {
        cc_expand_builtins(function, math);
    }
    cc_expand_printf(module);
    cc_drop_unused_declarations(module);
}
