/* One call of an algorithm: its checks, its scratch buffers and the commands that it submits.
 * After the first failure every function here does nothing, so an algorithm reads as a straight
 * line and learns its status from yk_job_finish. */
#ifndef YK_JOB_H
#define YK_JOB_H

#include "algorithms/library.h"

#include <yoke/yoke.h>

enum { YK_MOST_SCRATCH_BUFFERS = 8, YK_MOST_ARRAYS = 3 };

typedef struct yk_job {
    const char *name; /* The public function's, for messages. */
    yoke_status status;
    yoke_queue *queue;
    yoke_command_options options; /* For every command; the event is set only for the last. */
    yoke_event **event;
    yk_plan plan;
    /* What the launches that may run where their data is get in place of the options'. */
    yoke_device *spread_device;
    uint32_t spread_flags;
    bool spreading;
    bool pinned; /* By the caller. */
    bool submitted;
    yoke_buffer *scratch[YK_MOST_SCRATCH_BUFFERS];
    size_t scratch_count;
    const void *pointers[YK_MOST_ARRAYS]; /* Those that its kernels are given. */
    size_t pointer_count;
} yk_job;

yk_job yk_job_begin(const char *name, yoke_queue *queue, const yoke_command_options *options);

/* Fails the job with YOKE_ERROR_ARGUMENT and this message unless the condition holds. */
void yk_job_require(yk_job *job, bool condition, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The array lies inside its buffer. `role` is the parameter's name. */
void yk_job_check_place(yk_job *job, const char *role, yoke_array array);

/* The same, of an array that kernels use: a pointer then limits the job's device. */
void yk_job_check_array(yk_job *job, const char *role, yoke_array array);

/* The same, and it is of 32- or 64-bit integers or floating-point numbers. */
void yk_job_check_numbers(yk_job *job, const char *role, yoke_array array);

void yk_job_check_counts(yk_job *job, const char *roles, yoke_array first, yoke_array second);
void yk_job_check_apart(yk_job *job, const char *roles, yoke_array first, yoke_array second);
/* Whether they start at the same byte, also through different views. */
bool yk_arrays_coincide(yoke_array first, yoke_array second);

/* There are at most YOKE_MAX_SORTED_ITEMS, so that places fit in 32 bits. */
void yk_job_check_sortable(yk_job *job, yoke_array array);

/* Chooses the device and the plan, after the checks and before any command. Returns whether the
 * job can go on. */
bool yk_job_place(yk_job *job, bool needs_fp64);

/* Lets a placed job's launches run on all of the queue's devices, if those are all
 * able and give the same bits for it. Call it before the plan is used. */
void yk_job_allow_spreading(yk_job *job, bool needs_fp64, bool adds_floats);

/* An array in a buffer that lasts as long as the job's commands. */
yoke_array yk_job_scratch(yk_job *job, size_t item_size, size_t count);

/* The bytes at a location, as an array. */
yoke_array yk_bytes_at(yoke_location location, size_t size);

/* The array's bytes as a kernel's argument. The kernel must add array.first. */
yoke_argument yk_access(yoke_argument_kind kind, yoke_array array);

/* An array as the two arguments that kernels take. */
#define YK_READS(array) yk_access(YOKE_ARGUMENT_READS, array), yoke_ulong((array).first)
#define YK_UPDATES(array) yk_access(YOKE_ARGUMENT_UPDATES, array), yoke_ulong((array).first)
#define YK_OVERWRITES(array) yk_access(YOKE_ARGUMENT_OVERWRITES, array), yoke_ulong((array).first)

/* With `last`, the next command is the job's last, and depends on all the others. */
void yk_job_mark_last(yk_job *job, bool last);

void yk_job_launch(yk_job *job, const yk_recipe *recipe, const char *kernel_name, yoke_range range,
                   const yoke_argument *arguments, size_t count);
#define YK_JOB_LAUNCH(job, recipe, kernel_name, range, ...)                                        \
    yk_job_launch(job, recipe, kernel_name, range, (const yoke_argument[]){__VA_ARGS__},           \
                  sizeof((const yoke_argument[]){__VA_ARGS__}) / sizeof(yoke_argument))

/* The same, for a kernel whose groups can run in any place and order. It may be split, or run in
 * pieces. */
#define YK_JOB_SPREAD(job, ...)                                                                    \
    do {                                                                                           \
        (job)->spreading = true;                                                                   \
        YK_JOB_LAUNCH(job, __VA_ARGS__);                                                           \
        (job)->spreading = false;                                                                  \
    } while (0)

/* The range of this many of the recipe's groups. */
yoke_range yk_groups(const yk_recipe *recipe, size_t count);

void yk_job_copy(yk_job *job, yoke_array to, yoke_array from);
void yk_job_clear(yk_job *job, yoke_array array);

/* If nothing was launched, an empty command carries the options' events. */
yoke_status yk_job_finish(yk_job *job);

#endif
