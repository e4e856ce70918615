/* Describing and opening the devices. */
#include "cli/serve/internal.h"
#include "core/base/process.h"
#include "core/device/target.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static yoke_status describe(const yoke_device *device, char **json) {
    yoke_target *target = NULL;
    YK_TRY(yoke_target_copy(device->description, &target));
    char host[HOST_NAME_MAX + 1] = "";
    if (gethostname(host, sizeof host - 1) == 0)
        yk_target_set_string(target, "host_name", host);
    const yk_compiler *compiler = device->backend->compiler;
    uint64_t languages[YOKE_LANGUAGE_FUNCTION];
    size_t count = 0;
    for (yoke_language language = 0; compiler && language < YOKE_LANGUAGE_FUNCTION; language++) {
        if (compiler->accepts(target, language))
            languages[count++] = language;
    }
    yk_target_set_list(target, "remote_languages", languages, count);
    yoke_status status = yk_target_status(target);
    if (!status)
        status = yoke_target_to_json(target, json);
    yoke_target_release(target);
    return status;
}

yoke_status serve_greet(server *self) {
    char greeting[YK_GREETING_SIZE];
    yk_greeting(greeting);
    YK_TRY(yk_channel_write(&self->out, greeting, strlen(greeting)));
    yk_writer message = {0};
    yk_message_begin(&message, YK_SAY_DEVICES);
    yk_write_integer(&message, self->setup.device_count);
    for (size_t i = 0; i < self->setup.device_count && !message.status; i++) {
        char *json = NULL;
        message.status = describe(self->setup.devices[i], &json);
        yk_write_text(&message, json);
        free(json);
    }
    const yoke_status status = message.status;
    serve_say(self, &message, NULL, 0);
    return status;
}

static serve_device *read_any_device(server *self, yk_reader *fields) {
    return &self->devices[yk_read_integer(fields, self->setup.device_count - 1)];
}

serve_device *serve_read_device(server *self, yk_reader *fields) {
    serve_device *device = read_any_device(self, fields);
    fields->malformed |= !device->context;
    return device;
}

yoke_status serve_check(serve_device *device, yoke_status status) {
    if (!status)
        return status;
    pthread_mutex_lock(&device->server->lock);
    if (!device->lost)
        snprintf(device->fault, sizeof device->fault, "%s on the server: %s", device->device->id,
                 yoke_last_error());
    device->lost = true;
    pthread_mutex_unlock(&device->server->lock);
    return status;
}

yoke_status serve_open(server *self, yk_reader *fields) {
    const uint64_t request = yk_read_integer(fields, UINT64_MAX);
    serve_device *device = read_any_device(self, fields);
    YK_TRY(yk_message_check(fields));
    const uint64_t began = yk_now_ns();
    yk_writer reply = serve_reply(request, yk_device_open(device->device));
    if (!device->context)
        device->context = device->device->context;
    yk_write_integer(&reply, device->device->traits.streams);
    yk_write_integer(&reply, device->device->traits.needs_flush);
    yk_write_integer(&reply, yk_now_ns() - began);
    serve_say(self, &reply, NULL, 0);
    return YOKE_SUCCESS;
}

yoke_status serve_free_memory(server *self, yk_reader *fields) {
    const uint64_t request = yk_read_integer(fields, UINT64_MAX);
    const serve_device *device = serve_read_device(self, fields);
    YK_TRY(yk_message_check(fields));
    uint64_t bytes = 0;
    yk_writer reply = serve_reply(request, yoke_device_free_memory(device->device, &bytes));
    yk_write_integer(&reply, bytes);
    serve_say(self, &reply, NULL, 0);
    return YOKE_SUCCESS;
}

yoke_status serve_peer(server *self, yk_reader *fields) {
    const uint64_t request = yk_read_integer(fields, UINT64_MAX);
    serve_device *device = serve_read_device(self, fields);
    const serve_device *source = serve_read_device(self, fields);
    YK_TRY(yk_message_check(fields));
    const yk_backend *backend = device->backend;
    bool *reaches = &device->peers[source - self->devices];
    *reaches = device != source && backend == source->backend && backend->peer &&
               !device->device->traits.host_memory && !source->device->traits.host_memory &&
               backend->peer(device->context, source->context);
    yk_writer reply = serve_reply(request, YOKE_SUCCESS);
    yk_write_integer(&reply, *reaches);
    serve_say(self, &reply, NULL, 0);
    return YOKE_SUCCESS;
}
