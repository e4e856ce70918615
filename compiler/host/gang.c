#include "compiler/host/gang.h"

#include "backends/host/entry.h"
#include "compiler/ir/flow.h"
#include "compiler/normal/normal.h"

#include <llvm-c/DebugInfo.h>

cc_value cc_new_gang_function(LLVMModuleRef module, cc_type type) {
    cc_value function = LLVMAddFunction(module, "gang", type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    cc_add_attribute(function, LLVMAttributeFunctionIndex, "nounwind", 0);
    return function;
}

uint64_t cc_gang_reserve(cc_gang *gang, uint64_t size, uint64_t alignment) {
    const uint64_t offset = cc_round_up(gang->frame_bytes, alignment);
    gang->frame_bytes = offset + size;
    gang->frame_alignment = YK_MAX(gang->frame_alignment, alignment);
    return offset;
}

static cc_type gang_type(cc_value kernel) {
    const unsigned count = CC_GANG_PARAMETER_COUNT + LLVMCountParams(kernel);
    cc_type *types = CC_NEW(cc_type, count);
    for (unsigned i = 0; i < CC_GANG_REGION; i++)
        types[i] = i < CC_GANG_FRAME ? cc_integer_type(64) : cc_pointer_type(CC_PRIVATE);
    types[CC_GANG_REGION] = cc_integer_type(32);
    LLVMGetParamTypes(LLVMGlobalGetValueType(kernel), types + CC_GANG_PARAMETER_COUNT);
    return LLVMFunctionType(cc_integer_type(32), types, count, false);
}

static cc_value copy_of(const cc_map *copies, cc_value value) {
    cc_value copy = cc_map_get(copies, value);
    return copy ? copy : value;
}

static cc_value copy_instruction(LLVMBuilderRef builder, cc_value instruction,
                                 const cc_map *copies) {
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    if (cc_opcode(instruction) == LLVMPHI)
        return LLVMBuildPhi(builder, LLVMTypeOf(instruction), "");
    if (cc_opcode(instruction) == LLVMRet || cc_opcode(instruction) == LLVMUnreachable)
        return LLVMBuildRet(builder, cc_integer(32, 0));
    cc_value *inputs = CC_NEW(cc_value, cc_input_count(instruction));
    for (unsigned i = 0; i < cc_input_count(instruction); i++)
        inputs[i] = copy_of(copies, LLVMGetOperand(instruction, i));
    return cc_insert_copy(builder, instruction, inputs);
}

static void copy_incoming(cc_value phi, const cc_map *copies) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        cc_block block = cc_map_get(copies, LLVMGetIncomingBlock(phi, i));
        cc_value value = copy_of(copies, LLVMGetIncomingValue(phi, i));
        if (block)
            LLVMAddIncoming(copy_of(copies, phi), &value, &block, 1);
    }
}

/* A block and its value have the same address, so one map serves for both. */
static void copy_body(cc_value from, cc_value to, cc_map *copies) {
    const cc_flow flow = cc_flow_of(from);
    cc_block entry = LLVMGetEntryBasicBlock(to);
    cc_values phis = {0};
    for (size_t i = 0; i < flow.order.count; i++)
        cc_map_put(copies, flow.order.items[i]->block, cc_new_block(to));
    LLVMBuildBr(cc_at_end(entry), LLVMGetNextBasicBlock(entry));
    for (size_t i = 0; i < flow.order.count; i++) {
        LLVMBuilderRef builder = cc_at_end(cc_map_get(copies, flow.order.items[i]->block));
        CC_EACH_INSTRUCTION (instruction, flow.order.items[i]->block) {
            cc_map_put(copies, instruction, copy_instruction(builder, instruction, copies));
            if (cc_opcode(instruction) == LLVMPHI)
                CC_PUSH(phis, instruction);
        }
    }
    for (size_t i = 0; i < phis.count; i++)
        copy_incoming(phis.items[i], copies);
}

static void place_local_variables(cc_gang *gang, cc_value kernel, cc_map *copies) {
    const cc_values globals = cc_globals_of(kernel);
    LLVMBuilderRef builder = cc_at_end(LLVMGetEntryBasicBlock(gang->function));
    cc_value local = LLVMBuildAddrSpaceCast(builder, cc_gang_value(gang, CC_GANG_LOCAL),
                                            cc_pointer_type(CC_LOCAL), "");
    for (size_t i = 0; i < globals.count; i++) {
        cc_value variable = globals.items[i];
        if (cc_space_of(variable) != CC_LOCAL)
            continue;
        cc_type type = LLVMGlobalGetValueType(variable);
        const uint64_t size = cc_size(type);
        /* A vector should not straddle cache lines. */
        const unsigned alignment =
            YK_MAX(YK_MAX(LLVMGetAlignment(variable), cc_alignment(type)), size < 64 ? 1U : 64U);
        const uint64_t offset = cc_round_up(gang->local_bytes, alignment);
        cc_map_put(copies, variable, cc_byte_offset(builder, local, cc_integer(64, offset)));
        gang->local_bytes = offset + size;
    }
}

bool cc_uses_sub_groups(const cc_kernel *kernel) {
    const cc_values all = cc_instructions(kernel->function);
    for (size_t i = 0; i < all.count; i++) {
        const cc_primitive primitive = cc_primitive_of(all.items[i]);
        if (primitive && cc_primitive_needs_sub_groups(cc_primitive_name(primitive)))
            return true;
    }
    return false;
}

unsigned cc_sub_group_size(const cc_kernel *kernel) {
    const uint32_t required = kernel->signature.required_sub_group_size;
    return required ? required : YK_HOST_SUB_GROUP_SIZE;
}

cc_gang cc_gang_of(const cc_kernel *kernel, unsigned width, bool crosses_rows) {
    cc_gang gang = {.function = cc_new_gang_function(kernel->module, gang_type(kernel->function)),
                    .width = width,
                    .crosses_rows = crosses_rows,
                    .frame_alignment = 1};
    cc_map copies = {0};
    cc_new_block(gang.function);
    for (unsigned i = 0; i < LLVMCountParams(kernel->function); i++)
        cc_map_put(&copies, LLVMGetParam(kernel->function, i),
                   LLVMGetParam(gang.function, CC_GANG_PARAMETER_COUNT + i));
    cc_expand_constants(kernel->function);
    place_local_variables(&gang, kernel->function, &copies);
    copy_body(kernel->function, gang.function, &copies);
    cc_map_clear(&copies);
    cc_place_private_arrays(&gang);
    cc_lower_ids(&gang, cc_sub_group_size(kernel));
    return gang;
}
