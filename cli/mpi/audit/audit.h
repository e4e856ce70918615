/* What the parts of `yoke-mpi audit` share. Each rank writes a record of itself in JSON (record.c).
 * Rank 0 sorts the records into nodes (job.c), finds the faults (faults.c, oddities.c) and prints
 * them with their cures (table.c, cures.c). Only audit.c calls MPI. */
#ifndef CLI_AUDIT_H
#define CLI_AUDIT_H

#include "cli/cli.h"

#include <hwloc.h>

typedef enum audit_kind {
    AUDIT_UNBOUND,
    AUDIT_WRONG_LAUNCHER,
    AUDIT_NO_GPU,
    AUDIT_SHARED_GPU,
    AUDIT_IDLE_GPU,
    AUDIT_FAR_GPU,
    AUDIT_OVERLAPPING_CORES,
    AUDIT_FAR_MEMORY,
    AUDIT_ODD_NODE,
    AUDIT_ODD_DRIVER,
    AUDIT_KIND_COUNT
} audit_kind;

extern const char *const audit_kind_names[AUDIT_KIND_COUNT];

/* A record's fields, which docs/audit.md explains. They belong to the record. */
typedef struct audit_rank {
    int rank, node_id;
    const char *node, *cpus, *cores, *memory;
    const char *launcher, *network, *error; /* May be NULL. */
    int launcher_size, allocated_gpus;      /* 0 if not known. */
    int pinned, memory_local, expects_gpu;
    json_int_t memory_bytes;
    json_t *gpus, *visible_gpus, *job_gpus, *traits; /* May be NULL, for none. */
} audit_rank;

/* A rank's place in `ranks` is its local rank. */
typedef struct audit_node {
    const char *name;
    const audit_rank *ranks;
    size_t count;
    json_t *messages; /* Of its faults. */
} audit_node;

typedef struct audit_job {
    json_t *records;
    audit_rank *ranks;
    size_t rank_count;
    audit_node *nodes; /* In the order of their first ranks. */
    size_t node_count;
    json_t *faults; /* By message, so that one found on many nodes is listed once. */
    bool allowed[AUDIT_KIND_COUNT];
    uint64_t ranks_per_gpu; /* More are a fault. */
    bool out_of_memory;     /* Once it is set, the faults are incomplete. */
} audit_job;

/* How the audited program chooses its GPUs. */
typedef struct audit_choice {
    const char *selector;
    size_t per_rank;
    bool first_only; /* It takes its driver's device 0, whatever the binding. */
} audit_choice;

/* This process's state, without its place in the job. `binding` is NULL if binding failed, and
 * yoke_last_error then says why. NULL if the host is out of memory. */
json_t *audit_record(yoke_runtime *runtime, const audit_choice *choice,
                     const yoke_binding *binding);

/* Checks the job's records, and fills in its ranks and nodes. */
yoke_status audit_job_read(audit_job *job);
void audit_job_clear(audit_job *job);

/* Notes a fault of these local ranks, or with NULL of the whole node. */
void audit_add_fault(audit_job *job, audit_node *node, audit_kind kind, hwloc_const_bitmap_t ranks,
                     const char *format, ...) __attribute__((format(printf, 5, 6)));

void audit_find_faults(audit_job *job);

/* Finds the nodes whose hardware or driver differs from most. */
void audit_find_oddities(audit_job *job);

/* The GPUs that any of the node's ranks sees, as an object from key to GPU; NULL without memory. */
json_t *audit_visible_gpus(const audit_node *node);

/* What to do, for the launcher with this rank variable, which may be NULL. */
json_t *audit_cure(audit_kind kind, const char *launcher);

cli_exit audit_print_table(const audit_job *job);
cli_exit audit_print_json(const audit_job *job);

static inline const char *audit_text(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

#endif
