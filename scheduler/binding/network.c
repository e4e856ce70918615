/* Each rank's nearest network card, among those of the node's best kind. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"
#include "scheduler/binding/cards.h"

#include <stdlib.h>

typedef struct candidate {
    const struct hwloc_obj *card;
    yk_network_card network;
    size_t users;
} candidate;

/* A port for management is far slower than the cards that carry the jobs, whatever its kind. Plain
 * Ethernet must be much faster still to beat RDMA. */
static bool is_outclassed(const yk_network_card *card, const yk_network_card *other) {
    const float ratio = other->kind == YK_ETHERNET && card->kind != YK_ETHERNET ? 6.0F : 3.0F;
    if (card->down != other->down)
        return card->down;
    return card->gb_per_second > 0 && card->gb_per_second * ratio < other->gb_per_second;
}

/* Keeps the cards of the best kind among those that no other outclasses. A file that was written
 * on an idle or booting node may have all the fabric's ports down, so a port that is down loses
 * only to another card with RDMA. */
static size_t keep_best(candidate *cards, size_t count) {
    yk_network_kind best = YK_NO_NETWORK;
    for (size_t i = 0; i < count; i++) {
        const yk_network_card *card = &cards[i].network;
        bool beaten = false;
        for (size_t j = 0; j < count && !beaten; j++)
            beaten = !(card->down && cards[j].network.kind == YK_ETHERNET) &&
                     is_outclassed(card, &cards[j].network);
        if (beaten)
            cards[i].card = NULL;
        else
            best = YK_MAX(best, card->kind);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (cards[i].card && cards[i].network.kind == best)
            cards[kept++] = cards[i];
    }
    return kept;
}

static yoke_status list_cards(const yk_machine *machine, candidate **cards, size_t *count) {
    hwloc_topology_t topology = machine->topology;
    *count = 0;
    *cards = calloc((size_t)hwloc_get_nbobjs_by_depth(topology, HWLOC_TYPE_DEPTH_PCI_DEVICE) + 1,
                    sizeof **cards);
    if (!*cards)
        return yk_out_of_memory();
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(topology, card));) {
        const yk_network_card network = yk_card_network(card);
        if (network.kind)
            (*cards)[(*count)++] = (candidate){.card = card, .network = network};
    }
    *count = keep_best(*cards, *count);
    return YOKE_SUCCESS;
}

yoke_status yk_count_network_cards(const yk_machine *machine, size_t *count) {
    candidate *cards = NULL;
    const yoke_status status = list_cards(machine, &cards, count);
    free(cards);
    return status;
}

/* How many ancestors two objects share. hwloc's own search does not take I/O objects. */
static size_t shared_depth(const struct hwloc_obj *first, const struct hwloc_obj *second) {
    size_t depth = 0;
    for (const struct hwloc_obj *a = first; a; a = a->parent) {
        for (const struct hwloc_obj *b = second; b; b = b->parent)
            depth += a == b;
    }
    return depth;
}

static hwloc_obj_t home_of(const yk_machine *machine, const yk_rank_plan *rank) {
    const int site = hwloc_bitmap_first(rank->sites);
    if (site >= 0 && machine->sites[site].card)
        return machine->sites[site].card;
    return hwloc_get_obj_covering_cpuset(machine->topology, rank->cpus);
}

yoke_status yk_plan_networks(const yk_machine *machine, yk_plan *plan) {
    candidate *cards = NULL;
    size_t count = 0;
    YK_TRY(list_cards(machine, &cards, &count));
    for (yk_rank_plan *rank = plan->ranks; count && rank < plan->ranks + plan->rank_count; rank++) {
        hwloc_obj_t home = home_of(machine, rank);
        candidate *best = cards;
        size_t best_depth = 0;
        for (candidate *card = cards; card < cards + count; card++) {
            const size_t depth = shared_depth(home, card->card);
            if (depth > best_depth || (depth == best_depth && card->users < best->users)) {
                best = card;
                best_depth = depth;
            }
        }
        rank->network = rank->hidden ? NULL : best->network.name;
        best->users += !rank->hidden;
    }
    free(cards);
    return YOKE_SUCCESS;
}
