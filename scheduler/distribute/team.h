/* A team is this rank's side of a job's queue. */
#ifndef YK_TEAM_H
#define YK_TEAM_H

#include "scheduler/distribute/spread.h"
#include "scheduler/route/queue.h"

#include <yoke/job.h>

enum { YK_KEPT_PATTERNS = 1024, YK_NOTED_NAME_SIZE = 64 };

/* Zero is an empty list. */
typedef struct yk_pieces {
    yoke_piece *items;
    size_t count, capacity;
} yk_pieces;

typedef struct yk_team {
    yoke_queue *queue;
    yk_scheduler *scheduler;
    yoke_transport transport;
    int rank, ranks;
    pthread_t thread;
    bool carrying; /* That thread is in the transport. */
    bool leaving;

    /* The commands so far. */
    uint64_t digest, commands, serials;
    char last_name[YK_NOTED_NAME_SIZE];
    yk_failure *refusal; /* The first since the ranks last compared. */
    /* This rank has failed to do its part of a command, so the job cannot go on. */
    yk_failure *failure;
    bool told_of_end;            /* A call has returned that failure, or that the ranks differ. */
    yk_command *last_comparison; /* Referenced, as is the next. */
    /* The agreement of a wait with a time limit, which later waits take up; or NULL. */
    yk_command *open_wait;
    uint64_t open_wait_commands;
    bool open_wait_reported;

    yk_pieces sends, receives;              /* Of the command that is being planned. */
    yk_pattern *patterns[YK_KEPT_PATTERNS]; /* Of recent launches, by their hash. */
} yk_team;

yoke_status yk_team_join(yoke_queue *queue, const yoke_transport *transport);
void yk_team_leave(yk_team *team);

/* Refuses another thread, and a team that has left. */
yoke_status yk_team_check(const yk_team *team);

/* Gives a root buffer its spread if it has none, or refuses it. */
yoke_status yk_team_adopt(yk_team *team, yoke_buffer *buffer);

/* Around a call of the transport, which is made without the lock. */
static inline void yk_team_call(yk_team *team) {
    team->carrying = true;
    yk_unlock(team->scheduler);
}

static inline void yk_team_return(yk_team *team) {
    yk_lock(team->scheduler);
    team->carrying = false;
}

/* When the runtime closes: spreads keep kernels alive. */
void yk_spreads_forget(yk_scheduler *scheduler);

#endif
