/* Loading the client's code, and launching it. */
#include "cli/serve/internal.h"
#include "core/program/entry.h"

#include <stdlib.h>
#include <string.h>

/* A checked form has more values than the kernel that was written. */
enum { MOST_VALUES = YOKE_MAX_ARGUMENTS + 2, VALUE_BYTES = 16384, VALUE_ALIGNMENT = 16 };

void serve_module_destroy(serve_module *module) {
    yk_handles *handles = &module->device->server->handles;
    if (yk_handles_find(handles, module->handle.number, YK_HANDLE_MODULE) == module)
        yk_handles_remove(handles, &module->handle);
    if (module->module)
        module->device->backend->unload(module->module);
    yk_image_clear(&module->image);
    free((void *)module->functions);
    free(module);
}

static yoke_status find_function(serve_module *module, size_t index, yk_function_limits *limits) {
    const yk_signature *signature = &module->image.signatures[index];
    if (signature->refusal)
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s", signature->refusal);
    yk_function *function = NULL;
    YK_TRY(module->device->backend->function(module->module, signature, &function, limits));
    module->functions[index] = function;
    return YOKE_SUCCESS;
}

static yoke_status load(serve_module *made, yk_function_limits *limits) {
    const serve_device *device = made->device;
    const yk_compiler *compiler = device->backend->compiler;
    if (made->image.outline_target || !compiler ||
        !compiler->accepts(device->device->description, made->image.language))
        return yoke_fail(YOKE_ERROR_UNSUPPORTED, "%s does not run such code", device->device->id);
    made->functions = (yk_function **)calloc(made->image.signature_count + 1, sizeof(void *));
    if (!made->functions)
        return yk_out_of_memory();
    yk_module *module = NULL;
    YK_TRY(device->backend->load(device->context, &made->image, &module));
    made->module = module;
    return made->image.signature_count == 1 ? find_function(made, 0, limits) : YOKE_SUCCESS;
}

yoke_status serve_load(server *self, yk_reader *fields) {
    serve_module *made = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    const uint64_t request = yk_read_integer(fields, UINT64_MAX);
    made->device = serve_read_device(self, fields);
    made->handle = (yk_handle){yk_read_integer(fields, UINT64_MAX), YK_HANDLE_MODULE};
    yoke_status status = yk_image_read(fields, &made->image);
    if (!status)
        status = yk_message_check(fields);
    if (!status)
        status = yk_handles_add(&self->handles, &made->handle);
    yoke_status outcome = status;
    if (!status) {
        yk_function_limits limits = {0};
        outcome = load(made, &limits);
        yk_writer reply = serve_reply(request, outcome);
        if (made->image.signature_count == 1)
            yk_limits_write(&reply, &limits);
        serve_say(self, &reply, NULL, 0);
    }
    if (outcome)
        serve_module_destroy(made);
    return status;
}

static serve_module *read_kernel(server *self, yk_reader *fields, size_t *index) {
    serve_module *module = yk_handles_read(&self->handles, fields, YK_HANDLE_MODULE);
    *index = yk_read_integer(fields, SIZE_MAX);
    fields->malformed |= module && *index >= module->image.signature_count;
    return module;
}

yoke_status serve_function(server *self, yk_reader *fields) {
    const uint64_t request = yk_read_integer(fields, UINT64_MAX);
    size_t index = 0;
    serve_module *module = read_kernel(self, fields, &index);
    YK_TRY(yk_message_check(fields));
    yk_function_limits limits = {0};
    yk_writer reply = serve_reply(request, find_function(module, index, &limits));
    yk_limits_write(&reply, &limits);
    serve_say(self, &reply, NULL, 0);
    return YOKE_SUCCESS;
}

yoke_status serve_unload(server *self, yk_reader *fields) {
    serve_module *module = yk_handles_read(&self->handles, fields, YK_HANDLE_MODULE);
    YK_TRY(yk_message_check(fields));
    serve_module_destroy(module);
    return YOKE_SUCCESS;
}

typedef struct launch_values {
    yk_value items[MOST_VALUES];
    size_t used, unpadded;
    _Alignas(VALUE_ALIGNMENT) char bytes[VALUE_BYTES + MOST_VALUES * VALUE_ALIGNMENT];
} launch_values;

static yk_value read_value(const serve_stream *stream, yk_reader *fields, launch_values *values) {
    yk_value value = {.kind = (yk_value_kind)yk_read_integer(fields, YK_VALUE_LOCAL)};
    if (value.kind == YK_VALUE_LOCAL) {
        value.size = yk_read_integer(fields, UINT32_MAX);
    } else if (value.kind == YK_VALUE_MEMORY) {
        size_t room = 0;
        const serve_memory *memory =
            serve_read_place(stream->device->server, fields, &value.memory, &room);
        value.size = yk_read_integer(fields, room);
        fields->malformed |= memory && memory->device != stream->device;
    } else {
        const char *bytes = yk_read_bytes(fields, &value.size);
        values->unpadded += value.size;
        fields->malformed |= !bytes || values->unpadded > VALUE_BYTES;
        if (fields->malformed)
            return value;
        value.bytes = memcpy(values->bytes + values->used, bytes, value.size);
        values->used += value.size + -value.size % VALUE_ALIGNMENT;
    }
    return value;
}

static bool suits(const yk_parameter *parameter, const yk_value *value) {
    if (parameter->kind == YK_PARAMETER_VALUE)
        return value->kind == YK_VALUE_BYTES &&
               (!parameter->size || parameter->size == value->size);
    return parameter->kind == YK_PARAMETER_OPAQUE ||
           value->kind ==
               (parameter->kind == YK_PARAMETER_LOCAL ? YK_VALUE_LOCAL : YK_VALUE_MEMORY);
}

static yoke_status check_launch(const yk_signature *signature, const yk_launch *launch) {
    bool sound = !signature->parameters_known || launch->value_count == signature->parameter_count;
    for (size_t i = 0; sound && signature->parameters_known && i < launch->value_count; i++)
        sound = suits(&signature->parameters[i], &launch->values[i]);
    for (size_t axis = 0; axis < 3; axis++)
        sound &= signature->guarded || launch->count[axis] % launch->group[axis] == 0;
    return sound ? YOKE_SUCCESS
                 : yoke_fail(YOKE_ERROR_FORMAT, "the launch does not suit %s", signature->name);
}

yoke_status serve_launch(server *self, yk_reader *fields) {
    const serve_stream *stream = yk_handles_read(&self->handles, fields, YK_HANDLE_STREAM);
    size_t index = 0;
    const serve_module *module = read_kernel(self, fields, &index);
    yk_launch launch;
    launch_values values;
    values.used = values.unpadded = 0;
    yk_shape_read(fields, &launch);
    launch.values = values.items;
    launch.value_count = yk_read_integer(fields, MOST_VALUES);
    for (size_t i = 0; i < launch.value_count; i++)
        values.items[i] = fields->malformed ? (yk_value){0} : read_value(stream, fields, &values);
    YK_TRY(yk_message_check(fields));
    serve_device *device = stream->device;
    launch.function = module->functions[index];
    if (!launch.function || module->device != device || stream->role != YK_STREAM_COMPUTE)
        return yoke_fail(YOKE_ERROR_FORMAT, "the stream cannot run the kernel");
    const yk_signature *signature = &module->image.signatures[index];
    YK_TRY(check_launch(signature, &launch));
    if (!device->lost)
        serve_check(device, yk_within(device->backend->launch(stream->stream, &launch), "kernel %s",
                                      signature->name));
    return YOKE_SUCCESS;
}
