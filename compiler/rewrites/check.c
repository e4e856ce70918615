#include "compiler/rewrites/checking.h"
#include "compiler/rewrites/parameters.h"

static void add_parameters(cc_checking *checks) {
    unsigned watched = 0;
    for (size_t i = 0; i < checks->plain->parameter_count; i++)
        watched += yk_form_watches(checks->form, checks->plain, i);
    cc_type words = LLVMArrayType(cc_integer_type(64),
                                  YK_MAX(watched, 1) * (unsigned)(sizeof(yk_allowance) / 8));
    cc_append_parameter(checks->kernel, "yoke_fault", cc_pointer_type(CC_GLOBAL));
    checks->allowances = cc_append_parameter(
        checks->kernel, "yoke_allowances", LLVMStructTypeInContext(cc_context(), &words, 1, false));
    checks->fault = LLVMGetPreviousParam(checks->allowances);
    cc_remove_attribute(checks->kernel->function, LLVMAttributeFunctionIndex, "memory");
}

/* Blocks are about to be split, and the variables must stay in the first. */
static void add_start(cc_checking *checks) {
    cc_block entry = LLVMGetEntryBasicBlock(checks->kernel->function);
    checks->start = LLVMInsertBasicBlockInContext(cc_context(), entry, "");
    LLVMBuilderRef builder = cc_at_end(checks->start);
    CC_EACH_INSTRUCTION (instruction, entry) {
        if (cc_opcode(instruction) != LLVMAlloca)
            continue;
        LLVMInstructionRemoveFromParent(instruction);
        LLVMInsertIntoBuilder(builder, instruction);
    }
    checks->site = LLVMBuildAlloca(builder, cc_integer_type(64), "");
    checks->offset = LLVMBuildAlloca(builder, cc_integer_type(64), "");
    LLVMBuildStore(builder, cc_integer(64, 0), checks->site);
    LLVMBuildStore(builder, cc_integer(64, 0), checks->offset);
    LLVMBuildBr(builder, entry);
}

/* Whether others wait for an item at this instruction, in a way that the checks do not replace. */
static bool keeps_items_together(const cc_checking *checks, cc_value instruction) {
    const char *callee = cc_callee(instruction);
    if (cc_primitive_of(instruction) == CC_BARRIER)
        return !checks->form->checks;
    if (cc_starts(callee, "yk_"))
        return !cc_primitive_is_pure(callee) && cc_primitive_of(instruction) != CC_FENCE;
    return cc_opcode(instruction) == LLVMCall && !*callee && checks->plain->nd_range;
}

/* Sends every return to one block, and returns the barriers that are to be checked. */
static cc_values gather_ends(cc_checking *checks) {
    const cc_values all = cc_instructions(checks->kernel->function);
    cc_values barriers = {0};
    checks->leave = cc_new_block(checks);
    LLVMBuildRetVoid(cc_at_end(checks->leave));
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        checks->together |= keeps_items_together(checks, instruction);
        if (cc_primitive_of(instruction) == CC_BARRIER && checks->form->checks) {
            CC_PUSH(barriers, instruction);
            cc_site_of(checks, instruction, YK_FAULT_BARRIER);
        } else if (cc_opcode(instruction) == LLVMRet) {
            LLVMBuildBr(cc_before(instruction), checks->leave);
            LLVMInstructionEraseFromParent(instruction);
        }
    }
    return barriers;
}

static void add_end(cc_checking *checks, const cc_values *barriers) {
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(checks->leave));
    LLVMBuilderRef builder = cc_at_end(checks->leave);
    cc_value site = cc_read_word(builder, checks->site);
    cc_report(checks, builder, site, cc_read_word(builder, checks->offset));
    if (barriers->count)
        cc_check_barriers(checks, barriers, builder);
    else
        LLVMBuildRetVoid(builder);
}

void cc_add_checks(cc_kernel *kernel, const yk_form *form) {
    if (!yk_form_is_watchful(form))
        return;
    const yk_signature plain = kernel->signature;
    cc_checking checks = {.kernel = kernel, .form = form, .plain = &plain};
    CC_PUSH(checks.objects, (yk_fault_object){.parameter = YK_NO_PARAMETER});
    add_parameters(&checks);
    add_start(&checks);
    const cc_values barriers = gather_ends(&checks);
    cc_check_accesses(&checks);
    add_end(&checks, &barriers);
    cc_verify(kernel->module, "adding checks");
    cc_normalise(kernel->module);
}
