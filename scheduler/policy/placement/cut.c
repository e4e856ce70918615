/* Each bisection starts from a few guesses and improves them in the manner of Fiduccia and
 * Mattheyses: vertices change sides one at a time, also at a loss, and the best state is kept. */
#include "scheduler/policy/placement/cut.h"

#include "core/base/error.h"
#include "scheduler/base/tree.h"

#include <math.h>
#include <stdlib.h>
#include <yoke/queue.h>

enum { GUESSES = 5, MOST_PASSES = 8, FRUITLESS_MOVES = 64 };

typedef struct neighbour {
    struct vertex *vertex;
    double seconds;
} neighbour;

typedef struct vertex {
    yk_tree_node node; /* Among those of its side that may still move, the highest gain first. */
    double load;
    double gain; /* By which the cut falls if it changes sides. */
    neighbour *neighbours;
    size_t neighbour_count;
    int fixed;
    int device; /* The first of those that it may still get. */
    bool side, best_side, movable;
} vertex;

/* The vertices that have the devices [first, end), of which side 1 gets those from `middle` on. */
typedef struct bisection {
    vertex **members, **moved;
    size_t count;
    int first, middle, end;
    double speeds[2], loads[2], cut;
    yk_tree movable[2];
} bisection;

/* The time of a step, if each side shares its load and its part of the cut evenly. */
static double cost_of(const bisection *halves) {
    return fmax(halves->loads[0] / halves->speeds[0], halves->loads[1] / halves->speeds[1]) +
           halves->cut / (halves->end - halves->first);
}

static bool gains_less(const yk_tree_node *node, const void *gain) {
    return YK_OWNER(node, vertex, node)->gain <= *(const double *)gain;
}

static void offer(bisection *halves, vertex *member) {
    yk_tree *side = &halves->movable[member->side];
    yk_tree_insert(side, &member->node, yk_tree_find(side, gains_less, &member->gain));
}

static void begin_pass(bisection *halves) {
    halves->loads[0] = halves->loads[1] = halves->cut = 0;
    halves->movable[0] = halves->movable[1] = (yk_tree){0};
    for (size_t i = 0; i < halves->count; i++) {
        vertex *member = halves->members[i];
        halves->loads[member->side] += member->load;
        member->gain = 0;
        for (const neighbour *other = member->neighbours;
             other < member->neighbours + member->neighbour_count; other++) {
            if (other->vertex->device != halves->first)
                continue;
            const bool across = other->vertex->side != member->side;
            member->gain += across ? other->seconds : -other->seconds;
            halves->cut += across ? other->seconds / 2 : 0;
        }
        member->movable = member->fixed < 0;
        if (member->movable)
            offer(halves, member);
    }
}

static void move(bisection *halves, vertex *member) {
    yk_tree_remove(&halves->movable[member->side], &member->node);
    member->movable = false;
    halves->loads[member->side] -= member->load;
    member->side = !member->side;
    halves->loads[member->side] += member->load;
    halves->cut -= member->gain;
    for (size_t i = 0; i < member->neighbour_count; i++) {
        vertex *other = member->neighbours[i].vertex;
        if (other->device != halves->first || !other->movable)
            continue;
        yk_tree_remove(&halves->movable[other->side], &other->node);
        other->gain += (other->side == member->side ? -2 : 2) * member->neighbours[i].seconds;
        offer(halves, other);
    }
}

/* Moves always leave the fuller side, so from a lone vertex this grows a region around it. Returns
 * the cost that it ends with. */
static double run_pass(bisection *halves) {
    begin_pass(halves);
    double best = cost_of(halves);
    size_t kept = 0;
    size_t moves = 0;
    for (bool balanced = false; !balanced || moves < kept + FRUITLESS_MOVES;) {
        const bool fuller =
            halves->loads[1] / halves->speeds[1] > halves->loads[0] / halves->speeds[0];
        vertex *member = YK_OWNER(halves->movable[fuller].first, vertex, node);
        if (!member)
            break;
        balanced |= moves && halves->moved[moves - 1]->side == fuller;
        move(halves, halves->moved[moves++] = member);
        if (cost_of(halves) < best * (1 - 1e-9)) {
            best = cost_of(halves);
            kept = moves;
        }
    }
    while (moves > kept) {
        vertex *member = halves->moved[--moves];
        member->side = !member->side;
    }
    return best;
}

/* Programs mostly make their patches in rows, so the first guess cuts them in that order. */
static void guess(bisection *halves, size_t number) {
    double total = 0;
    for (size_t i = 0; i < halves->count; i++)
        total += halves->members[i]->load;
    double wanted = total * halves->speeds[0] / (halves->speeds[0] + halves->speeds[1]);
    const size_t seed = number ? (halves->count - 1) * (number - 1) / (GUESSES - 2) : 0;
    for (size_t i = 0; i < halves->count; i++) {
        vertex *member = halves->members[i];
        member->side = number ? i != seed : wanted < member->load / 2;
        member->side = member->fixed < 0 ? member->side : member->fixed >= halves->middle;
        wanted -= member->load;
    }
}

static void bisect(bisection *halves) {
    double best = INFINITY;
    for (size_t number = 0; number < GUESSES; number++) {
        guess(halves, number);
        double cost = INFINITY;
        for (int pass = 0; pass < MOST_PASSES; pass++) {
            const double before = cost;
            if ((cost = run_pass(halves)) >= before * (1 - 1e-9))
                break;
        }
        for (size_t i = 0; cost < best * (1 - 1e-9) && i < halves->count; i++)
            halves->members[i]->best_side = halves->members[i]->side;
        best = fmin(best, cost);
    }
    for (size_t i = 0; i < halves->count; i++)
        halves->members[i]->device = halves->members[i]->best_side ? halves->middle : halves->first;
}

static void divide(vertex *vertices, size_t vertex_count, const double *speeds, int count,
                   vertex **room) {
    int ends[YOKE_MAX_DEVICES] = {count}; /* Of the devices that each one stands for. */
    for (int first = 0; first < count;) {
        const int end = ends[first];
        if (end - first == 1) {
            first++;
            continue;
        }
        bisection halves = {room, room + vertex_count, 0, first, (first + end) / 2, .end = end};
        for (int i = first; i < end; i++)
            halves.speeds[i >= halves.middle] += speeds[i];
        for (vertex *each = vertices; each < vertices + vertex_count; each++) {
            if (each->device == first)
                halves.members[halves.count++] = each;
        }
        if (halves.count)
            bisect(&halves);
        ends[first] = halves.middle;
        ends[halves.middle] = end;
    }
}

static void link_vertices(const yk_cut_graph *graph, vertex *vertices, neighbour *neighbours) {
    for (size_t i = 0; i < graph->edge_count; i++) {
        vertices[graph->edges[i].from].neighbour_count++;
        vertices[graph->edges[i].to].neighbour_count++;
    }
    for (size_t i = 0; i < graph->vertex_count; i++) {
        vertices[i].load = graph->loads[i];
        vertices[i].fixed = graph->fixed[i];
        vertices[i].neighbours = neighbours;
        neighbours += vertices[i].neighbour_count;
        vertices[i].neighbour_count = 0;
    }
    for (const yk_cut_edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        vertex *from = &vertices[edge->from];
        vertex *to = &vertices[edge->to];
        from->neighbours[from->neighbour_count++] = (neighbour){to, edge->seconds};
        to->neighbours[to->neighbour_count++] = (neighbour){from, edge->seconds};
    }
}

yoke_status yk_cut(const yk_cut_graph *graph, const double *speeds, size_t count, int *devices) {
    vertex *vertices = calloc(graph->vertex_count + 1, sizeof *vertices);
    vertex **room = calloc(2 * graph->vertex_count + 1, sizeof *room);
    neighbour *neighbours = calloc(2 * graph->edge_count + 1, sizeof *neighbours);
    const yoke_status status = vertices && room && neighbours ? YOKE_SUCCESS : yk_out_of_memory();
    if (vertices && room && neighbours) {
        link_vertices(graph, vertices, neighbours);
        divide(vertices, graph->vertex_count, speeds, (int)count, room);
        for (size_t i = 0; i < graph->vertex_count; i++)
            devices[i] = vertices[i].device;
    }
    free(vertices);
    free(room);
    free(neighbours);
    return status;
}
