/* Joined kernels: a new function that calls its parts, which are then inlined. */
#include "compiler/facts/facts.h"
#include "compiler/rewrites/forms.h"
#include "compiler/rewrites/parameters.h"
#include "compiler/rewrites/steps.h"

static cc_kernel begin_kernel(const cc_kernel *first, const char *name) {
    cc_kernel joined = *first;
    joined.function = LLVMAddFunction(first->module, cc_format("kernel.%s", name),
                                      LLVMFunctionType(cc_void_type(), NULL, 0, false));
    cc_add_attribute(joined.function, LLVMAttributeFunctionIndex, "convergent", 0);
    cc_add_attribute(joined.function, LLVMAttributeFunctionIndex, "nounwind", 0);
    LLVMAppendBasicBlockInContext(cc_context(), joined.function, "");
    joined.signature.name = cc_format("%s", name);
    joined.signature.parameter_count = 0;
    joined.signature.facts = NULL;
    return joined;
}

static void add_parameter(cc_kernel *joined, cc_type type, yk_parameter description) {
    const size_t index = joined->signature.parameter_count;
    cc_append_parameter(joined, "", type);
    joined->signature.parameters[index] = description;
    if (cc_by_value_type(joined->function, (unsigned)index)) {
        cc_remove_attribute(joined->function, (unsigned)index + 1, "align");
        cc_add_attribute(joined->function, (unsigned)index + 1, "align", description.alignment);
    }
}

static void add_like(cc_kernel *joined, const cc_kernel *part, unsigned index) {
    cc_type structure = cc_by_value_type(part->function, index);
    add_parameter(joined,
                  structure ? LLVMStructTypeInContext(cc_context(), &structure, 1, false)
                            : LLVMTypeOf(LLVMGetParam(part->function, index)),
                  part->signature.parameters[index]);
}

/* A struct that the part only reads need not be copied for it. */
static void call_part(LLVMBuilderRef builder, const cc_kernel *part, cc_value *arguments) {
    cc_value function = part->function;
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        cc_remove_attribute(function, i + 1, "noalias");
        if (cc_by_value_type(function, i) && cc_is_only_read(LLVMGetParam(function, i)))
            cc_remove_attribute(function, i + 1, "byval");
        if (LLVMTypeOf(arguments[i]) != LLVMTypeOf(LLVMGetParam(function, i)))
            cc_fail(YOKE_ERROR_UNSUPPORTED, "parameters of different types are to be one");
    }
    LLVMSetLinkage(function, LLVMInternalLinkage);
    cc_remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
    cc_add_attribute(function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments,
                   LLVMCountParams(function), "");
}

/* ---- Fusing ---- */

static void add_shared_parameters(cc_kernel *fused, const cc_kernel *part, const uint8_t *slots) {
    if (part->signature.nd_range)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "%s observes its group", part->signature.name);
    for (unsigned i = 0; i < part->signature.parameter_count; i++) {
        const yk_parameter *own = &part->signature.parameters[i];
        if (slots[i] == fused->signature.parameter_count)
            add_like(fused, part, i);
        if (slots[i] >= fused->signature.parameter_count)
            cc_fail(YOKE_ERROR_UNSUPPORTED, "the fused parameters are not numbered in order");
        yk_parameter *shared = &fused->signature.parameters[slots[i]];
        if (shared->kind != own->kind || shared->size != own->size ||
            shared->alignment != own->alignment)
            cc_fail(YOKE_ERROR_UNSUPPORTED, "parameters of different types are to be one");
        shared->read_only &= own->read_only;
    }
}

static void fuse(cc_kernel *fused, cc_kernel *parts, size_t count, const yk_joint *joint) {
    size_t used = 0;
    for (const cc_kernel *part = parts; part < parts + count; part++) {
        if (used + part->signature.parameter_count > YK_MOST_SLOTS)
            cc_fail(YOKE_ERROR_UNSUPPORTED, "the kernels have too many parameters to be fused");
        add_shared_parameters(fused, part, joint->slots + used);
        used += part->signature.parameter_count;
    }
    cc_block entry = LLVMGetEntryBasicBlock(fused->function);
    const uint8_t *slot = joint->slots;
    for (const cc_kernel *part = parts; part < parts + count; part++) {
        cc_value arguments[YOKE_MAX_ARGUMENTS] = {0};
        for (size_t i = 0; i < part->signature.parameter_count; i++)
            arguments[i] = LLVMGetParam(fused->function, *slot++);
        call_part(cc_at_end(entry), part, arguments);
    }
    LLVMBuildRetVoid(cc_at_end(entry));
    cc_run_passes(fused->module, "always-inline,globaldce", NULL);
    cc_mark_apart(fused, joint->apart);
    /* The parts' guards are mostly the same test, and become one. */
    cc_run_passes(fused->module,
                  "function(sroa,early-cse,simplifycfg,jump-threading,early-cse,simplifycfg,"
                  "early-cse<memssa>,dse)",
                  NULL);
}

/* ---- Merging ---- */

/* What the primitives are to give in one of the merged launches. NULL leaves one as it is. */
typedef struct stacked {
    cc_value row;
    cc_value inside;
    cc_value answers[CC_GROUP_COUNT + 1][3];
} stacked;

static cc_value at(LLVMBuilderRef builder, cc_value pointer, cc_value offset) {
    return LLVMBuildInBoundsGEP2(builder, cc_integer_type(8), pointer, &offset, 1, "");
}

static cc_value fetch(LLVMBuilderRef builder, cc_value row, size_t offset, cc_type type) {
    return LLVMBuildLoad2(builder, type, at(builder, row, cc_integer(64, offset)), "");
}

static cc_value widened(LLVMBuilderRef builder, cc_value word) {
    return LLVMBuildZExt(builder, word, cc_integer_type(64), "");
}

static void answer_axis(LLVMBuilderRef builder, const yk_joint *joint, const yk_merge_table *table,
                        unsigned axis, cc_value place, cc_value count, stacked *own) {
    cc_type wide = cc_integer_type(64);
    if (joint->counts_vary) {
        count = widened(builder, fetch(builder, own->row, table->counts + axis * sizeof(uint32_t),
                                       cc_integer_type(32)));
        own->inside = LLVMBuildAnd(builder, own->inside,
                                   LLVMBuildICmp(builder, LLVMIntULT, place, count, ""), "");
    }
    cc_value offset = joint->has_offsets
                          ? fetch(builder, own->row, table->offsets + axis * sizeof(uint64_t), wide)
                          : cc_integer(64, 0);
    cc_value side = cc_ask_along(builder, CC_LOCAL_SIZE, axis);
    own->answers[CC_GLOBAL_ID][axis] = LLVMBuildAdd(builder, place, offset, "");
    own->answers[CC_GLOBAL_SIZE][axis] = count;
    own->answers[CC_GLOBAL_OFFSET][axis] = offset;
    own->answers[CC_GROUP_COUNT][axis] = LLVMBuildUDiv(builder, count, side, "");
    if (axis == yk_merge_axis(joint))
        own->answers[CC_GROUP_ID][axis] = LLVMBuildUDiv(builder, place, side, "");
}

static stacked find_launch(LLVMBuilderRef builder, const yk_joint *joint,
                           const yk_merge_table *table, cc_value given) {
    const unsigned stack = yk_merge_axis(joint);
    cc_type word = cc_integer_type(32);
    cc_value height = LLVMBuildTrunc(builder, cc_ask_along(builder, CC_GLOBAL_ID, stack), word, "");
    cc_value side = joint->dimensions == 3 ? fetch(builder, given, 0, word) : cc_integer(32, 1);
    cc_value number = LLVMBuildUDiv(builder, height, side, "");
    cc_value start = LLVMBuildNSWMul(builder, number, cc_integer(32, table->row_size), "");
    stacked own = {.row = at(builder, at(builder, given, start), cc_integer(32, table->first_row)),
                   .inside = cc_integer(1, 1)};
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis >= joint->dimensions) {
            for (cc_primitive asked = CC_GLOBAL_ID; asked <= CC_GROUP_COUNT; asked++)
                own.answers[asked][axis] =
                    cc_integer(64, asked == CC_GLOBAL_SIZE || asked == CC_LOCAL_SIZE ||
                                       asked == CC_GROUP_COUNT);
        } else if (axis == stack) {
            answer_axis(builder, joint, table, axis,
                        widened(builder, LLVMBuildURem(builder, height, side, "")),
                        widened(builder, side), &own);
        } else {
            answer_axis(builder, joint, table, axis, cc_ask_along(builder, CC_GLOBAL_ID, axis),
                        cc_ask_along(builder, CC_GLOBAL_SIZE, axis), &own);
        }
    }
    return own;
}

static cc_value add_table(cc_kernel *merged, const cc_kernel *part, const yk_joint *joint,
                          const yk_merge_table *table) {
    const yk_dialect dialect = part->machine->dialect;
    const bool has_addresses =
        dialect == YK_DIALECT_HOST || dialect == YK_DIALECT_CUDA || dialect == YK_DIALECT_HIP;
    for (unsigned i = 0; i < part->signature.parameter_count; i++) {
        const yk_parameter_kind kind = part->signature.parameters[i].kind;
        if (!yk_joint_varies(joint, i))
            add_like(merged, part, i);
        else if (kind == YK_PARAMETER_LOCAL || (kind == YK_PARAMETER_MEMORY && !has_addresses))
            cc_fail(YOKE_ERROR_UNSUPPORTED, "this device cannot take parameter %u from a table", i);
    }
    if (!table->capacity)
        cc_fail(YOKE_ERROR_UNSUPPORTED, "its arguments are too large for a table");
    cc_type bytes = LLVMArrayType(cc_integer_type(8), table->size);
    add_parameter(merged, LLVMStructTypeInContext(cc_context(), &bytes, 1, false),
                  (yk_parameter){.size = table->size,
                                 .alignment = table->alignment,
                                 .name = cc_format("launches")});
    return LLVMGetLastParam(merged->function);
}

static void answer_primitives(const cc_kernel *merged, const yk_joint *joint, const stacked *own) {
    const cc_values all = cc_instructions(merged->function);
    for (size_t i = 0; i < all.count; i++) {
        cc_value call = all.items[i];
        const cc_primitive asked = cc_primitive_of(call);
        if (LLVMGetInstructionParent(call) == LLVMGetEntryBasicBlock(merged->function))
            continue;
        if (asked == CC_DIMENSIONS)
            cc_replace(call, cc_integer(32, joint->dimensions));
        else if (asked && asked <= CC_GROUP_COUNT && own->answers[asked][cc_axis_of(call)])
            cc_replace(call, own->answers[asked][cc_axis_of(call)]);
    }
}

static void merge(cc_kernel *merged, const cc_kernel *part, const yk_joint *joint) {
    if (!part->signature.facts || part->signature.facts->effects[YK_EFFECT_ASSEMBLY])
        cc_fail(YOKE_ERROR_UNSUPPORTED, "its assembly may ask for its place in the grid");
    const yk_merge_table table = yk_merge_table_of(&part->signature, joint);
    cc_value given = add_table(merged, part, joint, &table);
    cc_block body = LLVMAppendBasicBlockInContext(cc_context(), merged->function, "");
    cc_block last = LLVMAppendBasicBlockInContext(cc_context(), merged->function, "");
    LLVMBuilderRef builder = cc_at_end(LLVMGetEntryBasicBlock(merged->function));
    const stacked own = find_launch(builder, joint, &table, given);
    LLVMBuildCondBr(builder, own.inside, body, last);
    builder = cc_at_end(body);
    cc_value arguments[YOKE_MAX_ARGUMENTS] = {0};
    for (unsigned i = 0, kept = 0; i < part->signature.parameter_count; i++) {
        if (!yk_joint_varies(joint, i))
            arguments[i] = LLVMGetParam(merged->function, kept++);
        else if (cc_by_value_type(part->function, i))
            arguments[i] = at(builder, own.row, cc_integer(64, table.values[i]));
        else
            arguments[i] = fetch(builder, own.row, table.values[i],
                                 LLVMTypeOf(LLVMGetParam(part->function, i)));
    }
    call_part(builder, part, arguments);
    LLVMBuildBr(builder, last);
    LLVMBuildRetVoid(cc_at_end(last));
    cc_run_passes(merged->module, "always-inline,globaldce", NULL);
    answer_primitives(merged, joint, &own);
}

/* A fused part may come to see a constant that an earlier part stored. */
void cc_prepare_part(cc_kernel *part, const yk_joint *joint) {
    LLVMSetValueName2(part->function, "part", strlen("part"));
    cc_watch_arithmetic(part, !joint->dimensions);
}

cc_kernel cc_join(cc_kernel *parts, size_t count, const yk_joint *joint, const char *name) {
    cc_kernel joined = begin_kernel(parts, name);
    if (joint->dimensions)
        merge(&joined, parts, joint);
    else
        fuse(&joined, parts, count, joint);
    cc_normalise(joined.module);
    cc_reveal_multiply_adds(joined.module);
    cc_verify(joined.module, "joining kernels");
    joined.signature.facts = cc_facts_of(&joined);
    return joined;
}
