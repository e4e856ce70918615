#include "bindings/opencl/owed.h"

#include "bindings/opencl/event.h"

/* The count if it is not there. */
static cl_uint find(const icd_owed *owed, cl_event event) {
    cl_uint place = 0;
    while (place < owed->count && owed->events[place] != event)
        place++;
    return place;
}

bool icd_owed_add(cl_command_queue queue, const cl_event *events, cl_uint count) {
    icd_owed *owed = &queue->owed;
    if (count > ICD_MOST_OWED - owed->count)
        return false;
    for (cl_uint i = 0; i < count; i++) {
        if (events[i]->queue != queue && events[i]->status > CL_COMPLETE &&
            find(owed, events[i]) == owed->count)
            owed->events[owed->count++] = icd_retain(events[i]);
    }
    return true;
}

void icd_owed_copy(cl_command_queue queue, icd_owed *copy) {
    pthread_mutex_lock(&queue->lock);
    *copy = queue->owed;
    for (cl_uint i = 0; i < copy->count; i++)
        icd_retain(copy->events[i]);
    pthread_mutex_unlock(&queue->lock);
}

/* An event's end takes its own queue's lock, so the copy's reference goes last, and unlocked. */
void icd_owed_end(cl_command_queue queue, icd_owed *copy, bool paid) {
    icd_owed *owed = &queue->owed;
    for (cl_uint i = 0; i < copy->count; i++) {
        pthread_mutex_lock(&queue->lock);
        const cl_uint place = find(owed, copy->events[i]);
        if (paid && place < owed->count) {
            owed->events[place] = owed->events[--owed->count];
            icd_release(copy->events[i]);
        }
        pthread_mutex_unlock(&queue->lock);
        icd_release(copy->events[i]);
    }
}
