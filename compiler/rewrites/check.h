/* Checked and guarded forms (core/facts/check.h). */
#ifndef CC_CHECK_H
#define CC_CHECK_H

#include "compiler/kernel.h"
#include "core/form.h"

/* Does nothing unless the form checks or guards. It refuses to guard a pointer that escapes. */
void cc_add_checks(cc_kernel *kernel, const yk_form *form);

#endif
