/* The primitives that ask where a work-item is, in terms of a gang's parameters. */
#include "backends/host/entry.h"
#include "compiler/host/gang.h"

#include <stddef.h>

cc_value cc_lanes_from(LLVMBuilderRef builder, const cc_gang *gang, cc_value first) {
    return gang->width == 1 ? first : cc_call(builder, CC_LANES_FROM, LLVMTypeOf(first), &first, 1);
}

cc_value cc_read_box(LLVMBuilderRef builder, cc_value box, size_t offset) {
    cc_value at = cc_byte_offset(builder, box, cc_integer(64, offset));
    cc_value load = cc_load(builder, cc_integer_type(64), at, sizeof(uint64_t));
    LLVMSetMetadata(
        load, LLVMGetMDKindIDInContext(cc_context(), "invariant.load", strlen("invariant.load")),
        LLVMMetadataAsValue(cc_context(), LLVMMDNodeInContext2(cc_context(), NULL, 0)));
    return load;
}

#define FIELD(name, dimension)                                                                     \
    cc_read_box(builder, cc_gang_value(gang, CC_GANG_BOX),                                         \
                offsetof(yk_host_box, name) + (dimension) * sizeof(uint64_t))

static cc_value group_items(LLVMBuilderRef builder, const cc_gang *gang) {
    cc_value slice = LLVMBuildMul(builder, FIELD(group_size, 0), FIELD(group_size, 1), "");
    return LLVMBuildMul(builder, slice, FIELD(group_size, 2), "");
}

static cc_value narrow(LLVMBuilderRef builder, cc_value value) {
    return LLVMBuildTrunc(builder, value, cc_integer_type(32), "");
}

static cc_value local_id(LLVMBuilderRef builder, const cc_gang *gang, unsigned dimension) {
    if (!gang->crosses_rows) {
        cc_value first = cc_gang_value(gang, CC_GANG_X + dimension);
        return dimension ? first : cc_lanes_from(builder, gang, first);
    }
    cc_value id = narrow(builder, cc_lanes_from(builder, gang, cc_gang_value(gang, CC_GANG_X)));
    for (unsigned d = 0; d < dimension; d++)
        id = LLVMBuildUDiv(builder, id, narrow(builder, FIELD(group_size, d)), "");
    id = LLVMBuildURem(builder, id, narrow(builder, FIELD(group_size, dimension)), "");
    return LLVMBuildZExt(builder, id, cc_integer_type(64), "");
}

static cc_value global_id(LLVMBuilderRef builder, const cc_gang *gang, unsigned dimension) {
    cc_value origin = FIELD(origin, dimension);
    if (dimension || gang->crosses_rows)
        return LLVMBuildAdd(builder, origin, local_id(builder, gang, dimension), "");
    return cc_lanes_from(builder, gang,
                         LLVMBuildAdd(builder, origin, cc_gang_value(gang, CC_GANG_X), ""));
}

static cc_value space_of(LLVMBuilderRef builder, const cc_gang *gang, cc_value pointer) {
    cc_type word = cc_integer_type(64);
    cc_value start = LLVMBuildPtrToInt(builder, cc_gang_value(gang, CC_GANG_LOCAL), word, "");
    cc_value offset =
        LLVMBuildSub(builder, LLVMBuildPtrToInt(builder, pointer, word, ""), start, "");
    cc_value is_local = LLVMBuildICmp(builder, LLVMIntULT, offset, FIELD(local_bytes, 0), "");
    cc_value is_ours = LLVMBuildICmp(builder, LLVMIntULT, offset, FIELD(memory_bytes, 0), "");
    return LLVMBuildSelect(builder, is_local, cc_integer(32, CC_LOCAL),
                           LLVMBuildSelect(builder, is_ours, cc_integer(32, CC_PRIVATE),
                                           cc_integer(32, CC_GLOBAL), ""),
                           "");
}

/* Where a kernel asks about sub-groups, each gang is one. */
static cc_value about_sub_group(LLVMBuilderRef builder, const cc_gang *gang, cc_primitive primitive,
                                unsigned size) {
    cc_value width = cc_integer(64, size);
    cc_value number = cc_gang_value(gang, CC_GANG_NUMBER);
    switch (primitive) {
    case CC_SUB_GROUP_LANE:
        return cc_lanes_from(builder, gang, cc_integer(64, 0));
    case CC_SUB_GROUP_ID:
        return number;
    case CC_SUB_GROUP_COUNT:
        return LLVMBuildUDiv(
            builder,
            LLVMBuildAdd(builder, group_items(builder, gang), cc_integer(64, size - 1), ""), width,
            "");
    case CC_SUB_GROUP_SIZE:
        if (gang->crosses_rows) {
            cc_value left = LLVMBuildSub(builder, group_items(builder, gang),
                                         cc_gang_value(gang, CC_GANG_X), "");
            return cc_call_intrinsic(builder, "llvm.umin", (cc_value[]){left, width}, 2);
        }
        return width;
    default:
        return width;
    }
}

static cc_value about_dimension(LLVMBuilderRef builder, const cc_gang *gang, cc_value call) {
    const unsigned dimension = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
    switch (cc_primitive_of(call)) {
    case CC_GLOBAL_ID:
        return global_id(builder, gang, dimension);
    case CC_LOCAL_ID:
        return local_id(builder, gang, dimension);
    case CC_GLOBAL_SIZE:
        return FIELD(global_size, dimension);
    case CC_GLOBAL_OFFSET:
        return FIELD(global_offset, dimension);
    case CC_LOCAL_SIZE:
        return FIELD(group_size, dimension);
    case CC_GROUP_ID:
        return FIELD(group_id, dimension);
    default:
        return FIELD(group_count, dimension);
    }
}

/* NULL for what only a widened gang can answer. */
static cc_value answer(const cc_gang *gang, cc_value call, unsigned sub_group_size) {
    const cc_primitive primitive = cc_primitive_of(call);
    LLVMBuilderRef builder = cc_before(call);
    if (primitive <= CC_GROUP_COUNT)
        return about_dimension(builder, gang, call);
    if (primitive == CC_DIMENSIONS)
        return narrow(builder, FIELD(dimensions, 0));
    if (primitive <= CC_SUB_GROUP_COUNT)
        return narrow(builder, about_sub_group(builder, gang, primitive, sub_group_size));
    if (primitive == CC_SPACE_OF)
        return space_of(builder, gang, LLVMGetOperand(call, 0));
    if (primitive == CC_SHUFFLE && gang->width == 1)
        return LLVMGetOperand(call, 0);
    if (primitive == CC_BALLOT && gang->width == 1)
        return LLVMBuildZExt(builder, LLVMBuildIsNotNull(builder, LLVMGetOperand(call, 0), ""),
                             cc_integer_type(64), "");
    return NULL;
}

static void skip_idle_lanes(const cc_gang *gang) {
    cc_block entry = LLVMGetEntryBasicBlock(gang->function);
    cc_block start = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(entry), 0);
    cc_block idle = cc_new_block(gang->function);
    LLVMBuildRet(cc_at_end(idle), cc_integer(32, 0));
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(entry));
    LLVMBuilderRef builder = cc_at_end(entry);
    cc_value id = cc_lanes_from(builder, gang, cc_gang_value(gang, CC_GANG_X));
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, id, group_items(builder, gang), ""),
                    start, idle);
}

void cc_lower_ids(cc_gang *gang, unsigned sub_group_size) {
    const cc_values all = cc_instructions(gang->function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value value =
            cc_primitive_of(all.items[i]) ? answer(gang, all.items[i], sub_group_size) : NULL;
        if (value)
            cc_replace(all.items[i], value);
    }
    if (gang->crosses_rows)
        skip_idle_lanes(gang);
}
