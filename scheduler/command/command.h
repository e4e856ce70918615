/* Commands: pooled slots, and the edges between them. The scheduler's lock guards everything here.
 *
 * A command passes through the stages below. Commands that conflict are placed in the order of
 * their submission (order.c). Placing one fixes its device and memory, plans the transfers that it
 * needs, and ties it to the placed commands that use the same bytes (memory/coherence.c). It then
 * runs on a lane, as a job on a thread, or not at all. A command that has failed does no work, but
 * still waits for its predecessors, so that whatever follows it also follows them.
 */
#ifndef YK_COMMAND_H
#define YK_COMMAND_H

#include "scheduler/command/failure.h"
#include "scheduler/policy/timings.h"

#include <sys/queue.h>

typedef struct yoke_event yk_command;
typedef struct yk_scheduler yk_scheduler;
typedef struct yk_worker yk_worker;
typedef struct yk_lane yk_lane;
typedef struct yk_space yk_space;

TAILQ_HEAD(yk_commands, yoke_event);
typedef struct yk_commands yk_commands;

typedef enum yk_stage { YK_SUBMITTED, YK_PLACED, YK_ISSUED, YK_DONE, YK_STAGE_COUNT } yk_stage;

/* What a successor takes from its predecessor's failure. */
typedef enum yk_need {
    YK_NEED_ORDER,  /* Nothing. */
    YK_NEED_RESULT, /* The failure itself. */
    YK_NEED_DATA    /* That its input is poisoned. */
} yk_need;

typedef struct yk_edge {
    struct yk_edge *next;
    yk_command *successor;
    yk_need need;
} yk_edge;

/* Names a command without keeping its slot. */
typedef struct yk_ref {
    yk_command *command;
    uint64_t id;
} yk_ref;

typedef struct yk_access {
    yoke_buffer *buffer;
    size_t begin, end;
    size_t buffer_size;        /* At submission. */
    size_t base, stride, halo; /* Of a sliced access; else stride is 0. */
    bool reads, writes;
    uint32_t value;             /* Its place among the command's values. */
    struct yk_replica *replica; /* Valid only while the command is being placed. */
} yk_access;

typedef struct yk_predecessor {
    yk_command *command; /* Retained. */
    yk_need need;
} yk_predecessor;

/* Every entry is optional. */
typedef struct yk_command_type {
    const char *name;
    /* Sets `space`, and `worker` if it has one; or sets `*later`, having arranged for the command
     * to be placed again. The default is the first usable device. */
    yoke_status (*locate)(yk_command *command, bool *later);
    /* The replicas are known: takes their addresses, and sets `lane` or `parts`. */
    yoke_status (*bind)(yk_command *command);
    /* These two run without the lock. `run` is called once for each part, after the lane if there
     * is one. */
    yoke_status (*issue)(yk_command *command, yk_stream *stream);
    yoke_status (*run)(yk_command *command);
    /* For a command with neither, once it has no blockers. The default finishes it. */
    void (*arrive)(yk_command *command);
    /* Releases what the command holds, whether it has finished or was never submitted. */
    void (*end)(yk_command *command);
} yk_command_type;

typedef enum yk_lane_role { YK_LANE_COMPUTE, YK_LANE_IN, YK_LANE_OUT, YK_LANE_COUNT } yk_lane_role;

typedef enum yk_job_kind {
    YK_JOB_QUICK, /* Run by whichever thread finds it ready. */
    YK_JOB_COPY,
    YK_JOB_TASK,
    YK_JOB_KIND_COUNT
} yk_job_kind;

struct yoke_event {
    /* Kept from one use of the slot to the next. */
    yk_scheduler *scheduler;
    yk_command *next_slot;
    char *storage; /* Holds `state`, `values`, `accesses` and `allocations`. */
    size_t storage_size;
    yk_predecessor *after; /* From events and the queue's order; consumed by placing. */
    size_t after_capacity;

    /* Cleared for each use. */
    uint64_t id; /* Rises with each command. */
    const yk_command_type *type;
    const char *name;
    void *state;                        /* The type's own. */
    TAILQ_ENTRY(yoke_event) link;       /* In the one list that its stage puts it in. */
    TAILQ_ENTRY(yoke_event) queue_link; /* While `position` is set. */
    yoke_queue *queue;                  /* NULL for the scheduler's own commands. */
    uint64_t position;
    yk_stage stage;
    uint32_t references; /* One until it finishes, and one for each event or successor. */
    uint32_t blockers;
    int32_t priority;
    yk_edge *successors[YK_STAGE_COUNT]; /* By the stage that they wait for. */
    yk_failure *failure;
    uint64_t report_epoch; /* The queue's, while the failure is not reported. */

    yk_value *values;
    yk_access *accesses;
    struct yk_allocation **allocations; /* Those that its pointers lie in. */
    uint32_t value_count, access_count, allocation_count, after_count;

    uint64_t eligible; /* Workers, by index. */
    yk_worker *worker;
    yk_space *space;
    yk_lane *lane;
    const char *reason; /* Why it was placed there. */
    double expected;    /* Predicted seconds, while it counts towards its worker's load. */
    uint64_t expected_end_ns;
    uint64_t ticket;                /* Its number on the lane. */
    uint64_t awaits[YK_LANE_COUNT]; /* The tickets that it follows on its device's other lanes. */
    yk_mark *start;
    uint64_t start_ns, duration_ns;
    struct yk_trace_notes *notes;

    yk_job_kind job_kind;
    uint32_t parts, parts_started, parts_ended;

    bool ordered;           /* It keeps the queue's order. */
    bool detached;          /* Its caller waits for it, so nothing needs to be ordered after it. */
    bool unlisted;          /* Waiting for the queue does not wait for it. */
    bool timed, asked_time; /* The second: for the application. */
    bool wants_mark;
    bool reads_at_issue; /* It reads host memory before it enters its lane. */
    bool needs_address;
    bool delegated; /* Its accesses only keep its place in the order; others do the work. */
};

static inline yk_ref yk_ref_to(yk_command *command) {
    return (yk_ref){command, command->id};
}

/* The command, unless it has finished. */
static inline yk_command *yk_live(yk_ref ref) {
    yk_command *command = ref.command;
    return command && command->id == ref.id && command->stage != YK_DONE ? command : NULL;
}

/* The room that a command needs in its slot. */
typedef struct yk_room {
    size_t state_size; /* Cleared. */
    size_t values, accesses, allocations;
    size_t bytes; /* Free for the type's use, right after the state, aligned to 16. */
} yk_room;

/* A command with one blocker, which placing it removes. */
yoke_status yk_command_create(yk_scheduler *scheduler, const yk_command_type *type, yk_room room,
                              yk_command **created);

/* Gives back a command that was never admitted. */
void yk_command_discard(yk_command *command);

/* From here on the command counts as unfinished, keeps its buffers, and must finish. */
void yk_command_admit(yk_command *command);

void yk_command_release(yk_command *command);

/* Adds to `after`. */
yoke_status yk_command_after(yk_command *command, yk_command *predecessor, yk_need need);

/* Blocks `command` until `predecessor` reaches the stage. */
void yk_command_await(yk_command *command, yk_command *predecessor, yk_stage stage, yk_need need);

/* Makes a command that has its lane, if any, run after a placed one, by the cheapest means. */
void yk_command_follow(yk_command *command, yk_command *predecessor, yk_need need);

/* Adds a blocker that yk_edges_resolve removes. */
void yk_edge_add(yk_edge **list, yk_command *successor, yk_need need);
void yk_edges_resolve(yk_edge **list, yk_command *predecessor);

void yk_command_unblock(yk_command *command);

/* Enters the stage, and tells those that wait for it. Not for YK_DONE. */
void yk_command_reach(yk_command *command, yk_stage stage);

/* The first failure stays. yk_command_fail takes this thread's message, and names the command. */
void yk_command_fail(yk_command *command, yoke_status status);
void yk_command_inherit(yk_command *command, yk_failure *failure, yk_need need);

void yk_command_finish(yk_command *command);

/* Has yk_advance finish it, so that a chain of commands does not recurse. */
void yk_command_finish_later(yk_command *command);

/* Keeps the list sorted by priority, then by age. */
void yk_commands_insert(yk_commands *list, yk_command *command);

/* Removes and returns the first, or NULL. */
static inline yk_command *yk_commands_take(yk_commands *list) {
    yk_command *command = TAILQ_FIRST(list);
    if (command)
        TAILQ_REMOVE(list, command, link);
    return command;
}

void yk_slots_destroy(yk_scheduler *scheduler);

#endif
