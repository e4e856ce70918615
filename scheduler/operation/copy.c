#include "scheduler/operation/copy.h"

#include "scheduler/operation/declared.h"

static const char *const end_names[2] = {"the destination", "the source"};

yoke_status yk_copy_check(const yk_scheduler *scheduler, const yk_request *request) {
    for (size_t i = 0; i < 2; i++) {
        const yoke_argument *end = &request->arguments[i];
        if (yk_is_access(end) && end->value.buffer->scheduler != scheduler)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "%s: the buffer belongs to another runtime",
                             end_names[i]);
    }
    if (request->kind != YK_OPERATION_FILL)
        return YOKE_SUCCESS;
    const size_t size = request->arguments[1].size;
    if (!request->arguments[1].value.address)
        return yk_null_argument("pattern");
    if (!size || size > YOKE_MAX_PATTERN_SIZE || (size & (size - 1)))
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "a pattern's size is a power of two up to %d, not %zu",
                         YOKE_MAX_PATTERN_SIZE, size);
    return YOKE_SUCCESS;
}

const yk_use *yk_copy_use(const yk_operation *operation, uint32_t end) {
    for (uint32_t i = 0; i < operation->use_count; i++) {
        if (operation->uses[i].value == end)
            return &operation->uses[i];
    }
    return NULL;
}

yk_worker *yk_copy_owner(const yk_operation *operation, uint32_t end) {
    for (uint32_t i = 0; i < operation->pointer_count; i++) {
        if (operation->pointers[i].value == end)
            return operation->pointers[i].owner;
    }
    return NULL;
}

yk_worker *yk_copy_device(const yk_operation *operation, uint32_t end) {
    return yk_device_of(yk_copy_owner(operation, end), operation->launch.values[end].memory.kind);
}

typedef struct side {
    const yoke_buffer *buffer;
    uintptr_t begin; /* The address, or the offset in the buffer. */
    size_t span;     /* From the first byte to the last. */
    size_t row_pitch, slice_pitch;
} side;

static yoke_status measure(const size_t extent[3], side *at) {
    const size_t row = at->row_pitch ? at->row_pitch : extent[0];
    size_t slice = 0;
    bool wrapped = __builtin_mul_overflow(row, extent[1], &slice);
    const size_t slice_span = slice - row + extent[0];
    slice = at->slice_pitch ? at->slice_pitch : slice;
    wrapped |= __builtin_mul_overflow(slice, extent[2] - 1, &at->span);
    wrapped |= __builtin_add_overflow(at->span, slice_span, &at->span);
    if (wrapped || at->span > INT64_MAX)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%zu x %zu x %zu bytes are outside any memory",
                         extent[0], extent[1], extent[2]);
    if (row < extent[0] || slice < slice_span)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "pitches of %zu and %zu bytes are too small for %zu rows of %zu bytes",
                         row, slice, extent[1], extent[0]);
    at->row_pitch = row;
    at->slice_pitch = slice;
    return YOKE_SUCCESS;
}

static yoke_status take_buffer(yk_operation *operation, uint32_t end, side *at,
                               yk_access_list *list) {
    const yoke_argument part = yoke_part(operation->request.arguments[end],
                                         operation->request.arguments[end].offset, at->span);
    yk_use *use = (yk_use *)yk_copy_use(operation, end);
    YK_TRY(yk_declaration_check(&part, use->size));
    use->origin += part.offset;
    use->size -= part.offset;
    at->buffer = use->buffer;
    at->begin = use->origin;
    /* The gaps between the rows of a destination keep their bytes. */
    const size_t *extent = operation->request.region.extent;
    const bool reads = end == 1 || at->span != extent[0] * extent[1] * extent[2];
    return yk_accesses_add(
        list, (yk_access){use->buffer, at->begin, at->begin + at->span, reads, end == 0, !reads});
}

static yoke_status take_end(yk_operation *operation, uint32_t end, side *at, yk_access_list *list) {
    yk_region *region = &operation->request.region;
    const yoke_argument *argument = &operation->request.arguments[end];
    *at = (side){.row_pitch = region->row_pitch[end], .slice_pitch = region->slice_pitch[end]};
    YK_TRY(measure(region->extent, at));
    region->row_pitch[end] = at->row_pitch;
    region->slice_pitch[end] = at->slice_pitch;
    if (yk_is_access(argument))
        return take_buffer(operation, end, at, list);
    if (!argument->value.address)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "it has neither a buffer nor a pointer");
    at->begin = (uintptr_t)argument->value.address;
    const size_t left = operation->launch.values[end].size;
    if (at->span > left)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "%zu bytes are outside the allocation, which has %zu from there on",
                         at->span, left);
    return YOKE_SUCCESS;
}

/* Whether any row of one side overlaps a row of the other. The rows of each are in order. */
static bool overlap(const side sides[2], const size_t extent[3]) {
    if (sides[0].buffer != sides[1].buffer || sides[0].begin >= sides[1].begin + sides[1].span ||
        sides[1].begin >= sides[0].begin + sides[0].span)
        return false;
    size_t rows[] = {0, 0};
    while (YK_MAX(rows[0], rows[1]) < extent[1] * extent[2]) {
        uintptr_t starts[2];
        for (size_t i = 0; i < 2; i++)
            starts[i] = sides[i].begin + rows[i] / extent[1] * sides[i].slice_pitch +
                        rows[i] % extent[1] * sides[i].row_pitch;
        const size_t lower = starts[1] < starts[0];
        if (starts[!lower] - starts[lower] < extent[0])
            return true;
        rows[lower]++;
    }
    return false;
}

static yoke_status check_pattern_fits(const yk_operation *operation, const side *to) {
    const size_t offset = to->buffer ? to->begin : operation->launch.values[0].memory.offset;
    const size_t size = operation->request.arguments[1].size;
    if ((offset | to->span) % size)
        return yoke_fail(
            YOKE_ERROR_ARGUMENT,
            "the offset %zu and the size %zu must be multiples of the pattern's %zu bytes", offset,
            to->span, size);
    return YOKE_SUCCESS;
}

yoke_status yk_copy_assign(yk_operation *operation) {
    side sides[2];
    yk_access_list list;
    yk_accesses_init(&list); /* It never outgrows its own room. */
    const bool fills = operation->kind == YK_OPERATION_FILL;
    for (uint32_t end = 0; end < 2U - fills; end++) {
        const yoke_status status = take_end(operation, end, &sides[end], &list);
        if (status)
            return yk_within(status, "%s", end_names[end]);
    }
    if (fills)
        YK_TRY(check_pattern_fits(operation, &sides[0]));
    else if (overlap(sides, operation->request.region.extent))
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the source and the destination overlap");
    YK_TRY(yk_accesses_merge(&list));
    return yk_accesses_assign(&list, operation);
}

yoke_status yk_copy_part(const yk_operation *whole, size_t offset, size_t size,
                         yk_operation **created) {
    yk_operation *part = NULL;
    YK_TRY(yk_operation_copy(whole, &part));
    part->request.region = (yk_region){.extent = {size, 1, 1}};
    for (uint32_t i = 0; i < part->pointer_count; i++) {
        yk_value *value = &yk_values_of(&part->launch)[part->pointers[i].value];
        value->memory.offset += offset;
        value->size -= offset;
    }
    /* The two ends do not overlap, and the destination is the first. */
    for (yk_use *use = part->uses; use < part->uses + part->use_count; use++) {
        use->origin += offset;
        use->size -= offset;
        part->accesses[part->access_count++] = (yk_access){
            use->buffer, use->origin, use->origin + size, use->value == 1, use->value == 0, 0};
    }
    yk_operation_retain(part);
    *created = part;
    return YOKE_SUCCESS;
}
