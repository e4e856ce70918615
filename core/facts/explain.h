/* Facts in words. */
#ifndef YK_EXPLAIN_H
#define YK_EXPLAIN_H

#include "core/compiler.h"

#include <stdio.h>

/* For yoke_kernel_explain. The signature may be without facts. */
yoke_status yk_explain(const yk_signature *signature, yoke_explanation **explanation);

/* Prints an access much as C would have it, such as "a[id0 + 1] if id0 < n". What is long is cut.
 */
void yk_print_access(FILE *out, const yk_signature *signature, const yk_kernel_access *access);

/* The parameter's name, or else "argument N" in `room`. */
const char *yk_parameter_name(const yk_signature *signature, size_t parameter, char room[32]);

#endif
