/* Rare paths in code whose work-items fill vector lanes (builtins.h). */
#include "compiler/builtins/expand.h"
#include "compiler/builtins/portable.h"

#include <stdlib.h>

static cc_values rare_declarations(LLVMModuleRef module) {
    cc_values found = {0};
    CC_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) && cc_starts(cc_name(function), "yk_rare_"))
            CC_PUSH(found, function);
    }
    return found;
}

static void mark_unlikely(const cc_branch *branch) {
    static const char kind[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(cc_context(), kind, strlen(kind)),
                                 LLVMValueAsMetadata(cc_integer(32, 1)),
                                 LLVMValueAsMetadata(cc_integer(32, 1 << 20))};
    LLVMSetMetadata(
        LLVMGetBasicBlockTerminator(branch->from),
        LLVMGetMDKindIDInContext(cc_context(), "prof", strlen("prof")),
        LLVMMetadataAsValue(cc_context(), LLVMMDNodeInContext2(cc_context(), weights, 3)));
}

/* If any lane needs the path, every lane calls the scalar definition. */
static void expand_rare(cc_value call) {
    const char *scalar = cc_format("%.*s", (int)strcspn(cc_callee(call), "."), cc_callee(call));
    const unsigned count = LLVMGetNumArgOperands(call), lanes = cc_lane_count(LLVMTypeOf(call));
    LLVMBuilderRef builder = cc_before(call);
    cc_value needed =
        LLVMBuildBitCast(builder, LLVMGetOperand(call, 0), cc_integer_type(lanes), "");
    const cc_branch branch =
        cc_open_branch(call, LLVMBuildICmp(builder, LLVMIntNE, needed, cc_integer(lanes, 0), ""));
    mark_unlikely(&branch);
    cc_value *results = CC_NEW(cc_value, lanes);
    for (unsigned lane = 0; lane < lanes; lane++) {
        cc_value arguments[CC_MOST_ARGUMENTS];
        for (unsigned i = 0; i < count; i++)
            arguments[i] = cc_lane(builder, LLVMGetOperand(call, i), lane);
        results[lane] =
            cc_call(builder, scalar, cc_element_type(LLVMTypeOf(call)), arguments, count);
    }
    cc_value rare = cc_from_lanes(builder, results, lanes);
    cc_replace(call, cc_merge(&branch, rare, LLVMGetOperand(call, 1)));
    free(results);
}

/* A rare path calls no primitive. Any other yk_ function that is left is the dialect's own. */
static bool provides_the_rest(const cc_kernel *kernel, const char *name) {
    (void)kernel;
    return cc_starts(name, "yk_") && !(cc_starts(name, "yk_rare_") && !strchr(name, '.'));
}

void cc_define_rare_paths(LLVMModuleRef module) {
    const cc_values declarations = rare_declarations(module);
    cc_values calls = {0};
    for (size_t i = 0; i < declarations.count; i++) {
        for (LLVMUseRef use = LLVMGetFirstUse(declarations.items[i]); use;
             use = LLVMGetNextUse(use)) {
            if (cc_opcode(LLVMGetUser(use)) == LLVMCall)
                CC_PUSH(calls, LLVMGetUser(use));
        }
    }
    for (size_t i = 0; i < calls.count; i++)
        expand_rare(calls.items[i]);
    if (calls.count == 0)
        return;
    cc_link_portable(module, &(cc_dialect_view){NULL, provides_the_rest});
    CC_EACH_FUNCTION (function, module) {
        if (cc_starts(cc_name(function), "portable_rare_")) {
            cc_remove_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline");
            cc_add_attribute(function, LLVMAttributeFunctionIndex, "noinline", 0);
        }
    }
}
