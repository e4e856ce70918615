/* Ids, sizes, barriers and fences. */
#include "compiler/builtins/expand.h"

static cc_value along_dimension(const cc_use *use) {
    const cc_primitive primitive = (cc_primitive)use->variant;
    cc_value dimension = use->arguments[0];
    if (LLVMIsAConstantInt(dimension) && LLVMConstIntGetZExtValue(dimension) < 3)
        return cc_ask_along(use->builder, primitive, (unsigned)LLVMConstIntGetZExtValue(dimension));
    const bool is_size =
        primitive == CC_GLOBAL_SIZE || primitive == CC_LOCAL_SIZE || primitive == CC_GROUP_COUNT;
    cc_value value = cc_integer(64, is_size);
    for (unsigned i = 0; i < 3; i++) {
        cc_value is_this =
            LLVMBuildICmp(use->builder, LLVMIntEQ, dimension, cc_integer_like(dimension, i), "");
        value = LLVMBuildSelect(use->builder, is_this, cc_ask_along(use->builder, primitive, i),
                                value, "");
    }
    return value;
}

static cc_value ask(const cc_use *use) {
    return cc_ask(use->builder, (cc_primitive)use->variant);
}

static cc_value linear_id(LLVMBuilderRef builder, cc_primitive id, cc_primitive size) {
    cc_value sum = NULL;
    for (unsigned i = 3; i-- > 0;) {
        cc_value term = cc_ask_along(builder, id, i);
        if (id == CC_GLOBAL_ID)
            term = LLVMBuildSub(builder, term, cc_ask_along(builder, CC_GLOBAL_OFFSET, i), "");
        if (sum) {
            cc_value rows = LLVMBuildMul(builder, sum, cc_ask_along(builder, size, i), "");
            term = LLVMBuildAdd(builder, rows, term, "");
        }
        sum = term;
    }
    return sum;
}

cc_value cc_linear_local_id(LLVMBuilderRef builder) {
    return linear_id(builder, CC_LOCAL_ID, CC_LOCAL_SIZE);
}

cc_value cc_items_in_group(LLVMBuilderRef builder) {
    cc_value product = cc_ask_along(builder, CC_LOCAL_SIZE, 0);
    for (unsigned i = 1; i < 3; i++)
        product = LLVMBuildMul(builder, product, cc_ask_along(builder, CC_LOCAL_SIZE, i), "");
    return product;
}

static cc_value global_linear_id(const cc_use *use) {
    return linear_id(use->builder, CC_GLOBAL_ID, CC_GLOBAL_SIZE);
}

static cc_value local_linear_id(const cc_use *use) {
    return cc_linear_local_id(use->builder);
}

static cc_value fence(const cc_use *use) {
    return cc_synchronise(use->builder, CC_FENCE, use->arguments[0]);
}

/* A barrier orders memory for those who meet at it. A wider scope takes fences as well. */
static cc_value barrier(const cc_use *use) {
    enum { WORK_GROUP_SCOPE = 1, SUB_GROUP_SCOPE = 4 };
    const cc_primitive primitive = (cc_primitive)use->variant;
    const uint64_t own = primitive == CC_BARRIER ? WORK_GROUP_SCOPE : SUB_GROUP_SCOPE;
    const bool wider = use->count > 1 && use->arguments[1] != cc_integer(32, own);
    if (wider)
        fence(use);
    cc_value call = cc_synchronise(use->builder, primitive, use->arguments[0]);
    return wider ? fence(use) : call;
}

const cc_builtin cc_work_item_builtins[] = {
    {"get_global_id", 1, CC_OF_INTEGERS, along_dimension, CC_GLOBAL_ID},
    {"get_global_size", 1, CC_OF_INTEGERS, along_dimension, CC_GLOBAL_SIZE},
    {"get_global_offset", 1, CC_OF_INTEGERS, along_dimension, CC_GLOBAL_OFFSET},
    {"get_local_id", 1, CC_OF_INTEGERS, along_dimension, CC_LOCAL_ID},
    {"get_local_size", 1, CC_OF_INTEGERS, along_dimension, CC_LOCAL_SIZE},
    {"get_enqueued_local_size", 1, CC_OF_INTEGERS, along_dimension, CC_LOCAL_SIZE},
    {"get_group_id", 1, CC_OF_INTEGERS, along_dimension, CC_GROUP_ID},
    {"get_num_groups", 1, CC_OF_INTEGERS, along_dimension, CC_GROUP_COUNT},
    {"get_work_dim", 0, 0, ask, CC_DIMENSIONS},
    {"get_global_linear_id", 0, 0, global_linear_id, 0},
    {"get_local_linear_id", 0, 0, local_linear_id, 0},
    {"get_sub_group_id", 0, 0, ask, CC_SUB_GROUP_ID},
    {"get_sub_group_local_id", 0, 0, ask, CC_SUB_GROUP_LANE},
    {"get_sub_group_size", 0, 0, ask, CC_SUB_GROUP_SIZE},
    {"get_max_sub_group_size", 0, 0, ask, CC_SUB_GROUP_WIDTH},
    {"get_num_sub_groups", 0, 0, ask, CC_SUB_GROUP_COUNT},
    {"get_enqueued_num_sub_groups", 0, 0, ask, CC_SUB_GROUP_COUNT},
    {"barrier", 1, CC_OF_INTEGERS, barrier, CC_BARRIER},
    {"work_group_barrier", 1, CC_OF_INTEGERS, barrier, CC_BARRIER},
    {"sub_group_barrier", 1, CC_OF_INTEGERS, barrier, CC_SUB_GROUP_BARRIER},
    {"mem_fence", 1, CC_OF_INTEGERS, fence, 0},
    {"read_mem_fence", 1, CC_OF_INTEGERS, fence, 0},
    {"write_mem_fence", 1, CC_OF_INTEGERS, fence, 0},
    {"atomic_work_item_fence", 3, CC_OF_INTEGERS, fence, 0},
    {0}};
