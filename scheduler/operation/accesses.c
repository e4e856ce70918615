#include "scheduler/operation/accesses.h"

#include <string.h>

void yk_accesses_free(yk_access_list *list) {
    if (list->items != list->few)
        free(list->items);
    yk_accesses_init(list);
}

yoke_status yk_accesses_add(yk_access_list *list, yk_access access) {
    if (list->count == list->capacity) {
        yk_access *items = reallocarray(list->items == list->few ? NULL : list->items,
                                        2 * list->capacity, sizeof *items);
        if (!items)
            return yk_out_of_memory();
        if (list->items == list->few)
            memcpy(items, list->few, sizeof list->few);
        list->items = items;
        list->capacity *= 2;
    }
    if (access.begin >= access.end || !(access.reads || access.writes))
        access = (yk_access){access.buffer, YK_LARGEST_BUFFER, .end = YK_LARGEST_BUFFER + 1};
    list->items[list->count++] = access;
    return YOKE_SUCCESS;
}

static bool has_distinct_buffers(const yk_access_list *list) {
    if (list->count > YK_COUNT(list->few))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (list->items[earlier].buffer == list->items[i].buffer)
                return false;
        }
    }
    return true;
}

/* Buffers are sorted by their stamps and not their addresses, so that every run is the same. */
static int by_buffer_then_turn(const void *first, const void *second) {
    const yk_access *a = first;
    const yk_access *b = second;
    if (a->buffer != b->buffer)
        return a->buffer->resized < b->buffer->resized ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

static yoke_status gather(const yk_access *access, yk_intervals *read, yk_intervals *written) {
    for (size_t begin = access->begin, end = access->end; access->reads && begin < access->end;
         begin = end, end = access->end) {
        if (!yk_intervals_have(written, begin, &end))
            YK_TRY(yk_intervals_add(read, begin, end));
    }
    return access->writes ? yk_intervals_add(written, access->begin, access->end) : YOKE_SUCCESS;
}

static yoke_status emit(yoke_buffer *buffer, const yk_intervals *read, const yk_intervals *written,
                        yk_access_list *list) {
    if (yk_intervals_empty(read) && yk_intervals_empty(written))
        return yk_accesses_add(list, (yk_access){.buffer = buffer});
    for (size_t begin = 0, end = SIZE_MAX; begin < SIZE_MAX; begin = end, end = SIZE_MAX) {
        const bool reads = yk_intervals_have(read, begin, &end);
        const bool writes = yk_intervals_have(written, begin, &end);
        if (reads || writes)
            YK_TRY(yk_accesses_add(list, (yk_access){buffer, begin, end, reads, writes, 0}));
    }
    return YOKE_SUCCESS;
}

static yoke_status make_disjoint(yk_access_list *list) {
    qsort(list->items, list->count, sizeof *list->items, by_buffer_then_turn);
    const size_t given = list->count;
    yoke_status status = YOKE_SUCCESS;
    for (size_t at = 0; at < given && !status;) {
        yoke_buffer *buffer = list->items[at].buffer;
        yk_intervals read = {0};
        yk_intervals written = {0};
        for (; at < given && list->items[at].buffer == buffer && !status; at++)
            status = gather(&list->items[at], &read, &written);
        if (!status)
            status = emit(buffer, &read, &written, list);
        yk_intervals_clear(&read);
        yk_intervals_clear(&written);
    }
    list->count -= given;
    memmove(list->items, list->items + given, list->count * sizeof *list->items);
    return status;
}

yoke_status yk_accesses_merge(yk_access_list *list) {
    if (!has_distinct_buffers(list))
        YK_TRY(make_disjoint(list));
    for (size_t i = 0, writers = 0; i < list->count; i++) {
        const yk_access access = list->items[i];
        if (access.writes) {
            list->items[i] = list->items[writers];
            list->items[writers++] = access;
        }
    }
    return YOKE_SUCCESS;
}

yoke_status yk_accesses_assign(yk_access_list *list, yk_operation *operation) {
    const size_t size = list->count * sizeof *list->items;
    if (list->count > operation->use_count) {
        operation->accesses = malloc(size);
        if (!operation->accesses)
            return yk_out_of_memory();
        operation->own_accesses = true;
    }
    memcpy(operation->accesses, list->items, size);
    operation->access_count = (uint32_t)list->count;
    return YOKE_SUCCESS;
}

static bool writes_into(const yk_access *writers, size_t count, const yk_access *others,
                        size_t other_count) {
    for (const yk_access *own = writers; own < writers + count && own->writes; own++) {
        for (const yk_access *other = others; other < others + other_count; other++) {
            if (own->buffer == other->buffer && own->begin < other->end && other->begin < own->end)
                return true;
        }
    }
    return false;
}

bool yk_accesses_conflict(const yk_access *first, size_t first_count, const yk_access *second,
                          size_t second_count) {
    return writes_into(first, first_count, second, second_count) ||
           writes_into(second, second_count, first, first_count);
}
