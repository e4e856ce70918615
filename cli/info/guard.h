/* Running a job that loads drivers, so that a driver that crashes or hangs costs only its own
 * devices: the job runs in a child, and runs again without the backend at fault. */
#ifndef CLI_GUARD_H
#define CLI_GUARD_H

#include "cli/cli.h"
#include "core/backend.h"

typedef struct cli_guard cli_guard;

/* The job prints nothing until it has called its last driver. */
cli_exit cli_run_guarded(cli_exit (*job)(cli_guard *guard, const cli_call *call),
                         const cli_call *call, uint64_t timeout_seconds);

/* Switches off the backends that failed before, and watches the others as they are listed. */
void cli_guard_attach(cli_guard *guard, yoke_runtime *runtime);

/* Brackets another call into a driver: with the backend before it, and with NULL after it. */
void cli_guard_watch(cli_guard *guard, const yk_backend *backend);

/* Ends the job's output. Its result stands even if a driver then fails as it shuts down. */
cli_exit cli_guard_finish(cli_guard *guard, cli_exit result);

#endif
