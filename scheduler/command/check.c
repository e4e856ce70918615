/* YOKE_CHECK: holding a kernel to the accesses that its launch states.
 *
 * The kernel runs on trial copies of its buffers, in which every byte that it may not read holds a
 * pattern. A host task then compares, and passes the written bytes on. A byte that the kernel
 * writes may equal the pattern by chance, so there are two trials, with patterns that differ in
 * every bit. A launch with pointers has effects beyond its buffers, and so gets one trial. */
#include "scheduler/command/arguments.h"
#include "scheduler/command/launch.h"
#include "scheduler/command/progress.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_CHECKED = 64,  /* Accesses of one launch. */
    GUARD_BYTES = 4096, /* After each trial copy. */
    CHANCE_RUN = 8      /* With one trial, fewer bytes of the pattern than this may be chance. */
};

static const unsigned char patterns[2] = {0xA5, 0x5A};

typedef struct stated {
    size_t begin, end, size;
    uint16_t argument;
    uint8_t owner; /* The first access to the same buffer, which has its trial copies. */
    bool reads, writes;
} stated;

/* The host task's first argument. After it come the accesses, then the copies of each trial. */
typedef struct audit {
    char kernel[128];
    size_t count, trials;
    bool ordered;
    stated accesses[MOST_CHECKED];
} audit;

typedef struct judgement {
    const stated *reader, *writer;
    size_t end;
} judgement;

/* Who states the byte at `begin` of the owner's buffer, and how far that holds. */
static judgement judge(const audit *plan, size_t owner, size_t begin) {
    judgement found = {.end = plan->accesses[owner].size + GUARD_BYTES};
    for (const stated *access = plan->accesses; access < plan->accesses + plan->count; access++) {
        if (access->owner != owner || access->end <= begin)
            continue;
        found.end = YK_MIN(found.end, access->begin > begin ? access->begin : access->end);
        if (access->begin <= begin && access->reads)
            found.reader = access;
        if (access->begin <= begin && access->writes)
            found.writer = access;
    }
    return found;
}

static yoke_status violation(const audit *plan, const stated *access, const char *deed, size_t byte,
                             const char *claim) {
    return yoke_fail(YOKE_ERROR_CHECK, "kernel %s, argument %u: it %s byte %zu, %s", plan->kernel,
                     access->argument, deed, byte, claim);
}

static yoke_status check_untouched(const audit *plan, size_t owner, judgement found, size_t begin,
                                   const unsigned char *original, unsigned char *const *copies) {
    const stated *first = &plan->accesses[owner];
    for (size_t byte = begin; byte < found.end; byte++) {
        for (size_t trial = 0; trial < YK_MIN(plan->trials, YK_COUNT(patterns)); trial++) {
            if (copies[trial][byte] == (found.reader ? original[byte] : patterns[trial]))
                continue;
            if (found.reader)
                return violation(plan, found.reader, "wrote", byte, "which it declares as read");
            return violation(plan, first, "wrote", byte,
                             byte < first->size ? "outside the bytes that it states"
                                                : "past the end of the buffer");
        }
    }
    return YOKE_SUCCESS;
}

static yoke_status check_written(const audit *plan, judgement found, size_t begin,
                                 unsigned char *const *copies) {
    const size_t least = plan->trials == 2 ? 1 : CHANCE_RUN;
    for (size_t byte = begin, run = 0; byte < found.end; byte++) {
        const bool untouched =
            copies[0][byte] == patterns[0] && (plan->trials == 1 || copies[1][byte] == patterns[1]);
        run = untouched ? run + 1 : 0;
        if (run == least)
            return violation(plan, found.writer, "did not write", byte + 1 - run,
                             "which it declares as overwritten; use yoke_updates");
    }
    return YOKE_SUCCESS;
}

static yoke_status check_buffer(const audit *plan, size_t owner, void *const *addresses) {
    unsigned char *copies[2] = {addresses[plan->count + owner],
                                addresses[plan->trials * plan->count + owner]};
    for (size_t begin = 0; begin < plan->accesses[owner].size + GUARD_BYTES;) {
        const judgement found = judge(plan, owner, begin);
        if (!found.writer)
            YK_TRY(check_untouched(plan, owner, found, begin, addresses[owner], copies));
        else if (!found.reader)
            YK_TRY(check_written(plan, found, begin, copies));
        begin = found.end;
    }
    return YOKE_SUCCESS;
}

static yoke_status compare(void *const *arguments, void *data) {
    (void)data;
    const audit *plan = arguments[0];
    void *const *addresses = arguments + 1;
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->accesses[i].owner == i)
            YK_TRY(check_buffer(plan, i, addresses));
    }
    for (size_t i = 0; i < plan->count; i++) {
        const stated *access = &plan->accesses[i];
        if (access->writes)
            memcpy((char *)addresses[i] + access->begin,
                   (const char *)addresses[plan->count + i] + access->begin,
                   access->end - access->begin);
    }
    return YOKE_SUCCESS;
}

/* Reads the accesses off the command that the launch would be. */
static yoke_status make_audit(yoke_queue *queue, const yk_step *step,
                              const yoke_command_options *options, audit *plan) {
    uint64_t workers = 0;
    YK_TRY(yk_runtime_check(queue->scheduler->runtime));
    YK_TRY(yk_step_check(queue, step, options, &workers));
    YK_TRY(yk_submit_enter(queue));
    yk_command *command = NULL;
    yoke_status status = step->kind->build(queue, step, workers, options, &command);
    if (!status && command->access_count > MOST_CHECKED)
        status = yoke_fail(YOKE_ERROR_LIMIT, "%s: YOKE_CHECK handles at most %d buffer arguments",
                           command->name, MOST_CHECKED);
    for (; !status && plan->count < command->access_count; plan->count++) {
        const yk_access *access = &command->accesses[plan->count];
        uint8_t owner = 0;
        while (command->accesses[owner].buffer != access->buffer)
            owner++;
        plan->accesses[plan->count] =
            (stated){access->begin, access->end,   access->buffer_size, (uint16_t)access->value,
                     owner,         access->reads, access->writes};
    }
    if (command) {
        snprintf(plan->kernel, sizeof plan->kernel, "%s", command->name);
        plan->trials = command->ordered ? 1 : 2;
        plan->ordered = command->ordered;
        yk_command_discard(command);
    }
    yk_leave(queue->scheduler);
    return status;
}

static yoke_status run_trial(yoke_queue *queue, const yk_step *step, const audit *plan,
                             size_t trial, const yoke_command_options *options,
                             yoke_buffer **copies) {
    yoke_argument arguments[YOKE_MAX_ARGUMENTS];
    memcpy(arguments, step->arguments, step->argument_count * sizeof *arguments);
    for (size_t i = 0; i < plan->count; i++) {
        const stated *access = &plan->accesses[i];
        if (access->owner == i) {
            const size_t size = access->size + GUARD_BYTES;
            YK_TRY(yoke_buffer_create(yoke_queue_runtime(queue), size, &copies[i]));
            YK_TRY(yoke_fill(queue, yoke_in_buffer(copies[i], 0), &patterns[trial], 1, size, NULL));
        }
        yoke_buffer *copy = copies[access->owner];
        if (access->reads)
            YK_TRY(yoke_copy(
                queue, yoke_in_buffer(copy, access->begin),
                yoke_in_buffer(step->arguments[access->argument].value.buffer, access->begin),
                access->end - access->begin, NULL));
        arguments[access->argument] = yoke_updates(copy);
    }
    yk_step on_copies = *step;
    on_copies.arguments = arguments;
    yoke_command_options silent = *options;
    silent.event = NULL;
    return yk_step_submit(queue, &on_copies, &silent);
}

static yoke_status submit_comparison(yoke_queue *queue, const yk_step *step, const audit *plan,
                                     const yoke_command_options *given,
                                     yoke_buffer *copies[2][MOST_CHECKED]) {
    yoke_argument arguments[1 + 3 * MOST_CHECKED] = {yoke_value(plan, sizeof *plan)};
    for (size_t i = 0; i < plan->count; i++) {
        const stated *access = &plan->accesses[i];
        yoke_buffer *buffer = step->arguments[access->argument].value.buffer;
        const yoke_argument whole = !access->writes ? yoke_reads(buffer)
                                    : access->reads ? yoke_updates(buffer)
                                                    : yoke_overwrites(buffer);
        arguments[1 + i] = yoke_part(whole, access->begin, access->end - access->begin);
        for (size_t trial = 0; trial < plan->trials; trial++)
            arguments[1 + (trial + 1) * plan->count + i] = yoke_reads(copies[trial][access->owner]);
    }
    yoke_command_options options = *given;
    options.size = sizeof options;
    options.flags |= plan->ordered ? 0 : YOKE_COMMAND_UNORDERED;
    return yoke_host_task(queue, compare, NULL, arguments, 1 + (plan->trials + 1) * plan->count,
                          &options);
}

/* Another thread's write between the trials and the comparison would be lost. */
static yoke_status begin_turn(yoke_queue *queue) {
    YK_TRY(yk_submit_enter(queue));
    queue->scheduler->checking = true;
    queue->scheduler->checker = pthread_self();
    yk_leave(queue->scheduler);
    return YOKE_SUCCESS;
}

static void end_turn(yk_scheduler *scheduler) {
    yk_lock(scheduler);
    scheduler->checking = false;
    scheduler->changed = true;
    yk_leave(scheduler);
}

yoke_status yk_launch_checked(yoke_queue *queue, const yk_step *step,
                              const yoke_command_options *options) {
    audit plan = {0};
    YK_TRY(make_audit(queue, step, options, &plan));
    if (plan.count == 0)
        return yk_step_submit(queue, step, options);
    YK_TRY(begin_turn(queue));
    yoke_buffer *copies[2][MOST_CHECKED] = {0};
    yoke_status status = YOKE_SUCCESS;
    for (size_t trial = 0; trial < plan.trials && !status; trial++)
        status = run_trial(queue, step, &plan, trial, options, copies[trial]);
    if (!status)
        status = submit_comparison(queue, step, &plan, options, copies);
    end_turn(queue->scheduler);
    for (size_t i = 0; i < plan.count; i++) {
        yoke_buffer_release(copies[0][i]);
        yoke_buffer_release(copies[1][i]);
    }
    return status;
}
