/* The description file of the sim devices; docs/sim.md states its format. */
#ifndef YK_SIM_DESCRIPTION_H
#define YK_SIM_DESCRIPTION_H

#include "core/device/enumeration.h"

#include <jansson.h>

enum { YK_SIM_MAX_STREAMS = 64 };

typedef struct yk_sim_link {
    double gb_per_second; /* Which is bytes per nanosecond. */
    double latency_ns;
} yk_sim_link;

/* How one device behaves. */
typedef struct yk_sim_device {
    json_t *entry; /* Its own copy of its part of the file, into which the pointers lead. */
    _Atomic uint64_t *virtual_ns;
    bool computes;
    bool host_memory;
    bool graphs;
    size_t page_size; /* 0 without virtual memory. */
    unsigned streams;
    uint64_t memory_size;
    double gflops;
    double item_ns;
    const json_t *kernel_item_ns; /* By the kernel's name; may be NULL. */
    double launch_ns;
    double memory_gb_per_second;
    yk_sim_link link;
    const char *peer_group; /* NULL if it has no peers. */
    yk_sim_link peer_link;
    uint64_t lost_at_launch; /* Counted from 1; 0 is never. */
    uint64_t lost_at_copy;
    bool fails_at_once;
} yk_sim_device;

yoke_status yk_sim_enumerate(const yk_setting *setting, yk_enumeration *found);
void yk_sim_forget(void *device);

#endif
