/* Each rank's nearest network card, among those of the node's best kind. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

typedef enum card_kind { NO_CARD, ETHERNET, RDMA_ETHERNET, FABRIC } card_kind;

enum { CLASS_INFINIBAND = 0x0207, CLASS_FABRIC = 0x0208, CLASS_SERIAL_INFINIBAND = 0x0c06 };

/* The name is the one that MPI libraries take: the verbs device if there is one. */
static card_kind classify(const struct hwloc_obj *card, const char **name) {
    card_kind kind = NO_CARD;
    for (hwloc_obj_t child = card->io_first_child; child; child = child->next_sibling) {
        if (child->type != HWLOC_OBJ_OS_DEVICE || !child->name)
            continue;
        if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_OPENFABRICS) {
            *name = child->name;
            kind = RDMA_ETHERNET;
            break;
        }
        if (child->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK && kind == NO_CARD) {
            /* Slingshot cards say that they are Ethernet; sites name their interfaces hsn or hsi.
             */
            *name = child->name;
            kind = child->subtype || strncmp(child->name, "hs", 2) == 0 ? FABRIC : ETHERNET;
        }
    }
    const unsigned class_id = card->attr->pcidev.class_id;
    if (class_id == CLASS_INFINIBAND || class_id == CLASS_FABRIC ||
        class_id == CLASS_SERIAL_INFINIBAND)
        return kind == NO_CARD ? NO_CARD : FABRIC;
    return kind;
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
    hwloc_topology_t topology = machine->topology;
    const char *name = NULL;
    card_kind best_kind = NO_CARD;
    for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(topology, card));) {
        const card_kind kind = classify(card, &name);
        best_kind = YK_MAX(best_kind, kind);
    }
    if (best_kind == NO_CARD)
        return YOKE_SUCCESS;
    const unsigned card_count = hwloc_get_nbobjs_by_depth(topology, HWLOC_TYPE_DEPTH_PCI_DEVICE);
    size_t *users = calloc((size_t)card_count + 1, sizeof *users);
    if (!users)
        return yk_out_of_memory();
    for (yk_rank_plan *rank = plan->ranks; rank < plan->ranks + plan->rank_count; rank++) {
        hwloc_obj_t home = home_of(machine, rank);
        size_t best = 0;
        size_t best_depth = 0;
        rank->network = NULL;
        for (hwloc_obj_t card = NULL; (card = hwloc_get_next_pcidev(topology, card));) {
            if (classify(card, &name) != best_kind)
                continue;
            const size_t depth = shared_depth(home, card);
            if (!rank->network || depth > best_depth ||
                (depth == best_depth && users[card->logical_index] < users[best])) {
                best = card->logical_index;
                best_depth = depth;
                rank->network = name;
            }
        }
        users[best]++;
    }
    free(users);
    return YOKE_SUCCESS;
}
