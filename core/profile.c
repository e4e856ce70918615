#include "core/profile.h"

#include "core/base/array.h"
#include "core/base/environment.h"
#include "core/base/error.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_STRETCHES = 1024, /* Of each device. Beyond that the older ones are joined in pairs. */
    MOST_GROUPS = 64,      /* Of each kernel. Further ones are not counted. */
    GROUP_TEXT_SIZE = 80
};

/* A time without long gaps, of which the device worked for `busy_ns`. */
typedef struct stretch {
    yk_period period;
    uint64_t busy_ns;
} stretch;

typedef struct group_use {
    size_t size[3];
    uint64_t calls;
} group_use;

typedef enum row_kind { ROW_WORK, ROW_TRANSFER, ROW_DEVICE } row_kind;

/* A line of the table. Its kind and its two names identify it. */
typedef struct row {
    row_kind kind;
    const char *names[2]; /* Device and kernel; source and destination; device and "". */
    uint64_t calls, ns, bytes;
    group_use *groups;
    size_t group_count, group_capacity;
    stretch *stretches; /* Sorted and disjoint. */
    size_t stretch_count, stretch_capacity;
    char text[];
} row;

struct yk_profile {
    pthread_mutex_t lock; /* Guards the rest. */
    void *index;          /* The rows, for tfind. */
    row **rows;
    size_t count, capacity;
    uint64_t left_out;
};

yoke_status yk_profile_create(yk_profile **profile) {
    bool wanted = false;
    *profile = NULL;
    YK_TRY(yk_env_flag(YK_ENV_PROFILE, &wanted));
    if (!wanted)
        return YOKE_SUCCESS;
    *profile = malloc(sizeof **profile);
    if (!*profile)
        return yk_out_of_memory();
    **profile = (yk_profile){.lock = PTHREAD_MUTEX_INITIALIZER};
    return YOKE_SUCCESS;
}

static void free_row(void *data) {
    row *freed = data;
    free(freed->groups);
    free(freed->stretches);
    free(freed);
}

void yk_profile_destroy(yk_profile *profile) {
    if (!profile)
        return;
    tdestroy(profile->index, free_row);
    free((void *)profile->rows);
    pthread_mutex_destroy(&profile->lock);
    free(profile);
}

static int by_identity(const void *first, const void *second) {
    const row *a = first;
    const row *b = second;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    const int order = strverscmp(a->names[0], b->names[0]);
    return order ? order : strcmp(a->names[1], b->names[1]);
}

/* NULL if the row is new and there is no memory for it. */
static row *find_row(yk_profile *profile, row_kind kind, const char *first, const char *second) {
    const row key = {.kind = kind, .names = {first, second}};
    row *const *found = (row *const *)tfind(&key, &profile->index, by_identity);
    if (found)
        return *found;
    if (YK_RESERVE(profile->rows, profile->capacity, profile->count + 1))
        return NULL;
    const size_t first_size = strlen(first) + 1;
    const size_t second_size = strlen(second) + 1;
    row *made = calloc(1, sizeof *made + first_size + second_size);
    if (!made)
        return NULL;
    made->kind = kind;
    made->names[0] = memcpy(made->text, first, first_size);
    made->names[1] = memcpy(made->text + first_size, second, second_size);
    if (!tsearch(made, &profile->index, by_identity)) {
        free(made);
        return NULL;
    }
    profile->rows[profile->count++] = made;
    return made;
}

static uint64_t length_ns(yk_period period) {
    return period.end_ns > period.start_ns ? period.end_ns - period.start_ns : 0;
}

static void join_older_stretches(row *device) {
    stretch *all = device->stretches;
    const size_t pairs = device->stretch_count / 4;
    for (size_t i = 0; i < pairs; i++) {
        const stretch *pair = &all[2 * i];
        all[i] = (stretch){{pair[0].period.start_ns, pair[1].period.end_ns},
                           pair[0].busy_ns + pair[1].busy_ns};
    }
    memmove(all + pairs, all + 2 * pairs, (device->stretch_count - 2 * pairs) * sizeof *all);
    device->stretch_count -= pairs;
}

/* The work of `old` that lies outside `period`, taken to be spread evenly over it. */
static uint64_t busy_outside(const stretch *old, yk_period period) {
    const uint64_t length = length_ns(old->period);
    const uint64_t shared = length_ns((yk_period){YK_MAX(old->period.start_ns, period.start_ns),
                                                  YK_MIN(old->period.end_ns, period.end_ns)});
    if (old->busy_ns == length)
        return length - shared;
    return (uint64_t)((double)old->busy_ns * (double)(length - shared) / (double)length);
}

/* Work on several streams overlaps, so a device's busy time is the union of the periods. */
static bool add_busy_period(row *device, yk_period period) {
    if (!length_ns(period))
        return true;
    if (device->stretch_count == MOST_STRETCHES)
        join_older_stretches(device);
    if (YK_RESERVE(device->stretches, device->stretch_capacity, device->stretch_count + 1))
        return false;
    stretch *all = device->stretches;
    size_t end = device->stretch_count;
    while (end > 0 && all[end - 1].period.start_ns > period.end_ns)
        end--;
    stretch joined = {period, length_ns(period)};
    size_t begin = end;
    for (; begin > 0 && all[begin - 1].period.end_ns >= period.start_ns; begin--) {
        const stretch *old = &all[begin - 1];
        joined.busy_ns += busy_outside(old, period);
        joined.period.start_ns = YK_MIN(joined.period.start_ns, old->period.start_ns);
        joined.period.end_ns = YK_MAX(joined.period.end_ns, old->period.end_ns);
    }
    memmove(all + begin + 1, all + end, (device->stretch_count - end) * sizeof *all);
    all[begin] = joined;
    device->stretch_count = device->stretch_count + 1 - (end - begin);
    return true;
}

static void count_group(row *kernel, const size_t group[3]) {
    size_t index = 0;
    while (index < kernel->group_count &&
           memcmp(kernel->groups[index].size, group, sizeof kernel->groups->size) != 0)
        index++;
    if (index == kernel->group_count) {
        if (index == MOST_GROUPS || YK_RESERVE(kernel->groups, kernel->group_capacity, index + 1))
            return;
        kernel->groups[kernel->group_count++] = (group_use){{group[0], group[1], group[2]}, 0};
    }
    kernel->groups[index].calls++;
}

/* Under the lock. Adds a call to `counted`, which may be NULL, and says whether it did. */
static bool count_call(yk_profile *profile, row *counted, const char *device, yk_period period) {
    row *device_row = find_row(profile, ROW_DEVICE, device, "");
    if (!counted || !device_row || !add_busy_period(device_row, period)) {
        profile->left_out++;
        return false;
    }
    counted->calls++;
    counted->ns += length_ns(period);
    return true;
}

void yk_profile_work(yk_profile *profile, const char *device, const char *name,
                     const size_t group[3], yk_period period) {
    pthread_mutex_lock(&profile->lock);
    row *work = find_row(profile, ROW_WORK, device, name);
    if (count_call(profile, work, device, period) && group)
        count_group(work, group);
    pthread_mutex_unlock(&profile->lock);
}

void yk_profile_transfer(yk_profile *profile, const char *device, const char *from, const char *to,
                         uint64_t bytes, yk_period period) {
    pthread_mutex_lock(&profile->lock);
    row *transfer = find_row(profile, ROW_TRANSFER, from, to);
    if (count_call(profile, transfer, device, period))
        transfer->bytes += bytes;
    pthread_mutex_unlock(&profile->lock);
}

static int by_kind_then_longest(const void *first, const void *second) {
    const row *a = *(row *const *)first;
    const row *b = *(row *const *)second;
    if (a->kind == b->kind && a->ns != b->ns)
        return a->ns > b->ns ? -1 : 1;
    return by_identity(a, b);
}

/* The most used group, and how many others there were. */
static void describe_groups(const row *kernel, char text[GROUP_TEXT_SIZE]) {
    if (!kernel->group_count) {
        snprintf(text, GROUP_TEXT_SIZE, "-");
        return;
    }
    const group_use *most = kernel->groups;
    for (size_t i = 1; i < kernel->group_count; i++)
        most = kernel->groups[i].calls > most->calls ? &kernel->groups[i] : most;
    const int length =
        snprintf(text, GROUP_TEXT_SIZE, "%zux%zux%zu", most->size[0], most->size[1], most->size[2]);
    if (kernel->group_count > 1)
        snprintf(text + length, GROUP_TEXT_SIZE - (size_t)length, " (+%zu)",
                 kernel->group_count - 1);
}

static void print_work(FILE *file, const row *work, bool heading) {
    char group[GROUP_TEXT_SIZE];
    describe_groups(work, group);
    if (heading)
        fprintf(file, "\n%-14s %12s %10s %12s  %-18s %s\n", "device", "total ms", "calls",
                "mean us", "group", "kernel");
    fprintf(file, "%-14s %12.3f %10" PRIu64 " %12.3f  %-18s %s\n", work->names[0],
            (double)work->ns * 1e-6, work->calls, (double)work->ns * 1e-3 / (double)work->calls,
            group, work->names[1]);
}

static void print_transfer(FILE *file, const row *transfer, bool heading) {
    if (heading)
        fprintf(file, "\n%-14s %-14s %12s %10s %16s %10s\n", "from", "to", "total ms", "copies",
                "bytes", "GB/s");
    fprintf(file, "%-14s %-14s %12.3f %10" PRIu64 " %16" PRIu64, transfer->names[0],
            transfer->names[1], (double)transfer->ns * 1e-6, transfer->calls, transfer->bytes);
    if (transfer->ns)
        fprintf(file, " %10.2f\n", (double)transfer->bytes / (double)transfer->ns);
    else
        fprintf(file, " %10s\n", "-");
}

static void print_device(FILE *file, const row *device, bool heading) {
    const uint64_t span = device->stretches[device->stretch_count - 1].period.end_ns -
                          device->stretches[0].period.start_ns;
    uint64_t busy = 0;
    for (size_t i = 0; i < device->stretch_count; i++)
        busy += device->stretches[i].busy_ns;
    if (heading)
        fprintf(file, "\n%-14s %12s %12s %8s\n", "device", "busy ms", "idle ms", "idle");
    fprintf(file, "%-14s %12.3f %12.3f %7.1f%%\n", device->names[0], (double)busy * 1e-6,
            (double)(span - busy) * 1e-6, 100 * (double)(span - busy) / (double)span);
}

static void print_rows(const yk_profile *profile, FILE *file) {
    static void (*const printers[])(FILE *, const row *, bool) = {
        [ROW_WORK] = print_work, [ROW_TRANSFER] = print_transfer, [ROW_DEVICE] = print_device};
    const row *previous = NULL;
    for (size_t i = 0; i < profile->count; i++) {
        const row *shown = profile->rows[i];
        if (!shown->calls && !shown->stretch_count)
            continue;
        printers[shown->kind](file, shown, !previous || previous->kind != shown->kind);
        previous = shown;
    }
    if (!previous)
        fputs("No work was done.\n", file);
    if (profile->left_out)
        fprintf(file, "\n%" PRIu64 " commands are left out, for lack of memory.\n",
                profile->left_out);
}

void yk_profile_print(yk_profile *profile, FILE *file) {
    pthread_mutex_lock(&profile->lock);
    if (profile->count)
        qsort((void *)profile->rows, profile->count, sizeof(row *), by_kind_then_longest);
    fputs("Yoke's profile\n", file);
    print_rows(profile, file);
    pthread_mutex_unlock(&profile->lock);
}
