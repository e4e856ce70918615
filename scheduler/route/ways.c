#include "scheduler/route/ways.h"

#include "core/base/process.h"
#include "scheduler/passes/rewrite.h"
#include "scheduler/route/choice.h"

enum {
    QUIET_SUBMISSIONS = 2, /* Nothing is built for a step that comes no more often. */
    /* Launches that run whole cannot be timed, so they go step by step while the tuner learns. */
    MOST_BRIEF_LEARNING_RUNS = 48,
    MOST_LEARNING_RUNS = 4096,
    FEWEST_PLANNINGS = 4, /* The first are slow, since they find nothing remembered. */
    RUNS_BETWEEN_LOOKS = 64,
    FEWEST_GATHERED_FOR_GRAPH = 6
};

static const double brief_seconds = 12e-6;
static const double paced_seconds = 250e-6;
/* What a rewrite can be hoped to save: each launch's own cost, and this share of its time. */
static const double gpu_launch_seconds = 3e-6;
static const double host_launch_seconds = 0.5e-6;
static const double usual_gain = 0.25;
/* For a kernel that has not been timed. */
static const double gpu_seconds_per_item = 1e-11;
static const double host_seconds_per_item = 1e-9;

static void clear_way(yk_way *way) {
    if (way->nest)
        yk_operation_release(way->nest);
    free(way->choices);
    *way = (yk_way){0};
}

static void destroy(yk_ways *ways) {
    for (size_t set = 0; set < YK_REWRITE_SETS; set++)
        clear_way(&ways->ways[set]);
    yk_lineage_release(ways->lineage);
    free(ways);
}

yoke_status yk_ways_attach(yk_operation *nest, yk_lineage *earlier) {
    yk_ways *ways = calloc(1, sizeof *ways);
    if (!ways)
        return yk_out_of_memory();
    const yoke_status status = yk_lineage_join(nest->nest, earlier, &ways->lineage);
    if (status) {
        free(ways);
        return status;
    }
    ways->generation = ways->lineage->generation;
    ways->ways[0].known = true;
    nest->nest->ways = ways;
    nest->nest->destroy_ways = destroy;
    return YOKE_SUCCESS;
}

static void note_planning(yk_lineage *lineage, double seconds) {
    lineage->planning_seconds =
        lineage->plannings++ ? YK_MIN(lineage->planning_seconds, seconds) : seconds;
}

/* Returns whether the way is known. One that fails to be made leaves the steps as they are. */
static bool make_way(yk_operation *nest, unsigned set) {
    yk_ways *ways = nest->nest->ways;
    yk_way *way = &ways->ways[set];
    if (way->known || yk_now_ns() < ways->retry_ns)
        return way->known;
    bool pending = false;
    yk_operation *rewritten = NULL;
    const uint64_t start = yk_now_ns();
    yk_rewrite_nest(nest, set, &pending, &rewritten);
    const uint64_t end = yk_now_ns();
    *way = (yk_way){.known = !pending, .nest = rewritten};
    if (pending)
        ways->retry_ns = end + YK_RETRY_NS;
    else if (rewritten)
        note_planning(ways->lineage,
                      (double)(end - start) * 1e-9 / (double)nest->nest->graph.count);
    return way->known;
}

static bool is_current(const yk_ways *ways) {
    return ways->generation == ways->lineage->generation;
}

static bool has_effect(const yk_way *way, unsigned rewrite) {
    return way->nest && way->nest->nest->tally.rewritten[__builtin_ctz(rewrite)];
}

static void find_challenger(yk_operation *nest) {
    yk_ways *ways = nest->nest->ways;
    yk_contest *contest = &ways->lineage->contest;
    yk_lineage_consult(ways->lineage);
    while (contest->untried && is_current(ways) && ways->lineage->submissions > QUIET_SUBMISSIONS) {
        const yk_contest before = *contest;
        const unsigned set = before.kept | yk_contest_trying(&before);
        if (!make_way(nest, set) || contest->round != before.round ||
            has_effect(&ways->ways[set], yk_contest_trying(&before)))
            return;
        yk_contest_skip(contest);
        if (!contest->untried)
            yk_lineage_consult(ways->lineage);
    }
}

/* Tells the tuner of the runs that it did not see, so that a search that it put off comes due. */
static void pass_runs(const yk_nest *nest, yk_way *way) {
    for (size_t i = 0; way->choices && way->deferred && i < nest->graph.count; i++) {
        if (way->choices[i].deferred)
            yk_timing_pass(yk_entry_of(nest->graph.steps[i].operation)->timing, &way->choices[i],
                           way->whole_runs);
    }
    way->whole_runs = 0;
}

static void take_new_values(yk_operation *nest) {
    nest->nest->ways->new_values = false;
    nest->nest->serial = ++nest->scheduler->last_id;
    for (size_t set = 0; set < YK_REWRITE_SETS; set++) {
        yk_way *way = &nest->nest->ways->ways[set];
        pass_runs(yk_way_nest(nest, (unsigned)set)->nest, way);
        free(way->choices);
        way->choices = NULL;
        if (way->nest && !yk_rewrite_refresh(way->nest))
            clear_way(way);
    }
}

static double guess_seconds(const yk_operation *step, const yk_worker *worker) {
    double seconds = 0;
    if (step->kernel && yk_timing_predict(yk_entry_of(step)->timing, (double)step->items, &seconds))
        return seconds;
    return (double)step->items *
           (worker->traits.host_memory ? host_seconds_per_item : gpu_seconds_per_item);
}

/* A nest may well run only once, as when the ranges change in every step. */
static bool is_too_dear(const yk_operation *nest) {
    const yk_lineage *lineage = nest->nest->ways->lineage;
    const yk_worker *worker = lineage->worker;
    const yk_dag *graph = &nest->nest->graph;
    if (nest->nest->ways->submissions > 1 || lineage->plannings < FEWEST_PLANNINGS ||
        yk_verdicts_are_forced(nest->scheduler->verdicts))
        return false;
    double saved = 0;
    for (size_t i = 0; i < graph->count; i++)
        saved += (worker->traits.host_memory ? host_launch_seconds : gpu_launch_seconds) +
                 usual_gain * guess_seconds(graph->steps[i].operation, worker);
    return lineage->planning_seconds * (double)graph->count > saved;
}

void yk_ways_prepare(yk_operation *nest) {
    yk_ways *ways = nest->nest->ways;
    const yk_contest *contest = &ways->lineage->contest;
    if (ways->new_values)
        take_new_values(nest);
    ways->spared = false;
    if ((!contest->untried && ways->ways[contest->kept].known) || ways->preparing ||
        !is_current(ways) || (ways->spared = is_too_dear(nest)))
        return;
    ways->preparing = true;
    nest->waiting++;
    if (contest->untried)
        find_challenger(nest);
    make_way(nest, contest->kept);
    nest->waiting--;
    ways->preparing = false;
}

/* Returns whether any has changed. */
static bool choose_launches(const yk_nest *nest, yk_way *way) {
    bool changed = false;
    pass_runs(nest, way);
    way->age = 0;
    way->seconds = 0;
    way->searching = way->searching_at_length = way->deferred = false;
    for (size_t i = 0; i < nest->graph.count && !nest->joint; i++) {
        const yk_operation *step = nest->graph.steps[i].operation;
        const double seconds = guess_seconds(step, nest->worker);
        way->seconds += seconds;
        if (step->kind != YK_OPERATION_LAUNCH)
            continue;
        const yk_group_choice before = way->choices[i];
        yk_group_choice *choice = &way->choices[i];
        yk_choose_launch(step, nest->worker, true, choice);
        changed |= choice->variant != before.variant ||
                   memcmp(choice->group, before.group, sizeof before.group) != 0;
        const bool searching = !choice->lasting && !choice->deferred;
        way->deferred |= choice->deferred;
        way->searching |= searching;
        way->searching_at_length |= searching && seconds >= brief_seconds;
    }
    return changed;
}

static bool is_learning(const yk_ways *ways, unsigned set) {
    const yk_way *way = &ways->ways[set];
    return way->searching &&
           ways->lineage->worker->scheduler->runtime->options.tuning == YOKE_TUNING_ON &&
           ways->lineage->learning_runs[set] <
               (way->searching_at_length ? MOST_LEARNING_RUNS : MOST_BRIEF_LEARNING_RUNS);
}

/* Returns whether the way has its choices. */
static bool update_choices(yk_operation *nest, unsigned set) {
    yk_ways *ways = nest->nest->ways;
    yk_way *way = &ways->ways[set];
    yk_nest *steps = yk_way_nest(nest, set)->nest;
    if (way->choices && (way->issuing || !(way->searching || way->deferred) ||
                         way->age < (is_learning(ways, set) ? 1 : (unsigned)RUNS_BETWEEN_LOOKS)))
        return true;
    if (!way->choices && !(way->choices = calloc(steps->graph.count, sizeof *way->choices)))
        return false;
    if (choose_launches(steps, way))
        steps->serial = ++nest->scheduler->last_id;
    return true;
}

/* Until its times are in, a rewrite is taken to be a gain, except an early start. */
static yk_pick pick_set(const yk_ways *ways) {
    const yk_contest *contest = &ways->lineage->contest;
    const unsigned trying = yk_contest_trying(contest);
    const yk_way *kept = &ways->ways[contest->kept];
    if (!is_current(ways) || !kept->known)
        return (yk_pick){.side = YK_SIDE_NEITHER};
    yk_pick pick = {kept->nest ? contest->kept : 0, YK_SIDE_NEITHER, .round = contest->round};
    if (!trying || !has_effect(&ways->ways[contest->kept | trying], trying))
        return pick;
    pick.side = yk_contest_next(contest);
    if (pick.side == YK_SIDE_WITH ||
        (pick.side == YK_SIDE_NEITHER && trying != 1U << YK_REWRITE_EARLY))
        pick.set = contest->kept | trying;
    return pick;
}

yk_pick yk_ways_pick(yk_operation *nest) {
    const yk_ways *ways = nest->nest->ways;
    yk_pick pick = pick_set(ways);
    if (!update_choices(nest, pick.set))
        return (yk_pick){.side = YK_SIDE_NEITHER};
    pick.learning = pick.side == YK_SIDE_NEITHER && is_learning(ways, pick.set);
    pick.whole = !pick.learning && (pick.side != YK_SIDE_NEITHER || pick.set || nest->nest->joint ||
                                    yk_driver_graph_suits(&ways->lineage->graphs[0], nest));
    return pick;
}

void yk_ways_take(yk_operation *nest, const yk_pick *pick, yk_command *run) {
    yk_ways *ways = nest->nest->ways;
    yk_lineage *lineage = ways->lineage;
    ways->ways[pick->set].age++;
    ways->ways[pick->set].whole_runs += pick->whole;
    lineage->learning_runs[pick->set] += pick->learning;
    if (pick->side != YK_SIDE_NEITHER && pick->round == lineage->contest.round)
        lineage->contest.started[pick->side]++;
    if (run)
        lineage->runs[lineage->run_count++ % YK_RUNS_AHEAD] = yk_ref_to(run);
}

/* An earlier run may be waiting for the application, which the later one need not. */
bool yk_ways_are_paced(yk_operation *nest, const yk_pick *pick) {
    const yk_ways *ways = nest->nest->ways;
    return (ways->lineage->contest.untried || pick->learning) &&
           ways->ways[pick->set].seconds >= paced_seconds && yk_rewrites_on(nest->nest->worker) &&
           !nest->scheduler->external_count && !nest->scheduler->tasks;
}

bool yk_ways_are_spent(yk_operation *nest) {
    const yk_ways *ways = nest->nest->ways;
    const yk_contest *contest = &ways->lineage->contest;
    const yk_way *kept = &ways->ways[contest->kept];
    const size_t count = nest->nest->graph.count;
    return !contest->untried && kept->known && !kept->nest &&
           (count < FEWEST_GATHERED_FOR_GRAPH ||
            !yk_driver_graph_suits(&ways->lineage->graphs[0], nest) ||
            ways->ways[0].seconds >= brief_seconds * (double)count);
}

/* The runs of a lineage need not all have the same size. */
void yk_ways_report(yk_operation *nest, const yk_pick *pick, uint64_t ns) {
    yk_lineage *lineage = nest->nest->ways->lineage;
    yk_contest_report(&lineage->contest, pick->round, pick->side, (double)ns / (double)nest->items);
    if (!lineage->contest.untried)
        yk_lineage_consult(lineage);
}
