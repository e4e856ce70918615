/* Immediate command lists, each with a thread that runs it. */
#include "stand_in.h"

#include <time.h>
#include <unistd.h>

enum { IN_ORDER_FLAG = 1 << 1, LATENESS_US = 300, FIRST_WRAP_TICKS = 1000000 };

/* The clock wraps just after it is first read. */
static uint64_t read_clock(void) {
    static uint64_t start;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const uint64_t now = (uint64_t)time.tv_sec * TICKS_PER_SECOND + (uint64_t)time.tv_nsec;
    start = start ? start : now;
    return (now - start - FIRST_WRAP_TICKS) & ((UINT64_C(1) << CLOCK_BITS) - 1);
}

/* An ordinary list runs the last command that it may. A barrier that waits for events does not
 * wait for earlier commands, so only a plain one ends the search. */
static command *choose(const list *owner) {
    command *first = TAILQ_FIRST(&owner->commands);
    command *chosen = first;
    if (!first || devices_lost)
        return first;
    for (command *next = first; next && !owner->in_order; next = TAILQ_NEXT(next, link)) {
        if (!next->run && !(next->awaited && next->awaited->signalled))
            break;
        chosen = next;
        if (!next->run)
            break;
    }
    return lists_held || (chosen->awaited && !chosen->awaited->signalled) ? NULL : chosen;
}

static void finish(list *owner, command *done) {
    TAILQ_REMOVE(&owner->commands, done, link);
    if (done->signal) {
        done->signal->signalled = !devices_lost;
        done->signal->will_signal = false;
        done->signal->ticks = read_clock();
    }
    for (size_t i = 0; i < done->held_count; i++)
        done->held[i]->uses--;
    free(done->data);
    free(done);
    pthread_cond_broadcast(&changed);
}

static void *work(void *data) {
    list *owner = data;
    bool idle = true;
    pthread_mutex_lock(&lock);
    while (!owner->ending) {
        command *next = choose(owner);
        if (!next) {
            idle = true;
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        const bool runs = !idle && next->run && !devices_lost;
        pthread_mutex_unlock(&lock);
        if (idle)
            usleep(LATENESS_US);
        if (runs)
            next->run(next);
        pthread_mutex_lock(&lock);
        if (!idle)
            finish(owner, next);
        idle = false;
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static ze_result_t fake_zeCommandListCreateImmediate(ze_context_handle_t handle,
                                                     ze_device_handle_t device_handle,
                                                     const ze_command_queue_desc_t *description,
                                                     ze_command_list_handle_t *made) {
    ENTER();
    GET(object, context, CONTEXT, handle);
    GET(device, owner, DEVICE, device_handle);
    REQUIRE_TYPE(description, COMMAND_QUEUE_DESC);
    const bool computes = description->ordinal == the_product->data_centre;
    REQUIRE(description->ordinal <= the_product->data_centre &&
                description->index < (computes ? COMPUTE_QUEUES : 1),
            "no such queue");
    REQUIRE(description->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, "it is not asynchronous");
    REQUIRE(!description->flags || the_product->api_version >= ZE_MAKE_VERSION(1, 7),
            "this version has no in-order lists");
    list *added = create(LIST, sizeof *added, context);
    added->device = owner;
    added->computes = computes;
    used_queues |= (uint32_t)computes << description->index;
    added->in_order = description->flags & IN_ORDER_FLAG;
    TAILQ_INIT(&added->commands);
    if (pthread_create(&added->thread, NULL, work, added))
        abort();
    *made = (ze_command_list_handle_t)added;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeCommandListDestroy(ze_command_list_handle_t handle) {
    ENTER();
    GET(list, ended, LIST, handle);
    const ze_result_t result = destroy(__func__, LIST, handle);
    if (result)
        return result;
    ended->ending = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    pthread_join(ended->thread, NULL);
    pthread_mutex_lock(&lock);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeCommandListReset(ze_command_list_handle_t handle) {
    ENTER();
    GET(list, reset, LIST, handle);
    REQUIRE(!reset->base.uses, "its commands have not finished");
    return ZE_RESULT_SUCCESS;
}

void hold(command *holder, void *held) {
    if (holder->held_count == MAX_HELD)
        abort();
    holder->held[holder->held_count++] = held;
}

static event *usable_event(const list *user, ze_event_handle_t handle) {
    event *found = find(EVENT, handle);
    const pool *owner = found ? (const pool *)found->base.parent : NULL;
    const bool visible = owner && owner->base.parent == user->base.parent &&
                         (!owner->device || owner->device == user->device);
    return visible ? found : NULL;
}

static const char *check_events(const command *added, bool signals, uint32_t wait_count) {
    if (wait_count > 1 || (wait_count && added->run))
        return "the stand-in waits only in barriers, for one event";
    if ((signals && !added->signal) || (wait_count && !added->awaited))
        return "a dead event, or another device's";
    if (signals && (added->signal->signalled || added->signal->will_signal))
        return "the event was not reset";
    if (wait_count && !added->awaited->signalled && !added->awaited->will_signal)
        return "nothing will signal the awaited event";
    return NULL;
}

ze_result_t append(const char *call, list *to, const command *added, ze_event_handle_t signal,
                   uint32_t wait_count, const ze_event_handle_t *waits) {
    command *copy = malloc(sizeof *copy);
    if (!copy)
        abort();
    *copy = *added;
    copy->signal = usable_event(to, signal);
    copy->awaited = wait_count ? usable_event(to, *waits) : NULL;
    const char *wrong = check_events(copy, signal, wait_count);
    if (wrong || devices_lost) {
        free(copy->data);
        free(copy);
        return devices_lost ? ZE_RESULT_ERROR_DEVICE_LOST : breach(call, wrong);
    }
    to->cached = copy->run || (to->cached && !(copy->signal && copy->signal->host_scope));
    hold(copy, to);
    if (copy->awaited)
        hold(copy, copy->awaited);
    if (copy->signal) {
        hold(copy, copy->signal);
        copy->signal->will_signal = true;
        copy->signal->prints = strstr(call, "LaunchKernel");
    }
    for (size_t i = 0; i < copy->held_count; i++)
        copy->held[i]->uses++;
    TAILQ_INSERT_TAIL(&to->commands, copy, link);
    pthread_cond_broadcast(&changed);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t fake_zeCommandListAppendBarrier(ze_command_list_handle_t handle,
                                                   ze_event_handle_t signal, uint32_t wait_count,
                                                   ze_event_handle_t *waits) {
    ENTER();
    GET(list, owner, LIST, handle);
    const event *signalled = usable_event(owner, signal);
    const bool timed = signalled && ((const pool *)signalled->base.parent)->flags &
                                        ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
    REQUIRE(!(timed && owner->in_order && owner->computes && owner->cached),
            "on an in-order list, Intel's driver flushes no cache for a barrier with timestamps");
    return append(__func__, owner, &(command){0}, signal, wait_count, waits);
}

static void run_copy(command *copy) {
    for (size_t z = 0; z < copy->extent[2]; z++)
        for (size_t y = 0; y < copy->extent[1]; y++)
            memcpy(copy->to + y * copy->to_pitch[0] + z * copy->to_pitch[1],
                   copy->from + y * copy->from_pitch[0] + z * copy->from_pitch[1], copy->extent[0]);
}

static size_t span(const size_t extent[3], const size_t pitch[2]) {
    return extent[0] + (extent[1] - 1) * pitch[0] + (extent[2] - 1) * pitch[1];
}

/* The host's ordinary memory is refused too, because Yoke is to stage it. */
static bool resolve_copy(const list *owner, void *to, const void *from, command *copy) {
    copy->run = run_copy;
    copy->to = reach(owner, to, span(copy->extent, copy->to_pitch), true, copy);
    copy->from = reach(owner, from, span(copy->extent, copy->from_pitch), true, copy);
    copy_engine_copies += !owner->computes;
    return copy->to && copy->from;
}

static ze_result_t fake_zeCommandListAppendMemoryCopy(ze_command_list_handle_t handle, void *to,
                                                      const void *from, size_t size,
                                                      ze_event_handle_t signal, uint32_t wait_count,
                                                      ze_event_handle_t *waits) {
    ENTER();
    GET(list, owner, LIST, handle);
    command copy = {.extent = {size, 1, 1}};
    REQUIRE(resolve_copy(owner, to, from, &copy), "a foreign pointer, or bytes past its end");
    REQUIRE(copy.to + size <= copy.from || copy.from + size <= copy.to, "the ends overlap");
    return append(__func__, owner, &copy, signal, wait_count, waits);
}

static bool fits_blitter(const char *start, uint32_t pitch) {
    return pitch <= 256 << 10 && start - find_allocation(start)->address <= UINT32_MAX;
}

static ze_result_t fake_zeCommandListAppendMemoryCopyRegion(
    ze_command_list_handle_t handle, void *to, const ze_copy_region_t *region, uint32_t to_pitch,
    uint32_t to_slice_pitch, const void *from, const ze_copy_region_t *from_region,
    uint32_t from_pitch, uint32_t from_slice_pitch, ze_event_handle_t signal, uint32_t wait_count,
    ze_event_handle_t *waits) {
    ENTER();
    GET(list, owner, LIST, handle);
    REQUIRE(!memcmp(region, from_region, sizeof *region) && !region->originX && !region->originY &&
                !region->originZ,
            "the stand-in takes only equal regions at the origin");
    REQUIRE(region->width && region->height && to_pitch && from_pitch, "an empty region or pitch");
    command copy = {.extent = {region->width, region->height, region->depth ? region->depth : 1},
                    .to_pitch = {to_pitch, to_slice_pitch},
                    .from_pitch = {from_pitch, from_slice_pitch}};
    REQUIRE(resolve_copy(owner, to, from, &copy), "a foreign pointer, or bytes past its end");
    REQUIRE(owner->computes || (fits_blitter(to, to_pitch) && fits_blitter(from, from_pitch)),
            "Intel's copy engines take neither a pitch above 256 KiB nor a start past 4 GiB");
    return append(__func__, owner, &copy, signal, wait_count, waits);
}

static void run_fill(command *fill) {
    const size_t size = fill->extent[0];
    memcpy(fill->to, fill->data, fill->extent[1]);
    for (size_t done = fill->extent[1]; done < size; done *= 2)
        memcpy(fill->to + done, fill->to, done < size - done ? done : size - done);
}

static ze_result_t fake_zeCommandListAppendMemoryFill(ze_command_list_handle_t handle, void *to,
                                                      const void *pattern, size_t pattern_size,
                                                      size_t size, ze_event_handle_t signal,
                                                      uint32_t wait_count,
                                                      ze_event_handle_t *waits) {
    ENTER();
    GET(list, owner, LIST, handle);
    REQUIRE(pattern_size && !(pattern_size & (pattern_size - 1)) && size &&
                size % pattern_size == 0 &&
                pattern_size <= (owner->computes ? the_product->max_fill_pattern : 1),
            "the engine does not take this pattern");
    command fill = {.run = run_fill, .extent = {size, pattern_size}};
    fill.to = reach(owner, to, size, false, &fill);
    REQUIRE(fill.to, "a foreign pointer, or bytes past its end");
    fill.data = malloc(pattern_size);
    if (!fill.data)
        abort();
    memcpy(fill.data, pattern, pattern_size);
    kept_patterns += pattern_size > 1;
    return append(__func__, owner, &fill, signal, wait_count, waits);
}

TABLE(CommandList, command_list) {
    table->pfnCreateImmediate = fake_zeCommandListCreateImmediate;
    table->pfnDestroy = fake_zeCommandListDestroy;
    table->pfnReset = fake_zeCommandListReset;
    table->pfnAppendBarrier = fake_zeCommandListAppendBarrier;
    table->pfnAppendMemoryCopy = fake_zeCommandListAppendMemoryCopy;
    table->pfnAppendMemoryCopyRegion = fake_zeCommandListAppendMemoryCopyRegion;
    table->pfnAppendMemoryFill = fake_zeCommandListAppendMemoryFill;
    table->pfnAppendLaunchKernel = fake_zeCommandListAppendLaunchKernel;
}
