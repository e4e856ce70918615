/* Integer arithmetic that intervals make simpler. */
#include "compiler/ir/flow.h"
#include "compiler/normal/order.h"
#include "compiler/rewrites/linear.h"
#include "compiler/rewrites/steps.h"

enum { MOST_DIVISIONS = 256 };

typedef struct simplifier {
    cc_study study;
    cc_flow flow;
    cc_values divisions;
    bool narrows;
} simplifier;

static const cc_linear *operand(simplifier *work, cc_value instruction, unsigned index) {
    return cc_linear_of(&work->study, LLVMGetOperand(instruction, index));
}

static cc_value decide(simplifier *work, cc_value comparison) {
    const cc_linear *a = operand(work, comparison, 0);
    const cc_linear *b = operand(work, comparison, 1);
    const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (predicate <= LLVMIntNE)
        return a->most < b->least || b->most < a->least ? cc_integer(1, predicate == LLVMIntNE)
                                                        : NULL;
    if (predicate < LLVMIntSGT && (a->least < 0 || b->least < 0))
        return NULL;
    /* Both signed and unsigned predicates come as >, >=, <, <=. */
    const unsigned kind = (predicate - LLVMIntUGT) % 4;
    const bool swapped = kind == 0 || kind == 3;
    const cc_linear *low = swapped ? b : a;
    const cc_linear *high = swapped ? a : b;
    const bool strict = kind % 2 == 0;
    if (low->most < high->least)
        return cc_integer(1, strict);
    return low->least >= high->most ? cc_integer(1, !strict) : NULL;
}

static bool is_division(LLVMOpcode opcode) {
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

static const cc_node *node_of(const simplifier *work, cc_value instruction) {
    return cc_node_of(&work->flow, LLVMGetInstructionParent(instruction));
}

/* Items that are neighbours in a flattened index find their row and column with one division. */
static cc_value share_division(simplifier *work, cc_value division, const cc_linear *own) {
    for (size_t i = 0; i < work->divisions.count && !own->assumed; i++) {
        cc_value earlier = work->divisions.items[i];
        const cc_linear *other = cc_linear_of(&work->study, earlier);
        if (LLVMTypeOf(earlier) == LLVMTypeOf(division) && cc_are_parallel(own, other) &&
            cc_dominates(node_of(work, earlier), node_of(work, division)))
            return LLVMBuildAdd(
                cc_before(division), earlier,
                cc_integer(cc_bits(LLVMTypeOf(division)), own->constant - other->constant), "");
    }
    return NULL;
}

static cc_value operand_in_word(cc_value instruction, unsigned index) {
    return LLVMBuildIntCast2(cc_before(instruction), LLVMGetOperand(instruction, index),
                             cc_integer_type(32), true, "");
}

/* In 32 bits and with signs, which is what lets a vendor's compiler take constants out of it. */
static cc_value in_word(simplifier *work, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    const cc_linear *a = operand(work, instruction, 0);
    const cc_linear *b = operand(work, instruction, 1);
    const bool sum = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul;
    if (!cc_fits(a, 32) || !cc_fits(b, 32) ||
        !(sum ? cc_cannot_wrap(&work->study, instruction) &&
                    cc_fits(cc_linear_of(&work->study, instruction), 32)
              : is_division(opcode) && a->least >= 0 && b->least > 0))
        return NULL;
    cc_value x = operand_in_word(instruction, 0);
    cc_value y = operand_in_word(instruction, 1);
    LLVMBuilderRef builder = cc_before(instruction);
    cc_value result = opcode == LLVMAdd   ? LLVMBuildNSWAdd(builder, x, y, "")
                      : opcode == LLVMSub ? LLVMBuildNSWSub(builder, x, y, "")
                      : opcode == LLVMMul ? LLVMBuildNSWMul(builder, x, y, "")
                      : opcode == LLVMUDiv || opcode == LLVMSDiv ? LLVMBuildUDiv(builder, x, y, "")
                                                                 : LLVMBuildURem(builder, x, y, "");
    return LLVMBuildIntCast2(builder, result, LLVMTypeOf(instruction), true, "");
}

static cc_value narrowed(simplifier *work, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    cc_type from = LLVMTypeOf(LLVMGetOperand(instruction, 0));
    if (LLVMGetTypeKind(from) != LLVMIntegerTypeKind || cc_bits(from) < 32)
        return NULL;
    if (LLVMIsABinaryOperator(instruction))
        return in_word(work, instruction);
    const cc_linear *a = operand(work, instruction, 0);
    if (!cc_fits(a, 32) || a->least < 0)
        return NULL;
    if (opcode == LLVMZExt)
        return LLVMBuildSExt(cc_before(instruction), LLVMGetOperand(instruction, 0),
                             LLVMTypeOf(instruction), "");
    if (opcode != LLVMUIToFP && opcode != LLVMSIToFP)
        return NULL;
    cc_value word = operand_in_word(instruction, 0);
    return LLVMBuildSIToFP(cc_before(instruction), word, LLVMTypeOf(instruction), "");
}

static cc_value simplified(simplifier *work, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMICmp)
        return cc_kind(LLVMGetOperand(instruction, 0)) == LLVMIntegerTypeKind
                   ? decide(work, instruction)
                   : NULL;
    cc_value better = NULL;
    if (cc_kind(instruction) == LLVMIntegerTypeKind) {
        const cc_linear *own = cc_linear_of(&work->study, instruction);
        if (own->least == own->most)
            return cc_integer(cc_bits(LLVMTypeOf(instruction)), (uint64_t)own->least);
        if (is_division(opcode) && (better = share_division(work, instruction, own)))
            return better;
    }
    if (work->narrows && (LLVMIsABinaryOperator(instruction) || LLVMIsACastInst(instruction)))
        better = narrowed(work, instruction);
    if (is_division(opcode) && work->divisions.count < MOST_DIVISIONS &&
        !cc_linear_of(&work->study, instruction)->assumed)
        CC_PUSH(work->divisions, better && LLVMIsAInstruction(better) ? better : instruction);
    return better;
}

void cc_simplify_indices(cc_kernel *kernel) {
    simplifier work = {.study = {.form = &kernel->form},
                       .flow = cc_flow_of(kernel->function),
                       .narrows = !cc_is_for_host(kernel)};
    const cc_values all = cc_in_order(kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value instruction = all.items[i];
        cc_value better = simplified(&work, instruction);
        if (!better)
            continue;
        if (LLVMIsAInstruction(better) && cc_kind(better) == LLVMIntegerTypeKind)
            cc_map_put(&work.study.known, better, cc_map_get(&work.study.known, instruction));
        LLVMReplaceAllUsesWith(instruction, better);
    }
    cc_tidy(kernel);
}
