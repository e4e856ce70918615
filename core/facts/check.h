/* The library's side of checked and guarded forms (core/form.h).
 *
 * Such a form has two more parameters, after the kernel's own: a pointer to a yk_fault in device
 * memory that holds zeros, and a value made of one yk_allowance for each watched parameter. An
 * access that is not allowed is not performed. The first one fills the fault. */
#ifndef YK_CHECK_H
#define YK_CHECK_H

#include "core/compiler.h"
#include "core/form.h"

enum { YK_MAY_READ = 1, YK_MAY_WRITE = 2 };

/* What a kernel may touch through a pointer, in bytes from it. */
typedef struct yk_allowance {
    int64_t begin,
        end; /* The declared part, within the buffer. For local memory, 0 and its size. */
    /* If `stride` is not 0, an item whose id in `dimension` is i may touch only the bytes from
     * begin + (i - halo) * stride up to begin + (i + 1 + halo) * stride. */
    uint64_t stride;
    uint32_t halo;
    uint8_t dimension;
    uint8_t rights;
    uint16_t padding;
} yk_allowance;

typedef enum yk_fault_kind {
    YK_FAULT_NONE,
    YK_FAULT_READ,
    YK_FAULT_WRITE,
    YK_FAULT_BARRIER
} yk_fault_kind;

enum { YK_FAULT_FILE = 96, YK_IN_PRIVATE = 0, YK_IN_LOCAL = 1, YK_IN_CONSTANT = 2 };

#define YK_NO_PARAMETER UINT32_MAX

/* What an access went outside of. With neither a parameter nor a size, it is a null pointer. */
typedef struct yk_fault_object {
    uint32_t parameter;
    uint32_t space; /* The rest is for a variable of the kernel. */
    uint64_t size;
    char name[32];
} yk_fault_object;

typedef struct yk_fault {
    uint32_t kind; /* A yk_fault_kind. */
    uint32_t line;
    int64_t offset; /* For a barrier: 1 if this item reaches it, 0 if the group's first does. */
    uint64_t size;
    uint64_t item[3];
    yk_fault_object object;
    char file[YK_FAULT_FILE]; /* The end of its name. */
} yk_fault;

/* Makes a form guard a memory parameter. With `checks`, all memory and local parameters are
 * watched, and so are the kernel's own arrays and barriers. */
static inline void yk_form_guard(yk_form *form, size_t parameter) {
    form->guarded[parameter / 64] |= (uint64_t)1 << parameter % 64;
}

static inline bool yk_form_is_watchful(const yk_form *form) {
    uint64_t any = form->checks;
    for (size_t i = 0; i < YOKE_MAX_ARGUMENTS / 64; i++)
        any |= form->guarded[i];
    return any;
}

static inline bool yk_form_watches(const yk_form *form, const yk_signature *signature,
                                   size_t parameter) {
    const yk_parameter_kind kind = signature->parameters[parameter].kind;
    return form->checks ? kind == YK_PARAMETER_MEMORY || kind == YK_PARAMETER_LOCAL
                        : kind == YK_PARAMETER_MEMORY && parameter < YOKE_MAX_ARGUMENTS &&
                              form->guarded[parameter / 64] >> parameter % 64 & 1;
}

/* Keeps, of one allowance for each parameter of the plain kernel, those that the form takes, in
 * order. Returns the size of the value, which is that of one allowance if it takes none. `packed`
 * has room for one more than there are parameters. */
size_t yk_allowances_pack(const yk_form *form, const yk_signature *plain,
                          const yk_allowance *allowances, yk_allowance *packed);

/* Success if there was no fault. Otherwise fails with a message that gives the line, the item, the
 * argument, the index and the size. `allowances` and `sizes`, which are those of the buffers, have
 * one entry for each parameter of the plain kernel. The caller adds the kernel's name. */
yoke_status yk_fault_report(const yk_fault *fault, const yk_signature *plain,
                            const yk_allowance *allowances, const size_t *sizes);

#endif
