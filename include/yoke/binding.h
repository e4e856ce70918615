/* Binding the ranks of a node to its GPUs, cores and network cards.
 *
 * The default selector and `rank:` need none of this: they give a rank its share by themselves.
 * These calls say what was chosen and why, and bind CPUs and memory on request. None of them
 * changes a visibility variable. <yoke/mpi.h> has the collective form for MPI.
 */
#ifndef YOKE_BINDING_H
#define YOKE_BINDING_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

/* The most ranks on one node, and the most devices that they share out. */
#define YOKE_MAX_LOCAL_RANKS 4096
#define YOKE_MAX_BOUND_DEVICES 256

/* How a pinned rank that does not know the others' CPUs picks its devices. */
typedef enum yoke_bind_policy {
    YOKE_BIND_POLICY_DEFAULT = 0, /* What YOKE_BIND_POLICY says, else balanced. */
    /* Takes the ranks to lie in blocks in CPU order. Always balanced; warns if not local. */
    YOKE_BIND_POLICY_BALANCED = 1,
    /* Trusts its own CPUs. Always local; ranks may meet on one device. */
    YOKE_BIND_POLICY_NEAREST = 2
} yoke_bind_policy;

typedef enum yoke_bind_flag {
    YOKE_BIND_CPUS = 1, /* Restricts every thread of the process to the binding's CPUs. */
    /* This thread, and those it starts, prefer the binding's NUMA nodes, unless the launcher or
     * the application has set a memory policy. */
    YOKE_BIND_MEMORY = 2,
    YOKE_BIND_EXCLUSIVE = 4 /* Sharing a device is an error, as with YOKE_RUNTIME_EXCLUSIVE. */
} yoke_bind_flag;

typedef struct yoke_bind_options {
    size_t size;
    uint32_t flags; /* yoke_bind_flag bits. */
    yoke_bind_policy policy;
    const char *selector;    /* What to share out; NULL is YOKE_DEVICES, else the best kind. */
    size_t devices_per_rank; /* 0 shares out all the devices, so a rank may get several. */
} yoke_bind_options;

/* Owned by the runtime, valid until yoke_close, and only ever extended at its end. */
typedef struct yoke_binding {
    size_t size;
    int32_t local_rank;
    int32_t local_size; /* 0 if the launcher does not say. */
    const char *source; /* Where the rank came from, such as "SLURM_LOCALID". */
    /* At least one: the host where there is no GPU. CPU devices are every rank's. */
    yoke_device *const *devices;
    size_t device_count;
    const char *cpus;       /* A list such as "48-55,112-119"; never empty. */
    const char *numa_nodes; /* Those of the CPUs' ordinary memory. */
    const char *network;    /* The nearest card, such as "mlx5_0"; NULL if there is none. */
    const char *reason;
    int32_t ranks_per_device; /* On the most shared of its GPUs, itself included; 0 if not known. */
    bool pinned;              /* It was pinned already, and `cpus` are the CPUs that it had. */
    bool local;               /* No device is known to be far from `cpus`. */
} yoke_binding;

/* Binds this process by what the launcher tells it; without a launcher it is the only rank. From
 * then on the default selector and `rank:` keep to the binding's devices, if they match any.
 * `binding` may be NULL. Bind before creating queues, so that the host's threads start on the right
 * CPUs. */
YOKE_API yoke_status yoke_bind(yoke_runtime *runtime, const yoke_bind_options *options,
                               const yoke_binding **binding);

/* The collective form, over any transport. Each rank of a node describes its CPUs and the devices
 * that it sees (the runtime owns the text), and gives all ranks' descriptions, in the same order,
 * to yoke_bind_among. That gets both balance and locality, whatever the masks. The ranks must use
 * the same `devices_per_rank`; `policy` is ignored. An exclusive binding fails on every rank if
 * any two would share. */
YOKE_API yoke_status yoke_bind_describe(yoke_runtime *runtime, const yoke_bind_options *options,
                                        const char **description);
YOKE_API yoke_status yoke_bind_among(yoke_runtime *runtime, const yoke_bind_options *options,
                                     const char *const *descriptions, size_t count,
                                     size_t local_rank, const yoke_binding **binding);

YOKE_END_DECLARATIONS

#endif
