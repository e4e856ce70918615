/* How a backend describes the devices that it finds. */
#ifndef YK_ENUMERATION_H
#define YK_ENUMERATION_H

#include "core/backend.h"
#include "core/device/target.h"

/* Adds a device, whose ordinal is the number added before it, and gives its empty description to
 * fill. On success `device` belongs to the runtime, which hands it to `open` and `forget`. */
yoke_status yk_enumeration_add(yk_enumeration *found, void *device, yoke_target **description);

#endif
