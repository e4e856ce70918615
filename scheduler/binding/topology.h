/* Loading an hwloc topology that is safe to plan on. */
#ifndef YK_TOPOLOGY_H
#define YK_TOPOLOGY_H

#include <hwloc.h>
#include <yoke/types.h>

enum { YK_MAX_TOPOLOGY_BYTES = 64 << 20, YK_LARGEST_CPU_NUMBER = 65535 };

/* Loads this node, with the CPUs that this process may not use. Loads no GPU driver. */
yoke_status yk_topology_of_node(hwloc_topology_t *topology);

/* Loads an XML file. This forks, so it is for commands and not for the library. */
yoke_status yk_topology_of_file(const char *path, hwloc_topology_t *topology);

#endif
