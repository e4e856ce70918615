/* Commands with no work of their own. */
#include "bindings/opencl/command.h"

static cl_int enqueue(cl_command_queue queue, cl_command_type type, icd_order order) {
    return icd_is(queue, ICD_QUEUE) ? icd_enqueue(queue, &(icd_command){.type = type}, order)
                                    : CL_INVALID_COMMAND_QUEUE;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event *wait,
                                   cl_event *event) {
    return enqueue(queue, CL_COMMAND_MARKER, (icd_order){count, wait, event});
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event *wait,
                                    cl_event *event) {
    return enqueue(queue, CL_COMMAND_BARRIER, (icd_order){count, wait, event});
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event) {
    if (icd_is(queue, ICD_QUEUE) && !event)
        return CL_INVALID_VALUE;
    return clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *wait) {
    if (icd_is(queue, ICD_QUEUE) && (!count || !wait))
        return CL_INVALID_VALUE;
    const cl_int error = clEnqueueBarrierWithWaitList(queue, count, wait, NULL);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
