#include "scheduler/execute/trace.h"

#include "core/base/draft.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_DEPENDENCIES = 16,
    REMEMBERED = 1 << 16, /* A dependency on an older command has no arrow. */
    STAGING_TRACKS = 1000 /* Timelines are numbered from 1, and the host's jobs are track 0. */
};

typedef struct yk_trace_notes {
    const char *why_there;
    size_t bytes;
    yk_group_choice choice;
    size_t count;
    uint64_t dependencies[MOST_DEPENDENCIES];
} yk_trace_notes;

typedef struct slice {
    uint64_t id;
    unsigned track;
    double start_us, duration_us;
} slice;

typedef struct yk_trace {
    yk_draft draft;
    int rank;
    bool started, incomplete;
    json_int_t arrows;
    slice slices[REMEMBERED]; /* By id. */
} yk_trace;

static char *expand_path(const char *pattern, int rank) {
    char *path = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&path, &size);
    if (!text)
        return NULL;
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && (at[1] == 'r' || at[1] == 'p'))
            fprintf(text, "%d", *++at == 'r' ? rank : getpid());
        else
            fputc(*at, text);
    }
    const bool failed = ferror(text);
    if (fclose(text) || failed) {
        free(path);
        return NULL;
    }
    return path;
}

yoke_status yk_trace_open(yk_scheduler *scheduler, int rank) {
    const char *pattern = scheduler->runtime->options.trace_file;
    yk_trace *trace = calloc(1, sizeof *trace);
    char *path = expand_path(pattern, rank);
    const yoke_status status =
        trace && path ? yk_draft_open(path, &trace->draft) : yk_out_of_memory();
    free(path);
    if (status) {
        free(trace);
        return yk_within(status, "the trace");
    }
    fputs("[\n", trace->draft.file);
    trace->rank = rank;
    scheduler->trace = trace;
    return YOKE_SUCCESS;
}

static void emit(yk_trace *trace, json_t *event) {
    if (event && trace->started)
        fputs(",\n", trace->draft.file);
    trace->started |= event != NULL;
    trace->incomplete |=
        !event || json_dumpf(event, trace->draft.file, JSON_COMPACT | JSON_REAL_PRECISION(15)) != 0;
    json_decref(event);
}

static void name_track(yk_trace *trace, unsigned track, const char *device, const char *role) {
    emit(trace, json_pack("{ss ss si si s{ss+}}", "ph", "M", "name", "thread_name", "pid",
                          trace->rank, "tid", track, "args", "name", device, role));
}

yoke_status yk_trace_close(yk_scheduler *scheduler) {
    static const char *const roles[YK_TIMELINES] = {
        "",          " stream 1", " stream 2", " stream 3", " stream 4",
        " stream 5", " stream 6", " stream 7", " in",       " out"};
    yk_trace *trace = scheduler->trace;
    if (!trace)
        return YOKE_SUCCESS;
    name_track(trace, 0, "host tasks and copies", "");
    for (const yk_timeline *timeline = scheduler->timelines; timeline; timeline = timeline->next)
        name_track(trace, timeline->number, timeline->worker->device->id, roles[timeline->index]);
    for (unsigned i = 0; i < scheduler->worker_count; i++)
        name_track(trace, STAGING_TRACKS + i, scheduler->workers[i]->device->id, " staged");
    fputs("\n]\n", trace->draft.file);
    yoke_status status = yk_draft_commit(&trace->draft);
    if (!status && trace->incomplete)
        status = yoke_fail(YOKE_ERROR_FILE, "some events could not be written");
    yk_within(status, "the trace is incomplete");
    free(trace);
    scheduler->trace = NULL;
    return status;
}

static yk_trace_notes *notes_of(yk_command *command) {
    if (!command->notes)
        command->notes = calloc(1, sizeof *command->notes);
    return command->notes;
}

void yk_trace_dependency(yk_command *command, uint64_t predecessor) {
    yk_trace_notes *notes = predecessor && predecessor != command->id ? notes_of(command) : NULL;
    if (!notes || notes->count == MOST_DEPENDENCIES)
        return;
    for (size_t i = 0; i < notes->count; i++) {
        if (notes->dependencies[i] == predecessor)
            return;
    }
    notes->dependencies[notes->count++] = predecessor;
}

void yk_trace_bytes(yk_command *command, size_t bytes) {
    if (notes_of(command))
        command->notes->bytes = bytes;
}

void yk_trace_group(yk_command *command, const yk_group_choice *choice) {
    if (notes_of(command))
        command->notes->choice = *choice;
}

void yk_trace_reason(yk_command *command, const char *why_there) {
    if (notes_of(command))
        command->notes->why_there = why_there;
}

/* The items of each thread; NULL for the kernel as it was written. */
static json_t *describe_form(const yk_group_choice *choice) {
    if (!choice->variant || !choice->variant->form->given.dimensions)
        return NULL;
    return json_pack("[iii]", yk_layout_items(choice->layout, 0),
                     yk_layout_items(choice->layout, 1), yk_layout_items(choice->layout, 2));
}

static json_t *describe(const yk_command *command, const yk_trace_notes *notes) {
    json_t *after = json_array();
    for (size_t i = 0; i < notes->count; i++)
        json_array_append_new(after, json_integer((json_int_t)notes->dependencies[i]));
    const size_t *group = notes->choice.group;
    return json_pack("{sI so* ss* ss* so* ss* so* so* so*}", "id", (json_int_t)command->id, "after",
                     after, "device", command->worker ? command->worker->device->id : NULL,
                     "why_there", notes->why_there, "group",
                     group[0] ? json_pack("[III]", (json_int_t)group[0], (json_int_t)group[1],
                                          (json_int_t)group[2])
                              : NULL,
                     "why_group", notes->choice.reason, "form", describe_form(&notes->choice),
                     "bytes", notes->bytes ? json_integer((json_int_t)notes->bytes) : NULL, "error",
                     command->failure ? json_string(yk_failure_message(command->failure)) : NULL);
}

static void draw_arrow(yk_trace *trace, const slice *from, const slice *to) {
    const slice *ends[] = {from, to};
    trace->arrows++;
    for (size_t i = 0; i < YK_COUNT(ends); i++)
        emit(trace,
             json_pack("{ss ss ss ss sI si si sf}", "ph", i ? "f" : "s", "bp", "e", "name", "after",
                       "cat", "dependency", "id", trace->arrows, "pid", trace->rank, "tid",
                       ends[i]->track, "ts", ends[i]->start_us + ends[i]->duration_us / 2));
}

static void draw_command(const yk_command *command) {
    static const yk_trace_notes none;
    yk_trace *trace = command->scheduler->trace;
    const yk_trace_notes *notes = command->notes ? command->notes : &none;
    const char *kind = command->work ? command->work->name : "failure";
    const unsigned job_track = command->worker ? STAGING_TRACKS + command->worker->index : 0;
    const uint64_t start =
        command->duration_ns ? command->start_ns : yk_clock_ns(command->scheduler);
    const slice own = {command->id, command->timeline ? command->timeline->number : job_track,
                       (double)start * 1e-3, (double)command->duration_ns * 1e-3};
    json_t *name = json_string(command->name);
    emit(trace,
         json_pack("{ss so ss si si sf sf so*}", "ph", "X", "name", name ? name : json_string(kind),
                   "cat", kind, "pid", trace->rank, "tid", own.track, "ts", own.start_us, "dur",
                   own.duration_us, "args", describe(command, notes)));
    for (size_t i = 0; i < notes->count; i++) {
        const slice *before = &trace->slices[notes->dependencies[i] % REMEMBERED];
        if (before->id == notes->dependencies[i])
            draw_arrow(trace, before, &own);
    }
    trace->slices[command->id % REMEMBERED] = own;
}

void yk_trace_command(yk_command *command) {
    if (command->work || command->failure)
        draw_command(command);
    free(command->notes);
    command->notes = NULL;
}
