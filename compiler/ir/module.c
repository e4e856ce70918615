/* Reading, linking, checking and optimising whole modules. */
#include "compiler/ir/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>

void cc_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetLoopVectorization(options, machine != NULL);
    LLVMPassBuilderOptionsSetLoopInterleaving(options, machine != NULL);
    LLVMPassBuilderOptionsSetSLPVectorization(options, machine != NULL);
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error)
        cc_fail(YOKE_ERROR_BUILD, "LLVM: %s", LLVMGetErrorMessage(error));
}

void cc_verify(LLVMModuleRef module, const char *step) {
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
        cc_fail(YOKE_ERROR_BUILD, "a fault in yoke-cc left invalid IR after %s: %s", step, message);
    LLVMDisposeMessage(message);
}

LLVMModuleRef cc_open_bitcode(const void *bytes, size_t size) {
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes, size, "", false);
    if (LLVMGetBitcodeModuleInContext2(cc_context(), buffer, &module))
        cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot read its own IR");
    return module;
}

static void make_optional(cc_value global) {
    if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage)
        LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

void cc_link_needed(LLVMModuleRef module, LLVMModuleRef library) {
    LLVMSetTarget(library, LLVMGetTarget(module));
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
    CC_EACH_FUNCTION (function, library) {
        make_optional(function);
    }
    CC_EACH_GLOBAL (variable, library) {
        make_optional(variable);
    }
    if (LLVMLinkModules2(module, library))
        cc_fail(YOKE_ERROR_BUILD, "yoke-cc cannot link its IR");
}
