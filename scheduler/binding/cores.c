/* Dealing whole cores to unpinned ranks. Ranks that are equally far from every core form a team.
 * Each rank first gets one core, nearest first; the cores that are left go to the teams that they
 * are nearest to; and each team then cuts what it has into consecutive blocks. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

typedef struct team {
    const unsigned char *distances; /* To each core. */
    unsigned char least;            /* To the nearest core. */
    size_t choices;                 /* How many cores are that near. */
    size_t ranks, seats;
    size_t next_rank, next_seat, cursor;
} team;

typedef struct seat {
    size_t core, team;
    size_t stretch; /* Neighbouring cores that no team can tell apart share one. */
} seat;

typedef struct deal {
    hwloc_const_cpuset_t *cores;
    size_t core_count;
    size_t *loads;
    unsigned char *distances; /* A row for each team. */
    team *teams;
    size_t team_count;
    size_t *team_of; /* For each rank. */
    size_t rank_count;
    seat *seats;
    size_t seat_count;
} deal;

static void measure(const yk_machine *machine, const deal *state, hwloc_const_bitmap_t sites,
                    unsigned char *distances) {
    memset(distances, hwloc_bitmap_iszero(sites) ? YK_LOCAL : YK_REMOTE, state->core_count);
    YK_EACH_BIT(site, sites) {
        for (size_t core = 0; core < state->core_count; core++) {
            const yk_distance distance =
                yk_site_distance(&machine->sites[site], state->cores[core]);
            distances[core] = (unsigned char)YK_MIN(distances[core], distance);
        }
    }
}

/* The next free row of `distances` has been filled for this rank. */
static size_t join_team(deal *state) {
    const unsigned char *distances = state->distances + state->team_count * state->core_count;
    for (size_t i = 0; i < state->team_count; i++) {
        if (memcmp(state->teams[i].distances, distances, state->core_count) == 0)
            return i;
    }
    team *made = &state->teams[state->team_count];
    *made = (team){.distances = distances, .least = YK_REMOTE};
    for (size_t core = 0; core < state->core_count; core++)
        made->least = YK_MIN(made->least, distances[core]);
    for (size_t core = 0; core < state->core_count; core++)
        made->choices += distances[core] == made->least;
    return state->team_count++;
}

static void form_teams(const yk_machine *machine, const yk_plan *plan, deal *state) {
    const yk_rank_plan *previous = NULL;
    size_t joined = 0;
    for (size_t i = 0; i < plan->rank_count; i++) {
        const yk_rank_plan *rank = &plan->ranks[i];
        if (rank->pinned)
            continue;
        if (!previous || !hwloc_bitmap_isequal(previous->sites, rank->sites)) {
            measure(machine, state, rank->sites,
                    state->distances + state->team_count * state->core_count);
            joined = join_team(state);
        }
        previous = rank;
        state->team_of[i] = joined;
        state->teams[joined].ranks++;
        state->rank_count++;
    }
}

/* Whether `a` picks before `b`. For a first core, a team with few choices goes first, so that one
 * with many does not take them. Otherwise the team with the fewest cores for each rank does. */
static bool picks_before(const team *a, const team *b, bool first_cores) {
    if (first_cores && a->choices != b->choices)
        return a->choices < b->choices;
    return a->seats * b->ranks < b->seats * a->ranks;
}

/* Deals cores that have fewer than `capacity` ranks: first cores at up to `distance`, or further
 * ones at each team's least distance. A team's cursor passes the cores that it cannot have. */
static void deal_round(deal *state, size_t capacity, yk_distance distance, bool first_cores) {
    for (size_t i = 0; i < state->team_count; i++)
        state->teams[i].cursor = 0;
    for (;;) {
        team *picker = NULL;
        for (team *each = state->teams; each < state->teams + state->team_count; each++) {
            if (each->cursor < state->core_count && (!first_cores || each->seats < each->ranks) &&
                (!picker || picks_before(each, picker, first_cores)))
                picker = each;
        }
        if (!picker)
            return;
        const yk_distance limit = first_cores ? distance : picker->least;
        size_t core = picker->cursor;
        while (core < state->core_count &&
               (state->loads[core] >= capacity || picker->distances[core] > limit))
            core++;
        picker->cursor = core;
        if (core < state->core_count) {
            state->loads[core]++;
            picker->seats++;
            state->seats[state->seat_count++] = (seat){core, (size_t)(picker - state->teams), 0};
        }
    }
}

static int by_core(const void *first, const void *second) {
    const seat *a = first;
    const seat *b = second;
    if (a->core != b->core)
        return a->core < b->core ? -1 : 1;
    return (a->team > b->team) - (a->team < b->team);
}

static bool interchangeable(const deal *state, size_t first, size_t second) {
    for (size_t i = 0; i < state->team_count; i++) {
        if (state->teams[i].distances[first] != state->teams[i].distances[second])
            return false;
    }
    return true;
}

/* Teams that took turns have interleaved cores; this makes them consecutive at no cost. */
static void untangle(deal *state) {
    seat *seats = state->seats;
    qsort(seats, state->seat_count, sizeof *seats, by_core);
    for (size_t i = 1; i < state->seat_count; i++) {
        seats[i].stretch =
            seats[i - 1].stretch + !interchangeable(state, seats[i - 1].core, seats[i].core);
        const size_t moved = seats[i].team;
        size_t to = i;
        for (; to > 0 && seats[to - 1].stretch == seats[i].stretch && seats[to - 1].team > moved;
             to--)
            seats[to].team = seats[to - 1].team;
        seats[to].team = moved;
    }
}

static yoke_status hand_out(deal *state, hwloc_const_cpuset_t available, yk_plan *plan) {
    int failed = 0;
    for (size_t i = 0; i < state->team_count; i++)
        state->teams[i].cursor = 0;
    for (size_t i = 0; i < plan->rank_count; i++) {
        yk_rank_plan *rank = &plan->ranks[i];
        if (rank->pinned)
            continue;
        team *own = &state->teams[state->team_of[i]];
        const size_t end = ++own->next_rank * own->seats / own->ranks;
        hwloc_bitmap_zero(rank->cpus);
        for (; own->next_seat < end; own->cursor++) {
            const seat *taken = &state->seats[own->cursor];
            if (taken->team != state->team_of[i])
                continue;
            own->next_seat++;
            rank->shares_cores |= state->loads[taken->core] > 1;
            failed |= hwloc_bitmap_or(rank->cpus, rank->cpus, state->cores[taken->core]);
        }
        failed |= hwloc_bitmap_and(rank->cpus, rank->cpus, available);
    }
    return failed ? yk_out_of_memory() : YOKE_SUCCESS;
}

static yoke_status run_deal(const yk_machine *machine, hwloc_const_cpuset_t available,
                            yk_plan *plan, deal *state) {
    for (size_t core = 0; core < machine->core_count; core++) {
        if (hwloc_bitmap_intersects(machine->cores[core]->cpuset, available))
            state->cores[state->core_count++] = machine->cores[core]->cpuset;
    }
    if (!state->core_count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "the ranks' CPUs belong to no core of the topology");
    form_teams(machine, plan, state);
    const size_t even_load = state->rank_count / state->core_count;
    for (size_t capacity = YK_MAX(even_load, 1); capacity <= even_load + 1; capacity++) {
        for (yk_distance distance = YK_LOCAL; distance <= YK_REMOTE; distance++)
            deal_round(state, capacity, distance, true);
    }
    deal_round(state, 1, YK_LOCAL, false);
    untangle(state);
    return hand_out(state, available, plan);
}

yoke_status yk_plan_cores(const yk_machine *machine, hwloc_const_cpuset_t available,
                          yk_plan *plan) {
    const size_t ranks = plan->rank_count;
    const size_t cores = machine->core_count;
    deal state = {
        .cores = calloc(cores, sizeof(hwloc_const_cpuset_t)),
        .loads = calloc(cores, sizeof(size_t)),
        .distances = calloc(ranks, cores),
        .teams = calloc(ranks, sizeof(team)),
        .team_of = calloc(ranks, sizeof(size_t)),
        .seats = calloc(ranks + cores, sizeof(seat)),
    };
    const bool allocated = state.cores && state.loads && state.distances && state.teams &&
                           state.team_of && state.seats;
    const yoke_status status =
        allocated ? run_deal(machine, available, plan, &state) : yk_out_of_memory();
    free(state.cores);
    free(state.loads);
    free(state.distances);
    free(state.teams);
    free(state.team_of);
    free(state.seats);
    return status;
}
