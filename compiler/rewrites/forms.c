#include "compiler/rewrites/forms.h"

#include "compiler/normal/normal.h"
#include "compiler/rewrites/steps.h"

#include <llvm-c/Support.h>

void cc_tidy(cc_kernel *kernel) {
    cc_promote_variables(kernel->module);
    cc_run_passes(kernel->module, "function(early-cse,instsimplify,simplifycfg,adce)", NULL);
}

/* The taps of a stencil can be shared and widened only once they stand in one block. The host has
 * limits of its own, which the option would change. */
void cc_unroll_constant_loops(cc_kernel *kernel) {
    static bool raised;
    if (!raised && !cc_is_for_host(kernel))
        LLVMParseCommandLineOptions(2, (const char *const[]){"yoke-cc", "-unroll-threshold=900"},
                                    "");
    raised = true;
    cc_freeze_risks(kernel->function);
    cc_run_passes(kernel->module, "function(loop(loop-rotate,loop-unroll-full))", NULL);
    cc_tidy(kernel);
    cc_thaw_risks(kernel->function);
}

bool cc_has_effect(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMLoad)
        return LLVMGetVolatile(instruction) || LLVMGetOrdering(instruction);
    if (opcode != LLVMCall)
        return opcode == LLVMStore || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg;
    const char *name = cc_callee(instruction);
    if (cc_starts(name, "llvm."))
        return cc_starts(name, "llvm.mem");
    return !cc_starts(name, "yk_") || !cc_primitive_is_pure(name);
}

static bool has_layout(const yk_form *form) {
    return memcmp(&form->layout, &(yk_layout){0}, sizeof form->layout) != 0;
}

static void specialise(cc_kernel *kernel) {
    cc_watch_arithmetic(kernel, false);
    cc_mark_apart(kernel, kernel->form.given.apart);
    cc_freeze_risks(kernel->function);
    cc_fold_where_defined(kernel, cc_fold_premises);
    cc_thaw_risks(kernel->function);
    cc_unroll_constant_loops(kernel);
    cc_simplify_indices(kernel);
    cc_run_passes(kernel->module, "function(early-cse<memssa>,dse)", NULL);
    if (has_layout(&kernel->form)) {
        cc_interleave(kernel);
        cc_simplify_indices(kernel);
    }
    if (!cc_is_for_host(kernel))
        cc_unroll_rows(kernel);
    cc_combine_accesses(kernel);
    cc_lower_threads(kernel);
    cc_normalise(kernel->module);
    cc_release_arithmetic(kernel);
    cc_verify(kernel->module, "making a form");
}

/* A load through such a pointer may go through a cache that does not see the earlier kernel's last
 * writes, and may be moved above the wait for them. */
static void prepare_early_start(cc_kernel *kernel) {
    if (kernel->machine->dialect != YK_DIALECT_CUDA)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "only CUDA starts a kernel early");
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        cc_remove_attribute(kernel->function, i + 1, "noalias");
}

/* The source's own restrict would let a driver keep values across a barrier. The host holds it back
 * by itself, for only as long as it must. */
static void keep_plain(cc_kernel *kernel) {
    if (!cc_is_for_host(kernel))
        cc_mark_apart(kernel, 0);
    cc_settle_plain_arithmetic(kernel);
}

void cc_apply_form(cc_kernel *kernel) {
    if (kernel->form.given.dimensions)
        specialise(kernel);
    else if (has_layout(&kernel->form))
        cc_fail(YOKE_ERROR_ARGUMENT, "a form with a layout must state its dimensions");
    else
        keep_plain(kernel);
    if (kernel->form.starts_early)
        prepare_early_start(kernel);
}
