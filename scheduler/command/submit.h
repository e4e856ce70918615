/* The way of every command from the application's call into the scheduler. */
#ifndef YK_SUBMIT_H
#define YK_SUBMIT_H

#include "scheduler/command/queue.h"

typedef struct yk_step yk_step;

typedef struct yk_step_kind {
    /* Optional. Runs without the lock, so it may compile. Narrows `*workers`. */
    yoke_status (*check)(const yoke_queue *queue, const yk_step *step, uint64_t *workers);
    /* Makes the command, which it leaves to the caller also if it fails. */
    yoke_status (*build)(yoke_queue *queue, const yk_step *step, uint64_t workers,
                         const yoke_command_options *options, yk_command **command);
} yk_step_kind;

/* A command as the application states it, which is also how a recording keeps it. */
struct yk_step {
    const yk_step_kind *kind;
    const yoke_argument *arguments; /* A fill's pattern is its one argument. */
    size_t argument_count;
    yoke_kernel *kernel;
    yoke_range range;
    const yk_group_choice *trial; /* If the tuner has already been asked. */
    yoke_location to, from;
    size_t extent[3];
    yoke_task_function task;
    yoke_native_function native;
    void *data;
    bool blocking; /* The call returns when the caller's memory is free again. */
};

/* Does nothing, after its events: an empty range, a copy of no bytes. */
extern const yk_command_type yk_empty_type;

/* Reads and checks the options, and clears the event that they ask for. Without the lock. */
yoke_status yk_command_options_read(const yoke_queue *queue, const yoke_command_options *given,
                                    yoke_command_options *options);

/* Checks, then submits or records. Without the lock. */
yoke_status yk_step_submit(yoke_queue *queue, const yk_step *step,
                           const yoke_command_options *options);

/* The part of that which needs no lock. */
yoke_status yk_step_check(const yoke_queue *queue, const yk_step *step,
                          const yoke_command_options *options, uint64_t *workers);

/* Takes the lock for a call that submits, once there is room for more commands. */
yoke_status yk_submit_enter(yoke_queue *queue);

yoke_status yk_refuse_while_recording(const yoke_queue *queue, const char *what);

/* A command of the queue's, with the options that need no cleaning up. */
yoke_status yk_submit_create(yoke_queue *queue, const yoke_command_options *options,
                             const yk_command_type *type, yk_room room, yk_command **created);

/* Admits the command or, refusing it, discards it. Keeps the lock throughout. */
yoke_status yk_submit(yk_command *command, const yoke_command_options *options);

#endif
