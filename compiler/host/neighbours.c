#include "compiler/host/neighbours.h"

#include "compiler/host/build.h"

static bool has_variable_index(cc_value instruction) {
    return cc_opcode(instruction) == LLVMGetElementPtr && cc_address_of(instruction).terms.count;
}

static void count_in_bytes(cc_value element_pointer) {
    const cc_address address = cc_address_of(element_pointer);
    LLVMBuilderRef builder = cc_before(element_pointer);
    cc_value pointer = LLVMGetOperand(element_pointer, 0);
    for (size_t i = 0; i < address.terms.count; i++) {
        const cc_term term = address.terms.items[i];
        cc_value index = LLVMBuildSExt(builder, term.index, cc_integer_type(64), "");
        cc_value bytes = LLVMBuildMul(builder, index, cc_integer(64, (uint64_t)term.stride), "");
        pointer = cc_byte_offset(builder, pointer, bytes);
    }
    cc_replace(element_pointer,
               cc_byte_offset(builder, pointer, cc_integer(64, (uint64_t)address.offset)));
}

/* LLVM's load-store vectoriser compares the indices into one base without looking at the types that
 * they count, and so takes ((short *)p)[i] for a neighbour of ((int *)p)[i]. Where a base is
 * indexed as several types, the indices are therefore turned into bytes. */
static void separate_types(cc_value function) {
    const cc_values all = cc_instructions(function);
    cc_map types = {0};
    cc_map mixed = {0};
    cc_values doubtful = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!has_variable_index(all.items[i]))
            continue;
        cc_value base = LLVMGetOperand(all.items[i], 0);
        cc_type type = LLVMGetGEPSourceElementType(all.items[i]);
        if (cc_map_get(&types, base) && cc_map_get(&types, base) != type)
            cc_map_put(&mixed, base, base);
        cc_map_put(&types, base, type);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (has_variable_index(all.items[i]) && cc_map_get(&mixed, LLVMGetOperand(all.items[i], 0)))
            CC_PUSH(doubtful, all.items[i]);
    }
    for (size_t i = 0; i < doubtful.count; i++)
        count_in_bytes(doubtful.items[i]);
}

void cc_join_neighbours(LLVMModuleRef module, const cc_cpu *cpu) {
    cc_run_passes(module, "function(early-cse)", cpu->machine);
    CC_EACH_FUNCTION (function, module) {
        separate_types(function);
    }
    cc_run_passes(module, "function(load-store-vectorizer,loop-simplify,lcssa)", cpu->machine);
}
