#include "compiler/host/prepare.h"

#include "backends/host/entry.h"
#include "compiler/host/gang.h"
#include "compiler/normal/normal.h"

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR < 19
#define LOWER_SWITCH "lowerswitch"
#else
#define LOWER_SWITCH "lower-switch"
#endif

static bool is_copy(cc_value instruction) {
    return cc_starts(cc_callee(instruction), "llvm.memcpy.") ||
           cc_starts(cc_callee(instruction), "llvm.memmove.");
}

static bool is_only_read(cc_value pointer) {
    const cc_values users = cc_users(pointer);
    for (size_t i = 0; i < users.count; i++) {
        cc_value user = users.items[i];
        const bool reads = cc_opcode(user) == LLVMLoad ||
                           (is_copy(user) && LLVMGetOperand(user, 0) != pointer) ||
                           (cc_opcode(user) == LLVMGetElementPtr && is_only_read(user));
        if (!reads)
            return false;
    }
    return true;
}

/* A struct that is only read stays among the launch's arguments, which all work-items share. */
static void copy_written_structs(cc_value function) {
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        cc_type type = cc_by_value_type(function, i);
        cc_value parameter = LLVMGetParam(function, i);
        cc_remove_attribute(function, i + 1, "align");
        if (!type || is_only_read(parameter))
            continue;
        cc_value copy = cc_new_variable(function, type);
        LLVMReplaceAllUsesWith(parameter, copy);
        LLVMBuildMemCpy(cc_before(LLVMGetNextInstruction(copy)), copy, 1, parameter, 1,
                        cc_integer(64, cc_size(type)));
    }
}

/* Neighbouring accesses are joined again later, whether they came from vectors or from structs. */
static void split_access(cc_value access) {
    cc_type type = cc_accessed_type(access);
    cc_type element = LLVMGetElementType(type);
    const unsigned alignment = YK_MIN(LLVMGetAlignment(access), (unsigned)cc_size(element));
    const bool stores = cc_opcode(access) == LLVMStore;
    LLVMBuilderRef builder = cc_before(access);
    cc_value whole = stores ? LLVMGetOperand(access, 0) : LLVMGetPoison(type);
    for (unsigned i = 0; i < LLVMGetVectorSize(type); i++) {
        cc_value index = cc_integer(64, i);
        cc_value at =
            LLVMBuildInBoundsGEP2(builder, element, cc_accessed_pointer(access), &index, 1, "");
        cc_value part = stores
                            ? cc_store(builder, LLVMBuildExtractElement(builder, whole, index, ""),
                                       at, alignment)
                            : cc_load(builder, element, at, alignment);
        LLVMSetVolatile(part, LLVMGetVolatile(access));
        if (!stores)
            whole = LLVMBuildInsertElement(builder, whole, part, index, "");
    }
    if (stores)
        LLVMInstructionEraseFromParent(access);
    else
        cc_replace(access, whole);
}

/* No access claims more alignment than the launch's arguments have. */
static void settle_access(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (is_copy(instruction)) {
        const unsigned align = LLVMGetEnumAttributeKindForName("align", strlen("align"));
        LLVMRemoveCallSiteEnumAttribute(instruction, 2, align);
    } else if (opcode != LLVMLoad && opcode != LLVMStore) {
        return;
    } else if (LLVMGetTypeKind(cc_accessed_type(instruction)) == LLVMVectorTypeKind) {
        split_access(instruction);
    } else if (LLVMGetAlignment(instruction) > YK_HOST_ARGUMENT_ALIGNMENT) {
        LLVMSetAlignment(instruction, YK_HOST_ARGUMENT_ALIGNMENT);
    }
}

/* These speak of one work-item, and would be false of a gang or across a barrier. */
static bool is_hint(cc_value instruction) {
    const char *callee = cc_callee(instruction);
    return cc_starts(callee, "llvm.lifetime.") || cc_starts(callee, "llvm.assume") ||
           cc_starts(callee, "llvm.dbg.") || cc_starts(callee, "llvm.experimental.noalias.");
}

static void remove_hints(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (is_hint(all.items[i])) {
            LLVMInstructionEraseFromParent(all.items[i]);
            continue;
        }
        static const char *const kinds[] = {"noalias", "alias.scope", "tbaa"};
        for (size_t k = 0; k < YK_COUNT(kinds); k++) {
            const unsigned length = (unsigned)strlen(kinds[k]);
            LLVMSetMetadata(all.items[i], LLVMGetMDKindIDInContext(cc_context(), kinds[k], length),
                            NULL);
        }
    }
}

/* A kernel with sub-groups is widened however long it is, and twice. Unrolled as its pragmas ask
 * for a GPU's sake, it can take minutes to build. */
static void remove_pragmas(const cc_values *all) {
    const unsigned kind = LLVMGetMDKindIDInContext(cc_context(), "llvm.loop", strlen("llvm.loop"));
    for (size_t i = 0; i < all->count; i++)
        LLVMSetMetadata(all->items[i], kind, NULL);
}

void cc_prepare_for_host(cc_kernel *kernel, const cc_cpu *cpu) {
    cc_cpu_adopt(cpu, kernel->module);
    remove_hints(kernel->function);
    copy_written_structs(kernel->function);
    cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++)
        settle_access(all.items[i]);
    all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++)
        cc_settle_arithmetic(all.items[i], cpu);
    if (cc_uses_sub_groups(kernel)) {
        all = cc_instructions(kernel->function);
        remove_pragmas(&all);
    }
    cc_freeze_risks(kernel->function);
    /* Not instcombine, which turns extensions into shifts and sums into ors. Unrolling lets small
     * private arrays become values. */
    cc_run_passes(kernel->module,
                  "function(instsimplify,early-cse,simplifycfg,loop-mssa(loop-rotate,licm),"
                  "loop(loop-unroll-full),sroa)",
                  cpu->machine);
    cc_define_operands(kernel->function);
    cc_run_passes(kernel->module,
                  "function(early-cse<memssa>,sccp,instsimplify,simplifycfg,adce," LOWER_SWITCH
                  ",fix-irreducible)",
                  cpu->machine);
    cc_thaw_risks(kernel->function);
    remove_hints(kernel->function);
    cc_add_turns(kernel->function);
}
