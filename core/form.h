/* A form of a kernel: what yoke-cc is to rewrite in it before making code. */
#ifndef YK_FORM_H
#define YK_FORM_H

#include <string.h>
#include <yoke/argument.h>

/* Plain data without padding or pointers, since its bytes are hashed, compared and sent to yoke-cc.
 * All zeros is the kernel as it was written. */
typedef struct yk_form {
    /* See core/facts/check.h. */
    uint64_t checks;
    uint64_t guarded[YOKE_MAX_ARGUMENTS / 64]; /* A bit for each parameter. */
} yk_form;

static inline bool yk_form_is_plain(const yk_form *form) {
    return memcmp(form, &(yk_form){0}, sizeof *form) == 0;
}

#endif
