/* The frame of the `yoke` and `yoke-mpi` commands.
 *
 * A subcommand NAME of `yoke` defines `const cli_command cli_NAME_command`, and its meson.build
 * says cli_sources += files('NAME.c') cli_commands += 'NAME' The frame parses its options, answers
 * --help, and checks that standard output was written. Results go to standard output and messages
 * to standard error.
 */
#ifndef CLI_H
#define CLI_H

#include <jansson.h>
#include <yoke/yoke.h>

typedef enum cli_exit { CLI_SUCCESS = 0, CLI_FAILED = 1, CLI_USAGE = 2 } cli_exit;

typedef struct cli_option {
    const char *name;  /* The long form, without dashes. */
    char letter;       /* The short form, or 0. */
    const char *value; /* What help calls its value, such as "FILE"; NULL for a flag. */
    const char *help;  /* One sentence; the frame wraps it. */
} cli_option;

typedef struct cli_example {
    const char *command; /* The whole line, from "yoke" on. */
    const char *meaning;
} cli_example;

typedef struct cli_setting {
    const char *name;
    const char *value; /* NULL for a flag. */
} cli_setting;

/* A parsed command line. Options and operands may come in any order. */
typedef struct cli_call {
    const cli_setting *settings; /* The options, in the order given. */
    size_t setting_count;
    char *const *operands;
    size_t operand_count;
    char *const *program; /* With `runs_program`: what follows "--", ending in NULL; or NULL. */
} cli_call;

typedef struct cli_command {
    const char *name;
    const char *summary;         /* One short line, for `yoke --help`. */
    const char *usage;           /* What follows "yoke NAME"; several forms on several lines. */
    const char *description;     /* Paragraphs separated by '\n'; the frame wraps them. */
    const cli_option *options;   /* Ends with {0}; may be NULL. */
    const cli_example *examples; /* Ends with {0}. */
    size_t max_operands;         /* More are a usage error. */
    bool runs_program;
    cli_exit (*run)(const cli_call *call);
} cli_command;

typedef struct cli_program {
    const char *name;
    const char *description;            /* One line. */
    const char *first_step;             /* A command line for a new user. */
    const cli_command *const *commands; /* Ends with NULL. */
    /* Runs the command in a setting that all of them need; may be NULL. */
    cli_exit (*run)(const cli_command *command, const cli_call *call);
} cli_program;

/* All of main. */
cli_exit cli_main(const cli_program *program, int count, char **words);

/* Whether the option was given; and its last value, or NULL. */
bool cli_flag(const cli_call *call, const char *name);
const char *cli_value(const cli_call *call, const char *name);

/* Reads an option's whole number, which may have a unit such as MiB. Leaves `*value` alone if the
 * option was not given. A malformed number, or one out of range, is a usage error. */
cli_exit cli_number(const cli_call *call, const char *name, uint64_t least, uint64_t most,
                    uint64_t *value);

/* Each prints "yoke NAME: message" on standard error. */
void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Returns CLI_FAILED. */
cli_exit cli_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Also points to --help, and returns CLI_USAGE. */
cli_exit cli_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The exit status for a library call, whose message it prints on failure. YOKE_ERROR_ARGUMENT,
 * such as a mistake in a selector, is wrong usage. */
cli_exit cli_report(yoke_status status);

/* Prints the document and releases it. NULL is the failure to make it. */
cli_exit cli_print_json(json_t *document);

/* These take over the item. If they fail, or it is NULL, they release the container and leave NULL
 * in its place, so that a run of them needs no check before cli_print_json. */
void cli_json_append(json_t **list, json_t *item);
void cli_json_put(json_t **object, const char *key, json_t *item);

/* A JSON string of text in any encoding; what is not UTF-8 loses its other characters. */
json_t *cli_json_text(const char *text);

/* Prints text from a driver or a file with its control characters replaced, padded to `width`. */
void cli_print_text(const char *text, int width);

#endif
