/* Conveniences over LLVM's C API, the same for LLVM 16 to 22. */
#ifndef CC_IR_H
#define CC_IR_H

#include "compiler/base/base.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

typedef LLVMValueRef cc_value;
typedef LLVMTypeRef cc_type;
typedef LLVMBasicBlockRef cc_block;
typedef CC_LIST(cc_value) cc_values;
typedef CC_LIST(cc_block) cc_blocks;

/* Address spaces, numbered as in SPIR. Every pointer has 64 bits. */
typedef enum cc_space { CC_PRIVATE, CC_GLOBAL, CC_CONSTANT, CC_LOCAL, CC_GENERIC } cc_space;

/* OpenCL's layout of data, in which every module is kept. */
#define CC_TRIPLE "spir64"
#define CC_LAYOUT                                                                                  \
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"

/* The body of each loop may erase the present item, and no other. */
#define CC_EACH(type, item, first, next)                                                           \
    for (type item = (first), item##_next = (item) ? next(item) : NULL; item;                      \
         (item) = item##_next, item##_next = (item) ? next(item) : NULL)
#define CC_EACH_FUNCTION(item, module)                                                             \
    CC_EACH(cc_value, item, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define CC_EACH_GLOBAL(item, module)                                                               \
    CC_EACH(cc_value, item, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define CC_EACH_BLOCK(item, function)                                                              \
    CC_EACH(cc_block, item, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define CC_EACH_INSTRUCTION(item, block)                                                           \
    CC_EACH(cc_value, item, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)

/* ---- Types and constants ---- */

LLVMContextRef cc_context(void);
cc_type cc_integer_type(unsigned bits);
cc_type cc_real_type(unsigned bits); /* 16, 32 or 64. */
cc_type cc_pointer_type(cc_space space);
cc_type cc_void_type(void);
cc_value cc_integer(unsigned bits, uint64_t value);
/* The low (0) or high (1) word of a constant integer of 128 bits. */
uint64_t cc_word_of(cc_value constant, unsigned word);

LLVMTypeKind cc_kind(cc_value value);
bool cc_is_real(cc_type type);
cc_space cc_space_of(cc_value pointer);
unsigned cc_bits(cc_type type);
uint64_t cc_size(cc_type type);        /* With padding, as sizeof. */
uint64_t cc_stored_size(cc_type type); /* The bytes that a load or a store touches. */
unsigned cc_alignment(cc_type type);
uint64_t cc_member_offset(cc_type structure, unsigned member);

/* ---- Reading ---- */

const char *cc_name(cc_value value);
/* 0 for what is no instruction. */
LLVMOpcode cc_opcode(cc_value value);
/* The name of the function that a call calls; "" for anything else, and for inline assembly. */
const char *cc_callee(cc_value instruction);
/* Whether an instruction has a flag, as the IR spells it: "nsw", "nuw", "exact", "inbounds". */
bool cc_has_flag(cc_value instruction, const char *flag);
/* The type of a struct that a parameter takes by value, as a private pointer; else NULL. */
cc_type cc_by_value_type(cc_value function, unsigned parameter);
/* The alignment that a call states of a pointer argument, as llvm.memcpy's do; at least 1. */
unsigned cc_argument_alignment(cc_value call, unsigned argument);
/* Whether it is a memcpy, memmove or memset of something volatile, such as a struct. */
bool cc_is_volatile_copy(cc_value instruction);
/* All of a function's instructions, in the order of its blocks. */
cc_values cc_instructions(cc_value function);
/* The global variables that a function uses, directly or through constants, each after those that
 * its initial value names. */
cc_values cc_globals_of(cc_value function);
/* The constant for which a switch goes to this successor, which is not the first. */
cc_value cc_case_value(cc_value branch, unsigned successor);
/* "file:line" in the user's source, or NULL if the instruction has none. */
const char *cc_place(cc_value instruction);

/* A getelementptr as its first operand + offset + the sum of each index (signed) * its stride. */
typedef struct cc_term {
    cc_value index;
    int64_t stride;
} cc_term;

typedef struct cc_address {
    int64_t offset;
    CC_LIST(cc_term) terms;
} cc_address;

cc_address cc_address_of(cc_value element_pointer);

/* ---- Changing ---- */

/* The one builder, placed before the instruction and given its line; or at the end of a block. */
LLVMBuilderRef cc_before(cc_value instruction);
LLVMBuilderRef cc_at_end(cc_block block);

/* Calls a function of the module in which the builder stands, declaring it if need be. A new
 * declaration gets the attributes of a primitive (primitive.h) of that name. */
cc_value cc_call(LLVMBuilderRef builder, const char *name, cc_type result,
                 const cc_value *arguments, unsigned count);
/* Calls an intrinsic that is overloaded on the type of its first argument, such as "llvm.fma". */
cc_value cc_call_intrinsic(LLVMBuilderRef builder, const char *name, const cc_value *arguments,
                           unsigned count);

/* Builds, before an arithmetic instruction, comparison, cast, select or freeze, the same operation
 * on other operands. `type` is that of a cast's result. No flag is kept. */
cc_value cc_build_like(cc_value instruction, const cc_value *operands, cc_type type);

/* Gives the instruction's uses to another value, and erases it. */
void cc_replace(cc_value instruction, cc_value with);

/* Moves all that precedes the instruction in its block to a new block, which takes the old one's
 * predecessors and ends with a branch to it. Returns the new block. */
cc_block cc_split_before(cc_value instruction);

/* `index` is LLVMAttributeFunctionIndex, or a parameter's position plus one. */
void cc_add_attribute(cc_value function, LLVMAttributeIndex index, const char *name,
                      uint64_t value);
void cc_remove_attribute(cc_value function, LLVMAttributeIndex index, const char *name);

/* ---- Modules ---- */

/* Runs a pipeline in the syntax of `opt -passes`. `machine` may be NULL. */
void cc_run_passes(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef machine);

/* Fails if the module is not valid IR, which is a fault of the named step of ours. */
void cc_verify(LLVMModuleRef module, const char *step);

/* Reads bitcode lazily, so that it costs only what cc_link_needed takes. The bytes must stay. */
LLVMModuleRef cc_open_bitcode(const void *bytes, size_t size);

/* Defines those of the module's declarations that the library defines, and consumes the library. */
void cc_link_needed(LLVMModuleRef module, LLVMModuleRef library);

#endif
