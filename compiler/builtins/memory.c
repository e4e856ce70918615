/* Vector loads and stores, copies by a whole group, and questions about generic pointers. */
#include "compiler/builtins/expand.h"

/* How a vload or a vstore finds its elements. */
typedef enum layout { PLAIN, HALVES, ALIGNED_HALVES } layout;

static unsigned stride_of(const cc_use *use, unsigned lanes) {
    return use->variant == ALIGNED_HALVES && lanes == 3 ? 4 : lanes;
}

static unsigned alignment_of(const cc_use *use, cc_type type) {
    return cc_alignment(use->variant == ALIGNED_HALVES ? type : cc_element_type(type));
}

static cc_value address_of(const cc_use *use, cc_type type, cc_value offset, cc_value pointer) {
    cc_type step = LLVMArrayType(cc_element_type(type), stride_of(use, cc_lane_count(type)));
    return LLVMBuildInBoundsGEP2(use->builder, step, pointer, &offset, 1, "");
}

static const char *after_width(const cc_use *use) {
    return use->rest + strspn(use->rest, "0123456789");
}

static cc_value load(const cc_use *use) {
    if (*after_width(use) || cc_kind(use->arguments[1]) != LLVMPointerTypeKind)
        return NULL;
    const unsigned count = cc_lane_count(use->result);
    cc_type halves = count > 1 ? LLVMVectorType(cc_real_type(16), count) : cc_real_type(16);
    cc_type type = use->variant == PLAIN ? use->result : halves;
    cc_value address = address_of(use, type, use->arguments[0], use->arguments[1]);
    cc_value loaded = LLVMBuildLoad2(use->builder, type, address, "");
    LLVMSetAlignment(loaded, alignment_of(use, type));
    if (use->variant == PLAIN)
        return loaded;
    cc_value lanes[CC_MOST_LANES];
    for (unsigned i = 0; i < count; i++)
        lanes[i] = cc_widen_half(use->builder, cc_lane(use->builder, loaded, i));
    return cc_from_lanes(use->builder, lanes, count);
}

static cc_value store(const cc_use *use) {
    cc_rounding rounding = CC_TO_NEAREST;
    if (!cc_read_rounding(after_width(use), &rounding) ||
        cc_kind(use->arguments[2]) != LLVMPointerTypeKind)
        return NULL;
    cc_value value = use->arguments[0];
    if (use->variant != PLAIN) {
        cc_value lanes[CC_MOST_LANES];
        for (unsigned i = 0; i < use->lanes; i++)
            lanes[i] = cc_round_to_real(use->builder, cc_lane(use->builder, value, i),
                                        use->is_signed, cc_real_type(16), rounding);
        value = cc_from_lanes(use->builder, lanes, use->lanes);
    }
    cc_value address = address_of(use, LLVMTypeOf(value), use->arguments[1], use->arguments[2]);
    cc_value stored = LLVMBuildStore(use->builder, value, address);
    LLVMSetAlignment(stored, alignment_of(use, LLVMTypeOf(value)));
    return stored;
}

/* In a strided copy, the stride is that of the side which is not local. */
static cc_value copied_element(const cc_use *use, unsigned side, cc_type type, cc_value index) {
    if (use->variant && cc_space_of(use->arguments[side]) != CC_LOCAL)
        index = LLVMBuildMul(use->builder, index, use->arguments[3], "");
    return LLVMBuildInBoundsGEP2(use->builder, type, use->arguments[side], &index, 1, "");
}

/* The items take turns at the elements, at once. Waiting for the event is a barrier. */
static cc_value copy_in_group(const cc_use *use) {
    LLVMBuilderRef builder = use->builder;
    const unsigned lanes = use->lanes == 3 ? 4 : use->lanes;
    cc_type type = lanes > 1 ? LLVMVectorType(use->element, lanes) : use->element;
    cc_value count = use->arguments[2];
    cc_value first = cc_linear_local_id(builder);
    cc_value step = cc_items_in_group(builder);
    cc_branch loop =
        cc_open_branch(use->call, LLVMBuildICmp(builder, LLVMIntULT, first, count, ""));
    cc_value index = cc_open_variable(&loop, first);
    cc_value value = LLVMBuildLoad2(builder, type, copied_element(use, 1, type, index), "");
    LLVMSetAlignment(value, cc_alignment(type));
    LLVMSetAlignment(LLVMBuildStore(builder, value, copied_element(use, 0, type, index)),
                     cc_alignment(type));
    cc_value next = LLVMBuildNUWAdd(builder, index, step, "");
    cc_repeat_while(&loop, LLVMBuildICmp(builder, LLVMIntULT, next, count, ""), index, next);
    return use->arguments[use->count - 1];
}

static cc_value wait_for_copies(const cc_use *use) {
    return cc_synchronise(use->builder, CC_BARRIER, cc_integer(32, CC_BOTH_FENCES));
}

static cc_value prefetch(const cc_use *use) {
    return use->call;
}

static cc_value is_in(const cc_use *use, cc_space space) {
    cc_value own = cc_call(use->builder, cc_primitive_name(CC_SPACE_OF), cc_integer_type(32),
                           use->arguments, 1);
    return LLVMBuildICmp(use->builder, LLVMIntEQ, own, cc_integer(32, space), "");
}

static cc_value to_space(const cc_use *use) {
    cc_value cast = LLVMBuildAddrSpaceCast(use->builder, use->arguments[0], use->result, "");
    return LLVMBuildSelect(use->builder, is_in(use, (cc_space)use->variant), cast,
                           LLVMConstNull(use->result), "");
}

static cc_value fence_for(const cc_use *use) {
    return LLVMBuildSelect(use->builder, is_in(use, CC_LOCAL), cc_integer(32, CC_LOCAL_FENCE),
                           cc_integer(32, CC_GLOBAL_FENCE), "");
}

enum { NUMBERS = CC_OF_INTEGERS | CC_OF_REALS };

const cc_builtin cc_memory_builtins[] = {
    {"vloada_half*", 2, CC_OF_INTEGERS, load, ALIGNED_HALVES},
    {"vload_half*", 2, CC_OF_INTEGERS, load, HALVES},
    {"vload*", 2, CC_OF_INTEGERS, load, PLAIN},
    {"vstorea_half*", 3, CC_OF_REALS, store, ALIGNED_HALVES},
    {"vstore_half*", 3, CC_OF_REALS, store, HALVES},
    {"vstore*", 3, NUMBERS, store, PLAIN},
    {"async_work_group_copy", 4, NUMBERS | CC_OF_POINTER, copy_in_group, false},
    {"async_work_group_strided_copy", 5, NUMBERS | CC_OF_POINTER, copy_in_group, true},
    {"wait_group_events", 2, CC_OF_INTEGERS, wait_for_copies, 0},
    {"prefetch", 2, CC_OF_POINTER, prefetch, 0},
    {"to_global", 1, CC_OF_POINTER, to_space, CC_GLOBAL},
    {"to_local", 1, CC_OF_POINTER, to_space, CC_LOCAL},
    {"to_private", 1, CC_OF_POINTER, to_space, CC_PRIVATE},
    {"get_fence", 1, CC_OF_POINTER, fence_for, 0},
    {0},
};
