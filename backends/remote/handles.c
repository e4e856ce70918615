#include "backends/remote/handles.h"

#include "core/base/error.h"

#include <inttypes.h>
#include <search.h>

static int compare_kinds(const void *a, const void *b) {
    return (int)((const yk_handle *)a)->kind - (int)((const yk_handle *)b)->kind;
}

static int compare(const void *a, const void *b) {
    const yk_handle *first = a;
    const yk_handle *second = b;
    if (first->kind != second->kind)
        return compare_kinds(a, b);
    return (first->number > second->number) - (first->number < second->number);
}

yoke_status yk_handles_add(yk_handles *handles, yk_handle *handle) {
    if (!handle->number || yk_handles_find(handles, handle->number, handle->kind))
        return yoke_fail(YOKE_ERROR_FORMAT, "the number %" PRIu64 " is not free", handle->number);
    return tsearch(handle, &handles->root, compare) ? YOKE_SUCCESS : yk_out_of_memory();
}

void yk_handles_remove(yk_handles *handles, const yk_handle *handle) {
    tdelete(handle, &handles->root, compare);
}

void *yk_handles_find(const yk_handles *handles, uint64_t number, yk_handle_kind kind) {
    void *const *found = (void *const *)tfind(&(yk_handle){number, kind}, &handles->root, compare);
    return found ? *found : NULL;
}

void *yk_handles_read(const yk_handles *handles, yk_reader *reader, yk_handle_kind kind) {
    void *found = yk_handles_find(handles, yk_read_integer(reader, UINT64_MAX), kind);
    reader->malformed |= !found;
    return found;
}

void *yk_handles_any(const yk_handles *handles, yk_handle_kind kind) {
    void *const *found =
        (void *const *)tfind(&(yk_handle){.kind = kind}, &handles->root, compare_kinds);
    return found ? *found : NULL;
}
