/* What a launcher tells a rank of the node's other ranks, with no word passed between them. */
#ifndef YK_PEERS_H
#define YK_PEERS_H

#include "scheduler/binding/launcher.h"
#include "scheduler/binding/machine.h"

typedef struct yk_peers {
    /* The local ranks that see the same GPUs as this one, while the others see none of them.
     * NULL if all do, or are assumed to. */
    hwloc_bitmap_t alike;
    bool known;            /* Who sees which GPU is known, and not assumed. */
    hwloc_cpuset_t *masks; /* Each local rank's CPUs; NULL if they are not known. */
    size_t mask_count;
} yk_peers;

/* The machine's sites are the GPUs that this rank sees. `visibility` is the variable that hides
 * their driver's devices, or NULL. Clear `peers` afterwards, also after a failure. */
yoke_status yk_peers_read(const yk_environment *from, const yk_launcher *launcher,
                          const yk_machine *machine, const char *visibility, yk_peers *peers);

/* No other rank sees this one's GPUs. */
yoke_status yk_peers_set_private(const yk_launcher *launcher, yk_peers *peers);

void yk_peers_clear(yk_peers *peers);

#endif
