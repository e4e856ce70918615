/* YOKE_CHECK of a native kernel: holding it to the accesses that its launch states.
 *
 * The kernel runs on trial copies of its buffers, in which every byte that it may not read holds a
 * pattern. A host task then compares, and passes the written bytes on. A byte that the kernel
 * writes may equal the pattern by chance, so there are two trials, with patterns that differ in
 * every bit. A launch with pointers has effects beyond its buffers, and so gets one trial. */
#include "scheduler/operation/declared.h"
#include "scheduler/passes/passes.h"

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

static yoke_status make_audit(const yk_operation *launch, audit *plan) {
    if (launch->use_count > MOST_CHECKED)
        return yoke_fail(YOKE_ERROR_LIMIT, "%s: YOKE_CHECK handles at most %d buffer arguments",
                         launch->name, MOST_CHECKED);
    for (; plan->count < launch->use_count; plan->count++) {
        const yk_use *use = &launch->uses[plan->count];
        const yk_access access = yk_declared_access(launch, use);
        uint8_t owner = 0;
        while (launch->uses[owner].buffer != use->buffer)
            owner++;
        plan->accesses[plan->count] =
            (stated){access.begin, access.end,   use->buffer_size, (uint16_t)use->value,
                     owner,        access.reads, access.writes};
    }
    snprintf(plan->kernel, sizeof plan->kernel, "%s", launch->name);
    plan->trials = launch->pointer_count ? 1 : 2;
    return YOKE_SUCCESS;
}

/* The buffers of one trial, by access. */
typedef struct trial_buffers {
    yoke_buffer *copies[MOST_CHECKED]; /* Only an owner has one. */
    yoke_buffer *views[MOST_CHECKED];  /* What the kernel is given. */
} trial_buffers;

static yoke_status add_copy(const yk_worker_list *list, yk_operation_kind kind, yoke_argument to,
                            yoke_argument from, size_t size, yk_dag *graph) {
    const yk_request request = {(yoke_argument[]){to, from}, 2, list->workers, .kind = kind,
                                .region = {.extent = {size, 1, 1}}};
    return yk_dag_add_request(graph, list, &request);
}

static yoke_status add_trial(const yk_worker_list *list, const yk_operation *launch,
                             const audit *plan, size_t trial, trial_buffers *buffers,
                             yk_dag *graph) {
    yoke_argument arguments[YOKE_MAX_ARGUMENTS];
    memcpy(arguments, launch->request.arguments, launch->request.count * sizeof *arguments);
    for (size_t i = 0; i < plan->count; i++) {
        const stated *access = &plan->accesses[i];
        const yk_use *use = &launch->uses[i];
        const size_t size = access->size + GUARD_BYTES;
        if (access->owner == i) {
            YK_TRY(yk_buffer_create(list->scheduler, size, &buffers->copies[i]));
            YK_TRY(add_copy(list, YK_OPERATION_FILL, yoke_overwrites(buffers->copies[i]),
                            yoke_value(&patterns[trial], 1), size, graph));
        }
        yoke_buffer *copy = buffers->copies[access->owner];
        if (access->reads)
            YK_TRY(add_copy(list, YK_OPERATION_COPY,
                            yoke_part(yoke_overwrites(copy), access->begin, YOKE_WHOLE),
                            yoke_part(yoke_reads(use->buffer), access->begin, YOKE_WHOLE),
                            access->end - access->begin, graph));
        YK_TRY(yk_buffer_create_view(copy, use->origin, size - use->origin, &buffers->views[i]));
        arguments[access->argument] = yoke_updates(buffers->views[i]);
    }
    yk_request request = launch->request;
    request.arguments = arguments;
    return yk_dag_add_request(graph, list, &request);
}

static yoke_status add_comparison(const yk_worker_list *list, const yk_operation *launch,
                                  const audit *plan, const trial_buffers buffers[2],
                                  yk_dag *graph) {
    yoke_argument arguments[1 + 3 * MOST_CHECKED] = {yoke_value(plan, sizeof *plan)};
    for (size_t i = 0; i < plan->count; i++) {
        const stated *access = &plan->accesses[i];
        yoke_buffer *buffer = launch->uses[i].buffer;
        const yoke_argument whole = !access->writes ? yoke_reads(buffer)
                                    : access->reads ? yoke_updates(buffer)
                                                    : yoke_overwrites(buffer);
        arguments[1 + i] = yoke_part(whole, access->begin, access->end - access->begin);
        for (size_t trial = 0; trial < plan->trials; trial++)
            arguments[1 + (trial + 1) * plan->count + i] =
                yoke_reads(buffers[trial].copies[access->owner]);
    }
    const yk_request request = {arguments,
                                1 + (plan->trials + 1) * plan->count,
                                list->workers,
                                YOKE_COMMAND_UNORDERED,
                                YK_OPERATION_HOST_TASK,
                                .task = compare,
                                .name = "YOKE_CHECK"};
    return yk_dag_add_request(graph, list, &request);
}

yoke_status yk_pass_compare(const yk_worker_list *list, const yk_operation *launch, yk_dag *graph) {
    audit plan = {0};
    trial_buffers buffers[2] = {0};
    yoke_status status = make_audit(launch, &plan);
    for (size_t trial = 0; trial < plan.trials && !status; trial++)
        status = add_trial(list, launch, &plan, trial, &buffers[trial], graph);
    if (!status)
        status = add_comparison(list, launch, &plan, buffers, graph);
    for (size_t i = 0; i < 2 * plan.count; i++) {
        const trial_buffers *trial = &buffers[i % 2];
        if (trial->views[i / 2])
            yk_buffer_drop_handle(trial->views[i / 2]);
        if (trial->copies[i / 2])
            yk_buffer_drop_handle(trial->copies[i / 2]);
    }
    return status;
}
