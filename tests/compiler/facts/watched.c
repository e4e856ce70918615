#include "tests/compiler/facts/watched.h"

#include "core/base/error.h"
#include "core/device/device.h"
#include "core/program/kernel.h"

#include <stdlib.h>

enum { MOST_ARGUMENTS = 12, MARGIN = 4096, FILLING = 0x5A };

typedef struct session {
    yoke_device *device;
    yk_stream *stream;
} session;

/* Device memory with a margin on each side, and its image on the host. */
typedef struct padded {
    yk_memory memory, image;
    size_t size;
} padded;

static void transfer(const session *open, const padded *buffer, bool to_device) {
    yk_context *context = open->device->context;
    const size_t size = buffer->size + 2 * MARGIN;
    const yk_copy_end device = {buffer->memory, context, size, size};
    const yk_copy_end host = {buffer->image, buffer->image.kind == YK_MEMORY_HOST ? NULL : context,
                              size, size};
    const yk_copy copy = {to_device ? device : host, to_device ? host : device, {size, 1, 1}};
    yk_mark *mark = NULL;
    assert_ok(open->device->backend->copy(open->stream, &copy));
    assert_ok(open->device->backend->mark(open->stream, false, &mark));
    assert_ok(open->device->backend->wait(mark));
    open->device->backend->mark_release(mark);
}

static yk_value upload(const session *open, const void *bytes, size_t size, padded *buffer) {
    const yk_backend *backend = open->device->backend;
    const size_t whole = size + 2 * MARGIN;
    buffer->size = size;
    assert_ok(backend->alloc(open->device->context, YK_MEMORY_BUFFER, whole, &buffer->memory));
    if (open->device->traits.direct_copies)
        buffer->image = (yk_memory){.address = malloc(whole), .kind = YK_MEMORY_HOST};
    else
        assert_ok(backend->alloc(open->device->context, YK_MEMORY_PINNED, whole, &buffer->image));
    memset(buffer->image.address, FILLING, whole);
    memcpy(buffer->image.address + MARGIN, bytes, size);
    transfer(open, buffer, true);
    yk_value value = {YK_VALUE_MEMORY, size + MARGIN, .memory = buffer->memory};
    value.memory.offset += MARGIN;
    return value;
}

static void download(const session *open, padded *buffer, void *bytes) {
    transfer(open, buffer, false);
    const char *image = buffer->image.address;
    for (size_t i = 0; i < MARGIN; i++)
        assert_true(image[i] == FILLING && image[MARGIN + buffer->size + i] == FILLING);
    memcpy(bytes, image + MARGIN, buffer->size);
    open->device->backend->free(open->device->context, buffer->memory);
    if (buffer->image.kind == YK_MEMORY_HOST)
        free(buffer->image.address);
    else
        open->device->backend->free(open->device->context, buffer->image);
}

static void launch(const session *open, const yk_variant *variant, yoke_range range,
                   const yk_value *values, size_t count) {
    yk_launch work = {.function = variant->function,
                      .dimensions = (unsigned)range.dimensions,
                      .values = values,
                      .value_count = count};
    for (size_t d = 0; d < 3; d++) {
        work.count[d] = work.global[d] = range.global[d];
        work.first[d] = work.offset[d] = range.offset[d];
        work.group[d] = YK_MAX(range.group[d], 1);
    }
    assert_ok(open->device->backend->launch(open->stream, &work));
}

yoke_status run_watched(yoke_kernel *kernel, yoke_device *device, yk_form form, yoke_range range,
                        const watched_argument *arguments) {
    const yk_variant *plain = NULL, *watched = NULL;
    assert_ok(yk_kernel_variant(kernel, device, &plain));
    YK_TRY(yk_kernel_form(kernel, device, &form, &watched));
    const size_t count = plain->signature->parameter_count;
    assert_int_equal(watched->signature->parameter_count, count + 2);
    session open = {.device = device};
    assert_ok(device->backend->stream_open(device->context, YK_STREAM_COMPUTE, NULL, &open.stream));
    _Alignas(16) char copies[MOST_ARGUMENTS][64];
    _Alignas(16) yk_allowance allowances[MOST_ARGUMENTS], packed[MOST_ARGUMENTS];
    yk_value values[MOST_ARGUMENTS];
    padded buffers[MOST_ARGUMENTS];
    size_t sizes[MOST_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        const watched_argument *given = &arguments[i];
        const yk_allowance all = {.end = (int64_t)given->size,
                                  .rights = YK_MAY_READ | YK_MAY_WRITE};
        allowances[i] = given->allowance.rights ? given->allowance : all;
        sizes[i] = given->size;
        values[i] = (yk_value){.kind = YK_VALUE_LOCAL, .size = given->size};
        if (plain->signature->parameters[i].kind == YK_PARAMETER_MEMORY)
            values[i] = upload(&open, given->bytes, given->size, &buffers[i]);
        else if (given->bytes)
            values[i] = (yk_value){YK_VALUE_BYTES, given->size,
                                   .bytes = memcpy(copies[i], given->bytes, given->size)};
    }
    yk_fault fault = {0};
    values[count] = upload(&open, &fault, sizeof fault, &buffers[count]);
    values[count + 1] =
        (yk_value){YK_VALUE_BYTES, yk_allowances_pack(&form, plain->signature, allowances, packed),
                   .bytes = packed};
    launch(&open, watched, range, values, count + 2);
    for (size_t i = 0; i <= count; i++)
        if (values[i].kind == YK_VALUE_MEMORY)
            download(&open, &buffers[i], i < count ? arguments[i].bytes : &fault);
    device->backend->stream_close(open.stream);
    return yk_fault_report(&fault, plain->signature, allowances, sizes);
}
