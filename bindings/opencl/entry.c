#include "bindings/opencl/entry.h"

#include <sched.h>
#include <stdlib.h>

/* A program that asks for more than FEW_KERNELS of a build usually goes on to ask for all. */
enum { FEW_KERNELS = 2, MOST_HELPERS = 15 };

typedef struct opening {
    const icd_build *build;
    cl_device_id device;
    icd_entry *entry;
    pthread_t thread;
} opening;

/* The limits of several devices as one are those that all of them meet. */
static yoke_status describe(icd_entry *entry, yoke_kernel *kernel, cl_device_id device) {
    size_t largest_group = icd_device_number(device, "max_work_group_size");
    yoke_status status = YOKE_SUCCESS;
    for (size_t i = device->member_count; i-- > 0 && !status;) {
        entry->info = (yoke_kernel_info){.size = sizeof entry->info};
        status = yoke_kernel_query(kernel, device->members[i], &entry->info);
        if (entry->info.max_group_size && entry->info.max_group_size < largest_group)
            largest_group = entry->info.max_group_size;
    }
    entry->info.max_group_size = largest_group;
    free(entry->parameters);
    entry->parameters = calloc(entry->info.parameter_count + 1, sizeof *entry->parameters);
    if (!entry->parameters)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "out of memory");
    for (size_t i = 0; i < entry->info.parameter_count && !status; i++) {
        entry->parameters[i].size = sizeof *entry->parameters;
        status = yoke_kernel_parameter(kernel, device->members[0], i, &entry->parameters[i]);
    }
    return status;
}

static yoke_status open_one(const opening *job) {
    yoke_kernel *kernel = NULL;
    yoke_status status = yoke_kernel_create(job->build->program, job->entry->name, &kernel);
    if (!status)
        status = describe(job->entry, kernel, job->device);
    if (status)
        yoke_kernel_release(kernel);
    else
        job->entry->kernel = kernel;
    return status;
}

/* A failure is met again, and reported, if the program asks for that kernel. */
static void *help(void *job) {
    open_one(job);
    return NULL;
}

static size_t count_helpers(const icd_build *build) {
    size_t opened = 0;
    for (size_t i = 0; i < build->entry_count; i++)
        opened += build->entries[i].kernel != NULL;
    cpu_set_t cpus;
    if (opened < FEW_KERNELS || sched_getaffinity(0, sizeof cpus, &cpus))
        return 0;
    const size_t others = (size_t)CPU_COUNT(&cpus) - 1;
    return others < MOST_HELPERS ? others : MOST_HELPERS;
}

/* They take the entries after the wanted one, since programs tend to go by the source's order. */
static size_t start_helpers(const opening *wanted, opening *helpers) {
    const icd_build *build = wanted->build;
    const size_t most = count_helpers(build);
    const size_t place = (size_t)(wanted->entry - build->entries);
    size_t count = 0;
    for (size_t i = 1; i < build->entry_count && count < most; i++) {
        opening *job = &helpers[count];
        *job = *wanted;
        job->entry = &build->entries[(place + i) % build->entry_count];
        count += !job->entry->kernel && !pthread_create(&job->thread, NULL, help, job);
    }
    return count;
}

cl_int icd_entry_open(cl_context context, const icd_build *build, cl_device_id device,
                      icd_entry *entry) {
    if (!icd_enter(context->platform))
        return ICD_CLOSED;
    const opening wanted = {.build = build, .device = device, .entry = entry};
    opening helpers[MOST_HELPERS];
    const size_t count = start_helpers(&wanted, helpers);
    const yoke_status status = open_one(&wanted);
    for (size_t i = 0; i < count; i++)
        pthread_join(helpers[i].thread, NULL);
    const cl_int error = icd_report(context, status);
    icd_leave(context->platform);
    return error == CL_INVALID_OPERATION ? CL_INVALID_KERNEL_DEFINITION : error;
}
