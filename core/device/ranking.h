/* What "best" means. */
#ifndef YK_RANKING_H
#define YK_RANKING_H

#include "core/device/device.h"

/* A total order, negative if `a` is the better. */
int yk_device_compare(const yoke_device *a, const yoke_device *b);

/* Whether they are alike enough for the ranks of a job to get one each. */
bool yk_device_same_kind(const yoke_device *a, const yoke_device *b);

/* Whether no device of a backend that is not native could be better. */
bool yk_device_unrivalled(const yoke_device *device);

#endif
