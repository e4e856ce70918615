#include "scheduler/binding/variables.h"

#include "core/base/error.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 64, PATH_SIZE = 64 };

static const char *look_up(const char *name, void *data) {
    (void)data;
    return secure_getenv(name);
}

static FILE *open_file_of(pid_t process, const char *file) {
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)process, file);
    return fopen(path, "re");
}

/* Finds the first record that starts with `key` and `mark`, and returns the rest of it in memory
 * from malloc. NULL if there is none, or the process is another user's, as slurmstepd is. */
static char *find_record(pid_t process, const char *file, int end, const char *key, char mark) {
    FILE *records = open_file_of(process, file);
    const size_t length = strlen(key);
    char *record = NULL;
    char *value = NULL;
    size_t capacity = 0;
    while (records && !value && getdelim(&record, &capacity, end, records) > 0) {
        if (strncmp(record, key, length) == 0 && record[length] == mark)
            value = strdup(record + length + 1);
    }
    free(record);
    if (records)
        fclose(records);
    return value;
}

static pid_t parent_of(pid_t process) {
    char *text = find_record(process, "status", '\n', "PPid", ':');
    const pid_t parent = text ? (pid_t)strtol(text, NULL, 10) : 0;
    free(text);
    return parent;
}

static bool is_shell(pid_t process) {
    static const char *const shells[] = {"sh",  "bash", "dash", "zsh",
                                         "ksh", "csh",  "tcsh", "busybox"};
    char path[PATH_SIZE];
    char program[PATH_MAX] = "";
    snprintf(path, sizeof path, "/proc/%d/exe", (int)process);
    const char *name =
        readlink(path, program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    for (size_t i = 0; name && i < YK_COUNT(shells); i++) {
        if (strcmp(name + 1, shells[i]) == 0)
            return true;
    }
    return false;
}

static bool started_with(pid_t process, const char *name, const char *value) {
    char *its_value = find_record(process, "environ", '\0', name, '=');
    const bool same = its_value && strcmp(its_value, value) == 0;
    free(its_value);
    return same;
}

static yk_age find_age(const char *name, void *data) {
    const char *value = look_up(name, data);
    yk_age age = {0};
    for (pid_t ancestor = getppid();
         value && age.processes < MOST_ANCESTORS && started_with(ancestor, name, value);
         ancestor = parent_of(ancestor)) {
        age.processes++;
        age.programs += !is_shell(ancestor);
    }
    return age;
}

const yk_environment yk_process_environment = {.lookup = look_up, .age = find_age};

const char *yk_skip_spaces(const char *text) {
    return text + strspn(text, " \t\r\n");
}

const char *yk_variable_text(const yk_environment *from, const char *name) {
    const char *text = name ? from->lookup(name, from->data) : NULL;
    return text && *yk_skip_spaces(text) ? yk_skip_spaces(text) : NULL;
}

const char *yk_parse_int(const char *text, int *number) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *rest = NULL;
    const unsigned long long value = strtoull(text, &rest, 10);
    if (value > INT_MAX)
        return NULL;
    *number = (int)value;
    return yk_skip_spaces(rest);
}

int yk_variable_number(const yk_environment *from, const char *name) {
    const char *text = yk_variable_text(from, name);
    int number = -1;
    const char *rest = text ? yk_parse_int(text, &number) : NULL;
    return rest && !*rest ? number : -1;
}

yk_age yk_variable_age(const yk_environment *from, const char *name) {
    return from->age && name ? from->age(name, from->data) : (yk_age){0};
}
