/* The launch of a fused kernel. It is put together from its parts, which are validated already. */
#include "scheduler/operation/validate.h"
#include "scheduler/passes/joining.h"

#include <string.h>

/* What every driver takes. */
enum { MOST_PARAMETER_BYTES = 1024, POINTER_BYTES = 8 };

/* A parameter of the fused kernel, and the first of a part's that it gives. */
typedef struct slot {
    const yk_operation *part;
    uint32_t parameter;
    bool is_memory;
    yk_reach reach;
    uint32_t padding;
} slot;

typedef struct layout {
    yk_joint joint;
    slot slots[YK_FORM_PARAMETERS];
    size_t count, bytes;
} layout;

static const yk_parameter *parameter_of(const slot *own) {
    return &yk_entry_of(own->part)->variant->signature->parameters[own->parameter];
}

static const yk_value *value_of(const slot *own) {
    return &own->part->launch.values[own->parameter];
}

static bool shapes_footprints(const slot *own) {
    return own->part->shaping >> YK_MIN(own->parameter, 63U) & 1;
}

/* Other values are kept apart although they are equal, since they may not be in the next step. */
static bool may_share(const slot *a, const slot *b) {
    if (a->is_memory || b->is_memory)
        return a->is_memory && b->is_memory && yk_reaches_coincide(&a->reach, &b->reach) &&
               !((parameter_of(a)->qualifiers ^ parameter_of(b)->qualifiers) &
                 YOKE_QUALIFIER_CONSTANT);
    const yk_parameter *type = parameter_of(a);
    return shapes_footprints(a) && shapes_footprints(b) && type->type &&
           type->type == parameter_of(b)->type &&
           memcmp(value_of(a)->bytes, value_of(b)->bytes, type->size) == 0;
}

static slot describe(const yk_operation *part, uint32_t parameter) {
    slot own = {.part = part, .parameter = parameter};
    for (uint32_t i = 0; i < yk_reach_count(part); i++) {
        const bool is_use = i < part->use_count;
        if (parameter != (is_use ? part->uses[i].value : part->pointers[i - part->use_count].value))
            continue;
        own.is_memory = true;
        own.reach = yk_reach_of(part, i);
        own.padding = is_use ? part->uses[i].padding : 0;
    }
    return own;
}

/* Returns false if there is no room for it. */
static bool place(layout *made, const slot *own, uint8_t *number) {
    slot *found = made->slots;
    while (found < made->slots + made->count && !may_share(found, own))
        found++;
    *number = (uint8_t)(found - made->slots);
    if (*number < made->count) {
        found->reach.writes |= own->reach.writes;
        found->reach.bytes.end = YK_MAX(found->reach.bytes.end, own->reach.bytes.end);
        found->padding = YK_MAX(found->padding, own->padding);
        return true;
    }
    const yk_value *value = value_of(own);
    made->bytes +=
        value->kind == YK_VALUE_BYTES ? YK_MAX(value->size, POINTER_BYTES) : POINTER_BYTES;
    if (made->count == YK_COUNT(made->slots) || made->bytes > MOST_PARAMETER_BYTES)
        return false;
    made->slots[made->count++] = *own;
    return true;
}

static bool is_apart(const layout *made, const slot *own) {
    for (const slot *other = made->slots; other < made->slots + made->count; other++) {
        if (other != own && other->is_memory && (own->reach.writes || other->reach.writes) &&
            yk_reaches_meet(&own->reach, &other->reach))
            return false;
    }
    return own->is_memory;
}

static bool lay_out(const yk_dag *parts, layout *made) {
    memset(&made->joint, 0, sizeof made->joint);
    made->count = made->bytes = 0;
    uint8_t *number = made->joint.slots;
    for (size_t i = 0; i < parts->count; i++) {
        const yk_operation *part = parts->steps[i].operation;
        for (uint32_t parameter = 0; parameter < part->launch.value_count; parameter++) {
            const slot own = describe(part, parameter);
            if (!place(made, &own, number++))
                return false;
        }
    }
    for (size_t i = 0; i < made->count; i++)
        made->joint.apart |= (uint64_t)is_apart(made, &made->slots[i]) << i;
    return true;
}

static void take_memory(yk_operation *fused, uint32_t number, const slot *own) {
    const yk_operation *part = own->part;
    for (uint32_t i = 0; i < part->use_count; i++) {
        if (part->uses[i].value != own->parameter)
            continue;
        yk_use *use = &fused->uses[fused->use_count++];
        *use = (yk_use){
            part->uses[i].buffer,      own->reach.start, own->reach.bytes.end - own->reach.start,
            part->uses[i].buffer_size, own->padding,     .value = number};
        for (const yk_use *earlier = fused->uses; earlier < use; earlier++)
            use->repeated |= earlier->buffer == use->buffer;
    }
    for (uint32_t i = 0; i < part->pointer_count; i++) {
        if (part->pointers[i].value != own->parameter)
            continue;
        fused->pointers[fused->pointer_count] = part->pointers[i];
        fused->pointers[fused->pointer_count++].value = number;
        yk_values_of(&fused->launch)[number] = *value_of(own);
        fused->ordered = true;
    }
}

static yoke_status allocate(const layout *made, yk_kernel_state *kernel, yk_operation **created) {
    const yk_operation *first = made->slots[0].part;
    yoke_argument arguments[YK_COUNT(made->slots)];
    /* A view that a part names may have been released since. */
    for (size_t i = 0; i < made->count; i++) {
        const slot *own = &made->slots[i];
        arguments[i] = own->reach.buffer ? yoke_uses((yoke_buffer *)own->reach.buffer)
                                         : own->part->request.arguments[own->parameter];
    }
    yk_request request = {arguments,
                          made->count,
                          first->workers,
                          .kind = YK_OPERATION_LAUNCH,
                          .range = first->request.range,
                          .kernel = kernel->kernel};
    memset(request.range.group, 0, sizeof request.range.group);
    YK_TRY(yk_operation_allocate(first->scheduler, &request, created));
    yk_operation *fused = *created;
    YK_TRY(yk_operation_take_range(fused));
    fused->kernel = kernel;
    fused->name = first->name;
    fused->fact_workers = fused->workers;
    for (uint32_t i = 0; i < made->count; i++)
        take_memory(fused, i, &made->slots[i]);
    return YOKE_SUCCESS;
}

yoke_status yk_fused_create(yk_rewriting *state, yk_dag *parts, yk_operation **created) {
    layout made;
    yoke_kernel *kernels[YK_MOST_PARTS];
    for (size_t i = 0; i < parts->count; i++)
        kernels[i] = parts->steps[i].operation->kernel->kernel;
    yk_kernel_state *kernel =
        lay_out(parts, &made) ? yk_rewriting_join(state, kernels, parts->count, &made.joint) : NULL;
    if (!kernel)
        return YOKE_SUCCESS;
    yk_operation *fused = NULL;
    yoke_status status = allocate(&made, kernel, &fused);
    if (!fused)
        return status;
    yk_operation_retain(fused);
    if (!status)
        status = yk_nest_take_accesses(fused, parts);
    if (!status)
        status = yk_nest_attach(fused, parts);
    if (!status)
        status = yk_joined_note(fused, &made.joint);
    if (status)
        yk_operation_release(fused);
    else
        *created = fused;
    return status;
}

bool yk_fused_refresh(yk_operation *fused) {
    const yk_dag *parts = &fused->nest->graph;
    const uint8_t *number = fused->nest->joint->slots;
    size_t taken = 0;
    for (size_t i = 0; i < parts->count; i++) {
        const yk_launch *launch = &parts->steps[i].operation->launch;
        for (const yk_value *value = launch->values; value < launch->values + launch->value_count;
             value++, number++) {
            const bool is_first = *number == taken;
            taken += is_first;
            if (value->kind != YK_VALUE_BYTES)
                continue;
            void *bytes = (void *)fused->launch.values[*number].bytes;
            if (is_first)
                memcpy(bytes, value->bytes, value->size);
            else if (memcmp(bytes, value->bytes, value->size) != 0)
                return false;
        }
    }
    return true;
}
