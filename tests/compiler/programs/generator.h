/* Whole OpenCL C programs from a seed. None has undefined behaviour, and each has only one right
 * result: a hash, for each work-item, of all that it computed. */
#ifndef GENERATOR_H
#define GENERATOR_H

#include "tests/support/test.h"

/* The kernel is `run`, with the parameters of a trial. Only one that calls barrier has the sized
 * local argument and needs this group. The results are the first RESULTS longs of the output:
 * the hashes, and the counters of atomic operations. */
enum {
    RANGE_X = 22,
    RANGE_Y = 3,
    OFFSET_X = 5,
    ITEMS = RANGE_X * RANGE_Y,
    RESULTS = ITEMS + 3,
    GROUP_X = 11,
    GROUP_ITEMS = GROUP_X * RANGE_Y,
    IN_BYTES = 512,
    MOST_TYPE_BYTES = 384,
    OUT_BYTES = 1024 + ITEMS * MOST_TYPE_BYTES
};

/* From malloc. A program that uses XOR_EITHER is OpenCL C 2.0 if GENERIC is defined, and means the
 * same in 1.2 if it is not. */
char *generate_program(uint64_t seed);

/* ---- What the generator's files share ---- */

typedef enum scalar { CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE } scalar;
typedef enum type_kind { NUMBER, ARRAY, STRUCT, UNION } type_kind;
typedef enum space { PRIVATE, LOCAL, GLOBAL, CONSTANT } space;

enum { MOST_MEMBERS = 5, MOST_VARIABLES = 48, MOST_RECORDS = 4, MOST_HELPERS = 3 };

typedef struct type {
    type_kind kind;
    const char *name;
    scalar lane;
    unsigned count; /* Of lanes, elements or members. */
    const struct type *members[MOST_MEMBERS];
    unsigned bytes; /* At most so many. */
} type;

/* A variable or a part of one, or what a pointer points to. */
typedef struct place {
    const char *text;
    const type *type;
    space space;
    bool addressable; /* It is no lane, and in no union. */
} place;

typedef struct helper {
    const type *result, *value, *target;
    space space;
} helper;

typedef struct generator {
    uint64_t state;
    FILE *out;
    void **allocations;
    size_t allocation_count;
    unsigned type_count;
    const type *records[MOST_RECORDS];
    helper helpers[MOST_HELPERS];
    unsigned helper_count;
    bool groups, generic;
    /* Of the function that is being written. Its counters and its fuel are not among the places. */
    place places[MOST_VARIABLES];
    unsigned place_count;
    const type *result;
    unsigned statements_left, calls_left;
    unsigned first_label, next_label, label_end; /* Those that a goto here may name. */
} generator;

/* Lasts as long as the generator. */
void *allocate(generator *g, size_t size);
const char *text_of(generator *g, const char *format, ...) __attribute__((format(printf, 2, 3)));
void put_line(generator *g, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline unsigned below(generator *g, size_t count) {
    return (unsigned)(test_random(&g->state) % count);
}

#define ONE_OF(g, ...)                                                                             \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[below(g, sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))]

/* ---- types.c ---- */

extern const char *const space_names[CONSTANT + 1];

const type *number_type(generator *g, scalar lane, unsigned count);
const type *any_number_type(generator *g);
/* These two write the typedefs that they need. */
const type *any_type(generator *g, unsigned record_count);
const type *new_record(generator *g, unsigned record_count);

static inline bool same_type(const type *first, const type *second) {
    return strcmp(first->name, second->name) == 0;
}

const char *initial_value(generator *g, const type *of);
void put_hashing(generator *g, const char *text, const type *of);

/* ---- expressions.c: none has a side effect ---- */

/* A part that has the wanted type if it meets one on its way, and else a number. */
place any_part(generator *g, place whole, const type *wanted, unsigned depth);
place any_place(generator *g, bool writable, const type *wanted, unsigned depth);
/* Looks a few times for a place that a pointer of this kind may point to. */
bool find_target(generator *g, const type *wanted, space in, place *found);
const char *literal(generator *g, scalar lane);
const char *any_value(generator *g, const type *of, unsigned depth);
const char *any_condition(generator *g);

/* ---- statements.c ---- */

typedef struct context {
    unsigned depth, loops;
    bool uniform; /* All of a group is here together, so there may be barriers. */
    bool may_break, may_continue;
} context;

enum { MOST_LOOPS = 3 };

void put_statements(generator *g, context where, unsigned count);

#endif
