/* Private arrays, which live in the gang's frame and never on a thread's stack.
 *
 * Where it can, an array is interleaved: element i of all lanes is one vector. Otherwise each lane
 * has the whole array to itself, and accesses are gathers. */
#include "backends/host/entry.h"
#include "compiler/host/gang.h"

typedef struct array_uses {
    cc_values addresses; /* Each after the one that it starts from. */
    cc_values blocks;    /* memset and memcpy. */
    uint64_t element;    /* The size of every load and store. */
    uint64_t multiples;  /* All offsets, strides and lengths, or-ed together. */
    bool irregular;
} array_uses;

static void note_address(cc_value address, array_uses *uses) {
    const cc_address parts = cc_address_of(address);
    uses->multiples |= (uint64_t)parts.offset;
    for (size_t i = 0; i < parts.terms.count; i++)
        uses->multiples |= (uint64_t)parts.terms.items[i].stride;
    CC_PUSH(uses->addresses, address);
}

static bool is_fixed_block(cc_value call) {
    return (cc_starts(cc_callee(call), "llvm.memset.") ||
            cc_starts(cc_callee(call), "llvm.memcpy.")) &&
           LLVMIsAConstantInt(LLVMGetOperand(call, 2));
}

static void note_block(cc_value call, array_uses *uses) {
    uses->multiples |= LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2));
    for (size_t i = 0; i < uses->blocks.count; i++) {
        if (uses->blocks.items[i] == call)
            return;
    }
    CC_PUSH(uses->blocks, call);
}

static void find_uses(cc_value pointer, array_uses *uses) {
    const cc_values users = cc_users(pointer);
    for (size_t i = 0; i < users.count; i++) {
        cc_value user = users.items[i];
        const LLVMOpcode opcode = cc_opcode(user);
        if (opcode == LLVMGetElementPtr) {
            note_address(user, uses);
            find_uses(user, uses);
        } else if (opcode == LLVMLoad ||
                   (opcode == LLVMStore && LLVMGetOperand(user, 0) != pointer)) {
            const uint64_t size = cc_stored_size(cc_accessed_type(user));
            uses->irregular |= (uses->element && uses->element != size) || (size & (size - 1));
            uses->element = size;
        } else if (is_fixed_block(user)) {
            note_block(user, uses);
        } else {
            uses->irregular = true;
        }
    }
}

static void expand_block(cc_value call, uint64_t element) {
    cc_type type = cc_integer_type((unsigned)element * 8);
    cc_value length = cc_integer(64, LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2)) / element);
    cc_block after = LLVMGetInstructionParent(call);
    cc_block before = cc_split_before(call);
    cc_block loop = LLVMInsertBasicBlockInContext(cc_context(), after, "");
    LLVMSetSuccessor(LLVMGetBasicBlockTerminator(before), 0, loop);
    LLVMBuilderRef builder = cc_before(call);
    LLVMPositionBuilderAtEnd(builder, loop);
    cc_value index = LLVMBuildPhi(builder, cc_integer_type(64), "");
    cc_value value = LLVMGetOperand(call, 1);
    if (cc_kind(value) == LLVMPointerTypeKind)
        value = cc_load(builder, type, LLVMBuildGEP2(builder, type, value, &index, 1, ""), 1);
    else
        value = LLVMBuildMul(builder, LLVMBuildZExt(builder, value, type, ""),
                             LLVMConstInt(type, UINT64_MAX / 255 >> (64 - 8 * element), false), "");
    cc_store(builder, value, LLVMBuildGEP2(builder, type, LLVMGetOperand(call, 0), &index, 1, ""),
             1);
    cc_value next = LLVMBuildAdd(builder, index, cc_integer(64, 1), "");
    LLVMAddIncoming(index, (cc_value[]){cc_integer(64, 0), next}, (cc_block[]){before, loop}, 2);
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, next, length, ""), loop, after);
    LLVMInstructionEraseFromParent(call);
}

static void spread_address(cc_value address, unsigned width) {
    const cc_address parts = cc_address_of(address);
    LLVMBuilderRef builder = cc_before(address);
    cc_value spread = cc_byte_offset(builder, LLVMGetOperand(address, 0),
                                     cc_integer(64, (uint64_t)parts.offset * width));
    for (size_t i = 0; i < parts.terms.count; i++) {
        cc_term term = parts.terms.items[i];
        cc_type step = LLVMArrayType(cc_integer_type(8), (unsigned)term.stride * width);
        spread = LLVMBuildGEP2(builder, step, spread, &term.index, 1, "");
    }
    cc_replace(address, spread);
}

/* Returns the distance between lanes, or 0 if the array cannot be interleaved. */
static uint64_t interleave(cc_value array, unsigned width) {
    array_uses uses = {0};
    find_uses(array, &uses);
    if (uses.irregular || !uses.element || uses.element > 8 || uses.multiples % uses.element)
        return 0;
    for (size_t i = 0; i < uses.blocks.count; i++)
        expand_block(uses.blocks.items[i], uses.element);
    array_uses expanded = {0};
    find_uses(array, &expanded);
    for (size_t i = 0; i < expanded.addresses.count; i++)
        spread_address(expanded.addresses.items[i], width);
    return uses.element;
}

static void place_array(cc_gang *gang, cc_value array) {
    const uint64_t alignment = YK_MIN(LLVMGetAlignment(array), (unsigned)YK_HOST_MEMORY_ALIGNMENT);
    const uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(array, 0));
    const uint64_t size = cc_round_up(cc_size(LLVMGetAllocatedType(array)) * count, alignment);
    gang->private_bytes += size;
    if (gang->private_bytes > YK_HOST_MAX_PRIVATE_BYTES)
        cc_fail(YOKE_ERROR_UNSUPPORTED,
                "a work-item's private arrays take more than the host's limit of %d MiB",
                YK_HOST_MAX_PRIVATE_BYTES >> 20);
    const uint64_t element = gang->width > 1 ? interleave(array, gang->width) : 0;
    const uint64_t offset =
        cc_gang_reserve(gang, cc_round_up(size, YK_MAX(element, 1U)) * gang->width,
                        YK_MAX(alignment, YK_MIN(element * gang->width, 64U)));
    LLVMBuilderRef builder = cc_before(array);
    cc_value lane = cc_lanes_from(builder, gang, cc_integer(64, 0));
    cc_value start =
        cc_byte_offset(builder, cc_gang_value(gang, CC_GANG_FRAME), cc_integer(64, offset));
    cc_value apart = LLVMBuildMul(builder, lane, cc_integer(64, element ? element : size), "");
    cc_replace(array, cc_byte_offset(builder, start, apart));
}

void cc_place_private_arrays(cc_gang *gang) {
    const cc_values all = cc_instructions(gang->function);
    cc_values arrays = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (cc_opcode(all.items[i]) == LLVMAlloca)
            CC_PUSH(arrays, all.items[i]);
    }
    for (size_t i = 0; i < arrays.count; i++)
        place_array(gang, arrays.items[i]);
}
