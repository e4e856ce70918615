/* Keeping rewrites from changing a bit of a result. */
#include "compiler/normal/normal.h"
#include "compiler/normal/order.h"
#include "compiler/rewrites/steps.h"
#include "core/opencl_entry.h"

/* Each gives its argument. */
#define WATCHED "yk_watched_"
#define PINNED "yk_pinned_"
#define RISKY "yk_risky_"
#define HIDDEN "yk_hidden."

enum { RISK_ROUNDS = 6 };

static void rename_all(LLVMModuleRef module, const char *from, const char *to) {
    CC_EACH_FUNCTION (function, module) {
        if (!cc_starts(cc_name(function), from))
            continue;
        const char *name = cc_format("%s%s", to, cc_name(function) + strlen(from));
        cc_value known = LLVMGetNamedFunction(module, name);
        if (known)
            LLVMReplaceAllUsesWith(function, known);
        else
            LLVMSetValueName2(function, name, strlen(name));
    }
}

void cc_reveal_multiply_adds(LLVMModuleRef module) {
    rename_all(module, HIDDEN, "llvm.fmuladd.");
}

static bool is_mark(cc_value value) {
    return cc_starts(cc_callee(value), WATCHED) || cc_starts(cc_callee(value), PINNED);
}

static bool divides_roughly(const cc_kernel *kernel, cc_value instruction) {
    return kernel->machine->dialect == YK_DIALECT_OPENCL &&
           !(kernel->machine->abilities & YK_OPENCL_EXACT_DIVISION) &&
           cc_kind(instruction) == LLVMFloatTypeKind;
}

/* How many operands it has, if its result is approximate; else 0. The host's math is plain
 * arithmetic, which folds exactly. */
static unsigned approximate_operands(const cc_kernel *kernel, cc_value instruction) {
    const char *name = cc_callee(instruction);
    if (cc_is_for_host(kernel) || kernel->math == YOKE_MATH_FAST)
        return 0;
    if (cc_opcode(instruction) == LLVMFDiv)
        return divides_roughly(kernel, instruction) ? 2 : 0;
    if (cc_starts(name, "llvm.sqrt."))
        return divides_roughly(kernel, instruction);
    return cc_starts(name, "yk_") && cc_is_real(LLVMTypeOf(instruction)) &&
                   cc_primitive_is_pure(name) && !is_mark(instruction) && !cc_starts(name, HIDDEN)
               ? LLVMGetNumArgOperands(instruction)
               : 0;
}

static bool is_variable_real(cc_value value) {
    return cc_is_real(LLVMTypeOf(value)) && !LLVMIsConstant(value);
}

static void mark_operand(cc_value instruction, unsigned index, const char *mark) {
    cc_value operand = LLVMGetOperand(instruction, index);
    cc_type type = LLVMTypeOf(operand);
    const char *name = cc_format("%s%c%u", mark, cc_is_real(type) ? 'f' : 'u', cc_bits(type));
    LLVMSetOperand(instruction, index, cc_call(cc_before(instruction), name, type, &operand, 1));
}

static bool follows_from(const cc_map *suspects, cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMAlloca)
        return true;
    if (cc_primitive_of(instruction) || cc_has_effect(instruction))
        return false;
    const unsigned count = opcode == LLVMCall ? LLVMGetNumArgOperands(instruction)
                                              : (unsigned)LLVMGetNumOperands(instruction);
    unsigned found = 0;
    for (unsigned i = opcode == LLVMSelect; i < count; i++) {
        cc_value operand = LLVMGetOperand(instruction, i);
        found += LLVMIsConstant(operand) || cc_map_get(suspects, operand);
    }
    return opcode == LLVMPHI || opcode == LLVMSelect ? found > 0 : found == count;
}

/* The values that a compiler could find constant on some path, by unrolling or otherwise. */
static cc_map find_suspects(cc_values in_order) {
    cc_map suspects = {0};
    for (size_t i = 0; i < in_order.count; i++) {
        if (follows_from(&suspects, in_order.items[i]))
            cc_map_put(&suspects, in_order.items[i], in_order.items[i]);
    }
    return suspects;
}

static bool has_suspect_operand(const cc_kernel *kernel) {
    const cc_values all = cc_in_order(kernel->function);
    const cc_map suspects = find_suspects(all);
    for (size_t i = 0; i < all.count; i++) {
        for (unsigned k = 0; k < approximate_operands(kernel, all.items[i]); k++) {
            cc_value operand = LLVMGetOperand(all.items[i], k);
            if (is_variable_real(operand) && !is_mark(operand) && cc_map_get(&suspects, operand))
                return true;
        }
    }
    return false;
}

/* What the kernel's own loops make constant is made so here, alike for every form. */
void cc_watch_arithmetic(cc_kernel *kernel, bool always) {
    rename_all(kernel->module, "llvm.fmuladd.", HIDDEN);
    if (has_suspect_operand(kernel))
        cc_unroll_constant_loops(kernel);
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        for (unsigned k = 0; k < approximate_operands(kernel, all.items[i]); k++) {
            cc_value operand = LLVMGetOperand(all.items[i], k);
            if (is_variable_real(operand) && (always || !is_mark(operand)))
                mark_operand(all.items[i], k, always ? PINNED : WATCHED);
        }
    }
}

/* No size reaches 2^63, which the vendor's compiler cannot know. So it knows no bit of the result.
 */
static cc_value obscure(LLVMBuilderRef builder, cc_value value) {
    cc_type bits = cc_integer_type(cc_bits(LLVMTypeOf(value)));
    cc_value size = cc_ask_along(builder, CC_GLOBAL_SIZE, 0);
    cc_value zero =
        LLVMBuildAnd(builder, size, LLVMBuildAShr(builder, size, cc_integer(64, 63), ""), "");
    cc_value mixed = LLVMBuildXor(builder, LLVMBuildBitCast(builder, value, bits, ""),
                                  LLVMBuildIntCast2(builder, zero, bits, false, ""), "");
    return LLVMBuildBitCast(builder, mixed, LLVMTypeOf(value), "");
}

void cc_release_arithmetic(cc_kernel *kernel) {
    const cc_values all = cc_in_order(kernel->function);
    const cc_map suspects = find_suspects(all);
    for (size_t i = 0; i < all.count; i++) {
        cc_value mark = all.items[i];
        if (!is_mark(mark))
            continue;
        cc_value value = LLVMGetOperand(mark, 0);
        const bool hidden = cc_map_get(&suspects, mark) || cc_starts(cc_callee(mark), PINNED);
        cc_replace(mark, hidden ? obscure(cc_before(mark), value) : value);
    }
    cc_reveal_multiply_adds(kernel->module);
    CC_EACH_FUNCTION (function, kernel->module) {
        if (LLVMIsDeclaration(function) && !LLVMGetFirstUse(function))
            LLVMDeleteFunction(function);
    }
}

void cc_settle_plain_arithmetic(cc_kernel *kernel) {
    if (has_suspect_operand(kernel)) {
        cc_watch_arithmetic(kernel, false);
        cc_normalise(kernel->module);
    }
    cc_release_arithmetic(kernel);
}

/* The operand for which some values make LLVM take the instruction for undefined; else -1. */
static int risky_operand(cc_value instruction) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem)
        return 1;
    return opcode == LLVMFPToSI || opcode == LLVMFPToUI ? 0 : -1;
}

static bool is_undefined_with(cc_value instruction, cc_value constant) {
    const LLVMOpcode opcode = cc_opcode(instruction);
    if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
        return LLVMIsUndef(
            LLVMBuildCast(cc_before(instruction), opcode, constant, LLVMTypeOf(instruction), ""));
    return LLVMIsNull(constant) ||
           ((opcode == LLVMSDiv || opcode == LLVMSRem) && LLVMIsAConstantInt(constant) &&
            LLVMConstIntGetSExtValue(constant) == -1);
}

/* Returns whether any was a constant. */
static bool release_risks(cc_value function, bool all_of_them) {
    const cc_values all = cc_instructions(function);
    bool folded = false;
    for (size_t i = 0; i < all.count; i++) {
        cc_value mark = all.items[i];
        if (!cc_starts(cc_callee(mark), RISKY))
            continue;
        cc_value operand = LLVMGetOperand(mark, 0);
        const bool constant = LLVMIsConstant(operand);
        bool undefined = false;
        for (LLVMUseRef use = LLVMGetFirstUse(mark); constant && use; use = LLVMGetNextUse(use))
            undefined |= is_undefined_with(LLVMGetUser(use), operand);
        if (undefined)
            mark_operand(mark, 0, PINNED);
        if (all_of_them || constant)
            cc_replace(mark, LLVMGetOperand(mark, 0));
        folded |= constant;
    }
    return folded;
}

void cc_fold_where_defined(cc_kernel *kernel, void (*fold)(cc_kernel *kernel)) {
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        const int risky = risky_operand(all.items[i]);
        if (risky >= 0 && !LLVMIsConstant(LLVMGetOperand(all.items[i], risky)))
            mark_operand(all.items[i], risky, RISKY);
    }
    fold(kernel);
    int round = 0;
    do
        cc_tidy(kernel);
    while (release_risks(kernel->function, false) && ++round < RISK_ROUNDS);
    release_risks(kernel->function, true);
}
