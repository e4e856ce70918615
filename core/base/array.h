/* Growing an array. */
#ifndef YK_ARRAY_H
#define YK_ARRAY_H

#include <yoke/types.h>

/* Makes room for `needed` items; `items` is the address of the array's pointer. On failure the
 * array is as it was. */
yoke_status yk_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define YK_RESERVE(items, capacity, needed)                                                        \
    ((needed) <= (capacity)                                                                        \
         ? YOKE_SUCCESS                                                                            \
         : yk_array_grow(&(items), &(capacity), needed, sizeof(__typeof__(*(items)))))

#endif
