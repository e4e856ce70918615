/* Targets: the description of a device that need not be present. */
#ifndef YOKE_TARGET_H
#define YOKE_TARGET_H

#include <yoke/device.h>

YOKE_BEGIN_DECLARATIONS

YOKE_API void yoke_target_release(yoke_target *target);

YOKE_END_DECLARATIONS

#endif
