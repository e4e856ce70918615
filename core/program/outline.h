/* OpenCL C is built in two steps. Its outline has every kernel's signature, facts and IR. A
 * kernel's code is made from that on first use, so that a program pays only for the kernels that it
 * runs. */
#ifndef YK_OUTLINE_H
#define YK_OUTLINE_H

#include "core/program/internal.h"

/* Fills and stores a new product. The caller holds the program's lock. */
yoke_status yk_outline_make(const yk_order *order, const yk_build *build, yk_product *outline);

/* The code of the outline's kernel at `index`. If the dialect refuses the kernel, that is code with
 * a refusal. A failure that is kept also gives its product. The caller holds no lock. */
yoke_status yk_outline_code(yk_order *order, yk_product *outline, size_t index, const yk_form *form,
                            yk_product **code);

/* NULL if it has not been built. The caller holds the program's lock. */
const yk_product *yk_outline_plain_code(const yk_product *outline, size_t index);

/* Gets the plain code of every kernel, on several threads. `*failed` may be set, as above. */
yoke_status yk_outline_complete(const yk_order *order, yk_product *outline, yk_product **failed);

/* Whether the failure to make code says that the outline is of another LLVM. It is then marked, so
 * that obtaining the product again builds a new one. */
bool yk_outline_is_stale(yoke_program *program, yk_product *outline, yoke_status status);

#endif
