/* A timeline is a backend's stream with the commands that are in it. They are numbered by ticket as
 * they enter, and a mark stands for every ticket up to its own. Marks are added when someone needs
 * to know, and now and then so that commands retire.
 *
 * The commands after the last mark are the timeline's open part. Nothing outside the timeline can
 * tell them apart: whatever waits for one of them waits for the next mark. */
#ifndef YK_TIMELINE_H
#define YK_TIMELINE_H

#include "scheduler/execute/command.h"

/* Launches that were issued again without a command of their own (yk_issue_again). */
typedef struct yk_repeats {
    uint64_t launches, items;
} yk_repeats;

typedef struct yk_timeline_mark {
    TAILQ_ENTRY(yk_timeline_mark) link;
    yk_mark *mark;
    uint64_t ticket;
    yk_repeats repeats;  /* Those that it is the first to cover. */
    unsigned references; /* The timeline's, and one for each thread that uses it unlocked. */
} yk_timeline_mark;

TAILQ_HEAD(yk_timeline_marks, yk_timeline_mark);

struct yk_timeline {
    yk_worker *worker;
    yk_stream *stream; /* NULL until it is first needed, and once a lost device's has closed. */
    uint64_t issued, marked, completed; /* Tickets. */
    yk_repeats repeats;                 /* In the open part. */
    uint8_t index;                      /* Among its worker's own. */
    bool foreign;                       /* The application's stream. */
    bool borrowed;                      /* It shares the stream of its worker's first timeline. */
    bool mark_wanted;
    bool unflushed;

    yk_command_list in_flight;
    yk_ref last_kernel;  /* The last chained command that it was chosen for. */
    size_t loose_copies; /* Those that it was chosen for since, which follow no kernel. */
    uint64_t awaited[YK_TIMELINES]; /* The tickets of other timelines that it already follows. */
    struct yk_timeline_marks marks, free_marks;
    /* While commands are observed: a timed mark, and when it completed on the runtime's clock. */
    yk_mark *clock;
    uint64_t clock_ns;
    unsigned number; /* Among all that are listed, from 1. */
    yk_timeline *next;
};

void yk_timeline_init(yk_timeline *timeline, yk_worker *worker, unsigned index);

/* Opens its stream, or takes the application's. Without the lock. */
yoke_status yk_timeline_open(yk_timeline *timeline, void *native);

/* Adds an open timeline to the scheduler, which closes it, and frees it if it is foreign. */
void yk_timeline_enlist(yk_timeline *timeline);

/* Without the lock. */
void yk_timelines_destroy(yk_scheduler *scheduler);

/* Takes over a mark that follows everything issued. */
void yk_timeline_add_mark(yk_timeline *timeline, yk_mark *made);

/* A mark that covers an unfinished ticket, which must be marked. The caller releases it. */
yk_timeline_mark *yk_timeline_find_mark(yk_timeline *timeline, uint64_t ticket);
void yk_timeline_release_mark(yk_timeline *timeline, yk_timeline_mark *mark);

/* Retires what has completed, and returns whether anything did. With `block`, waits for the oldest
 * mark first. Drops the lock. */
bool yk_timeline_poll(yk_timeline *timeline, bool block);

/* Closes the streams of a lost device, so that nothing still runs when its commands are said to
 * have ended. Returns false if a thread still uses a mark; that thread then has the worker looked
 * at again. Only for the issuer. Drops the lock. */
bool yk_timelines_close(yk_worker *worker);

/* Fails and finishes what is in a closed timeline. */
void yk_timeline_abandon(yk_timeline *timeline);

#endif
