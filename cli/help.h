/* The text of --help. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/cli.h"

extern const cli_program *cli_this_program;

/* The subcommand that messages name; NULL before one is chosen. */
extern const cli_command *cli_running;

void cli_print_overview(FILE *out);
void cli_print_help(const cli_command *command);

/* Prints text that starts at column `indent`, breaking lines at spaces. */
void cli_print_wrapped(const char *text, int indent);

#endif
