/* The short way for a launch on a one-device queue.
 *
 * Most launches find their bytes on the device, and everything that they must follow already in the
 * compute lane. Such a launch needs no command of its own: it goes straight to the driver and joins
 * a batch, one issued command that stands for all such launches since the lane's last mark. They
 * finish together and fail together, as they would anyway. A launch whose buffers the batch already
 * uses changes no map at all. */
#ifndef YK_BATCH_H
#define YK_BATCH_H

#include "scheduler/command/launch.h"

/* Sets `*taken` if the launch went this way or was refused. Otherwise nothing has changed, except
 * that `choice` may be one that the tuner wants measured. Without the lock. */
yoke_status yk_batch_launch(yoke_queue *queue, yoke_kernel *kernel, const yoke_range *range,
                            const yoke_argument *arguments, size_t count, yk_group_choice *choice,
                            bool *taken);

#endif
