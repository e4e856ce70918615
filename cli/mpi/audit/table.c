/* The audit as a table, in which equal nodes are folded, and as JSON. */
#include "cli/mpi/audit/audit.h"

#include "core/base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 5, MOST_DIGITS = 9 };

static const char *const titles[COLUMNS] = {"Local rank", "CPUs", "Memory", "GPUs", "Network"};

/* A node's name as a stem and the number that ends it. */
typedef struct numbered {
    const char *text;
    int stem, digits;
    long number;
} numbered;

static numbered split_name(const json_t *names, size_t index) {
    numbered name = {.text = json_string_value(json_array_get(names, index))};
    name.stem = name.text ? (int)strlen(name.text) : 0;
    while (name.stem > 0 && name.digits < MOST_DIGITS &&
           isdigit((unsigned char)name.text[name.stem - 1])) {
        name.stem--;
        name.digits++;
    }
    name.number = name.digits ? strtol(name.text + name.stem, NULL, 10) : 0;
    return name;
}

static bool have_one_stem(numbered first, numbered second) {
    return first.digits && second.digits && first.stem == second.stem &&
           strncmp(first.text, second.text, (size_t)first.stem) == 0;
}

/* 9 and 10 are a run, and so are 09 and 10, but not 09 and 010. */
static bool follows(numbered first, numbered second) {
    return have_one_stem(first, second) && second.number == first.number + 1 &&
           (first.digits == second.digits ||
            (first.text[first.stem] != '0' && second.text[second.stem] != '0'));
}

/* As Slurm writes them: node[001-127,130]. */
static void write_names(FILE *out, const json_t *names) {
    bool in_brackets = false;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const numbered first = split_name(names, i);
        const size_t start = i;
        while (follows(split_name(names, i), split_name(names, i + 1)))
            i++;
        const bool goes_on = have_one_stem(first, split_name(names, i + 1));
        fputs(start ? "," : "", out);
        if (!in_brackets)
            fprintf(out, "%.*s%s", first.stem, first.text, goes_on || i > start ? "[" : "");
        fputs(first.text + first.stem, out);
        if (i > start)
            fprintf(out, "-%s", split_name(names, i).text + first.stem);
        if (!goes_on && (in_brackets || i > start))
            fputc(']', out);
        in_brackets = goes_on;
    }
}

static void write_gpus(FILE *out, const json_t *gpus) {
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        fprintf(out, "%s%s%s", i ? " " : "", audit_text(gpu, "name"),
                json_is_false(json_object_get(gpu, "local")) ? " (far)" : "");
    }
    fputs(json_array_size(gpus) ? "" : "none", out);
}

static json_t *written(void (*write)(FILE *, const json_t *), const json_t *list) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out)
        write(out, list);
    json_t *result = out && !fclose(out) ? json_string(text) : NULL;
    free(text);
    return result;
}

static json_t *rows_of(const audit_node *node) {
    json_t *rows = json_array();
    for (size_t i = 0; i < node->count; i++) {
        const audit_rank *rank = &node->ranks[i];
        cli_json_append(&rows, json_pack("[o s s o s]", json_sprintf("%zu", i), rank->cpus,
                                         rank->memory, written(write_gpus, rank->gpus),
                                         rank->network ? rank->network : "none"));
    }
    return rows;
}

/* An object of groups, each with the names of its nodes, and their rows and faults. */
static json_t *fold_nodes(const audit_job *job) {
    json_t *groups = json_object();
    for (const audit_node *node = job->nodes; groups && node < job->nodes + job->node_count;
         node++) {
        json_t *group =
            json_pack("{s[] so sO}", "nodes", "rows", rows_of(node), "faults", node->messages);
        char *key = json_dumps(group, JSON_COMPACT);
        if (key && !json_object_get(groups, key))
            json_object_set(groups, key, group);
        if (json_array_append_new(json_object_get(json_object_get(groups, key), "nodes"),
                                  json_string(node->name))) {
            json_decref(groups);
            groups = NULL;
        }
        json_decref(group);
        free(key);
    }
    return groups;
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

static void print_nodes(const json_t *names) {
    json_t *text = written(write_names, names);
    cli_print_text(text ? json_string_value(text) : "?", 0);
    if (json_array_size(names) > 1)
        printf(" (%zu nodes)", json_array_size(names));
    json_decref(text);
}

static const char *cell(const json_t *rows, size_t row, size_t column) {
    return json_string_value(json_array_get(json_array_get(rows, row), column));
}

static void measure_columns(json_t *groups, int *widths) {
    const char *key = NULL;
    json_t *group = NULL;
    for (size_t column = 0; column < COLUMNS - 1; column++) {
        size_t width = strlen(titles[column]);
        json_object_foreach (groups, key, group) {
            const json_t *rows = json_object_get(group, "rows");
            for (size_t row = 0; row < json_array_size(rows); row++)
                width = YK_MAX(width, strlen(cell(rows, row, column)));
        }
        widths[column] = (int)width + 2;
    }
}

static void print_groups(json_t *groups) {
    int widths[COLUMNS] = {0};
    const char *key = NULL;
    json_t *group = NULL;
    measure_columns(groups, widths);
    for (size_t column = 0; column < COLUMNS; column++)
        printf("%s%-*s", column ? "" : "\n  ", widths[column], titles[column]);
    json_object_foreach (groups, key, group) {
        const json_t *rows = json_object_get(group, "rows");
        const size_t faults = json_array_size(json_object_get(group, "faults"));
        putchar('\n');
        print_nodes(json_object_get(group, "nodes"));
        if (faults)
            printf(", with %zu fault%s", faults, plural(faults));
        for (size_t row = 0; row < json_array_size(rows); row++) {
            fputs("\n  ", stdout);
            for (size_t column = 0; column < COLUMNS; column++)
                cli_print_text(cell(rows, row, column), widths[column]);
        }
    }
    putchar('\n');
}

/* The faults of one kind have one cure, which follows the last of them. */
static void print_faults(json_t *faults, audit_kind kind) {
    const char *cure = NULL;
    const char *message = NULL;
    json_t *fault = NULL;
    json_object_foreach (faults, message, fault) {
        if (strcmp(audit_text(fault, "kind"), audit_kind_names[kind]) != 0)
            continue;
        printf("%s%s on ", cure ? "" : "\n", audit_kind_names[kind]);
        print_nodes(json_object_get(fault, "nodes"));
        fputs(": ", stdout);
        cli_print_text(message, 0);
        putchar('\n');
        cure = audit_text(fault, "cure");
    }
    if (cure)
        printf("  Cure: %s\n", cure);
}

cli_exit audit_print_table(const audit_job *job) {
    json_t *groups = fold_nodes(job);
    const size_t faults = json_object_size(job->faults);
    if (!groups)
        return cli_report(yk_out_of_memory());
    printf("%zu rank%s on %zu node%s: ", job->rank_count, plural(job->rank_count), job->node_count,
           plural(job->node_count));
    if (faults)
        printf("%zu fault%s.\n", faults, plural(faults));
    else
        puts("healthy.");
    print_groups(groups);
    for (audit_kind kind = 0; kind < AUDIT_KIND_COUNT; kind++)
        print_faults(job->faults, kind);
    json_decref(groups);
    return CLI_SUCCESS;
}

cli_exit audit_print_json(const audit_job *job) {
    json_t *faults = json_array();
    const char *message = NULL;
    json_t *fault = NULL;
    json_object_foreach (job->faults, message, fault) {
        cli_json_append(&faults, json_incref(fault));
    }
    return cli_print_json(json_pack(
        "{si sb sI so sO}", "format", 1, "healthy", !json_object_size(job->faults), "node_count",
        (json_int_t)job->node_count, "faults", faults, "ranks", job->records));
}
