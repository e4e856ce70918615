/* Properties that follow from others. None that is set is replaced. A failure is left in the
 * target, for yk_target_status. */
#ifndef YK_DERIVE_H
#define YK_DERIVE_H

#include <yoke/yoke.h>

yoke_vendor yk_vendor_of(uint64_t vendor_id);

/* Those that need nothing but the description. */
void yk_derive(yoke_target *target);

/* Also those of a device that is in this node. */
void yk_derive_for_device(yoke_target *target, const char *pci_directory);

#endif
