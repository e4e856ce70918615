#pragma once

#include "record.h"

/* The range is 8 x 2 x 3, from (5, 6, 7). */
#define PLACE (get_global_id(0) - 5 + 8 * (get_global_id(1) - 6) + 16 * (get_global_id(2) - 7))

typedef struct {
    int only_once;
} included_once;
