/* How contests have ended, so that a step like an earlier one needs none. They are stored in the
 * cache for runs with frozen tuning. The scheduler's lock guards them, except where it says so. */
#ifndef YK_VERDICTS_H
#define YK_VERDICTS_H

#include "core/program/key.h"
#include "core/runtime.h"

typedef struct yk_verdicts yk_verdicts;

/* Without the lock. The second stores what is new, and takes NULL. */
yoke_status yk_verdicts_create(yoke_runtime *runtime, yk_verdicts **verdicts);
void yk_verdicts_destroy(yk_verdicts *verdicts);

/* Whether a contest of this run has ended for the key; if so, which rewrites it kept. */
bool yk_verdicts_find(const yk_verdicts *verdicts, yk_key key, unsigned *kept);
void yk_verdicts_add(yk_verdicts *verdicts, yk_key key, unsigned kept);

/* What an earlier run kept, or 0. Without the lock. */
unsigned yk_verdicts_read(const yk_verdicts *verdicts, yk_key key);

/* For tests, before anything is submitted: every step keeps these rewrites, unmeasured. */
void yk_verdicts_force(yk_verdicts *verdicts, unsigned kept);
bool yk_verdicts_are_forced(const yk_verdicts *verdicts);

#endif
