/* Small pieces of IR that several of the host's steps build. */
#ifndef CC_HOST_BUILD_H
#define CC_HOST_BUILD_H

#include "compiler/ir/ir.h"

cc_block cc_new_block(cc_value function);

/* An alloca at the start of the function, for mem2reg to turn into values. The builder stays. */
cc_value cc_new_variable(cc_value function, cc_type type);
cc_value cc_read_variable(LLVMBuilderRef builder, cc_value variable);

cc_value cc_byte_offset(LLVMBuilderRef builder, cc_value pointer, cc_value bytes);
cc_value cc_load(LLVMBuilderRef builder, cc_type type, cc_value pointer, unsigned alignment);
cc_value cc_store(LLVMBuilderRef builder, cc_value value, cc_value pointer, unsigned alignment);

/* The pointer of a load, a store or an atomic operation; else NULL. */
cc_value cc_accessed_pointer(cc_value instruction);
/* What a load gives or a store takes. */
cc_type cc_accessed_type(cc_value access);
bool cc_is_atomic(cc_value instruction);
/* Or remainder, of integers. */
bool cc_is_division(cc_value instruction);

/* One of 64 bits by a variable. It takes long, and as long again for each lane. */
bool cc_is_long_division(cc_value instruction);

/* A value's users, each once for each use. */
cc_values cc_users(cc_value value);

/* The same operation on other operands, which may be vectors if `type` is one, and without flags
 * such as nsw. NULL unless it is arithmetic, a cast, a comparison, select, freeze, getelementptr
 * or an intrinsic that works on each lane by itself. */
cc_value cc_rebuild(LLVMBuilderRef builder, cc_value instruction, cc_type type, cc_value *operands);

/* The operands of an instruction, without the function that a call calls. */
unsigned cc_input_count(cc_value instruction);

/* Inserts a copy of the instruction that has other inputs. */
cc_value cc_insert_copy(LLVMBuilderRef builder, cc_value instruction, const cc_value *inputs);

static inline uint64_t cc_round_up(uint64_t size, uint64_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

#endif
