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
 * portable definition has loops, which would keep a caller's loop from being vectorised. So a
 * dialect that runs LLVM's vectoriser provides every yk_rare_ name, and calls the first of these
 * before the vectoriser and the second after it. The form of N lanes is named yk_rare_NAME_T.vN. */
void cc_offer_rare_paths(LLVMModuleRef module);
void cc_define_rare_paths(LLVMModuleRef module);

#endif
