/* The library's side of checked and guarded forms (core/form.h).
 *
 * Such a form has two more parameters, after the kernel's own: a pointer to a yk_fault in device
 * memory that holds zeros, and a value made of one yk_allowance for each watched parameter. An
 * access that is not allowed is not performed, and reads zeros. The first one fills the fault. */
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

enum { YK_FAULT_TEXT = 96 };

typedef struct yk_fault {
    uint32_t kind;      /* A yk_fault_kind. */
    uint32_t parameter; /* UINT32_MAX for a variable of the kernel. */
    int64_t offset;     /* For a barrier, the items that reached it. */
    uint64_t size;      /* For a barrier, the items of the group. */
    uint64_t variable_size;
    uint64_t item[3];
    char place[YK_FAULT_TEXT];    /* The end of "file:line". */
    char variable[YK_FAULT_TEXT]; /* Its name. */
} yk_fault;

/* Makes a form guard a memory parameter. With `checks`, all memory and local parameters are
 * watched, and so are the kernel's own arrays and barriers. */
static inline void yk_form_guard(yk_form *form, size_t parameter) {
    form->guarded[parameter / 64] |= (uint64_t)1 << parameter % 64;
}

static inline bool yk_form_watches(const yk_form *form, const yk_signature *signature,
                                   size_t parameter) {
    const yk_parameter_kind kind = signature->parameters[parameter].kind;
    return form->checks ? kind == YK_PARAMETER_MEMORY || kind == YK_PARAMETER_LOCAL
                        : form->guarded[parameter / 64] >> parameter % 64 & 1;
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
