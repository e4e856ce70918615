/* Which sites unpinned ranks take. The driver's order plays no part, and nor do the CPUs that this
 * process is allowed, so that ranks which plan on their own agree. */
#include "scheduler/binding/plan.h"

#include "core/base/error.h"

#include <stdlib.h>
#include <string.h>

enum { MOST = YOKE_MAX_BOUND_DEVICES };

int yk_site_compare(const yk_site *first, const yk_site *second) {
    /* A longer address has a larger domain. An empty one wraps round to the largest length. */
    const size_t first_length = strlen(first->pci_address) - 1;
    const size_t second_length = strlen(second->pci_address) - 1;
    if (first_length != second_length)
        return first_length < second_length ? -1 : 1;
    const int by_address = strcmp(first->pci_address, second->pci_address);
    if (by_address)
        return by_address;
    if (first->partition != second->partition)
        return first->partition < second->partition ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

static int compare_sites(const void *first, const void *second) {
    return yk_site_compare(*(const yk_site *const *)first, *(const yk_site *const *)second);
}

void yk_sites_sort(const yk_site **sites, size_t count) {
    qsort(sites, count, sizeof(const yk_site *), compare_sites);
}

typedef struct sort_key {
    const yk_site *site;
    const yk_site *leaders[YK_REMOTE]; /* The first site with the same CPUs at each distance. */
} sort_key;

static int compare_keys(const void *first, const void *second) {
    const sort_key *a = first;
    const sort_key *b = second;
    for (size_t distance = YK_REMOTE; distance-- > 0;) {
        if (a->leaders[distance] != b->leaders[distance])
            return yk_site_compare(a->leaders[distance], b->leaders[distance]);
    }
    return yk_site_compare(a->site, b->site);
}

/* PCI order, except that the sites of one package, and of one NUMA node, stay together. */
static void sort_sites(const yk_machine *machine, sort_key *keys) {
    const yk_site *end = machine->sites + machine->site_count;
    for (const yk_site *site = machine->sites; site < end; site++) {
        sort_key *key = &keys[site->index];
        key->site = site;
        for (size_t distance = 0; distance < YK_REMOTE; distance++) {
            key->leaders[distance] = site;
            for (const yk_site *other = machine->sites; other < end; other++) {
                if (hwloc_bitmap_isequal(other->within[distance], site->within[distance]) &&
                    yk_site_compare(other, key->leaders[distance]) < 0)
                    key->leaders[distance] = other;
            }
        }
    }
    qsort(keys, machine->site_count, sizeof *keys, compare_keys);
}

static size_t divide_up(size_t dividend, size_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

/* The CPUs that each rank near this site would have, if it took one more. */
static double room_at(const sort_key *keys, size_t sites, const size_t *counts, size_t site) {
    hwloc_const_cpuset_t local = keys[site].site->within[YK_LOCAL];
    size_t ranks = 1;
    for (size_t other = 0; other < sites; other++) {
        if (hwloc_bitmap_intersects(keys[other].site->within[YK_LOCAL], local))
            ranks += counts[other];
    }
    return hwloc_bitmap_weight(local) / (double)ranks;
}

static size_t ranks_on_card(const sort_key *keys, size_t sites, const size_t *counts, size_t site) {
    size_t ranks = 0;
    for (size_t other = 0; other < sites; other++) {
        if (strcmp(keys[other].site->pci_address, keys[site].site->pci_address) == 0)
            ranks += counts[other];
    }
    return ranks;
}

/* The ranks that do not divide evenly go where there is most room; then to the emptiest card; and
 * else far apart. */
static void count_ranks(const sort_key *keys, size_t sites, size_t rank_count, size_t *counts) {
    const size_t least = rank_count / sites;
    const size_t extra = rank_count % sites;
    for (size_t site = 0; site < sites; site++)
        counts[site] = least;
    for (size_t turn = 0; turn < extra; turn++) {
        size_t best = 0;
        double most_room = 0;
        for (size_t step = 0; step < sites; step++) {
            const size_t site = (turn * sites / extra + step) % sites;
            if (counts[site] != least)
                continue;
            const double room = room_at(keys, sites, counts, site);
            if (room > most_room ||
                (room == most_room && ranks_on_card(keys, sites, counts, site) <
                                          ranks_on_card(keys, sites, counts, best))) {
                most_room = room;
                best = site;
            }
        }
        counts[best]++;
    }
}

void yk_plan_in_order(const yk_machine *machine, size_t rank_count, size_t per_rank, bool *wanted) {
    const size_t sites = machine->site_count;
    sort_key keys[MOST];
    sort_sites(machine, keys);
    if (per_rank == 1 || (per_rank == 0 && rank_count >= sites)) {
        size_t counts[MOST] = {0};
        count_ranks(keys, sites, rank_count, counts);
        for (size_t site = 0, rank = 0; site < sites; site++) {
            for (size_t i = 0; i < counts[site]; i++)
                wanted[rank++ * sites + keys[site].site->index] = true;
        }
        return;
    }
    for (size_t rank = 0; rank < rank_count; rank++) {
        const size_t first = per_rank ? rank * (sites / per_rank) / rank_count * per_rank
                                      : divide_up(rank * sites, rank_count);
        const size_t end = per_rank ? first + per_rank : divide_up((rank + 1) * sites, rank_count);
        for (size_t site = first; site < end; site++)
            wanted[rank * sites + keys[site].site->index] = true;
    }
}
