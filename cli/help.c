#include "cli/help.h"

#include <string.h>

enum { LINE_WIDTH = 80, OPTION_WIDTH = 26 };

void cli_print_wrapped(const char *text, int indent) {
    int column = indent;
    while (*text) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n' && text[1])
            column = printf("\n\n%*s", indent, "") - 2;
        text += strspn(text, " \n");
    }
    putchar('\n');
}

void cli_print_overview(FILE *out) {
    const cli_program *program = cli_this_program;
    fprintf(out, "Usage: %s COMMAND [OPTIONS]\n\n%s\n\nCommands:\n", program->name,
            program->description);
    for (const cli_command *const *command = program->commands; *command; command++)
        fprintf(out, "  %-7s %s\n", (*command)->name, (*command)->summary);
    fprintf(out,
            "\n`%s COMMAND --help` gives a command's options and examples, and\n"
            "`%s --version` the version. Start with `%s`.\n\n"
            "Exit status: 0 success, 1 the job failed, 2 wrong usage.\n",
            program->name, program->name, program->first_step);
}

static void print_option(const cli_option *option) {
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s", option->name);
    if (option->value)
        column += printf(" %s", option->value);
    if (column + 2 > OPTION_WIDTH)
        column = printf("\n") - 1;
    printf("%*s", OPTION_WIDTH - column, "");
    cli_print_wrapped(option->help, OPTION_WIDTH);
}

void cli_print_help(const cli_command *command) {
    const char *form = command->usage;
    const char *label = "Usage:";
    do {
        const int length = (int)strcspn(form, "\n");
        printf("%6s %s %s%s%.*s\n", label, cli_this_program->name, command->name, length ? " " : "",
               length, form);
        form += length + (form[length] == '\n');
        label = "";
    } while (*form);
    putchar('\n');
    cli_print_wrapped(command->description, 0);
    puts("\nOptions:");
    for (const cli_option *option = command->options; option && option->name; option++)
        print_option(option);
    print_option(&(cli_option){"help", 'h', NULL, "Print this help."});
    puts("\nExamples:");
    for (const cli_example *example = command->examples; example->command; example++) {
        printf("  %s\n      ", example->command);
        cli_print_wrapped(example->meaning, 6);
    }
}
