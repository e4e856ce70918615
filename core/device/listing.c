#include "core/device/listing.h"

#include "core/base/array.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/float_mode.h"
#include "core/device/derive.h"
#include "core/device/enumeration.h"
#include "core/device/pci.h"
#include "core/device/properties.h"

#include <string.h>

static const yoke_backend preferred_order[YK_BACKEND_COUNT] = {
    YOKE_BACKEND_HOST,   YOKE_BACKEND_CUDA,   YOKE_BACKEND_HIP, YOKE_BACKEND_LEVEL_ZERO,
    YOKE_BACKEND_OPENCL, YOKE_BACKEND_VULKAN, YOKE_BACKEND_SIM, YOKE_BACKEND_REMOTE,
};

int yk_backend_preference(yoke_backend backend) {
    int place = 0;
    while (place < YK_BACKEND_COUNT - 1 && preferred_order[place] != backend)
        place++;
    return place;
}

const char *yoke_backend_name(yoke_backend backend) {
    return yk_choice_word(YK_PROPERTY_backend, backend);
}

const yk_backend *yk_backend_find(const yoke_runtime *runtime, yoke_backend id) {
    const yk_backend *const *backend = runtime->backends;
    while (*backend && (*backend)->id != id)
        backend++;
    return *backend;
}

void yk_devices_disable(yk_devices *devices, yoke_backend backend, const char *reason) {
    yk_enumeration *found = &devices->backends[backend];
    if (found->listed)
        return;
    found->status = YOKE_ERROR_UNAVAILABLE;
    snprintf(found->reason, sizeof found->reason, "%s", reason);
    found->listed = true;
}

static yoke_status read_switched_off(yk_backend_set *off) {
    static const char separators[] = ",; \t\r\n";
    yk_backend_set wanted = 0;
    const char *text = yk_env(YK_ENV_BACKENDS);
    while (text && *(text += strspn(text, separators))) {
        const bool negated = *text == '!';
        text += negated;
        char name[32];
        const size_t length = strcspn(text, separators);
        snprintf(name, sizeof name, "%.*s", (int)YK_MIN(length, sizeof name), text);
        text += length;
        const int backend = yk_choice_find(YK_PROPERTY_backend, name);
        if (backend < 0)
            return yk_choice_refuse(YOKE_ERROR_ARGUMENT, YK_PROPERTY_backend, name);
        if (negated && backend == YOKE_BACKEND_HOST)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "the host cannot be switched off; leave it out "
                                                  "with the selector !host");
        *(negated ? off : &wanted) |= YK_BACKEND_BIT(backend);
    }
    if (wanted)
        *off |= ~(wanted | YK_BACKEND_BIT(YOKE_BACKEND_HOST));
    return YOKE_SUCCESS;
}

yoke_status yk_devices_create(yoke_runtime *runtime, yk_devices **devices) {
    *devices = NULL;
    yk_backend_set off = 0;
    YK_TRY(yk_within(read_switched_off(&off), "YOKE_BACKENDS"));
    yk_devices *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    pthread_mutex_init(&made->lock, NULL);
    made->pci_directory = YK_PCI_DIRECTORY;
    for (int id = 0; id < YK_BACKEND_COUNT; id++) {
        made->backends[id].runtime = runtime;
        made->backends[id].backend = yk_backend_find(runtime, id);
        if (!made->backends[id].backend)
            yk_devices_disable(made, id, "this build of Yoke was made without it");
        else if (off & YK_BACKEND_BIT(id))
            yk_devices_disable(made, id, "switched off by YOKE_BACKENDS");
    }
    *devices = made;
    return YOKE_SUCCESS;
}

static void forget_devices(yk_enumeration *found) {
    while (found->count)
        yk_device_destroy(found->devices[--found->count]);
    free(found->devices);
    found->devices = NULL;
    found->capacity = 0;
}

void yk_devices_destroy(yk_devices *devices) {
    if (!devices)
        return;
    for (int id = YK_BACKEND_COUNT; id-- > 0;)
        forget_devices(&devices->backends[id]);
    pthread_mutex_destroy(&devices->lock);
    free(devices);
}

yoke_status yk_enumeration_add(yk_enumeration *found, void *device, yoke_target **description) {
    YK_TRY(YK_RESERVE(found->devices, found->capacity, found->count + 1));
    yoke_device *added = calloc(1, sizeof *added);
    if (!added || yoke_target_create(&added->description)) {
        free(added);
        return yk_out_of_memory();
    }
    added->runtime = found->runtime;
    added->backend = found->backend;
    added->handle = device;
    snprintf(added->id, sizeof added->id, "%s:%zu", found->backend->name, found->count);
    pthread_mutex_init(&added->opening, NULL);
    yk_target_set_string(added->description, "id", added->id);
    yk_target_set_integer(added->description, "index", found->count);
    yk_target_set_integer(added->description, "backend", found->backend->id);
    found->devices[found->count++] = added;
    *description = added->description;
    return YOKE_SUCCESS;
}

static yoke_status enumerate(yk_devices *devices, yk_enumeration *found) {
    if (devices->on_loading)
        devices->on_loading(found->backend, devices->loading_data);
    const fenv_t mode = yk_enter_ieee_mode();
    const yoke_status status = found->backend->enumerate(&found->runtime->setting, found);
    fesetenv(&mode);
    if (devices->on_loading)
        devices->on_loading(NULL, devices->loading_data);
    YK_TRY(status);
    for (size_t i = 0; i < found->count; i++) {
        yoke_device *device = found->devices[i];
        /* Another node has derived its own, from its own PCI bus. */
        if (found->backend->id != YOKE_BACKEND_REMOTE)
            yk_derive_for_device(device->description, devices->pci_directory);
        YK_TRY(yk_within(yk_target_status(device->description), "%s", device->id));
        YK_TRY(yk_device_publish(device));
    }
    return YOKE_SUCCESS;
}

/* A lack of memory is not recorded: it would move the job to another device without a word. */
static yoke_status list_locked(yk_devices *devices, yk_enumeration *found) {
    if (found->listed)
        return YOKE_SUCCESS;
    const yoke_status status = enumerate(devices, found);
    if (status) {
        snprintf(found->reason, sizeof found->reason, "%s", yoke_last_error());
        forget_devices(found);
    }
    if (status == YOKE_ERROR_OUT_OF_MEMORY)
        return yoke_fail(status, "listing the %s devices: %s", found->backend->name, found->reason);
    found->status = status;
    found->listed = true;
    return YOKE_SUCCESS;
}

static yoke_status list_backend(yk_devices *devices, yk_enumeration *found) {
    if (found->listed)
        return YOKE_SUCCESS;
    pthread_mutex_lock(&devices->lock);
    const yoke_status status = list_locked(devices, found);
    pthread_mutex_unlock(&devices->lock);
    return status;
}

yoke_status yk_devices_list(yk_devices *devices, yk_backend_set backends, yk_device_list *list) {
    *list = (yk_device_list){0};
    size_t count = 0;
    for (int i = 0; i < YK_BACKEND_COUNT; i++) {
        yk_enumeration *found = &devices->backends[preferred_order[i]];
        if (!(backends & YK_BACKEND_BIT(preferred_order[i])))
            continue;
        YK_TRY(list_backend(devices, found));
        count += found->count;
        if (!found->status)
            list->available |= YK_BACKEND_BIT(preferred_order[i]);
    }
    list->devices = calloc(count + 1, sizeof(yoke_device *));
    if (!list->devices)
        return yk_out_of_memory();
    for (int i = 0; i < YK_BACKEND_COUNT; i++) {
        const yk_enumeration *found = &devices->backends[preferred_order[i]];
        for (size_t j = 0; backends & YK_BACKEND_BIT(preferred_order[i]) && j < found->count; j++)
            list->devices[list->count++] = found->devices[j];
    }
    return YOKE_SUCCESS;
}

size_t yk_devices_queued(yk_devices *devices, yoke_device **queued, size_t capacity) {
    size_t count = 0;
    for (int i = 0; i < YK_BACKEND_COUNT; i++) {
        const yk_enumeration *found = &devices->backends[preferred_order[i]];
        for (size_t j = 0; found->listed && j < found->count && count < capacity; j++)
            if (found->devices[j]->queued)
                queued[count++] = found->devices[j];
    }
    return count;
}

yoke_status yoke_backend_check(yoke_runtime *runtime, yoke_backend backend) {
    YK_TRY(yk_runtime_check(runtime));
    if (!yoke_backend_name(backend))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%d is not a backend", (int)backend);
    yk_enumeration *found = &runtime->devices->backends[backend];
    YK_TRY(list_backend(runtime->devices, found));
    if (!found->status)
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_UNAVAILABLE, "%s: %s", yoke_backend_name(backend), found->reason);
}
