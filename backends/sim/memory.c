/* A sim device's memory is the host's, counted against the size that its file gives. */
#include "backends/host/memory.h"
#include "backends/host/pages.h"
#include "backends/sim/sim.h"

#include <stdlib.h>
#include <string.h>

/* Fresh memory holds this, so that reading what was never copied there shows. */
enum { FRESH_BYTE = 0xA5 };

typedef struct sim_allocation {
    size_t charged; /* Against the device's memory. */
    yk_memory host;
} sim_allocation;

yoke_status yk_sim_free_memory(yk_context *context, uint64_t *bytes) {
    yk_sim_context *sim = (yk_sim_context *)context;
    pthread_mutex_lock(&sim->lock);
    *bytes = sim->device->memory_size - sim->allocated;
    pthread_mutex_unlock(&sim->lock);
    return YOKE_SUCCESS;
}

static yoke_status charge_memory(yk_sim_context *context, size_t size) {
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&context->lock);
    const size_t left = context->device->memory_size - context->allocated;
    if (context->fault_reported)
        status = yk_sim_report_fault(context);
    else if (size > left)
        status = yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "%zu bytes are needed and %zu are free", size,
                           left);
    else
        context->allocated += size;
    pthread_mutex_unlock(&context->lock);
    return status;
}

static void refund_memory(yk_sim_context *context, size_t size) {
    pthread_mutex_lock(&context->lock);
    context->allocated -= size;
    pthread_mutex_unlock(&context->lock);
}

void yk_sim_free(yk_context *context, yk_memory memory) {
    sim_allocation *allocation = memory.handle;
    refund_memory((yk_sim_context *)context, allocation->charged);
    yk_host_free(NULL, allocation->host);
    free(allocation);
}

yoke_status yk_sim_alloc(yk_context *context, yk_memory_kind kind, size_t size, yk_memory *memory) {
    yk_sim_context *sim = (yk_sim_context *)context;
    sim_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return yk_out_of_memory();
    const size_t charged = kind == YK_MEMORY_PINNED ? 0 : size;
    yoke_status status = charge_memory(sim, charged);
    if (!status) {
        allocation->charged = charged;
        status = yk_host_alloc(NULL, kind, size, &allocation->host);
    }
    const yk_memory made = {allocation, allocation->host.address, 0, kind};
    if (status) {
        yk_sim_free(context, made);
        return status;
    }
    if (sim->device->computes)
        memset(made.address, FRESH_BYTE, size);
    *memory = made;
    return YOKE_SUCCESS;
}

yoke_status yk_sim_back(yk_context *context, yk_memory at, size_t size, yk_backing **backing) {
    yk_sim_context *sim = (yk_sim_context *)context;
    YK_TRY(charge_memory(sim, size));
    const yoke_status status = yk_host_back(NULL, at, size, backing);
    if (status)
        refund_memory(sim, size);
    else if (sim->device->computes)
        memset(at.address + at.offset, FRESH_BYTE, size);
    return status;
}

void yk_sim_unback(yk_context *context, yk_backing *backing) {
    refund_memory((yk_sim_context *)context, yk_host_backing_size(backing));
    yk_host_unback(NULL, backing);
}
