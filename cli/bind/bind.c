/* yoke bind: from the command line to a plan. */
#include "cli/bind/bind.h"

#include "core/base/environment.h"
#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct wishes {
    const char *topology;
    uint64_t ranks; /* 0 if not given. */
    uint64_t per_rank;
    bool nearest, exclusive;
} wishes;

/* A last semicolon starts no list. */
static size_t count_masks(const char *masks) {
    size_t count = 0;
    for (const char *end = NULL; (end = strchr(masks, ';')); masks = end + 1)
        count++;
    return count + (masks[strspn(masks, " ")] != '\0');
}

static cli_exit read_policy(const cli_call *call, wishes *wanted) {
    const char *word = cli_value(call, "policy");
    yoke_bind_policy policy = YOKE_BIND_POLICY_DEFAULT;
    if (word && strcmp(word, "balanced") == 0)
        policy = YOKE_BIND_POLICY_BALANCED;
    else if (word && strcmp(word, "nearest") == 0)
        policy = YOKE_BIND_POLICY_NEAREST;
    else if (word)
        return cli_usage_error("--policy is \"%s\"; it must be balanced or nearest", word);
    return cli_report(yk_policy_is_nearest(policy, &wanted->nearest));
}

static cli_exit read_wishes(const cli_call *call, wishes *wanted) {
    wanted->topology = cli_value(call, "topology");
    if (cli_number(call, "ranks", 1, YOKE_MAX_LOCAL_RANKS, &wanted->ranks) ||
        cli_number(call, "devices-per-rank", 1, YOKE_MAX_BOUND_DEVICES, &wanted->per_rank) ||
        read_policy(call, wanted) || cli_report(yk_env_flag(YK_ENV_EXCLUSIVE, &wanted->exclusive)))
        return CLI_USAGE;
    wanted->exclusive |= cli_flag(call, "exclusive");
    if (call->program && !call->program[0])
        return cli_usage_error("there is no command after --");
    if (wanted->topology && call->program)
        return cli_usage_error("a command runs on this machine, so it cannot go with --topology");
    if (wanted->topology && cli_flag(call, "devices"))
        return cli_usage_error("--devices asks this machine's drivers, so it cannot go with "
                               "--topology");
    if (call->program && cli_flag(call, "json"))
        return cli_usage_error("--json prints a plan, so it cannot go with a command");
    if (!call->program && cli_flag(call, "keep-visible"))
        return cli_usage_error("--keep-visible needs a command after --");
    const char *masks = cli_value(call, "cpus");
    if (!masks)
        return CLI_SUCCESS;
    const size_t count = count_masks(masks);
    if (count < 1 || count > YOKE_MAX_LOCAL_RANKS)
        return cli_usage_error("--cpus needs 1 to %d lists, such as '0-3;4-7'",
                               YOKE_MAX_LOCAL_RANKS);
    if (wanted->ranks && wanted->ranks != count)
        return cli_usage_error("--cpus has %zu lists, but --ranks is %zu", count,
                               (size_t)wanted->ranks);
    wanted->ranks = count;
    return CLI_SUCCESS;
}

static yoke_status load_machine(const cli_call *call, const wishes *wanted, bind_job *job) {
    YK_TRY(yk_machine_load(wanted->topology, &job->machine));
    if (wanted->topology)
        return yk_machine_add_gpus(job->machine);
    YK_TRY(yoke_open(NULL, &job->runtime));
    YK_TRY(yk_candidates_select(&job->candidates, job->runtime, cli_value(call, "devices")));
    if (!job->candidates.site_count && !cli_flag(call, "devices") && !yk_env(YK_ENV_DEVICES) &&
        yk_machine_count_gpus(job->machine))
        cli_note("warning: the PCI bus has a GPU that no driver shows; `yoke info` says why");
    return yk_candidates_place(&job->candidates, job->machine);
}

static yoke_status read_mask(const yk_machine *machine, const char *list, size_t rank,
                             hwloc_cpuset_t cpus) {
    char *text = strndup(list, strcspn(list, ";"));
    if (!text || !cpus) {
        free(text);
        return yk_out_of_memory();
    }
    yoke_status status = yk_cpus_parse(text, cpus);
    hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(machine->topology);
    YK_EACH_BIT(cpu, cpus) {
        if (!status && !hwloc_bitmap_isset(all, (unsigned)cpu))
            status = yoke_fail(YOKE_ERROR_ARGUMENT, "the machine has no CPU %d", cpu);
    }
    free(text);
    return yk_within(status, "--cpus, rank %zu", rank);
}

static yoke_status plan_masks(const char *masks, const wishes *wanted, bind_job *job) {
    const size_t count = wanted->ranks;
    yk_rank_state *ranks = calloc(count, sizeof *ranks);
    hwloc_cpuset_t *sets = calloc(count, sizeof(hwloc_cpuset_t));
    yoke_status status = ranks && sets ? YOKE_SUCCESS : yk_out_of_memory();
    for (size_t i = 0; i < count && !status; i++) {
        ranks[i].cpus = sets[i] = hwloc_bitmap_alloc();
        status = read_mask(job->machine, masks, i, sets[i]);
        ranks[i].pinned = !status && yk_machine_pins(job->machine, sets[i]);
        masks += strcspn(masks, ";") + 1;
    }
    if (!status)
        status = yk_plan_create(job->machine, ranks, count, wanted->per_rank, &job->plan);
    if (!status && wanted->exclusive)
        status = yk_plan_check_exclusive(job->machine, job->plan);
    for (size_t i = 0; sets && i < count; i++)
        hwloc_bitmap_free(sets[i]);
    free(sets);
    free(ranks);
    return status;
}

/* The plan as this rank makes it. Its mask counts only if it is one of this machine's ranks. */
static yoke_status plan_alone(const wishes *wanted, bool is_a_rank, bind_job *job) {
    const yk_machine *machine = job->machine;
    hwloc_cpuset_t mask = NULL;
    yk_share_request request = {.launcher = job->launcher,
                                .per_rank = wanted->per_rank,
                                .nearest = wanted->nearest,
                                .exclusive = wanted->exclusive};
    size_t own = 0;
    yoke_status status =
        is_a_rank ? yk_node_complete_request(&job->candidates, &request) : YOKE_SUCCESS;
    if (!status && is_a_rank)
        status = yk_node_cpus(&mask);
    request.cpus = mask ? mask : hwloc_topology_get_allowed_cpuset(machine->topology);
    if (!status)
        status = yk_share_plan(machine, &request, &job->plan, &own);
    hwloc_bitmap_free(mask);
    YK_TRY(status);
    const char *advice = wanted->nearest ? NULL : yk_plan_advice(machine, &job->plan->ranks[own]);
    if (advice)
        cli_note("warning: local rank %d: %s", job->launcher.rank, advice);
    return YOKE_SUCCESS;
}

static yoke_status make_plan(const cli_call *call, const wishes *wanted, bind_job *job) {
    yk_launcher *launcher = &job->launcher;
    char message[512];
    YK_TRY(yk_launcher_read(&yk_process_environment, launcher));
    if (launcher->source &&
        yk_launcher_disagrees(&yk_process_environment, launcher, message, sizeof message))
        cli_note("warning: %s", message);
    if (wanted->ranks && (uint64_t)launcher->rank >= wanted->ranks)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s is %d, which is not below the %zu ranks of %s",
                         launcher->source, launcher->rank, (size_t)wanted->ranks,
                         cli_flag(call, "ranks") ? "--ranks" : "--cpus");
    if (call->program && !launcher->source && wanted->ranks > 1)
        return yoke_fail(YOKE_ERROR_ARGUMENT,
                         "no launcher says which of the %zu ranks this is; "
                         "set YOKE_LOCAL_RANK",
                         (size_t)wanted->ranks);
    YK_TRY(load_machine(call, wanted, job));
    if (wanted->ranks)
        launcher->size = (int)wanted->ranks;
    else if (!launcher->source && call->program)
        launcher->size = 1;
    else if (!launcher->source)
        launcher->size = (int)YK_MAX(job->machine->site_count / YK_MAX(wanted->per_rank, 1), 1);
    if (cli_flag(call, "cpus"))
        YK_TRY(plan_masks(cli_value(call, "cpus"), wanted, job));
    else
        YK_TRY(plan_alone(wanted, !wanted->topology && (launcher->source || call->program), job));
    job->rank_count = YK_MAX(job->plan->rank_count, (size_t)launcher->rank + 1);
    return YOKE_SUCCESS;
}

static cli_exit apply(const cli_call *call, const bind_job *job) {
    hwloc_const_cpuset_t cpus = bind_rank(job, (size_t)job->launcher.rank)->cpus;
    if (yk_node_apply(job->machine, cpus, YOKE_BIND_CPUS))
        return cli_error("%s", yoke_last_error());
    /* Containers often forbid it, and the first touch from the right CPUs does nearly as well. */
    if (yk_node_apply(job->machine, cpus, YOKE_BIND_MEMORY))
        cli_note("warning: %s", yoke_last_error());
    return bind_set_variables(job, !cli_flag(call, "keep-visible"));
}

static cli_exit run(const cli_call *call) {
    wishes wanted = {0};
    bind_job job = {0};
    cli_exit result = read_wishes(call, &wanted);
    if (!result)
        result = cli_report(make_plan(call, &wanted, &job));
    if (!result && call->program)
        result = apply(call, &job);
    else if (!result)
        result = cli_flag(call, "json") ? bind_print_json(&job) : bind_print_table(&job);
    yk_plan_destroy(job.plan);
    yk_machine_destroy(job.machine);
    yoke_close(job.runtime);
    return !result && call->program ? bind_exec(call->program) : result;
}

const cli_command cli_bind_command = {
    .name = "bind",
    .summary = "Plan which GPUs and cores each rank gets, or run a rank on them",
    .usage = "[--topology F.xml] [--ranks N] [--cpus 'LIST;LIST;...'] [--json]\n"
             "[--keep-visible] -- COMMAND...",
    .description =
        "Prints each rank's CPUs, GPUs and network card on one node, with the reason. Ranks are "
        "spread evenly over the GPUs first, and as near to them as can be second. Pinned ranks "
        "keep their CPUs; the others get whole cores of their own.\n"
        "With a command, binds this rank's CPUs, memory and GPUs, sets OMP_NUM_THREADS if it is "
        "not set, and runs the command in its "
        "place. The command need not use Yoke. The rank comes from the launcher's variables.",
    .options =
        (const cli_option[]){
            {"topology", 't', "F.xml", "Plan for the machine that `lstopo F.xml` described."},
            {"ranks", 'n', "N", "Ranks on the node; else the launcher's, else one for each GPU."},
            {"cpus", 0, "LISTS", "Each rank's existing CPU mask, with semicolons between ranks."},
            {"devices", 0, "SELECTOR", "What to share out; else YOKE_DEVICES, else the best kind."},
            {"devices-per-rank", 0, "N", "Give each rank this many, instead of sharing out all."},
            {"policy", 0, "NAME", "For a pinned rank without --cpus: balanced or nearest."},
            {"exclusive", 0, NULL, "Fail if ranks would share a GPU."},
            {"keep-visible", 0, NULL,
             "Hide no GPU from the command, and put the rank's own first."},
            {"json", 0, NULL, "Print the plan as JSON."},
            {0},
        },
    .examples =
        (const cli_example[]){
            {"yoke bind --ranks 8", "The plan for 8 ranks on this machine."},
            {"yoke bind --topology node.xml --cpus '1-7;9-15' --json",
             "The plan for two pinned ranks on another machine."},
            {"yoke bind -- ./app", "After mpirun or srun: run each rank on its own GPU and cores."},
            {0},
        },
    .runs_program = true,
    .run = run,
};
