/* Chooses the subcommand and parses its command line. */
#include "cli/help.h"
#include "core/base/nearest.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>

enum { MAX_OPTIONS = 32, OPERAND = 1, FIRST_LONG_CODE = 256 };

typedef struct getopt_tables {
    struct option names[MAX_OPTIONS + 2];
    char letters[2 * MAX_OPTIONS + 4];
} getopt_tables;

static int option_code(const cli_command *command, int index) {
    const char letter = command->options[index].letter;
    return letter ? letter : FIRST_LONG_CODE + index;
}

static void make_tables(const cli_command *command, getopt_tables *tables) {
    /* '-' returns operands in their place, and ':' tells a missing value from an unknown option. */
    *tables = (getopt_tables){.names = {{"help", no_argument, NULL, 'h'}}, .letters = "-:h"};
    char *letter = tables->letters + strlen(tables->letters);
    for (int i = 0; command->options && i < MAX_OPTIONS && command->options[i].name; i++) {
        const cli_option *option = &command->options[i];
        tables->names[i + 1] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            option_code(command, i)};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value)
            *letter++ = ':';
    }
}

static const char *option_name(const getopt_tables *tables, int code) {
    const struct option *option = tables->names;
    while (option->name && option->val != code)
        option++;
    return option->name;
}

static cli_exit refuse_option(const getopt_tables *tables, int code, const char *word) {
    const char *name = option_name(tables, optopt);
    if (name)
        return cli_usage_error("--%s %s", name, code == ':' ? "needs a value" : "takes no value");
    if (optopt)
        return cli_usage_error("there is no option -%c; long options start with --", optopt);
    const char *given = word + strspn(word, "-");
    yk_nearest nearest = yk_nearest_to(given, strcspn(given, "="));
    for (const struct option *option = tables->names; option->name; option++)
        yk_nearest_offer(&nearest, option->name);
    return nearest.name
               ? cli_usage_error("there is no option %s; did you mean --%s?", word, nearest.name)
               : cli_usage_error("there is no option %s", word);
}

/* `settings` and `operands` have room for every word. */
static cli_exit parse_and_run(const cli_command *command, int count, char **words,
                              cli_setting *settings, char **operands) {
    getopt_tables tables;
    make_tables(command, &tables);
    cli_call call = {.settings = settings, .operands = operands};
    for (int code; (code = getopt_long(count, words, tables.letters, tables.names, NULL)) != -1;) {
        if (code == 'h') {
            cli_print_help(command);
            return CLI_SUCCESS;
        }
        if (code == '?' || code == ':')
            return refuse_option(&tables, code, words[optind - 1]);
        if (code == OPERAND)
            operands[call.operand_count++] = optarg;
        else
            settings[call.setting_count++] = (cli_setting){option_name(&tables, code), optarg};
    }
    if (command->runs_program && strcmp(words[optind - 1], "--") == 0) {
        if (optind == count)
            return cli_usage_error("a command must follow --");
        call.program = words + optind;
    }
    while (!call.program && optind < count)
        operands[call.operand_count++] = words[optind++];
    if (call.operand_count > command->max_operands)
        return cli_usage_error("unexpected argument \"%s\"%s", operands[command->max_operands],
                               command->runs_program ? "; put -- before a program to run" : "");
    return cli_this_program->run ? cli_this_program->run(command, &call) : command->run(&call);
}

static cli_exit run(const cli_command *command, int count, char **words) {
    cli_setting *settings = NULL;
    size_t most = 1; /* Short flags can be joined in one word. */
    for (int i = 0; i < count; i++)
        most += strlen(words[i]);
    settings = calloc(most, sizeof *settings);
    char **operands = calloc(count, sizeof *operands);
    const cli_exit result = settings && operands
                                ? parse_and_run(command, count, words, settings, operands)
                                : cli_error("the host is out of memory");
    free(settings);
    free(operands);
    return result;
}

static const cli_command *find_command(const char *name) {
    const cli_command *const *command = cli_this_program->commands;
    while (*command && strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static cli_exit refuse_command(const char *name) {
    char all[256] = "";
    yk_nearest nearest = yk_nearest_to(name, strlen(name));
    for (const cli_command *const *command = cli_this_program->commands; *command; command++) {
        yk_nearest_offer(&nearest, (*command)->name);
        const size_t used = strlen(all);
        snprintf(all + used, sizeof all - used, "%s%s", used ? ", " : "; the commands are ",
                 (*command)->name);
    }
    return cli_usage_error("there is no %s \"%s\"%s", *name == '-' ? "option" : "command", name,
                           yk_nearest_advice(&nearest, all));
}

static cli_exit dispatch(int count, char **words) {
    if (count < 2) {
        cli_print_overview(stderr);
        return CLI_USAGE;
    }
    if (strcmp(words[1], "--version") == 0) {
        printf("%s %s\n", cli_this_program->name, YK_VERSION);
        return CLI_SUCCESS;
    }
    const bool help = strcmp(words[1], "help") == 0 || strcmp(words[1], "--help") == 0 ||
                      strcmp(words[1], "-h") == 0;
    if (help && count == 2) {
        cli_print_overview(stdout);
        return CLI_SUCCESS;
    }
    const char *name = words[1 + help];
    cli_running = find_command(name);
    if (!cli_running)
        return refuse_command(name);
    if (!help)
        return run(cli_running, count - 1, words + 1);
    cli_print_help(cli_running);
    return CLI_SUCCESS;
}

cli_exit cli_main(const cli_program *program, int count, char **words) {
    cli_this_program = program;
    const cli_exit result = dispatch(count, words);
    if (fflush(stdout) != 0 || ferror(stdout))
        return cli_error("cannot write the output: %s", strerror(errno));
    return result;
}
