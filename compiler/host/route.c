#include "compiler/host/route.h"

/* The nearest dominator; but a block that follows a loop belongs to the loop's header. */
static const cc_node *parent_of(const cc_node *node) {
    const cc_node *parent = node->dominator;
    for (const cc_node *loop = parent->loop; loop && !cc_loop_holds(loop, node); loop = loop->outer)
        parent = loop;
    return parent;
}

static cc_stop *add_stop(cc_route *route, cc_block block) {
    cc_stop *stop = CC_NEW(cc_stop, 1);
    *stop = (cc_stop){.block = block, .position = route->stops.count};
    stop->end = stop->position + 1;
    CC_PUSH(route->stops, stop);
    if (block)
        cc_map_put(&route->by_block, block, stop);
    return stop;
}

typedef struct visit {
    const cc_node *node;
    cc_stop *stop;
    size_t child;
} visit;

/* The dominator tree in preorder, so that skipping a stop skips all that it dominates. */
static void place_stops(cc_route *route, const cc_flow *flow) {
    cc_nodes *children = CC_NEW(cc_nodes, flow->order.count);
    for (size_t i = 1; i < flow->order.count; i++)
        CC_PUSH(children[parent_of(flow->order.items[i])->position], flow->order.items[i]);
    CC_LIST(visit) path = {0};
    CC_PUSH(path, (visit){flow->order.items[0], add_stop(route, flow->order.items[0]->block), 0});
    while (path.count) {
        visit *top = &path.items[path.count - 1];
        const cc_nodes *own = &children[top->node->position];
        const cc_node *child = top->child < own->count ? own->items[top->child++] : NULL;
        if (top->node->loop == top->node && !top->stop->turn &&
            !(child && cc_loop_holds(top->node, child))) {
            top->stop->turn = add_stop(route, NULL);
            top->stop->turn->header = top->stop;
        }
        if (child) {
            cc_stop *stop = add_stop(route, child->block);
            CC_PUSH(path, (visit){child, stop, 0});
        } else {
            top->stop->end = route->stops.count;
            path.count--;
        }
    }
    add_stop(route, NULL);
}

static void connect(const cc_route *route, cc_stop *stop) {
    cc_value branch = LLVMGetBasicBlockTerminator(stop->block);
    stop->next[0] = route->stops.items[route->stops.count - 1];
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        cc_stop *next = cc_map_get(&route->by_block, LLVMGetSuccessor(branch, i));
        stop->next[i] = next->position <= stop->position ? next->turn : next;
    }
    if (stop->next[1] == stop->next[0])
        stop->next[1] = NULL;
}

static bool is_passed_by(const cc_route *route, const cc_stop *from, const cc_stop *stop) {
    for (size_t i = from->position; i < stop->position; i++) {
        cc_stop *const *next = route->stops.items[i]->next;
        if ((next[0] && next[0]->position > stop->position) ||
            (next[1] && next[1]->position > stop->position))
            return true;
    }
    return false;
}

cc_route cc_route_of(cc_value function) {
    const cc_flow flow = cc_flow_of(function);
    if (flow.irreducible)
        cc_fail(YOKE_ERROR_BUILD, "a fault in yoke-cc left a loop with two entries");
    cc_route route = {0};
    place_stops(&route, &flow);
    for (size_t i = 0; i < route.stops.count; i++) {
        if (route.stops.items[i]->block)
            connect(&route, route.stops.items[i]);
    }
    for (size_t i = 1; i < flow.order.count; i++) {
        const cc_node *node = flow.order.items[i];
        const cc_node *parent = parent_of(node);
        if (parent->loop == parent && !cc_loop_holds(parent, node))
            parent = parent->dominator;
        cc_stop *stop = cc_map_get(&route.by_block, node->block);
        cc_stop *from = cc_map_get(&route.by_block, parent->block);
        if (!stop->turn && !is_passed_by(&route, from, stop))
            stop->same_as = from;
    }
    return route;
}

bool cc_waits_at(const cc_stop *now, const cc_stop *later) {
    for (size_t i = 0; i < now->waiting.count; i++) {
        if (now->waiting.items[i] == later)
            return true;
    }
    return false;
}

static cc_stop *earlier(cc_stop *first, cc_stop *second) {
    return !first || (second && second->position < first->position) ? second : first;
}

cc_stop *cc_route_after(const cc_stop *from, cc_stop *to) {
    if (to && from->splits)
        to = earlier(from->next[0], from->next[1]);
    return earlier(to, from->waiting.count ? from->waiting.items[0] : NULL);
}

static bool set_flag(bool *flag) {
    const bool changed = !*flag;
    *flag = true;
    return changed;
}

static bool add_waiting(cc_stop *now, cc_stop *later) {
    if (later == now || cc_waits_at(now, later))
        return false;
    CC_PUSH(now->waiting, later);
    cc_stop **items = now->waiting.items;
    for (size_t i = now->waiting.count - 1; i && items[i - 1]->position > later->position; i--) {
        items[i] = items[i - 1];
        items[i - 1] = later;
    }
    later->may_be_empty = !later->same_as;
    return true;
}

static bool pass_waiting(const cc_stop *from, cc_stop *to) {
    bool changed = false;
    for (size_t i = 0; i < from->waiting.count; i++)
        changed |= add_waiting(to, from->waiting.items[i]);
    return changed;
}

/* Lanes leave for `to`, while the gang goes on to `next`: the loops that end between lose them. */
static bool note_losses(const cc_route *route, const cc_stop *from, const cc_stop *next,
                        const cc_stop *to) {
    bool changed = false;
    for (size_t i = next->position; i < to->position; i++) {
        cc_stop *header = route->stops.items[i]->header;
        if (header && header->position <= from->position)
            changed |= set_flag(&header->loses_lanes);
    }
    return changed;
}

static bool follow_edge(const cc_route *route, const cc_stop *from, cc_stop *to) {
    cc_stop *next = cc_route_after(from, to);
    bool changed = pass_waiting(from, next);
    changed |= add_waiting(next, to);
    changed |= note_losses(route, from, next, to);
    if (cc_waits_at(from, to))
        changed |= set_flag(&to->joins);
    if (from->splits && !to->same_as)
        changed |= set_flag(&to->may_be_empty);
    return changed;
}

bool cc_route_follow(const cc_route *route) {
    bool changed = false;
    for (size_t i = 0; i < route->stops.count; i++) {
        const cc_stop *stop = route->stops.items[i];
        if (stop->may_be_empty && stop->waiting.count)
            changed |= pass_waiting(stop, cc_route_after(stop, NULL));
        if (stop->header)
            changed |= pass_waiting(stop, stop->header);
        for (int k = 0; k < 2 && stop->next[k]; k++)
            changed |= follow_edge(route, stop, stop->next[k]);
    }
    return changed;
}
