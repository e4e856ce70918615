#include "algorithms/library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yoke/yoke.h>

static const char operation_source[] = {
#include "operation.cl.inc"
};
static const char group_source[] = {
#include "group.cl.inc"
};
static const char reduce_source[] = {
#include "reduce.cl.inc"
};
static const char scan_source[] = {
#include "scan.cl.inc"
};
static const char scan_once_source[] = {
#include "scan_once.cl.inc"
};
static const char sort_source[] = {
#include "sort.cl.inc"
};
static const char select_source[] = {
#include "select.cl.inc"
};

static const struct {
    const char *name;
    const char *sources[2];
} families[] = {
    [YK_FAMILY_REDUCE] = {"yoke-reduce.cl", {reduce_source, scan_source}},
    [YK_FAMILY_ONE_PASS] = {"yoke-scan.cl", {scan_once_source, ""}},
    [YK_FAMILY_SORT] = {"yoke-sort.cl", {sort_source, ""}},
    [YK_FAMILY_SELECT] = {"yoke-select.cl", {select_source, ""}},
};

/* Entries of one recipe share their program. */
typedef struct entry {
    struct entry *next;
    yk_recipe recipe;
    const char *name;
    yoke_program *program;
    yoke_kernel *kernel;
} entry;

typedef struct library {
    pthread_mutex_t lock; /* Guards `entries`. */
    entry *entries;
    bool imposed;
    yk_plan plan;
} library;

static yoke_status out_of_memory(void) {
    return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory for an algorithm's program");
}

static yoke_status create_library(yoke_runtime *runtime, void **state) {
    (void)runtime;
    library *created = calloc(1, sizeof *created);
    if (!created)
        return out_of_memory();
    pthread_mutex_init(&created->lock, NULL);
    *state = created;
    return YOKE_SUCCESS;
}

/* yoke_close itself ends the programs and kernels. */
static void destroy_library(void *state) {
    library *ended = state;
    while (ended->entries) {
        entry *first = ended->entries;
        ended->entries = first->next;
        free(first);
    }
    pthread_mutex_destroy(&ended->lock);
    free(ended);
}

static yoke_status library_of(yoke_runtime *runtime, library **found) {
    void *state = NULL;
    const yoke_status status =
        yoke_attachment(runtime, families, create_library, destroy_library, &state);
    *found = state;
    return status;
}

yoke_status yk_recipe_program(yoke_runtime *runtime, const yk_recipe *recipe,
                              yoke_program **program) {
    char *source = NULL;
    if (asprintf(&source,
                 "#define OPERATION %u\n#define WIDTH %u\n#define GROUP %u\n#define ITEMS %u\n"
                 "#define FLOATING_KEYS %u\n#define VALUE_WIDTH %u\n#define TEAM %u\n"
                 "#define BOARD_HEADER %d\n%s%s%s%s",
                 recipe->combination, recipe->width, recipe->group, recipe->items,
                 recipe->floating_keys, recipe->value_width, recipe->team, YK_BOARD_HEADER,
                 operation_source, group_source, families[recipe->family].sources[0],
                 families[recipe->family].sources[1]) < 0)
        return out_of_memory();
    const yoke_program_options options = {.size = sizeof options,
                                          .flags =
                                              YOKE_PROGRAM_DEFERRED | YOKE_PROGRAM_NO_LIBRARIES,
                                          .sub_group_size = recipe->sub_group_size,
                                          .name = families[recipe->family].name};
    const yoke_status status = yoke_program_create(runtime, source, &options, program);
    free(source);
    return status;
}

static yoke_status find_or_add(library *known, yoke_runtime *runtime, const yk_recipe *recipe,
                               const char *name, yoke_kernel **kernel) {
    yoke_program *existing = NULL;
    for (const entry *at = known->entries; at; at = at->next) {
        if (memcmp(&at->recipe, recipe, sizeof *recipe) != 0)
            continue;
        existing = at->program;
        if (strcmp(at->name, name) == 0) {
            *kernel = at->kernel;
            return YOKE_SUCCESS;
        }
    }
    entry *added = malloc(sizeof *added);
    if (!added)
        return out_of_memory();
    *added = (entry){known->entries, *recipe, name, existing, NULL};
    yoke_status status =
        existing ? YOKE_SUCCESS : yk_recipe_program(runtime, recipe, &added->program);
    if (!status)
        status = yoke_kernel_create(added->program, name, &added->kernel);
    if (status) {
        yoke_program_release(existing ? NULL : added->program);
        free(added);
        return status;
    }
    known->entries = added;
    *kernel = added->kernel;
    return YOKE_SUCCESS;
}

yoke_status yk_library_kernel(yoke_runtime *runtime, const yk_recipe *recipe, const char *name,
                              yoke_kernel **kernel) {
    library *known = NULL;
    yoke_status status = library_of(runtime, &known);
    if (status)
        return status;
    pthread_mutex_lock(&known->lock);
    status = find_or_add(known, runtime, recipe, name, kernel);
    pthread_mutex_unlock(&known->lock);
    return status;
}

yoke_status yk_library_plan(yoke_runtime *runtime, const yoke_device *device, yk_plan *plan) {
    library *known = NULL;
    const yoke_status status = library_of(runtime, &known);
    if (!status)
        *plan = known->imposed ? known->plan : yk_plan_for(yoke_device_target(device));
    return status;
}

yoke_status yk_library_impose_plan(yoke_runtime *runtime, const yk_plan *plan) {
    library *known = NULL;
    const yoke_status status = library_of(runtime, &known);
    if (!status) {
        known->imposed = true;
        known->plan = *plan;
    }
    return status;
}
