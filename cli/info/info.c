/* yoke info: this node's devices. */
#include "cli/info/survey.h"

enum { USUAL_TIMEOUT_SECONDS = 60, LONGEST_TIMEOUT_SECONDS = 86400 };

static cli_exit list_devices(cli_guard *guard, const cli_call *call) {
    info_survey survey;
    cli_exit result = cli_report(info_survey_make(guard, call, &survey));
    /* An explanation is most wanted when nothing matches. */
    if (!result && (survey.explain || !yk_selection_check(&survey.selection))) {
        if (cli_flag(call, "json"))
            result = cli_print_json(info_to_json(&survey));
        else
            info_print_table(&survey);
    }
    if (!result)
        result = cli_report(yk_selection_check(&survey.selection));
    result = cli_guard_finish(guard, result);
    info_survey_clear(&survey);
    return result;
}

static cli_exit run(const cli_call *call) {
    if (cli_flag(call, "properties")) {
        if (call->operand_count)
            return cli_usage_error("--properties takes no selector; --verbose shows the values");
        if (cli_flag(call, "json"))
            return cli_print_json(info_properties_to_json());
        info_print_properties();
        return CLI_SUCCESS;
    }
    uint64_t timeout = USUAL_TIMEOUT_SECONDS;
    const cli_exit result = cli_number(call, "timeout", 1, LONGEST_TIMEOUT_SECONDS, &timeout);
    return result ? result : cli_run_guarded(list_devices, call, timeout);
}

static const cli_option options[] = {
    {"all", 'a', NULL, "List aliases, and GPUs that a visibility variable hides, as devices too."},
    {"verbose", 'v', NULL, "Show every known property of each device."},
    {"explain", 0, NULL,
     "Say why each device was kept or dropped. Without a selector, explain the default."},
    {"free", 0, NULL, "Show free memory. This creates a context on each device."},
    {"json", 0, NULL, "Print JSON with every property, which `yoke build --target` takes."},
    {"properties", 0, NULL, "List the properties' names, types, units and meanings."},
    {"timeout", 0, "SECONDS", "Give up on a driver that does not answer; the default is 60."},
    {0},
};

static const cli_example examples[] = {
    {"yoke info", "List every device, and why a backend has none."},
    {"yoke info 'gpu[fp64,global_mem_size>=16GiB]' --explain", "Try out a selector."},
    {"yoke info cuda:0 --json > node.json", "Describe a GPU, to build for it elsewhere."},
    {0},
};

const cli_command cli_info_command = {
    .name = "info",
    .summary = "List and describe devices",
    .usage = "[SELECTOR] [--all] [--verbose] [--explain] [--free] [--json]\n--properties [--json]",
    .description =
        "Lists the devices that the selector names, or all. A device that several backends reach "
        "is listed once, with the others as its aliases. A driver that crashes or hangs is named "
        "and left out.\n"
        "A selector is terms joined by semicolons: gpu, cpu, all, best, cuda:0,2, opencl:gpu, "
        "pci:0000:c1:00.0 or uuid:PREFIX. Put ! before a term to exclude it, conditions in "
        "brackets after it, and rank: before the whole for this rank's share.",
    .options = options,
    .examples = examples,
    .max_operands = 1,
    .run = run,
};
