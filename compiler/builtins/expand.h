/* What the families of built-in functions share. Each call is replaced, where it stands, by
 * instructions and calls of primitives. */
#ifndef CC_EXPAND_H
#define CC_EXPAND_H

#include "compiler/builtins/builtins.h"

enum { CC_MOST_ARGUMENTS = 6, CC_MOST_LANES = 16 };

/* OpenCL's flags of barriers and fences. */
enum { CC_LOCAL_FENCE = 1, CC_GLOBAL_FENCE = 2, CC_BOTH_FENCES = 3 };

/* A call of a built-in function, or one lane of it. */
typedef struct cc_use {
    cc_value call;
    LLVMBuilderRef builder; /* It stands before the call. */
    yoke_math math;
    const char *name; /* As the source has it. */
    const char *rest; /* The part of the name that the table's * stands for. */
    int variant;      /* From the table. */
    /* Of the first parameter or, if that is a pointer, of what it points to. `element` is NULL if
     * that is no number or vector. */
    cc_type element;
    unsigned lanes;
    bool is_signed;
    cc_type result;
    cc_value arguments[CC_MOST_ARGUMENTS];
    unsigned count;
} cc_use;

typedef enum cc_form {
    CC_OF_INTEGERS = 1, /* The entry is only for such a first parameter. */
    CC_OF_REALS = 2,
    CC_OF_POINTER = 4,
    CC_BY_LANE = 8,  /* `expand` sees scalars. Scalar arguments go to every lane. */
    CC_AS_FLOAT = 16 /* With CC_BY_LANE: it also sees floats in the place of halves. */
} cc_form;

typedef struct cc_builtin {
    const char *name;         /* A final * stands for any text. */
    unsigned least_arguments; /* Overloads may have more. */
    unsigned form;
    /* Gives the call's value, or any value if it has none. Gives NULL, having built nothing, if
     * this is no built-in function after all. */
    cc_value (*expand)(const cc_use *use);
    int variant;
} cc_builtin;

/* Each ends with an entry that has no name. */
extern const cc_builtin cc_atomic_builtins[], cc_conversion_builtins[], cc_geometric_builtins[],
    cc_group_builtins[], cc_integer_builtins[], cc_memory_builtins[], cc_real_builtins[],
    cc_relational_builtins[], cc_work_item_builtins[];

/* Expands the calls in one function. */
void cc_expand_builtins(cc_value function, yoke_math math);
void cc_expand_printf(LLVMModuleRef module);
void cc_drop_unused_declarations(LLVMModuleRef module);

/* ---- Values ---- */

cc_type cc_element_type(cc_type type); /* A scalar's is its own. */
unsigned cc_lane_count(cc_type type);
cc_value cc_lane(LLVMBuilderRef builder, cc_value value, unsigned lane);
cc_value cc_from_lanes(LLVMBuilderRef builder, const cc_value *lanes, unsigned count);

/* A constant of the same type as `like`, which is a scalar. */
cc_value cc_integer_like(cc_value like, uint64_t value);
cc_value cc_real_like(cc_value like, double value);
cc_value cc_lowest(unsigned bits, bool is_signed);
cc_value cc_highest(unsigned bits, bool is_signed);

cc_value cc_as_integer(LLVMBuilderRef builder, cc_value value);
cc_value cc_resize(LLVMBuilderRef builder, cc_value integer, unsigned bits, bool is_signed);
/* A half becomes a float, and back if `type` is half. Any other value stays as it is. */
cc_value cc_widen_half(LLVMBuilderRef builder, cc_value value);
cc_value cc_narrow_half(LLVMBuilderRef builder, cc_value value, cc_type type);

cc_value cc_unary(LLVMBuilderRef builder, const char *intrinsic, cc_value x);
cc_value cc_smaller(LLVMBuilderRef builder, cc_value x, cc_value y, bool is_signed);
cc_value cc_larger(LLVMBuilderRef builder, cc_value x, cc_value y, bool is_signed);
cc_value cc_copy_sign(LLVMBuilderRef builder, cc_value magnitude, cc_value sign);
cc_value cc_is_infinite(LLVMBuilderRef builder, cc_value x);
/* x * y + z, which may be fused unless the math is strict. */
cc_value cc_multiply_add(const cc_use *use, cc_value x, cc_value y, cc_value z);

/* Calls yk_NAME_TYPE. */
cc_value cc_call_typed(LLVMBuilderRef builder, const char *name, bool is_signed, cc_type result,
                       const cc_value *arguments, unsigned count);
/* Calls a core primitive that takes nothing and gives a uint; one that takes a dimension; and one
 * that takes flags, which may be any value that a source gives for them. */
cc_value cc_ask(LLVMBuilderRef builder, cc_primitive primitive);
cc_value cc_ask_along(LLVMBuilderRef builder, cc_primitive primitive, unsigned dimension);
cc_value cc_synchronise(LLVMBuilderRef builder, cc_primitive primitive, cc_value flags);

/* As ulongs. */
cc_value cc_linear_local_id(LLVMBuilderRef builder);
cc_value cc_items_in_group(LLVMBuilderRef builder);

typedef enum cc_rounding { CC_TO_NEAREST, CC_TO_ZERO, CC_UPWARD, CC_DOWNWARD } cc_rounding;

/* Reads a whole suffix: "_rte", "_rtz", "_rtp" or "_rtn"; or "", which leaves `*rounding`. */
bool cc_read_rounding(const char *suffix, cc_rounding *rounding);
cc_value cc_round_to_real(LLVMBuilderRef builder, cc_value x, bool is_signed, cc_type type,
                          cc_rounding rounding);

/* ---- Control flow ---- */

/* Instructions that run only if a condition holds. */
typedef struct cc_branch {
    cc_block from;
    cc_value end;   /* The jump that ends them. */
    cc_value after; /* Where both ways meet. */
} cc_branch;

/* Opens a branch before an instruction, and leaves the builder inside it. */
cc_branch cc_open_branch(cc_value before, cc_value condition);
/* The value that is `taken` if the branch ran. Leaves the builder after the branch. */
cc_value cc_merge(const cc_branch *branch, cc_value taken, cc_value skipped);
/* Makes a loop of a branch of one block. Its variable is the phi that cc_open_variable gave, as
 * the branch's first instruction. Leaves the builder after the loop. */
cc_value cc_open_variable(const cc_branch *branch, cc_value first);
void cc_repeat_while(cc_branch *branch, cc_value condition, cc_value variable, cc_value next);

#endif
