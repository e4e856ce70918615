/* Forms of a kernel (core/form.h), and joined kernels (core/forms/joint.h). */
#ifndef CC_FORMS_H
#define CC_FORMS_H

#include "compiler/kernel.h"
#include "core/forms/joint.h"

/* Rewrites the kernel as its `form` says. Every kernel passes through it once, plain ones too. */
void cc_apply_form(cc_kernel *kernel);

/* For yoke-cc's --form. */
yk_form cc_form_from_words(const char *words, const yk_signature *signature);

/* Readies a part that has just been added to the module, before the next is. */
void cc_prepare_part(cc_kernel *part, const yk_joint *joint);

/* The parts are in one module, and end here. */
cc_kernel cc_join(cc_kernel *parts, size_t count, const yk_joint *joint, const char *name);

#endif
