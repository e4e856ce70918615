/* Lists of accesses, and making them disjoint. */
#ifndef YK_ACCESSES_H
#define YK_ACCESSES_H

#include "scheduler/operation/operation.h"

typedef struct yk_access_list {
    yk_access *items;
    size_t count, capacity;
    yk_access few[16]; /* Most lists need no allocation. */
} yk_access_list;

static inline void yk_accesses_init(yk_access_list *list) {
    list->items = list->few;
    list->count = 0;
    list->capacity = YK_COUNT(list->few);
}

void yk_accesses_free(yk_access_list *list);

/* An access to no bytes becomes one that only keeps the buffer's memory alive. */
yoke_status yk_accesses_add(yk_access_list *list, yk_access access);

/* Replaces the accesses by disjoint ones with the same effect, those that write first. They happen
 * in the order of their turns, so bytes that an earlier turn writes do not count as read. */
yoke_status yk_accesses_merge(yk_access_list *list);

/* Gives a merged list to the operation. */
yoke_status yk_accesses_assign(yk_access_list *list, yk_operation *operation);

/* Whether one of the two merged lists writes a byte that the other touches. */
bool yk_accesses_conflict(const yk_access *first, size_t first_count, const yk_access *second,
                          size_t second_count);

#endif
