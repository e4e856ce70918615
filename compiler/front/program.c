/* The steps from a source to its kernels. */
#include "compiler/builtins/builtins.h"
#include "compiler/front/front.h"
#include "compiler/normal/normal.h"

#include <llvm-c/Comdat.h>

/* Leaves nothing of the target that Clang was given, and only kernels visible from outside. */
static void neutralise(cc_value function, bool kernel) {
    static const char *const of_target[] = {"target-cpu", "target-features"};
    for (size_t i = 0; i < YK_COUNT(of_target); i++)
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, of_target[i],
                                         (unsigned)strlen(of_target[i]));
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    if (LLVMIsDeclaration(function))
        return;
    LLVMSetComdat(function, NULL);
    LLVMSetVisibility(function, LLVMDefaultVisibility);
    LLVMSetLinkage(function, kernel ? LLVMExternalLinkage : LLVMInternalLinkage);
    /* The user's names must not meet those of primitives, or of the built-in library. */
    char *name = cc_format(kernel ? "kernel.%s" : "%s.user", cc_name(function));
    CC_EACH_BLOCK (block, function) {
        CC_EACH_INSTRUCTION (instruction, block) {
            if (cc_opcode(instruction) == LLVMCall)
                LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
        }
    }
    LLVMSetValueName2(function, name, strlen(name));
}

static void fold_required_group(const cc_kernel *kernel) {
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; kernel->signature.required_group[0] && i < all.count; i++) {
        if (cc_primitive_of(all.items[i]) != CC_LOCAL_SIZE)
            continue;
        const size_t dimension = LLVMConstIntGetZExtValue(LLVMGetOperand(all.items[i], 0));
        cc_replace(all.items[i], cc_integer(64, kernel->signature.required_group[dimension]));
    }
}

static void drop(cc_kernel *kernel) {
    LLVMSetLinkage(kernel->function, LLVMInternalLinkage);
    kernel->function = NULL;
}

static void find_kernels(cc_program *program, const yk_source *source, const yk_hardware *machine) {
    LLVMModuleRef module = program->parsed.module;
    cc_map memo = {0};
    cc_map kernels = {0};
    CC_EACH_FUNCTION (function, module) {
        if (!cc_has_kernel_metadata(function))
            continue;
        cc_kernel kernel = {module,  function,     cc_signature_of(function),
                            machine, source->math, {0}};
        if (!kernel.signature.refusal)
            kernel.signature.refusal = cc_judge_calls(function, &memo);
        if (!kernel.signature.required_sub_group_size)
            kernel.signature.required_sub_group_size = source->sub_group_size;
        if (kernel.signature.refusal)
            kernel.function = NULL;
        cc_map_put(&kernels, function, kernel.function);
        CC_PUSH(program->kernels, kernel);
    }
    CC_EACH_FUNCTION (function, module) {
        neutralise(function, cc_map_get(&kernels, function));
    }
    CC_EACH_GLOBAL (variable, module) {
        if (!LLVMIsDeclaration(variable) && !cc_starts(cc_name(variable), "llvm."))
            LLVMSetLinkage(variable, LLVMInternalLinkage);
    }
}

cc_program cc_program_of(const yk_source *source, const yk_hardware *machine) {
    cc_program program = {.parsed = cc_parse_and_link(source, machine)};
    if (source->is_part) {
        program.parsed.module = LLVMModuleCreateWithNameInContext(source->name, cc_context());
        return program;
    }
    LLVMModuleRef module = program.parsed.module;
    find_kernels(&program, source, machine);
    CC_EACH_FUNCTION (function, module) {
        cc_store_lanes_alone(function);
        cc_doubt_booleans(function);
        cc_guard_constant_divisors(function);
    }
    cc_run_passes(module, "globaldce", NULL);
    cc_promote_variables(module);
    CC_EACH_FUNCTION (function, module) {
        cc_let_hashes_wrap(function);
    }
    cc_run_passes(module, "function(lower-expect,early-cse,simplifycfg)", NULL);
    cc_settle_contraction(module, source->math);
    cc_define_builtins(module, source->math);
    cc_normalise(module);
    for (size_t i = 0; i < program.kernels.count; i++) {
        cc_kernel *kernel = &program.kernels.items[i];
        if (!kernel->function)
            continue;
        cc_judge_needs(kernel);
        fold_required_group(kernel);
        if (kernel->signature.refusal)
            drop(kernel);
    }
    cc_run_passes(module, "globaldce", NULL);
    cc_verify(module, "normalising");
    return program;
}
