/* The `yoke` command. */
#include "cli/cli.h"
#include "cli/commands.h"

/* commands.h defines CLI_COMMANDS(X) as X(info) X(bench) ... from the list in meson.build. */
#define DECLARE(name) extern const cli_command cli_##name##_command;
CLI_COMMANDS(DECLARE)

#define LIST(name) &cli_##name##_command,
static const cli_command *const commands[] = {CLI_COMMANDS(LIST) NULL};

int main(int count, char **words) {
    static const cli_program program = {
        .name = "yoke",
        .description =
            "Describes, checks and measures this node's CPUs and GPUs, and prepares jobs.",
        .first_step = "yoke info",
        .commands = commands,
    };
    return cli_main(&program, count, words);
}
