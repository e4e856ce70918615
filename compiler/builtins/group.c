/* Functions that all items of a sub-group or of a work-group call together. */
#include "compiler/builtins/expand.h"

static cc_value move_word(const cc_use *use, const char *primitive, cc_value word, cc_value lane) {
    cc_value arguments[] = {cc_resize(use->builder, word, 32, false), lane};
    cc_value moved = cc_call(use->builder, primitive, cc_integer_type(32), arguments, 2);
    return cc_resize(use->builder, moved, cc_bits(LLVMTypeOf(word)), false);
}

/* Moves the first argument between the items of a sub-group, 32 bits at a time. */
static cc_value move(const cc_use *use, const char *primitive, cc_value lane) {
    LLVMBuilderRef builder = use->builder;
    cc_value bits = cc_as_integer(builder, use->arguments[0]);
    cc_value moved = move_word(use, primitive, bits, lane);
    if (cc_bits(use->result) == 64) {
        cc_value shift = cc_integer(64, 32);
        cc_value high = move_word(use, primitive, LLVMBuildLShr(builder, bits, shift, ""), lane);
        moved = LLVMBuildOr(builder, moved, LLVMBuildShl(builder, high, shift, ""), "");
    }
    return LLVMBuildBitCast(builder, moved, use->result, "");
}

static cc_value shuffle(const cc_use *use) {
    return move(use, cc_primitive_name(CC_SHUFFLE), use->arguments[1]);
}

static cc_value move_by_name(const cc_use *use) {
    return move(use, cc_format("yk_%s_u32", use->name), use->arguments[1]);
}

static cc_value is_set(LLVMBuilderRef builder, cc_value x) {
    return LLVMBuildICmp(builder, LLVMIntNE, x, cc_integer_like(x, 0), "");
}

/* 1 for an item that objects to "all" or supports "any", which the variant tells apart. */
static cc_value decisive(const cc_use *use) {
    cc_value vote = is_set(use->builder, use->arguments[0]);
    return cc_resize(use->builder, use->variant ? LLVMBuildNot(use->builder, vote, "") : vote, 32,
                     false);
}

static cc_value verdict(const cc_use *use, cc_value decisive_votes) {
    cc_value truth = LLVMBuildICmp(use->builder, use->variant ? LLVMIntEQ : LLVMIntNE,
                                   decisive_votes, cc_integer_like(decisive_votes, 0), "");
    return cc_resize(use->builder, truth, 32, false);
}

static cc_value votes(LLVMBuilderRef builder, cc_value vote) {
    return cc_call(builder, cc_primitive_name(CC_BALLOT), cc_integer_type(64), &vote, 1);
}

static cc_value sub_group_vote(const cc_use *use) {
    return verdict(use, votes(use->builder, decisive(use)));
}

static cc_value work_group_vote(const cc_use *use) {
    cc_value vote = decisive(use);
    return verdict(use, cc_call_typed(use->builder, "work_group_reduce_max", false,
                                      cc_integer_type(32), &vote, 1));
}

static cc_value work_group_broadcast(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value id = use->arguments[use->count - 1];
    for (unsigned i = use->count - 2; i > 0; i--) {
        id = LLVMBuildMul(builder, id, cc_ask_along(builder, CC_LOCAL_SIZE, i - 1), "");
        id = LLVMBuildAdd(builder, id, use->arguments[i], "");
    }
    const unsigned bits = cc_bits(use->result);
    cc_value word = cc_as_integer(builder, use->arguments[0]);
    word = cc_resize(builder, word, bits == 64 ? 64 : 32, false);
    word = cc_call_typed(builder, use->name, false, LLVMTypeOf(word),
                         (cc_value[]){word, cc_resize(builder, id, 32, false)}, 2);
    return LLVMBuildBitCast(builder, cc_resize(builder, word, bits, false), use->result, "");
}

/* Reductions and scans. Those of narrow integers are done in 32 bits. */
static cc_value combine(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    const bool adds = strcmp(use->rest, "add") == 0, is_signed = use->is_signed;
    if (!adds && strcmp(use->rest, "min") != 0 && strcmp(use->rest, "max") != 0)
        return NULL;
    const unsigned bits = cc_bits(use->result);
    if (bits >= 32)
        return cc_call_typed(builder, use->name, is_signed, use->result, use->arguments, 1);
    cc_value x = cc_resize(builder, use->arguments[0], 32, is_signed);
    x = cc_call_typed(builder, use->name, is_signed, cc_integer_type(32), &x, 1);
    if (!adds) { /* An exclusive scan starts from the wide type's extreme. */
        cc_value least = cc_resize(builder, cc_lowest(bits, is_signed), 32, is_signed);
        cc_value most = cc_resize(builder, cc_highest(bits, is_signed), 32, is_signed);
        x = cc_smaller(builder, cc_larger(builder, x, least, is_signed), most, is_signed);
    }
    return cc_resize(builder, x, bits, false);
}

/* ---- Ballots. A mask is a uint4 in the source, and a ulong here. ---- */

static cc_value as_ballot(LLVMBuilderRef builder, cc_value mask) {
    cc_value low = cc_resize(builder, mask, 32, false), zero = cc_integer(32, 0);
    cc_value high = LLVMBuildLShr(builder, mask, cc_integer(64, 32), "");
    return cc_from_lanes(builder,
                         (cc_value[]){low, cc_resize(builder, high, 32, false), zero, zero}, 4);
}

static cc_value mask_argument(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value low = cc_resize(builder, cc_lane(builder, use->arguments[0], 0), 64, false);
    cc_value high = cc_resize(builder, cc_lane(builder, use->arguments[0], 1), 64, false);
    return LLVMBuildOr(builder, low, LLVMBuildShl(builder, high, cc_integer(64, 32), ""), "");
}

typedef enum lanes { EARLIER = 1, OWN = 2, LATER = 4, EVERY = EARLIER | OWN | LATER } lanes;

/* The bits of the sub-group's items that the variant names. */
static cc_value mask_of_lanes(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value one = cc_integer(64, 1);
    cc_value lane = cc_resize(builder, cc_ask(builder, CC_SUB_GROUP_LANE), 64, false);
    cc_value size = cc_resize(builder, cc_ask(builder, CC_SUB_GROUP_SIZE), 64, false);
    cc_value own = LLVMBuildShl(builder, one, lane, "");
    cc_value earlier = LLVMBuildSub(builder, own, one, "");
    cc_value every = LLVMBuildLShr(builder, cc_integer(64, UINT64_MAX),
                                   LLVMBuildSub(builder, cc_integer(64, 64), size, ""), "");
    cc_value later = LLVMBuildXor(builder, every, LLVMBuildOr(builder, own, earlier, ""), "");
    cc_value mask = use->variant & OWN ? own : cc_integer(64, 0);
    if (use->variant & EARLIER)
        mask = LLVMBuildOr(builder, mask, earlier, "");
    return use->variant & LATER ? LLVMBuildOr(builder, mask, later, "") : mask;
}

static cc_value masked_argument(const cc_use *use) {
    cc_value given = mask_argument(use);
    return LLVMBuildAnd(use->builder, given, mask_of_lanes(use), "");
}

static cc_value lane_mask(const cc_use *use) {
    return as_ballot(use->builder, mask_of_lanes(use));
}

static cc_value ballot(const cc_use *use) {
    return as_ballot(use->builder, votes(use->builder, decisive(use)));
}

static cc_value count_bits(const cc_use *use) {
    cc_value count = cc_unary(use->builder, "llvm.ctpop", masked_argument(use));
    return cc_resize(use->builder, count, 32, false);
}

static cc_value extract_bit(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    cc_value index = cc_resize(builder, use->arguments[1], 64, false);
    cc_value bit = LLVMBuildAnd(builder, LLVMBuildLShr(builder, mask_argument(use), index, ""),
                                cc_integer(64, 1), "");
    return cc_resize(builder, bit, 32, false);
}

static cc_value count_zeros(LLVMBuilderRef builder, const char *intrinsic, cc_value mask) {
    cc_value count = cc_call_intrinsic(builder, intrinsic, (cc_value[]){mask, cc_integer(1, 0)}, 2);
    return cc_resize(builder, count, 32, false);
}

static cc_value lowest_bit(const cc_use *use) {
    return count_zeros(use->builder, "llvm.cttz", masked_argument(use));
}

static cc_value highest_bit(const cc_use *use) {
    return LLVMBuildSub(use->builder, cc_integer(32, 63),
                        count_zeros(use->builder, "llvm.ctlz", masked_argument(use)), "");
}

static cc_value broadcast_first(const cc_use *use) {
    cc_value present = votes(use->builder, cc_integer(32, 1));
    return move(use, cc_primitive_name(CC_SHUFFLE),
                count_zeros(use->builder, "llvm.cttz", present));
}

enum { MOVED = CC_OF_INTEGERS | CC_OF_REALS | CC_BY_LANE, COMBINED = MOVED | CC_AS_FLOAT };

const cc_builtin cc_group_builtins[] = {
    {"sub_group_shuffle", 2, MOVED, shuffle, 0},
    {"sub_group_shuffle_xor", 2, MOVED, move_by_name, 0},
    {"sub_group_shuffle_up", 2, MOVED, move_by_name, 0},
    {"sub_group_shuffle_down", 2, MOVED, move_by_name, 0},
    {"sub_group_broadcast", 2, MOVED, move_by_name, 0},
    {"sub_group_non_uniform_broadcast", 2, MOVED, shuffle, 0},
    {"sub_group_broadcast_first", 1, MOVED, broadcast_first, 0},
    {"sub_group_any", 1, CC_OF_INTEGERS, sub_group_vote, false},
    {"sub_group_all", 1, CC_OF_INTEGERS, sub_group_vote, true},
    {"sub_group_reduce_*", 1, COMBINED, combine, 0},
    {"sub_group_scan_inclusive_*", 1, COMBINED, combine, 0},
    {"sub_group_scan_exclusive_*", 1, COMBINED, combine, 0},
    {"sub_group_ballot", 1, CC_OF_INTEGERS, ballot, false},
    {"sub_group_inverse_ballot", 1, CC_OF_INTEGERS, count_bits, OWN},
    {"sub_group_ballot_bit_extract", 2, CC_OF_INTEGERS, extract_bit, 0},
    {"sub_group_ballot_bit_count", 1, CC_OF_INTEGERS, count_bits, EVERY},
    {"sub_group_ballot_inclusive_scan", 1, CC_OF_INTEGERS, count_bits, EARLIER | OWN},
    {"sub_group_ballot_exclusive_scan", 1, CC_OF_INTEGERS, count_bits, EARLIER},
    {"sub_group_ballot_find_lsb", 1, CC_OF_INTEGERS, lowest_bit, EVERY},
    {"sub_group_ballot_find_msb", 1, CC_OF_INTEGERS, highest_bit, EVERY},
    {"get_sub_group_eq_mask", 0, 0, lane_mask, OWN},
    {"get_sub_group_ge_mask", 0, 0, lane_mask, OWN | LATER},
    {"get_sub_group_gt_mask", 0, 0, lane_mask, LATER},
    {"get_sub_group_le_mask", 0, 0, lane_mask, EARLIER | OWN},
    {"get_sub_group_lt_mask", 0, 0, lane_mask, EARLIER},
    {"work_group_any", 1, CC_OF_INTEGERS, work_group_vote, false},
    {"work_group_all", 1, CC_OF_INTEGERS, work_group_vote, true},
    {"work_group_broadcast", 2, MOVED, work_group_broadcast, 0},
    {"work_group_reduce_*", 1, COMBINED, combine, 0},
    {"work_group_scan_inclusive_*", 1, COMBINED, combine, 0},
    {"work_group_scan_exclusive_*", 1, COMBINED, combine, 0},
    {0},
};
