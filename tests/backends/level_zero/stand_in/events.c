/* Events and their pools. */
#include "stand_in.h"

static ze_result_t fake_zeEventPoolCreate(ze_context_handle_t handle,
                                          const ze_event_pool_desc_t *description, uint32_t count,
                                          ze_device_handle_t *devices,
                                          ze_event_pool_handle_t *made) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    REQUIRE_TYPE(description, EVENT_POOL_DESC);
    REQUIRE(description->count && (count != 1 || find(DEVICE, *devices)),
            "no events, or no device");
    pool *added = create(POOL, sizeof *added + description->count * sizeof(bool), context);
    added->flags = description->flags;
    added->count = description->count;
    added->device = count == 1 ? (device *)*devices : NULL;
    *made = (ze_event_pool_handle_t)added;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeEventPoolDestroy(ze_event_pool_handle_t handle) {
    ENTER();
    return destroy(__func__, POOL, handle);
}

static ze_result_t fake_zeEventCreate(ze_event_pool_handle_t handle,
                                      const ze_event_desc_t *description, ze_event_handle_t *made) {
    ENTER();
    GET(pool, owner, POOL, handle);
    REQUIRE_TYPE(description, EVENT_DESC);
    REQUIRE(description->index < owner->count && !owner->taken[description->index],
            "the index is taken or outside the pool");
    event *added = create(EVENT, sizeof *added, owner);
    added->index = description->index;
    added->host_scope = (owner->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE) &&
                        (description->signal & ZE_EVENT_SCOPE_FLAG_HOST);
    owner->taken[added->index] = true;
    *made = (ze_event_handle_t)added;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeEventDestroy(ze_event_handle_t handle) {
    ENTER();
    GET(event, ended, EVENT, handle);
    ((pool *)ended->base.parent)->taken[ended->index] = false;
    return destroy(__func__, EVENT, handle);
}

static ze_result_t status_of(const event *asked) {
    if (devices_lost)
        return ZE_RESULT_ERROR_DEVICE_LOST;
    return asked->signalled ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
}

static ze_result_t fake_zeEventQueryStatus(ze_event_handle_t handle) {
    ENTER();
    GET(event, asked, EVENT, handle);
    REQUIRE(asked->host_scope, "its signal does not reach the host");
    return status_of(asked);
}

static ze_result_t fake_zeEventHostSynchronize(ze_event_handle_t handle, uint64_t timeout) {
    ENTER();
    GET(event, asked, EVENT, handle);
    REQUIRE(asked->host_scope, "its signal does not reach the host");
    REQUIRE(asked->signalled || asked->will_signal || devices_lost, "nothing will signal it");
    while (timeout == UINT64_MAX && status_of(asked) == ZE_RESULT_NOT_READY)
        pthread_cond_wait(&changed, &lock);
    if (asked->signalled) {
        printed_launches += asked->prints;
        asked->prints = false;
    }
    return status_of(asked);
}

static ze_result_t fake_zeEventHostReset(ze_event_handle_t handle) {
    ENTER();
    GET(event, reset, EVENT, handle);
    REQUIRE(!reset->base.uses, "a command still signals it or waits for it");
    reset->signalled = false;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeEventQueryKernelTimestamp(ze_event_handle_t handle,
                                                    ze_kernel_timestamp_result_t *result) {
    ENTER();
    GET(event, asked, EVENT, handle);
    REQUIRE(((pool *)asked->base.parent)->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
            "its pool has no timestamps");
    const ze_kernel_timestamp_data_t time = {asked->ticks, asked->ticks};
    if (asked->signalled)
        *result = (ze_kernel_timestamp_result_t){time, time};
    return status_of(asked);
}

TABLE(EventPool, event_pool) {
    table->pfnCreate = fake_zeEventPoolCreate;
    table->pfnDestroy = fake_zeEventPoolDestroy;
}

TABLE(Event, event) {
    table->pfnCreate = fake_zeEventCreate;
    table->pfnDestroy = fake_zeEventDestroy;
    table->pfnQueryStatus = fake_zeEventQueryStatus;
    table->pfnHostSynchronize = fake_zeEventHostSynchronize;
    table->pfnHostReset = fake_zeEventHostReset;
    table->pfnQueryKernelTimestamp = fake_zeEventQueryKernelTimestamp;
}
