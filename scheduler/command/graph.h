/* Replaying a run of recorded launches as one command, through a driver's graph. */
#ifndef YK_GRAPH_H
#define YK_GRAPH_H

#include "scheduler/command/recording.h"

typedef struct yk_run yk_run;

/* Finds the runs of a finished recording. Without memory for one, it is replayed step by step. */
void yk_runs_find(yoke_recording *recording);

/* The step has changed. */
void yk_runs_touch(yoke_recording *recording, size_t step);

/* Sets `*submitted` to the run's length, or to 0 if this time its steps must go one by one. Called
 * with the recording's lock and without the scheduler's. */
yoke_status yk_run_submit(yk_run *run, const yoke_command_options *options, size_t *submitted);

void yk_run_release(yk_run *run);

#endif
