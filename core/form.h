/* A form of a kernel: what yoke-cc is to rewrite in it before making code. */
#ifndef YK_FORM_H
#define YK_FORM_H

#include <string.h>
#include <yoke/types.h>

/* Plain data without padding or pointers, since its bytes are hashed, compared and sent to yoke-cc.
 * All zeros is the kernel as it was written. */
typedef struct yk_form {
    uint64_t checks;
} yk_form;

static inline bool yk_form_is_plain(const yk_form *form) {
    return memcmp(form, &(yk_form){0}, sizeof *form) == 0;
}

#endif
