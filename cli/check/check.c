/* yoke check: the conformance suite on the user's devices, as a report. */
#include "cli/check/conformance/conformance.h"
#include "cli/cli.h"
#include "core/base/environment.h"
#include "core/base/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum { LONGEST_CASE_SECONDS = 10 };

typedef struct tally {
    size_t counts[3]; /* By outcome. */
} tally;

static void print_field(const char *label, const char *text) {
    printf("  %-14s ", label);
    cli_print_text(text, 0);
    printf("\n");
}

static void print_system(void) {
    struct utsname system;
    printf("Yoke %s", yoke_version());
    if (!uname(&system))
        printf(" on %s %s, %s", system.sysname, system.release, system.machine);
    printf("\n");
    for (int i = 0; i < YK_ENV_COUNT; i++)
        if (yk_env(i))
            print_field(yk_variables[i].name, yk_env(i));
}

static void print_device(yoke_runtime *runtime, const char *id) {
    static const char *const facts[] = {"name",        "platform",    "driver_version",
                                        "api_version", "device_name", "pci_address"};
    printf("\n%s\n", id);
    yoke_device *device = NULL;
    size_t count = 0;
    if (yoke_select(runtime, id, &device, 1, &count))
        return;
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        char *text = NULL;
        if (!yoke_target_get_text(yoke_device_target(device), facts[i], &text))
            print_field(facts[i], text);
        free(text);
    }
    const yoke_device_properties *properties = yoke_device_get_properties(device);
    for (size_t i = 0; i < properties->warning_count; i++)
        print_field("warning", properties->warnings[i].message);
    printf("\n");
}

static void print_indented(const char *text) {
    while (*text) {
        char line[512];
        const size_t length = strcspn(text, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length, text);
        printf("      ");
        cli_print_text(line, 0);
        printf("\n");
        text += length + (text[length] == '\n');
    }
}

/* The name is out before the case runs, so that the report shows where a driver crashed or hung. */
static conformance_outcome report_case(trial *t, const conformance_case *which, bool quick) {
    static const char *const words[] = {"ok", "skipped", "FAILED"};
    printf("  ");
    for (const char *letter = which->name; *letter; letter++)
        putchar(*letter == '_' ? ' ' : *letter);
    printf(": ");
    fflush(stdout);
    const char *detail = "it is long, and --quick is given";
    const conformance_outcome outcome = quick && (which->needs & NEEDS_TIME)
                                            ? CONFORMANCE_SKIPPED
                                            : conformance_run(t, which, &detail);
    printf("%s\n", words[outcome]);
    print_indented(detail);
    return outcome;
}

static bool is_chosen(const conformance_case *which, const char *words) {
    char name[128];
    snprintf(name, sizeof name, "%s", which->name);
    for (char *gap = name; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return !words || strstr(name, words) || strstr(which->name, words);
}

static tally check_device(const cli_call *call, const char *id) {
    tally result = {0};
    trial *t = conformance_begin(id);
    if (!t) {
        printf("  FAILED: the host is out of memory\n");
        result.counts[CONFORMANCE_FAILED]++;
        return result;
    }
    if (!cli_value(call, "only"))
        conformance_limit_seconds(t, LONGEST_CASE_SECONDS);
    const conformance_case *which = NULL;
    for (size_t i = 0; (which = conformance_case_at(i)); i++)
        if (is_chosen(which, cli_value(call, "only")))
            result.counts[report_case(t, which, cli_flag(call, "quick"))]++;
    if (conformance_end(t)) {
        printf("  closing the runtime: FAILED\n");
        print_indented(yoke_last_error());
        result.counts[CONFORMANCE_FAILED]++;
    }
    return result;
}

static cli_exit check_devices(const cli_call *call, yoke_runtime *runtime,
                              const conformance_devices *devices) {
    tally tallies[CONFORMANCE_MAX_DEVICES];
    const uint64_t start_ns = yk_now_ns();
    print_system();
    for (size_t i = 0; i < devices->count; i++) {
        print_device(runtime, devices->ids[i]);
        tallies[i] = check_device(call, devices->ids[i]);
    }
    printf("\nSummary, after %.1f s\n", (double)(yk_now_ns() - start_ns) * 1e-9);
    size_t failures = 0;
    for (size_t i = 0; i < devices->count; i++) {
        const size_t *counts = tallies[i].counts;
        printf("  %-14s %zu passed, %zu skipped, %zu failed\n", devices->ids[i],
               counts[CONFORMANCE_PASSED], counts[CONFORMANCE_SKIPPED], counts[CONFORMANCE_FAILED]);
        failures += counts[CONFORMANCE_FAILED];
    }
    fflush(stdout);
    if (!failures)
        return CLI_SUCCESS;
    return cli_error(
        "%zu failed; a bug report needs this output and that of `yoke info --all --json`",
        failures);
}

static cli_exit run(const cli_call *call) {
    const char *words = cli_value(call, "only");
    size_t first = 0;
    while (conformance_case_at(first) && !is_chosen(conformance_case_at(first), words))
        first++;
    if (!conformance_case_at(first))
        return cli_usage_error("no case has \"%s\" in its name", words);
    /* It is for an application's kernels, and changes the counts and events that cases look at. */
    unsetenv(yk_variables[YK_ENV_CHECK].name);
    conformance_devices devices;
    yoke_runtime *runtime = NULL;
    cli_exit result = cli_report(yoke_open(NULL, &runtime));
    if (!result)
        result = cli_report(conformance_find_devices(
            runtime, call->operand_count ? call->operands[0] : NULL, &devices));
    if (!result)
        result = check_devices(call, runtime, &devices);
    yoke_close(runtime);
    return result;
}

const cli_command cli_check_command = {
    .name = "check",
    .summary = "Verify that Yoke works on this machine's devices",
    .usage = "[SELECTOR] [--quick] [--only WORDS]",
    .description =
        "Runs Yoke's conformance suite: buffers, copies, events, kernels, pointers, recordings and "
        "the refusal of bad input. Without a selector it checks every device through every backend "
        "that reaches it. A case that needs what a device lacks is skipped, and names it.\n"
        "The exit status is 1 if a case fails. If a driver crashes or hangs, the last line names "
        "the case.",
    .options =
        (const cli_option[]){
            {"quick", 0, NULL,
             "Skip the cases that take seconds on a CPU, such as a range "
             "of more than 2^32 indices."},
            {"only", 0, "WORDS",
             "Run the cases with these words in their name, however long they take."},
            {0}},
    .examples =
        (const cli_example[]){{"yoke check gpu > report.txt", "Check the GPUs, for a bug report."},
                              {"yoke check hip:0 --only pointers", "Repeat a few cases."},
                              {0}},
    .max_operands = 1,
    .run = run,
};
