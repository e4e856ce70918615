#include "compiler/host/host.h"

#include "backends/host/entry.h"
#include "compiler/builtins/builtins.h"
#include "compiler/host/entry.h"
#include "compiler/host/link.h"
#include "compiler/host/masks.h"
#include "compiler/host/prepare.h"
#include "compiler/host/regions.h"
#include "compiler/host/versions.h"
#include "compiler/host/widen.h"

#include <llvm/Config/llvm-config.h>

/* From LLVM 18 on, the plain pass is a test of itself, and fails unless one round is enough. */
#if LLVM_VERSION_MAJOR < 18
#define COMBINE "instcombine"
#else
#define COMBINE "instcombine<no-verify-fixpoint>"
#endif

enum { LONGEST_BLOCK = 500 };

static bool provides_without_fma(const cc_kernel *kernel, const char *name) {
    (void)kernel;
    return cc_starts(name, "yk_rare_");
}

static bool provides_with_fma(const cc_kernel *kernel, const char *name) {
    return provides_without_fma(kernel, name) || strcmp(name, "llvm.fma") == 0;
}

static bool items_cooperate(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (cc_primitive_of(all.items[i]) >= CC_FENCE)
            return true;
    }
    return false;
}

/* LLVM takes noalias to mean that not even a barrier changes the memory, so the attribute is held
 * back from such a kernel until it has been cut. Returns which parameters had it. */
static bool *withhold_noalias(cc_value function) {
    const unsigned kind = LLVMGetEnumAttributeKindForName("noalias", strlen("noalias"));
    const bool cooperates = items_cooperate(function);
    bool *had = CC_NEW(bool, LLVMCountParams(function));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        had[i] = LLVMGetEnumAttributeAtIndex(function, i + 1, kind);
        if (cooperates)
            cc_remove_attribute(function, i + 1, "noalias");
    }
    return had;
}

static void make_entries(cc_kernel *kernel, const cc_cpu *cpu, const bool *noalias) {
    cc_gang gangs[YK_HOST_MAX_VERSIONS];
    const size_t count = cc_choose_gangs(kernel, cpu, gangs);
    for (size_t i = 0; i < count; i++) {
        if (gangs[i].width > 1)
            cc_widen(&gangs[i], cpu);
    }
    cc_run_passes(kernel->module,
                  "function(mem2reg,instsimplify,early-cse,adce,loop-simplify,lcssa)",
                  cpu->machine);
    for (size_t i = 0; i < count; i++) {
        cc_lower_ordering(&gangs[i]);
        cc_cut_at_barriers(&gangs[i]);
        for (unsigned k = 0; k < LLVMCountParams(kernel->function); k++) {
            if (noalias[k])
                cc_add_attribute(gangs[i].function, CC_GANG_PARAMETER_COUNT + k + 1, "noalias", 0);
        }
    }
    cc_add_entries(kernel, gangs, count);
    LLVMDeleteFunction(kernel->function);
}

static void hide_all_but_the_table(LLVMModuleRef module) {
    CC_EACH_FUNCTION (function, module) {
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    CC_EACH_GLOBAL (variable, module) {
        if (!LLVMIsDeclaration(variable) && strcmp(cc_name(variable), YK_HOST_CODE_SYMBOL) != 0)
            LLVMSetLinkage(variable, LLVMPrivateLinkage);
    }
}

/* The time that LLVM takes to select instructions grows with the square of a block's length. It
 * would join the pieces again, were their addresses not taken. */
static void cut_long_blocks(cc_value function) {
    const cc_values all = cc_instructions(function);
    cc_values cuts = {0};
    size_t length = 0;
    for (size_t i = 0; i < all.count; i++) {
        const LLVMOpcode opcode = cc_opcode(all.items[i]);
        if (LLVMIsATerminatorInst(all.items[i]) || opcode == LLVMPHI || opcode == LLVMAlloca) {
            length = 0;
        } else if (++length > LONGEST_BLOCK) {
            cc_split_before(all.items[i]);
            CC_PUSH(cuts, all.items[i]);
            length = 0;
        }
    }
    for (size_t i = 0; i < cuts.count; i++)
        LLVMBlockAddress(function, LLVMGetInstructionParent(cuts.items[i]));
}

cc_code cc_emit_host(cc_kernel *kernel) {
    const cc_cpu cpu = cc_cpu_of(kernel->machine);
    const bool *noalias = withhold_noalias(kernel->function);
    cc_define_primitives(kernel, cpu.has_fma ? provides_with_fma : provides_without_fma);
    cc_prepare_for_host(kernel, &cpu);
    make_entries(kernel, &cpu, noalias);
    cc_run_passes(kernel->module, "function(mem2reg),always-inline,globaldce", cpu.machine);
    cc_define_rare_paths(kernel->module);
    hide_all_but_the_table(kernel->module);
    cc_verify(kernel->module, "making the host's loops");
    cc_run_passes(kernel->module,
                  "globaldce,function(sroa,early-cse<memssa>," COMBINE ",simplifycfg,"
                  "loop-mssa(licm),adce,sink,simplifycfg)",
                  cpu.machine);
    CC_EACH_FUNCTION (function, kernel->module) {
        cut_long_blocks(function);
        if (!cpu.has_mask_registers)
            cc_keep_masks_wide(function);
    }
    return cc_link(cc_cpu_compile(&cpu, kernel->module, LLVMObjectFile), YK_HOST_CODE_SYMBOL);
}
