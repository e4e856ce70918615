#include "compiler/normal/normal.h"

static void inline_all(LLVMModuleRef module) {
    CC_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (!cc_is_kernel(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
        cc_remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        cc_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        cc_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
    CC_EACH_GLOBAL (variable, module) {
        if (LLVMGetLinkage(variable) == LLVMLinkOnceODRLinkage)
            LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
    cc_run_passes(module, "always-inline,globaldce", NULL);
}

static void for_kernels(LLVMModuleRef module, void (*step)(cc_value function)) {
    CC_EACH_FUNCTION (function, module) {
        if (cc_is_kernel(function))
            step(function);
    }
}

/* A pointer may be known only once the variable that held it is gone, and that variable may go only
 * once the pointer to it is known. */
static void promote_and_infer(LLVMModuleRef module) {
    for (bool changed = true; changed;) {
        cc_promote_variables(module);
        for_kernels(module, cc_let_hashes_wrap);
        cc_run_passes(module, "function(early-cse,instsimplify,simplifycfg)", NULL);
        cc_promote_variables(module);
        changed = false;
        CC_EACH_FUNCTION (function, module) {
            if (!cc_is_kernel(function))
                continue;
            cc_expand_constants(function);
            changed |= cc_infer_spaces(function);
        }
    }
}

void cc_normalise(LLVMModuleRef module) {
    inline_all(module);
    promote_and_infer(module);
    for_kernels(module, cc_scalarise);
    for_kernels(module, cc_lower_intrinsics);
    for_kernels(module, cc_split_wide_integers);
    for_kernels(module, cc_widen_halves);
    cc_run_passes(module, "function(early-cse,instsimplify,simplifycfg,adce)", NULL);
    for_kernels(module, cc_define_operands);
    for_kernels(module, cc_widen_integers);
    for_kernels(module, cc_expand_constants);
}
