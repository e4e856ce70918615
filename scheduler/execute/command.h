/* Commands, and the edges between them. A command is anything that has to wait for others: work on
 * a stream, a job on a thread, or a mere point in the order.
 *
 * A command that has failed does no work, but still waits for its predecessors, so that whatever
 * follows it also follows them. */
#ifndef YK_COMMAND_H
#define YK_COMMAND_H

#include "core/backend.h"
#include "scheduler/base/failure.h"
#include "scheduler/base/tree.h"

#include <sys/queue.h>

typedef struct yk_command yk_command;
typedef struct yk_scheduler yk_scheduler;
typedef struct yk_worker yk_worker;
typedef struct yk_timeline yk_timeline;

/* A device's timelines: those for kernels, then one for each direction of copies. */
enum { YK_MOST_STREAMS = 8, YK_TIMELINE_IN = YK_MOST_STREAMS, YK_TIMELINE_OUT, YK_TIMELINES };

/* Only a submitted command can be waiting for the application's events and holds. A placed one has
 * its device and its memory, and will finish by itself. */
typedef enum __attribute__((packed)) yk_command_stage {
    YK_SUBMITTED,
    YK_PLACED,
    YK_ISSUED,
    YK_DONE
} yk_command_stage;

/* What a successor takes from its predecessor's failure. */
typedef enum __attribute__((packed)) yk_need {
    YK_NEED_ORDER,  /* Nothing. */
    YK_NEED_RESULT, /* The failure itself. */
    YK_NEED_DATA    /* That its input is poisoned. */
} yk_need;

typedef enum __attribute__((packed)) yk_job_kind {
    YK_JOB_QUICK, /* Run by whichever thread finds it ready. */
    YK_JOB_COPY,
    YK_JOB_TASK,
    YK_JOB_KIND_COUNT
} yk_job_kind;

typedef struct yk_edge {
    struct yk_edge *next;
    yk_command *successor;
    yk_need need;
} yk_edge;

typedef struct yk_predecessor {
    yk_command *command;
    yk_need need;
} yk_predecessor;

/* How a command's owner hears of it. Every function is optional. */
typedef struct yk_command_type {
    /* It is submitted and has no blockers, except one that stands for this call. The default has
     * it reach YK_PLACED and finish. May drop the lock. */
    void (*place)(yk_command *command);
    void (*issued)(yk_command *command);
    /* It has finished, and its successors are about to hear. */
    void (*end)(yk_command *command);
} yk_command_type;

/* What a command does. Both functions run without the lock. `run` is called once for each part,
 * after the timeline if there is one. */
typedef struct yk_work {
    const char *name;
    yoke_status (*issue)(yk_command *command, yk_stream *stream);
    yoke_status (*run)(yk_command *command);
} yk_work;

struct yk_command {
    /* Not cleared when the slot is used again. */
    yk_command *next_slot;
    uint64_t awaits[YK_TIMELINES]; /* The tickets that it follows on the timelines in `awaiting`. */
    yk_command **free_list;

    uint64_t id;      /* Rises with each command. */
    uint64_t seen_by; /* The stamp of the last collection of hazards that it was in. */
    yk_timeline *timeline;
    uint64_t ticket; /* Its number there. */
    yk_failure *failure;
    yk_command_stage stage;
    yk_need seen_need;
    yk_job_kind job_kind;
    uint8_t parts, parts_started, parts_ended;
    uint8_t followers; /* Commands that were put on its timeline because they follow it. */
    bool chained;      /* It is a kernel, or follows one, so its followers prefer its timeline. */
    bool timed;
    bool alone; /* No other kernel of its device may overlap it, so that its time is its own. */
    bool wants_mark;
    bool doubtful; /* It may yet fail through something other than its own device. */
    uint16_t awaiting;
    uint32_t blockers;
    uint32_t references; /* One until it finishes. */
    int32_t priority;

    const yk_command_type *type;
    const yk_work *work;
    void *data; /* The work's. */
    const char *name;
    yk_scheduler *scheduler;
    yk_worker *worker;
    union {
        yk_command *next;    /* In a yk_command_list, or */
        yk_tree_node sorted; /* in a set of commands by priority. */
    };
    yk_edge *successors[YK_DONE]; /* Those that wait for the stage after the index. */
    yk_mark *start;
    uint64_t start_ns, duration_ns;
    struct yk_trace_notes *notes;
};

/* Names a command without keeping its slot. */
typedef struct yk_ref {
    yk_command *command;
    uint64_t id;
} yk_ref;

static inline yk_ref yk_ref_to(yk_command *command) {
    return (yk_ref){command, command->id};
}

/* The command, unless it has finished. */
static inline yk_command *yk_live(yk_ref ref) {
    yk_command *command = ref.command;
    return command && command->id == ref.id && command->stage != YK_DONE ? command : NULL;
}

/* First in, first out. Zero is empty. */
typedef struct yk_command_list {
    yk_command *first, *last;
} yk_command_list;

static inline void yk_list_append(yk_command_list *list, yk_command *command) {
    command->next = NULL;
    *(list->first ? &list->last->next : &list->first) = command;
    list->last = command;
}

static inline yk_command *yk_list_take(yk_command_list *list) {
    yk_command *command = list->first;
    if (command)
        list->first = command->next;
    return command;
}

/* Sets of commands are ordered by priority, then by age. */
static inline bool yk_goes_before(const yk_command *first, const yk_command *second) {
    return first->priority != second->priority ? first->priority > second->priority
                                               : first->id < second->id;
}

static inline yk_command *yk_sorted(const yk_tree_node *node) {
    return YK_OWNER(node, yk_command, sorted);
}

void yk_commands_insert(yk_tree *set, yk_command *command);

/* Removes and returns the first of a set that is not empty. */
yk_command *yk_commands_take(yk_tree *set);

/* A submitted command with one blocker, at the start of `size` cleared bytes. It must finish. */
yoke_status yk_command_create(yk_scheduler *scheduler, const yk_command_type *type, size_t size,
                              yk_command **created);

/* Undoes a rise of `references`. */
void yk_command_release(yk_command *command);

/* Blocks `command` until `predecessor` reaches the stage. */
void yk_command_await(yk_command *command, yk_command *predecessor, yk_command_stage stage,
                      yk_need need);

/* Makes a command that has its timeline, if any, run after a placed one, by the cheapest means:
 * nothing within a timeline, a mark within a device, and else a wait on the host. */
void yk_command_follow(yk_command *command, yk_command *predecessor, yk_need need);

/* Removes one blocker. With the last, the command goes where yk_advance will find it. */
void yk_command_unblock(yk_command *command);

/* Enters the stage, and tells those that wait for it. Not for YK_DONE. */
void yk_command_reach(yk_command *command, yk_command_stage stage);

/* The first failure stays. yk_command_fail takes this thread's message, and names the command. */
void yk_command_fail(yk_command *command, yoke_status status);

static inline void yk_command_inherit(yk_command *command, yk_failure *failure, yk_need need) {
    if (failure && !command->failure && need != YK_NEED_ORDER)
        command->failure =
            need == YK_NEED_DATA ? yk_failure_as_poison(failure) : yk_failure_retain(failure);
}

void yk_command_finish(yk_command *command);

void yk_slots_destroy(yk_scheduler *scheduler);

#endif
