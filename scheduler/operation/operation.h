/* An operation is a request that has been validated: what to do, with which values, to which bytes,
 * and on which devices it may run. It is shared by everything that runs or keeps it, and what it
 * means never changes while any of those has yet to read it. */
#ifndef YK_OPERATION_H
#define YK_OPERATION_H

#include "core/facts/bytes.h"
#include "scheduler/memory/allocation.h"
#include "scheduler/operation/kernel.h"

#include <stdlib.h>

typedef enum yk_operation_kind {
    YK_OPERATION_EMPTY, /* An empty range, or a copy of no bytes. */
    YK_OPERATION_LAUNCH,
    YK_OPERATION_COPY, /* Its arguments are the destination, and the source or its very bytes. */
    YK_OPERATION_FILL, /* The destination and the pattern. */
    YK_OPERATION_HOST_TASK,
    YK_OPERATION_NATIVE_TASK,
    YK_OPERATION_HOLD,       /* Brings its access to the first of `workers`, or to the host. */
    YK_OPERATION_RESIZE,     /* Forgets its buffer's bytes from extent[0] on. */
    YK_OPERATION_WRITE_BACK, /* Leaves its access in the application's memory, and only there. */
    YK_OPERATION_GRAPH       /* Several operations as one (graph/nest.h). */
} yk_operation_kind;

/* The two ends of a copy, the destination first. */
typedef struct yk_region {
    size_t extent[3];
    size_t row_pitch[2], slice_pitch[2];
} yk_region;

/* A command as the application states it. */
typedef struct yk_request {
    const yoke_argument *arguments;
    size_t count;
    uint64_t workers; /* Those that it may use. */
    uint32_t flags;   /* yoke_command_flag bits. */
    yk_operation_kind kind;
    union {
        struct {
            yoke_range range;
            yoke_kernel *kernel;
        };
        yk_region region;
        struct {
            yoke_task_function task;
            yoke_native_function native;
            void *data;
            const char *name; /* NULL for the application's own. */
        };
    };
} yk_request;

/* The devices of a queue. */
typedef struct yk_worker_list {
    yk_scheduler *scheduler;
    uint64_t workers;
    size_t count;
    bool among_ranks;                   /* The queue is a job's. */
    yk_worker *order[YOKE_MAX_DEVICES]; /* As the selector gave them. */
} yk_worker_list;

/* The first of these workers in the list's order, or else the one with the lowest bit. */
static inline yk_worker *yk_first_of(const yk_worker_list *list, uint64_t workers) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->order[i]->bit & workers)
            return list->order[i];
    }
    return yk_first_worker(list->scheduler, workers);
}

/* A buffer as an argument. */
typedef struct yk_use {
    yoke_buffer *buffer; /* The root. */
    size_t origin, size; /* The bytes of it that the argument stands for. */
    size_t buffer_size;  /* At validation. */
    uint32_t padding;    /* The bytes past the root's end that the kernel may read, and drop. */
    uint32_t value;      /* The argument's place. */
    bool repeated;       /* An earlier use has the same buffer. */
    /* How the argument's declaration stands with the kernel's facts (known.h). */
    bool contradicted; /* So it is ignored. */
    bool unproved;     /* The kernel might go beyond it... */
    bool guarded;      /* ...and is kept from that, so that it can be relied on. */
    bool promised;     /* It says `overwrites`, which can be neither proved nor disproved. */
} yk_use;

/* A pointer as an argument. */
typedef struct yk_pointer_use {
    const void *address;
    yk_allocation *allocation; /* NULL for ordinary memory. Valid while the operation is current. */
    uint64_t serial;           /* The allocation's. */
    yk_worker *owner;
    uint32_t value;
} yk_pointer_use;

/* What the route remembers of the last run that borrowed the operation's `launch`. While the
 * buffers stay as that run left them, the next one in the same space finds all its bytes in place.
 */
typedef struct yk_last_run {
    const yoke_queue *queue; /* Set once it is issued, if it may be repeated (route/repeat.h). */
    yk_timeline *timeline;
    uint64_t ticket;
    uint64_t epoch;        /* Up to which its buffers are known not to have changed. */
    const yk_space *space; /* NULL if there is no such run. */
} yk_last_run;

struct yk_operation {
    yk_request request;  /* With a copy of the arguments, whose buffers it does not keep alive. */
    uint64_t current_at; /* The scheduler's `layout` up to which the validation is known to hold. */
    uint64_t items;      /* Indices of a launch. */
    uint32_t waiting;    /* Runs that have yet to read its values. */
    bool ordered;        /* It keeps its queue's order. */
    bool remembered;
    bool splittable; /* Parts of it can run at the same time. */
    bool oversized;  /* One of its devices cannot hold all of its buffers. */
    bool passing;    /* It is a piece, whose results will have to make room for the next ones. */
    bool unproved;   /* Some use is. */
    /* One run at a time borrows `launch` and fills in its memory, function and group. */
    bool lent;
    yk_last_run last;
    /* The remembered launch of its kernel that came next, unless one was forgotten since. */
    yk_operation *successor;
    uint64_t successor_forgotten;
    yk_launch launch; /* Every kind has the values. */

    yk_operation_kind kind;
    uint32_t use_count, access_count, pointer_count;
    size_t references; /* While there are any, it keeps its kernel and its buffers' structs. */
    uint64_t workers;  /* Those that can run it. */
    yk_use *uses;
    yk_access *accesses; /* They do not overlap, and those that write come first. */
    yk_pointer_use *pointers;
    yk_kernel_state *kernel;
    const char *name;
    yk_shape shape;
    size_t group[3]; /* As the caller gave it, or 0. */

    uint64_t fact_workers; /* One of `workers` for each of the different facts that they have. */
    uint64_t shaping; /* The values that footprints depend on; the top bit stands for the rest. */
    struct yk_guard *guard; /* From malloc, if a checked or guarded form is to run (guard.h). */
    size_t guard_size;

    yk_scheduler *scheduler;
    uint64_t hash;
    yk_operation *next_remembered;
    double halo_bytes; /* That a part of a split launch reads of its neighbours' shares. */
    /* How a launch can be cut (division.h). */
    size_t grain;   /* At multiples of this many indices; 0 if it cannot, or has no need to. */
    size_t seam;    /* If not 0, parts keep apart without this many grains at their ends. */
    uint64_t apart; /* A hash of the last partition whose parts were seen to keep apart. */
    uint8_t axes_skipped; /* Dimensions above the one along which it is cut. */
    bool axis_fixed;      /* Ranks have to agree on that, whatever devices each has. */
    bool fine_writes;     /* Small gaps between the bytes that it writes stay open. */
    bool among_ranks;  /* It is to be divided among a job's ranks, so its footprints are finer. */
    bool own_accesses; /* They are in an allocation of their own. */
    struct yk_nest *nest;
    void (*destroy_nest)(struct yk_nest *nest);
};

static inline bool yk_is_access(const yoke_argument *argument) {
    return argument->kind >= YOKE_ARGUMENT_READS && argument->kind <= YOKE_ARGUMENT_USES;
}

static inline bool yk_is_value(const yoke_argument *argument) {
    return argument->kind == YOKE_ARGUMENT_SCALAR || argument->kind == YOKE_ARGUMENT_BYTES;
}

static inline yk_value *yk_values_of(const yk_launch *launch) {
    return (yk_value *)launch->values;
}

/* The kernel of a launch that has one device. */
static inline yk_kernel_entry *yk_entry_of(const yk_operation *launch) {
    return launch->kernel->entries[__builtin_ctzll(launch->workers)];
}

/* The addresses that a kernel may touch through a pointer: those of its allocation, or any. */
static inline yk_interval yk_pointer_reach(const yk_value *value) {
    const uintptr_t start = (uintptr_t)value->memory.address;
    return value->size == SIZE_MAX || !start
               ? (yk_interval){0, SIZE_MAX}
               : (yk_interval){start, start + value->memory.offset + value->size};
}

/* For the validator: an operation with the request's values, room for as many uses, accesses and
 * pointers as it has such arguments, and no reference yet. */
yoke_status yk_operation_allocate(yk_scheduler *scheduler, const yk_request *request,
                                  yk_operation **created);

/* A copy that has no reference yet and no accesses. */
yoke_status yk_operation_copy(const yk_operation *original, yk_operation **created);

/* A whole copy of a launch for one device, with one reference. */
yoke_status yk_operation_duplicate(const yk_operation *original, yk_operation **created);

static inline void yk_operation_free(yk_operation *operation) {
    if (operation->own_accesses)
        free(operation->accesses);
    free(operation->guard);
    free(operation);
}

void yk_operation_retain(yk_operation *operation);
void yk_operation_release(yk_operation *operation);

/* Whether its buffers' sizes, its pointers and the devices' limits are still as it found them. The
 * caller keeps the buffers that its arguments name. */
bool yk_operation_recheck(yk_operation *operation);

static inline bool yk_operation_is_current(yk_operation *operation, const yk_scheduler *scheduler) {
    return operation->current_at == scheduler->layout || yk_operation_recheck(operation);
}

/* Since its last run. */
static inline bool yk_buffers_are_unchanged(yk_operation *operation,
                                            const yk_scheduler *scheduler) {
    if (operation->last.epoch == scheduler->epoch)
        return true;
    for (uint32_t i = 0; i < operation->use_count; i++) {
        if (operation->uses[i].buffer->changed > operation->last.epoch)
            return false;
    }
    operation->last.epoch = scheduler->epoch;
    return true;
}

/* Refuses an operation whose bytes could not all be in the space at once (room.c). */
yoke_status yk_operation_check_fit(const yk_operation *operation, const yk_space *space);

#endif
