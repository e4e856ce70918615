/* Takes out of a kernel what GLSL has no words for. */
#include "compiler/builtins/builtins.h"
#include "compiler/glsl/shader.h"
#include "compiler/ir/flow.h"
#include "compiler/normal/normal.h"

#include <llvm/Config/llvm-config.h>

enum { MOST_UNROLLED_UNITS = 32, WIDEST_UNIT_BYTES = 8 };

/* A struct becomes a private copy of its words, which mostly dissolves into plain values. */
static bool copy_structs(cc_value function) {
    bool any = false;
    cc_type word = cc_integer_type(32);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        cc_type type = cc_by_value_type(function, i);
        if (!type || !LLVMGetFirstUse(LLVMGetParam(function, i)))
            continue;
        const unsigned count = (unsigned)((cc_size(type) + 3) / 4);
        LLVMBuilderRef builder =
            cc_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
        cc_value copy = LLVMBuildAlloca(builder, LLVMArrayType(word, count), "");
        LLVMSetAlignment(copy, YK_MAX(YK_MAX(cc_alignment(type), 4U),
                                      (unsigned)YK_MIN(cc_size(type) & -cc_size(type), 128U)));
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), copy);
        for (unsigned k = 0; k < count; k++) {
            cc_value which[] = {cc_integer(32, i), cc_integer(32, k)};
            LLVMBuildStore(builder, cc_call(builder, GLSL_ARGUMENT_WORD, word, which, 2),
                           LLVMBuildGEP2(builder, word, copy, &which[1], 1, ""));
        }
        any = true;
    }
    return any;
}

/* A memcpy, memmove or memset, as a count of equal units. */
typedef struct transfer {
    cc_value call;
    cc_type unit;
    cc_value count;
    cc_value filling; /* NULL for a copy. */
} transfer;

static uint64_t alignment_of(cc_value call, unsigned argument) {
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(
        call, argument + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
    return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

static transfer transfer_of(cc_value call) {
    LLVMBuilderRef builder = cc_before(call);
    const bool fills = cc_starts(cc_callee(call), "llvm.memset");
    cc_value size = LLVMGetOperand(call, 2);
    uint64_t bytes = WIDEST_UNIT_BYTES | alignment_of(call, 0) |
                     (fills ? 0 : alignment_of(call, 1)) |
                     (LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 1);
    bytes &= -bytes;
    transfer made = {call, .unit = cc_integer_type(8 * (unsigned)bytes)};
    size = LLVMBuildIntCast2(builder, size, cc_integer_type(64), false, "");
    made.count = bytes == 1 ? size : LLVMBuildUDiv(builder, size, cc_integer(64, bytes), "");
    if (fills)
        made.filling =
            LLVMBuildMul(builder, LLVMBuildZExt(builder, LLVMGetOperand(call, 1), made.unit, ""),
                         cc_integer(cc_bits(made.unit), UINT64_MAX / 255), "");
    return made;
}

static cc_value unit_at(LLVMBuilderRef builder, const transfer *job, unsigned end, cc_value index) {
    return LLVMBuildGEP2(builder, job->unit, LLVMGetOperand(job->call, end), &index, 1, "");
}

static cc_value read_unit(LLVMBuilderRef builder, const transfer *job, cc_value index) {
    if (job->filling)
        return job->filling;
    cc_value load = LLVMBuildLoad2(builder, job->unit, unit_at(builder, job, 1, index), "");
    LLVMSetVolatile(load, !LLVMIsNull(LLVMGetOperand(job->call, 3)));
    return load;
}

static void write_unit(LLVMBuilderRef builder, const transfer *job, cc_value index, cc_value unit) {
    cc_value store = LLVMBuildStore(builder, unit, unit_at(builder, job, 0, index));
    LLVMSetVolatile(store, !LLVMIsNull(LLVMGetOperand(job->call, 3)));
}

static void unroll(const transfer *job, uint64_t count) {
    LLVMBuilderRef builder = cc_before(job->call);
    cc_value units[MOST_UNROLLED_UNITS];
    for (uint64_t i = 0; i < count; i++)
        units[i] = read_unit(builder, job, cc_integer(64, i));
    for (uint64_t i = 0; i < count; i++)
        write_unit(builder, job, cc_integer(64, i), units[i]);
}

/* A move to higher addresses starts at its end. */
static cc_value index_of_step(LLVMBuilderRef builder, const transfer *job, cc_value step) {
    if (!cc_starts(cc_callee(job->call), "llvm.memmove"))
        return step;
    cc_value ends[2];
    for (unsigned i = 0; i < 2; i++)
        ends[i] = LLVMBuildPtrToInt(builder, LLVMGetOperand(job->call, i), LLVMTypeOf(step), "");
    return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntUGT, ends[0], ends[1], ""),
                           LLVMBuildAdd(builder, job->count, LLVMBuildNot(builder, step, ""), ""),
                           step, "");
}

static void make_loop(const transfer *job) {
    cc_block tail = LLVMGetInstructionParent(job->call);
    cc_block head = cc_split_before(job->call);
    cc_block body = LLVMInsertBasicBlockInContext(cc_context(), tail, "");
    cc_value zero = cc_integer(64, 0);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMBuilderRef builder = cc_at_end(head);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntNE, job->count, zero, ""), body, tail);
    builder = cc_at_end(body);
    cc_value step = LLVMBuildPhi(builder, cc_integer_type(64), "");
    cc_value index = index_of_step(builder, job, step);
    write_unit(builder, job, index, read_unit(builder, job, index));
    cc_value next = LLVMBuildAdd(builder, step, cc_integer(64, 1), "");
    LLVMAddIncoming(step, (cc_value[]){zero, next}, (cc_block[]){head, body}, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, job->count, ""), body, tail);
}

static void expand_transfers(cc_value function) {
    const cc_values all = cc_instructions(function);
    for (size_t i = 0; i < all.count; i++) {
        if (!cc_starts(cc_callee(all.items[i]), "llvm.mem"))
            continue;
        const transfer job = transfer_of(all.items[i]);
        if (LLVMIsAConstantInt(job.count) &&
            LLVMConstIntGetZExtValue(job.count) <= MOST_UNROLLED_UNITS)
            unroll(&job, LLVMConstIntGetZExtValue(job.count));
        else
            make_loop(&job);
        LLVMInstructionEraseFromParent(job.call);
    }
}

void glsl_lower(cc_kernel *kernel) {
    if (copy_structs(kernel->function))
        cc_normalise(kernel->module);
    cc_define_primitives(kernel, glsl_provides);
    expand_transfers(kernel->function);
    cc_expand_constants(kernel->function);
    if (!cc_flow_of(kernel->function).irreducible)
        return;
    cc_run_passes(kernel->module,
                  LLVM_VERSION_MAJOR < 19 ? "function(lowerswitch,fix-irreducible)"
                                          : "function(lower-switch,fix-irreducible)",
                  NULL);
    if (cc_flow_of(kernel->function).irreducible)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "LLVM cannot make loops of the kernel's jumps");
}
