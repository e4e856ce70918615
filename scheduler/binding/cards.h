/* What a PCI device of a topology is: a GPU, a network card, or neither. */
#ifndef YK_CARDS_H
#define YK_CARDS_H

#include <hwloc.h>
#include <yoke/types.h>

/* Its partitions or tiles if hwloc lists them, else 1; or 0 if it is no GPU. */
size_t yk_card_count_gpus(const struct hwloc_obj *card);

/* From the worst to the best. */
typedef enum yk_network_kind {
    YK_NO_NETWORK,
    YK_ETHERNET,
    YK_RDMA_ETHERNET,
    YK_FABRIC
} yk_network_kind;

typedef struct yk_network_card {
    yk_network_kind kind;
    const char *name;    /* The one that MPI libraries take: the verbs device if there is one. */
    float gb_per_second; /* Of its PCI link; 0 if that is not known. */
    bool down;           /* No port of it is active. */
} yk_network_card;

yk_network_card yk_card_network(const struct hwloc_obj *card);

#endif
