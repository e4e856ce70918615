/* Enqueueing a kernel. */
#include "bindings/opencl/command.h"
#include "bindings/opencl/kernel.h"

#include <string.h>

static yoke_status submit(const icd_command *command, cl_command_queue queue,
                          const yoke_command_options *options) {
    cl_kernel kernel = command->kernel;
    return yoke_launch(queue->queue, kernel->entries[queue->place]->kernel, command->range,
                       kernel->arguments, kernel->count, options);
}

static cl_int check_group(const yoke_range *range, const yoke_kernel_info *info,
                          cl_device_id device) {
    size_t items = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        if (range->group[axis] > device->largest_sides[axis])
            return CL_INVALID_WORK_ITEM_SIZE;
        items *= range->group[axis];
    }
    if (!items || items > info->max_group_size ||
        (info->required_group[0] &&
         memcmp(range->group, info->required_group, sizeof range->group) != 0))
        return CL_INVALID_WORK_GROUP_SIZE;
    for (size_t axis = 0; axis < 3; axis++) {
        if (range->global[axis] % range->group[axis])
            return CL_INVALID_WORK_GROUP_SIZE;
    }
    return CL_SUCCESS;
}

/* The local size is checked as OpenCL says, but is passed on only if the kernel can observe it. */
static cl_int read_range(const size_t *offset, const size_t *global, const size_t *local,
                         const yoke_kernel_info *info, cl_device_id device, yoke_range *range) {
    for (size_t axis = 0; axis < 3; axis++) {
        const bool given = axis < range->dimensions;
        range->global[axis] = !given ? 1 : global ? global[axis] : 0;
        range->offset[axis] = given && offset ? offset[axis] : 0;
        range->group[axis] = !local ? info->required_group[axis] : given ? local[axis] : 1;
        if (range->offset[axis] > SIZE_MAX - range->global[axis])
            return CL_INVALID_GLOBAL_OFFSET;
    }
    const bool is_empty = !range->global[0] || !range->global[1] || !range->global[2];
    if (!is_empty && (local || info->required_group[0]))
        ICD_TRY(check_group(range, info, device));
    if (is_empty || info->kind == YOKE_KERNEL_RANGE)
        memset(range->group, 0, sizeof range->group);
    return CL_SUCCESS;
}

static cl_int enqueue(cl_command_queue queue, icd_command *command, const size_t *offset,
                      const size_t *global, const size_t *local, icd_order order) {
    cl_kernel kernel = command->kernel;
    if (!icd_is(queue, ICD_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    if (!icd_is(kernel, ICD_KERNEL))
        return CL_INVALID_KERNEL;
    if (kernel->program->context != queue->context)
        return CL_INVALID_CONTEXT;
    const icd_entry *entry = kernel->entries[queue->place];
    if (!entry)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    if (command->range.dimensions < 1 || command->range.dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    if (kernel->unset)
        return CL_INVALID_KERNEL_ARGS;
    ICD_TRY(read_range(offset, global, local, &entry->info, queue->device, &command->range));
    return icd_enqueue(queue, command, order);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint count, const cl_event *wait, cl_event *event) {
    icd_command command = {CL_COMMAND_NDRANGE_KERNEL, submit, .kernel = kernel,
                           .range.dimensions = dimensions};
    return enqueue(queue, &command, offset, global, local, (icd_order){count, wait, event});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event *wait,
                     cl_event *event) {
    const size_t one = 1;
    icd_command command = {CL_COMMAND_TASK, submit, .kernel = kernel, .range.dimensions = 1};
    return enqueue(queue, &command, NULL, &one, &one, (icd_order){count, wait, event});
}
