/* A lane is a backend's stream, with the commands that wait to enter it and those that are in it.
 * Commands are numbered by ticket as they enter, and a mark stands for every ticket up to its own.
 * Marks are added when someone needs to know, and now and then so that slots retire. */
#ifndef YK_LANE_H
#define YK_LANE_H

#include "scheduler/command/command.h"

typedef struct yk_lane_mark {
    STAILQ_ENTRY(yk_lane_mark) link;
    yk_mark *mark;
    uint64_t ticket;
    unsigned references; /* The lane's, and one for each thread that uses it without the lock. */
} yk_lane_mark;

struct yk_lane {
    yk_worker *worker;
    yk_stream *stream; /* NULL once a lost device's lane has closed. */
    yk_lane_role role;
    bool foreign; /* The application's own stream. */
    bool busy;    /* A thread is its issuer. */
    bool wanted;  /* It is in the scheduler's list. */
    bool mark_wanted;
    bool unflushed;
    uint64_t issued, marked, completed, polled_at; /* Tickets. */
    yk_commands issuable, in_flight;
    STAILQ_HEAD(, yk_lane_mark) marks, free_marks;
    size_t live_marks;
    yk_edge *mark_waiters;
    yk_lane_mark *last_timed; /* While tracing: ties the device's clock to the runtime's. */
    uint64_t last_timed_ns;
    unsigned number; /* Among all lanes. */
    yk_lane *next;
    STAILQ_ENTRY(yk_lane) wanted_link;
};

/* These three are called without the lock. */
yoke_status yk_lane_open(yk_lane *lane, yk_worker *worker, yk_lane_role role, void *native);
void yk_lane_close(yk_lane *lane);
void yk_lanes_destroy(yk_scheduler *scheduler);

/* Adds an open lane to the scheduler, which closes it, and frees it if it is foreign. */
void yk_lane_enlist(yk_lane *lane);

/* The command has no blockers left. */
void yk_lane_add(yk_command *command);

/* Makes `command` follow an issued command of the same device. */
void yk_lane_follow(yk_command *command, yk_command *predecessor);

/* Someone needs to learn promptly that the command has finished. */
void yk_lane_watch(yk_command *command);

/* Asks for a mark after everything that is in the lane. */
void yk_lane_flush(yk_lane *lane);

/* Has yk_advance drive the lane. */
void yk_lane_want(yk_lane *lane);

/* Issues and marks whatever can be. Drops the lock. */
void yk_lane_drive(yk_lane *lane);

/* For a thread that issues by itself (batch.c): puts a command that has no predecessors in flight;
 * and ends that thread's turn as the issuer, which it took by setting `busy`. */
void yk_lane_enter(yk_command *command);
void yk_lane_leave(yk_lane *lane);

/* Retires what has completed, and returns whether anything did. With `block`, waits for the oldest
 * mark first. Drops the lock. */
bool yk_lane_poll(yk_lane *lane, bool block);

#endif
