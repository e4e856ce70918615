/* A loop that reads along a row is unrolled, so that the loads of its passes can become wide ones.
 * The vendors' compilers unroll it too, but cannot know that the row is aligned. */
#include "compiler/ir/flow.h"
#include "compiler/normal/order.h"
#include "compiler/rewrites/linear.h"
#include "compiler/rewrites/steps.h"

#include <llvm-c/DebugInfo.h>

enum { MOST_INSTRUCTIONS = 1600, MOST_PASSES = 8 };

static unsigned loop_kind(void) {
    return LLVMGetMDKindIDInContext(cc_context(), "llvm.loop", strlen("llvm.loop"));
}

void cc_set_unrolling(cc_value latch, unsigned passes) {
    const char *name = passes > 1 ? "llvm.loop.unroll.count" : "llvm.loop.unroll.disable";
    LLVMMetadataRef hint[] = {LLVMMDStringInContext2(cc_context(), name, strlen(name)),
                              LLVMValueAsMetadata(cc_integer(32, passes))};
    LLVMMetadataRef itself = LLVMTemporaryMDNode(cc_context(), NULL, 0);
    LLVMMetadataRef parts[] = {itself, LLVMMDNodeInContext2(cc_context(), hint, 1 + (passes > 1))};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(cc_context(), parts, 2);
    LLVMMetadataReplaceAllUsesWith(itself, loop);
    LLVMSetMetadata(latch, loop_kind(), LLVMMetadataAsValue(cc_context(), loop));
}

/* Whether the load moves on by its own size in each pass, from a start that is aligned. */
static bool reads_along(const cc_kernel *kernel, cc_study *study, cc_value load, cc_value counter) {
    cc_linear address = *cc_linear_of(study, LLVMGetOperand(load, 0));
    bool along = false;
    for (cc_multiple *part = address.multiples; part < address.multiples + address.count; part++) {
        if (part->unknown == counter && part->factor == cc_size(LLVMTypeOf(load))) {
            along = part->factor < YK_FORM_ALIGNMENT;
            part->factor = 0;
        }
    }
    return along && cc_known_alignment(kernel, &address) == YK_FORM_ALIGNMENT;
}

/* Of a loop that is one block. 1 leaves it as it is. */
static unsigned passes_for(const cc_kernel *kernel, cc_study *study, cc_block loop) {
    size_t size = 0;
    uint64_t trips = 0;
    for (cc_value phi = LLVMGetFirstInstruction(loop); cc_opcode(phi) == LLVMPHI;
         phi = LLVMGetNextInstruction(phi)) {
        cc_counter counter;
        if (!cc_is_counter(phi, &counter) || !LLVMIsAConstantInt(counter.start))
            continue;
        const int64_t span = counter.limit - LLVMConstIntGetSExtValue(counter.start);
        size = 0;
        CC_EACH_INSTRUCTION (instruction, loop) {
            size++;
            if (span > 0 && cc_opcode(instruction) == LLVMLoad &&
                reads_along(kernel, study, instruction, phi))
                trips = (uint64_t)((span - 1) / counter.step + 1);
        }
    }
    unsigned passes = trips ? MOST_PASSES : 1;
    while (passes > 1 && (trips % passes || size * passes > MOST_INSTRUCTIONS))
        passes /= 2;
    return passes;
}

void cc_unroll_rows(cc_kernel *kernel) {
    cc_study study = {.form = &kernel->form};
    cc_study_all(&study, cc_in_order(kernel->function));
    const cc_flow flow = cc_flow_of(kernel->function);
    bool any = false;
    for (size_t i = 0; i < flow.order.count; i++) {
        const cc_node *node = flow.order.items[i];
        const unsigned passes = node->loop == node && node->loop_end == i + 1
                                    ? passes_for(kernel, &study, node->block)
                                    : 1;
        if (passes > 1)
            cc_set_unrolling(LLVMGetBasicBlockTerminator(node->block), passes);
        any |= passes > 1;
    }
    if (!any)
        return;
    cc_run_passes(kernel->module, "function(loop-unroll<no-partial;no-peeling;no-runtime>)", NULL);
    cc_tidy(kernel);
}
