/* OpenCL's built-in functions, in terms of primitives. */
#ifndef CC_BUILTINS_H
#define CC_BUILTINS_H

#include "compiler/kernel.h"

/* Takes a module as Clang left it, but with C's calling convention throughout. Replaces or defines
 * every built-in function that it calls. A function that is none of them stays a declaration. */
void cc_define_builtins(LLVMModuleRef module, yoke_math math);

/* Whether a module from Clang defines an overload that has the name of a built-in function. */
bool cc_overloads_builtin(LLVMModuleRef module);

/* Gives the portable definition to each primitive that is not a core one (primitives.h), unless the
 * dialect provides it, and leaves the kernel in normal form. `provides` is also asked about
 * "llvm.fma", and says whether that is both exact and fast. */
void cc_define_primitives(cc_kernel *kernel,
                          bool (*provides)(const cc_kernel *kernel, const char *name));

/* A rare path, such as that for the sine of a huge number, is the pure primitive
 * `T yk_rare_NAME_T(i1 needed, T usual, T x...)`, which gives `usual` unless it is needed. Its
 * portable definition has branches, which would be costly in vector code. So a dialect that makes
 * vectors provides every yk_rare_ name, and calls yk_rare_NAME_T.vN for N lanes. This then turns
 * each call into one test of all lanes, and calls that are made only if a lane needs them. */
void cc_define_rare_paths(LLVMModuleRef module);

#endif
