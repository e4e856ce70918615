/* yoke env: the library's variables, and what they are set to. */
#include "cli/help.h"
#include "core/base/environment.h"

#include <string.h>
#include <unistd.h>

static bool is_defined(const char *entry, size_t length) {
    for (int i = 0; i < YK_ENV_COUNT; i++)
        if (strncmp(yk_variables[i].name, entry, length) == 0 && !yk_variables[i].name[length])
            return true;
    return false;
}

/* A misspelt variable is otherwise ignored without a word. */
static void note_unknown_variables(void) {
    for (char **entry = environ; *entry; entry++) {
        const size_t length = strcspn(*entry, "=");
        if (strncmp(*entry, "YOKE_", strlen("YOKE_")) == 0 && !is_defined(*entry, length))
            cli_note("%.*s is set, but the library has no such variable", (int)length, *entry);
    }
}

static json_t *variables_to_json(void) {
    json_t *variables = json_array();
    for (int i = 0; i < YK_ENV_COUNT; i++)
        cli_json_append(&variables,
                        json_pack("{ss so? ss ss}", "name", yk_variables[i].name, "value",
                                  cli_json_text(yk_env(i)), "form", yk_variables[i].form, "meaning",
                                  yk_variables[i].meaning));
    return json_pack("{si so}", "format", 1, "variables", variables);
}

static cli_exit run(const cli_call *call) {
    note_unknown_variables();
    if (cli_flag(call, "json"))
        return cli_print_json(variables_to_json());
    for (int i = 0; i < YK_ENV_COUNT; i++) {
        printf("%s%s", yk_variables[i].name, yk_env(i) ? "=" : "");
        cli_print_text(yk_env(i) ? yk_env(i) : "", 0);
        printf("  (%s%s)\n    ", yk_variables[i].form, yk_env(i) ? "" : "; not set");
        cli_print_wrapped(yk_variables[i].meaning, 4);
    }
    return CLI_SUCCESS;
}

const cli_command cli_env_command = {
    .name = "env",
    .summary = "List Yoke's environment variables and their values",
    .usage = "[--json]",
    .description = "Lists every environment variable that Yoke defines, with its value and its "
                   "meaning. Names any variable that starts with YOKE_ and is not one of them.",
    .options = (const cli_option[]){{"json", 0, NULL, "Print JSON."}, {0}},
    .examples = (const cli_example[]){{"srun -n 1 yoke env", "See what a job's ranks get."}, {0}},
    .run = run,
};
