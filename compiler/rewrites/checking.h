/* What the parts of the checks share.
 *
 * An item that makes a fault notes it in two private variables, and goes to the kernel's end, where
 * it tells of it. So a checked access costs a comparison and a branch that is never taken. */
#ifndef CC_CHECKING_H
#define CC_CHECKING_H

#include "compiler/facts/origins.h"
#include "compiler/rewrites/check.h"
#include "core/facts/check.h"

/* A site says in 64 bits what went wrong where. It is never 0. These are the fields' lowest bits.
 */
enum {
    CC_SITE_KIND = 0,
    CC_SITE_FILE = 2,
    CC_SITE_OBJECT = 12,
    CC_SITE_LINE = 24,
    CC_SITE_SIZE = 48
};

typedef struct cc_checking {
    cc_kernel *kernel;
    const yk_form *form;
    const yk_signature *plain;
    cc_value fault, allowances; /* The new parameters. */
    cc_value site, offset;      /* The item's first fault. */
    cc_block start;             /* A new entry block. */
    cc_block leave;             /* Where every item goes to return. */
    bool together; /* No item may leave early. After a fault it goes on, without that access. */
    CC_LIST(const char *) files;
    CC_LIST(yk_fault_object) objects; /* The first is none. */
} cc_checking;

/* check_accesses.c */

void cc_check_accesses(cc_checking *checks);

/* check_barriers.c. The builder stands at the end of a block that all items reach to return. */

void cc_check_barriers(cc_checking *checks, const cc_values *barriers, LLVMBuilderRef builder);

/* check_report.c */

/* Without an object and a size. */
uint64_t cc_site_of(cc_checking *checks, cc_value instruction, yk_fault_kind kind);

/* The bits of a site that name a variable or a parameter. */
uint64_t cc_site_object(cc_checking *checks, const cc_origin *origin);

/* Fills the fault, if `site` is not 0 and no other item has. All sites must be made by now. The
 * builder stands at the end of a block, before and after. */
void cc_report(const cc_checking *checks, LLVMBuilderRef builder, cc_value site, cc_value offset);

static inline cc_block cc_new_block(const cc_checking *checks) {
    return LLVMAppendBasicBlockInContext(cc_context(), checks->kernel->function, "");
}

static inline cc_value cc_read_word(LLVMBuilderRef builder, cc_value pointer) {
    return LLVMBuildLoad2(builder, cc_integer_type(64), pointer, "");
}

static inline cc_value cc_bytes_after(LLVMBuilderRef builder, cc_value pointer, cc_value offset) {
    return LLVMBuildInBoundsGEP2(builder, cc_integer_type(8), pointer, &offset, 1, "");
}

#endif
