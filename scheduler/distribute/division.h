/* Which rank does which part of a command. It follows from the commands alone, so every rank finds
 * the same, in every run. Work goes to the rank in whose block of the buffer its bytes lie: kernels
 * over one field then share a partition whatever their ranges, and a boundary's kernel runs where
 * the boundary is. */
#ifndef YK_DISTRIBUTE_DIVISION_H
#define YK_DISTRIBUTE_DIVISION_H

#include <yoke/types.h>

/* A buffer with more components than this counts as one. */
enum { YK_MOST_COMPONENTS = 256 };

/* A buffer is components of `period` bytes. In each, the ranks share [begin, end) evenly, and the
 * first and the last also take what lies outside. Zero is a buffer that has no tiling yet. */
typedef struct yk_tiling {
    int64_t period, begin, end;
} yk_tiling;

/* How a command's units, such as the planes of its range, go through a buffer. */
typedef struct yk_course {
    int64_t origin; /* The first byte of unit 0. */
    int64_t stride; /* 0 if they do not go forward. */
    int64_t period; /* If each unit touches several components; else 0. */
} yk_course;

typedef struct yk_division {
    yk_tiling tiling;
    int64_t origin, stride; /* The origin counts from its component's start. */
    size_t units;
} yk_division;

/* `whole` * `part` / `parts`, without overflow. */
static inline size_t yk_fraction(size_t whole, size_t part, size_t parts) {
    return whole / parts * part + whole % parts * part / parts;
}

/* The buffer's tiling, or else even blocks of all of it. */
yk_tiling yk_tiling_or_even(yk_tiling tiling, size_t buffer_size);

/* Where a rank's block begins in each component. `rank` may be `ranks`. */
size_t yk_tiling_cut(const yk_tiling *tiling, int rank, int ranks);

/* Keeps to the buffer's tiling if the units cover about all of it or very little, and otherwise
 * shares them evenly. The course has a stride. */
yk_division yk_divide(yk_tiling tiling, size_t buffer_size, yk_course course, size_t units);

yk_division yk_divide_evenly(size_t units);
yk_division yk_give_to_first(size_t units);

/* A rank's first unit. `rank` may be `ranks`. */
size_t yk_division_cut(const yk_division *division, int rank, int ranks);

#endif
