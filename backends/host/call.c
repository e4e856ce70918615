/* Packing a launch into a call. */
#include "backends/host/call.h"

#include "core/local.h"

#include <string.h>

enum { PLAIN_VALUE_ALIGNMENT = 16 };

static size_t round_up(size_t size, size_t multiple) {
    return (size + multiple - 1) & ~(multiple - 1);
}

static size_t pack_pointers(const yk_launch *launch, yk_host_call *call) {
    size_t used = (size_t)((char *)(call->pointers + launch->value_count) - (char *)call);
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        if (value->kind == YK_VALUE_BYTES) {
            used = round_up(used, PLAIN_VALUE_ALIGNMENT);
            call->pointers[i] = memcpy((char *)call + used, value->bytes, value->size);
            used += value->size;
        } else if (value->kind == YK_VALUE_MEMORY && value->memory.address) {
            call->pointers[i] = value->memory.address + value->memory.offset;
        } else {
            call->pointers[i] = NULL;
        }
    }
    return used;
}

static size_t pack_bytes(const yk_launch *launch, yk_host_call *call) {
    size_t used = 0;
    size_t local_bytes = 0;
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        if (value->kind == YK_VALUE_BYTES) {
            memcpy(call->bytes + used, value->bytes, value->size);
            used += round_up(value->size, YK_HOST_ARGUMENT_ALIGNMENT);
            continue;
        }
        const uint64_t word = value->kind == YK_VALUE_LOCAL
                                  ? yk_place_local(value->size, &local_bytes)
                                  : (uintptr_t)value->memory.address + value->memory.offset;
        memcpy(call->bytes + used, &word, sizeof word);
        used += sizeof word;
    }
    call->box.local_bytes =
        call->function->code->local_bytes + round_up(local_bytes, YK_HOST_MEMORY_ALIGNMENT);
    return offsetof(yk_host_call, bytes) + used;
}

size_t yk_host_call_pack(const yk_launch *launch, yk_host_call *call) {
    call->function = (yk_host_function *)launch->function;
    const bool in_groups = call->function->code && call->function->signature->nd_range;
    yk_host_box *box = &call->box;
    call->units = 1;
    call->row = in_groups ? 1 : launch->count[0];
    box->dimensions = launch->dimensions;
    for (int d = 0; d < 3; d++) {
        box->origin[d] = launch->first[d];
        box->span[d] = launch->count[d];
        box->group_size[d] = in_groups ? launch->group[d] : 1;
        box->group_count[d] = in_groups ? launch->global[d] / launch->group[d] : launch->count[d];
        box->global_size[d] = launch->global[d];
        box->global_offset[d] = launch->offset[d];
        call->units *= in_groups ? launch->count[d] / launch->group[d] : launch->count[d];
    }
    return call->function->code ? pack_bytes(launch, call) : pack_pointers(launch, call);
}
