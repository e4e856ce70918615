/* The atomic functions of OpenCL 1.x and of C11. Each becomes a relaxed atomic instruction, with
 * the fences that its memory order asks for. */
#include "compiler/builtins/expand.h"

#define RELAXED LLVMAtomicOrderingMonotonic

static cc_type word_type(const cc_use *use) {
    return cc_integer_type(cc_bits(use->element));
}

static cc_value aligned(const cc_use *use, cc_value access) {
    LLVMSetAlignment(access, cc_alignment(use->element));
    return access;
}

static cc_value as_element(const cc_use *use, cc_value word) {
    return LLVMBuildBitCast(use->builder, word, use->element, "");
}

static cc_value modify(const cc_use *use, LLVMAtomicRMWBinOp operation, cc_value operand) {
    return aligned(use, LLVMBuildAtomicRMW(use->builder, operation, use->arguments[0], operand,
                                           RELAXED, false));
}

static cc_value load_word(const cc_use *use) {
    cc_value word = LLVMBuildLoad2(use->builder, word_type(use), use->arguments[0], "");
    LLVMSetOrdering(word, RELAXED);
    return aligned(use, word);
}

static cc_value store_word(const cc_use *use, cc_value word) {
    cc_value stored = LLVMBuildStore(use->builder, word, use->arguments[0]);
    LLVMSetOrdering(stored, RELAXED);
    return aligned(use, stored);
}

/* Gives the word that was there. */
static cc_value swap_if_equal(const cc_use *use, cc_value expected, cc_value desired) {
    cc_value both = LLVMBuildAtomicCmpXchg(use->builder, use->arguments[0], expected, desired,
                                           RELAXED, RELAXED, false);
    return LLVMBuildExtractValue(use->builder, aligned(use, both), 0, "");
}

static cc_value word_argument(const cc_use *use, unsigned which) {
    return cc_as_integer(use->builder, use->arguments[which]);
}

static cc_value real_extreme(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value first = load_word(use);
    cc_branch loop = cc_open_branch(use->call, cc_integer(1, 1));
    cc_value expected = cc_open_variable(&loop, first);
    cc_value best = (use->variant == LLVMAtomicRMWBinOpMin ? cc_smaller : cc_larger)(
        builder, as_element(use, expected), use->arguments[1], true);
    cc_value seen = swap_if_equal(use, expected, cc_as_integer(builder, best));
    cc_repeat_while(&loop, LLVMBuildICmp(builder, LLVMIntNE, seen, expected, ""), expected, seen);
    return as_element(use, cc_merge(&loop, seen, first));
}

/* The variant is the operation on signed integers. With no operand, it is by 1. */
static cc_value fetch(const cc_use *use) {
    LLVMAtomicRMWBinOp operation = (LLVMAtomicRMWBinOp)use->variant;
    cc_value operand = use->count > 1 ? use->arguments[1] : LLVMConstInt(word_type(use), 1, false);
    const bool extreme = operation == LLVMAtomicRMWBinOpMin || operation == LLVMAtomicRMWBinOpMax;
    if (operation == LLVMAtomicRMWBinOpXchg)
        return as_element(use, modify(use, operation, cc_as_integer(use->builder, operand)));
    if (cc_is_real(use->element) && extreme)
        return real_extreme(use);
    if (cc_is_real(use->element)) {
        if (operation == LLVMAtomicRMWBinOpSub)
            operand = LLVMBuildFNeg(use->builder, operand, "");
        return modify(use, LLVMAtomicRMWBinOpFAdd, operand);
    }
    if (extreme && !use->is_signed)
        operation =
            operation == LLVMAtomicRMWBinOpMin ? LLVMAtomicRMWBinOpUMin : LLVMAtomicRMWBinOpUMax;
    return modify(use, operation, operand);
}

static cc_value old_compare_exchange(const cc_use *use) {
    cc_value expected = word_argument(use, 1);
    return as_element(use, swap_if_equal(use, expected, word_argument(use, 2)));
}

static cc_value compare_exchange(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value expected =
        aligned(use, LLVMBuildLoad2(builder, word_type(use), use->arguments[1], ""));
    cc_value seen = swap_if_equal(use, expected, word_argument(use, 2));
    cc_value same = LLVMBuildICmp(builder, LLVMIntEQ, seen, expected, "");
    cc_open_branch(use->call, LLVMBuildNot(builder, same, ""));
    aligned(use, LLVMBuildStore(builder, seen, use->arguments[1]));
    cc_before(use->call);
    return same;
}

static cc_value load(const cc_use *use) {
    return as_element(use, load_word(use));
}

static cc_value store(const cc_use *use) {
    return store_word(use, word_argument(use, 1));
}

static cc_value set_flag(const cc_use *use) {
    cc_value before = modify(use, LLVMAtomicRMWBinOpXchg, LLVMConstInt(word_type(use), 1, false));
    return LLVMBuildICmp(use->builder, LLVMIntNE, before, cc_integer_like(before, 0), "");
}

static cc_value clear_flag(const cc_use *use) {
    return store_word(use, LLVMConstNull(word_type(use)));
}

typedef struct operation {
    const char *name;
    unsigned arguments; /* Those before the memory order. */
    bool ordered;       /* It is C11's. */
    cc_value (*expand)(const cc_use *use);
    int variant;
} operation;

#define OLD_AND_NEW(name, variant)                                                                 \
    {name, 2, false, fetch, variant}, {                                                            \
        "fetch_" name, 2, true, fetch, variant                                                     \
    }

static const operation operations[] = {
    OLD_AND_NEW("add", LLVMAtomicRMWBinOpAdd),
    OLD_AND_NEW("sub", LLVMAtomicRMWBinOpSub),
    OLD_AND_NEW("and", LLVMAtomicRMWBinOpAnd),
    OLD_AND_NEW("or", LLVMAtomicRMWBinOpOr),
    OLD_AND_NEW("xor", LLVMAtomicRMWBinOpXor),
    OLD_AND_NEW("min", LLVMAtomicRMWBinOpMin),
    OLD_AND_NEW("max", LLVMAtomicRMWBinOpMax),
    {"inc", 1, false, fetch, LLVMAtomicRMWBinOpAdd},
    {"dec", 1, false, fetch, LLVMAtomicRMWBinOpSub},
    {"xchg", 2, false, fetch, LLVMAtomicRMWBinOpXchg},
    {"cmpxchg", 3, false, old_compare_exchange, 0},
    {"add_float", 2, false, fetch, LLVMAtomicRMWBinOpAdd},
    {"add_double", 2, false, fetch, LLVMAtomicRMWBinOpAdd},
    {"init", 2, false, store, 0},
    {"load", 1, true, load, 0},
    {"store", 2, true, store, 0},
    {"exchange", 2, true, fetch, LLVMAtomicRMWBinOpXchg},
    {"compare_exchange_strong", 3, true, compare_exchange, 0},
    {"compare_exchange_weak", 3, true, compare_exchange, 0},
    {"flag_test_and_set", 1, true, set_flag, 0},
    {"flag_clear", 1, true, clear_flag, 0},
};

/* The values of memory_order. */
typedef enum order { UNORDERED = 0, ACQUIRE = 2, RELEASE = 3, SEQUENTIAL = 5 } order;

/* An order that is not given, or not constant, counts as the strongest. */
static order order_at(const cc_use *use, unsigned argument) {
    if (argument >= use->count || !LLVMIsAConstantInt(use->arguments[argument]))
        return SEQUENTIAL;
    return (order)LLVMConstIntGetZExtValue(use->arguments[argument]);
}

static bool is_local(cc_value pointer) {
    const LLVMOpcode opcode =
        LLVMIsAConstantExpr(pointer) ? LLVMGetConstOpcode(pointer) : cc_opcode(pointer);
    return cc_space_of(opcode == LLVMAddrSpaceCast ? LLVMGetOperand(pointer, 0) : pointer) ==
           CC_LOCAL;
}

static cc_value perform(const cc_use *given, const operation *wanted) {
    cc_use use = *given;
    use.variant = wanted->variant;
    const order asked = wanted->ordered ? order_at(&use, wanted->arguments) : UNORDERED;
    const bool failure_acquires =
        wanted->expand == compare_exchange && order_at(&use, wanted->arguments + 1) != UNORDERED;
    /* Only the strongest order of a local object reaches global memory. */
    const bool local_only = asked != SEQUENTIAL && is_local(use.arguments[0]);
    cc_value flags = cc_integer(32, local_only ? CC_LOCAL_FENCE : CC_BOTH_FENCES);
    if (asked != UNORDERED && asked != ACQUIRE)
        cc_synchronise(use.builder, CC_FENCE, flags);
    cc_value value = wanted->expand(&use);
    if ((asked != UNORDERED && asked != RELEASE) || failure_acquires)
        cc_synchronise(use.builder, CC_FENCE, flags);
    return value;
}

static cc_value atomic(const cc_use *use) {
    if (use->lanes > 1 || cc_bits(use->element) < 32)
        return NULL;
    for (size_t i = 0; i < YK_COUNT(operations); i++) {
        const operation *each = &operations[i];
        if (!cc_starts(use->rest, each->name) || use->count < each->arguments)
            continue;
        const char *suffix = use->rest + strlen(each->name);
        if (*suffix == '\0' || (each->ordered && strcmp(suffix, "_explicit") == 0))
            return perform(use, each);
    }
    return NULL;
}

enum { NUMBERS = CC_OF_POINTER | CC_OF_INTEGERS | CC_OF_REALS };

const cc_builtin cc_atomic_builtins[] = {
    {"atomic_*", 1, NUMBERS, atomic, 0},
    {"atom_*", 1, NUMBERS, atomic, 0},
    {0},
};
