#include "core/base/array.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

yoke_status yk_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    const size_t count = YK_MAX(needed, *capacity * 2);
    void *array = NULL;
    memcpy(&array, items, sizeof array);
    array = reallocarray(array, count, item_size);
    if (!array)
        return yk_out_of_memory();
    memcpy(items, &array, sizeof array);
    *capacity = count;
    return YOKE_SUCCESS;
}
