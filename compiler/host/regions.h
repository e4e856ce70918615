/* Barriers. A region is all that a gang may run from the kernel's start, or from a barrier, until
 * it meets a barrier or returns. */
#ifndef CC_HOST_REGIONS_H
#define CC_HOST_REGIONS_H

#include "compiler/host/gang.h"

/* The flags of a barrier that only lets the other gangs have their turn. Its region is numbered
 * above the true barriers', so that no gang passes one of those while another is at a turn. */
enum { CC_TURN = 1 << 16 };

/* Makes the function run the region that CC_GANG_REGION names, and return the number of the next.
 * The kernel starts with region 0, and 0 as a result means that the gang has finished.
 * The function is as cc_route_of wants it. */
void cc_cut_at_barriers(cc_gang *gang);

/* Turns fences into LLVM's, and atomics on memory that only this thread sees into plain code. */
void cc_lower_ordering(const cc_gang *gang);

#endif
