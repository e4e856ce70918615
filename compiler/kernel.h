/* A kernel in normal form, which is what facts, rewrites and dialects work on.
 *
 * - It is one function, which returns void. It calls only primitives (ir/primitive.h) and, for
 * CUDA, inline assembly. Its instructions carry the user's lines.
 * - A parameter is a scalar, a vector, a pointer, or a struct by value (cc_by_value_type).
 * - Values are i1, i8, i16, i32, i64, half, float, double and pointers. Vectors remain only to make
 *   accesses wide: a load or a parameter whose lanes extractelement takes, and a chain of
 *   insertelement that is stored, all with constant indices. Structs remain only as the results
 *   of cmpxchg and of inline assembly, which extractvalue takes apart.
 * - A half is only loaded, stored, chosen (phi, select), bitcast, extended to a float, and
 *   truncated from one. An i1 is never loaded or stored, and meets only and, or, xor, icmp eq and
 *   ne, phi, select, br, zext, sext and trunc. Any scalar may be frozen.
 * - Operands are instructions, parameters, global variables, numbers, null, undef and poison. There
 *   are no constant expressions, except in the initial values of constant variables.
 * - Private arrays are allocas in the entry block. Local variables are globals in CC_LOCAL. A
 *   pointer is generic only where its space depends on the run, or on what memory holds.
 * - Atomics are LLVM's own: load, store, cmpxchg, and atomicrmw of xchg, add, sub, and, or, xor,
 *   min, max, umin, umax and fadd. They hold for the whole device. There is no fence instruction.
 * - Contraction has been decided: only llvm.fmuladd may be fused. There is no frem.
 * - The control flow is any, with br, switch, ret and unreachable. Loops keep their llvm.loop
 * hints.
 */
#ifndef CC_KERNEL_H
#define CC_KERNEL_H

#include "compiler/ir/primitive.h"
#include "core/compiler.h"
#include "core/form.h"

typedef struct cc_kernel {
    LLVMModuleRef module; /* While code is made, no other kernel is in it. */
    cc_value function;    /* Its name is "kernel." and the user's. */
    /* A rewrite that changes the parameters changes these too. required_sub_group_size is set only
     * if the source or the options ask for one. */
    yk_signature signature;
    const yk_hardware *machine;
    yoke_math math;
    yk_form form; /* Dialects may heed `unguarded`, and CUDA's must heed `starts_early`. */
} cc_kernel;

/* Inlines every function of the module that a kernel calls, simplifies, and brings each kernel to
 * normal form. Call it again after a change that leaves that form. */
void cc_normalise(LLVMModuleRef module);

/* Kernels are the functions that are defined and have external linkage. */
static inline bool cc_is_kernel(cc_value function) {
    return !LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage;
}

/* The dialects. Each may change the kernel at will, sets the signature's symbol and convention,
 * and gives the bytes of an image. Text ends with a NUL that the size does not count. */
typedef struct cc_code {
    void *bytes;
    size_t size;
} cc_code;

#endif
