/* The environment as binding reads it: each variable's value, and which ancestor set it. */
#ifndef YK_VARIABLES_H
#define YK_VARIABLES_H

#include <yoke/types.h>

/* How many of this process's ancestors, from its parent up, have a variable as it has. */
typedef struct yk_age {
    int programs; /* Shells are left out: they pass a launcher's process on, and start no ranks. */
    int processes;
} yk_age;

typedef struct yk_environment {
    const char *(*lookup)(const char *name, void *data); /* NULL if it is not set. */
    yk_age (*age)(const char *name, void *data);         /* May be NULL: all are equally old. */
    void *data;
} yk_environment;

extern const yk_environment yk_process_environment;

/* Without the spaces before it. NULL if `name` is NULL, or the variable is unset or blank. */
const char *yk_variable_text(const yk_environment *from, const char *name);

/* -1 unless the variable is a whole number that fits an int. */
int yk_variable_number(const yk_environment *from, const char *name);

yk_age yk_variable_age(const yk_environment *from, const char *name);

/* Returns what follows the number and its spaces, or NULL if there is none that fits an int. */
const char *yk_parse_int(const char *text, int *number);

const char *yk_skip_spaces(const char *text);

#endif
