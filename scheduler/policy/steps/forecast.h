/* Which row of launches comes next, judged from the two before it. A time step with several waits
 * may have rows that begin alike, and only their place in it tells them apart. Pure. */
#ifndef YK_FORECAST_H
#define YK_FORECAST_H

#include <stddef.h>
#include <stdint.h>

enum { YK_FORECAST_PLACES = 256 };

/* Rows are named by hashes. */
typedef struct yk_sequel {
    uint64_t context; /* Of the two rows before it. */
    uint64_t row;
    unsigned trust; /* It grows when the row follows them again, and shrinks when another does. */
} yk_sequel;

/* Zero has seen no row. */
typedef struct yk_forecast {
    uint64_t last_row, context;
    yk_sequel sequels[YK_FORECAST_PLACES];
} yk_forecast;

void yk_forecast_add(yk_forecast *forecast, uint64_t row);

/* 0 if it cannot tell. */
uint64_t yk_forecast_next(const yk_forecast *forecast);

#endif
