/* Giving the application back its own memory, with the newest bytes. A failure to do so is reported
 * by yoke_close. Everything here may drop the lock. */
#ifndef YK_WRAPPED_H
#define YK_WRAPPED_H

#include "scheduler/memory/buffer.h"

/* For a wrapping buffer whose handle the application is about to drop. Waits, unless what it would
 * wait for may be waiting for the caller. */
void yk_wrapped_give_back(yoke_buffer *buffer);

/* The wait that that left out, once a hold is released. The caller has a handle of the root. */
void yk_wrapped_await_idle(const yoke_buffer *root);

/* Submits the write-backs of all that the application still has. */
void yk_wrapped_bring_all_home(yk_scheduler *scheduler);

#endif
