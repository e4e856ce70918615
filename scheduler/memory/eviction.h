/* Choosing what leaves a device that is full. */
#ifndef YK_EVICTION_H
#define YK_EVICTION_H

#include "scheduler/memory/buffer.h"

/* The replica that is least missed, among those that are not `wanted_by` this id; or NULL. */
yk_replica *yk_choose_victim(yk_space *space, uint64_t wanted_by);

#endif
