/* YOKE_TRACE: every command as an event of the Trace Event format, which Perfetto opens. Events are
 * written as commands finish, so the trace takes no memory. */
#ifndef YK_TRACE_H
#define YK_TRACE_H

#include "scheduler/scheduler.h"

/* Without the lock, and only if the options name a file. */
yoke_status yk_trace_open(yk_scheduler *scheduler, int rank);
yoke_status yk_trace_close(yk_scheduler *scheduler);

/* The rest are called only if there is a trace. A note that finds no memory is left out. */
void yk_trace_dependency(yk_command *command, uint64_t predecessor);
void yk_trace_bytes(yk_command *command, size_t bytes);
void yk_trace_group(yk_command *command, const yk_group_choice *choice);
void yk_trace_reason(yk_command *command, const char *why_there);

/* Writes a command that has finished, and frees its notes. */
void yk_trace_command(yk_command *command);

#endif
