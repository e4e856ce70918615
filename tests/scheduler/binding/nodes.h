/* Topology files with PCI devices, generated from a short description. */
#ifndef TEST_NODES_H
#define TEST_NODES_H

#include "tests/scheduler/binding/machines.h"

#define TEST_NVIDIA "0302 [10de:2330]"
#define TEST_AMD "0380 [1002:7408]"
#define TEST_INFINIBAND "0207 [15b3:1021]"
#define TEST_ETHERNET "0200 [8086:1533]"

/* hwloc's kinds of OS device. */
enum { TEST_INTERFACE = 2, TEST_VERBS = 3, TEST_COMPUTE = 5 };

typedef struct test_card {
    unsigned holder;     /* Which of the node's holders it hangs from. */
    const char *address; /* NULL ends a list. */
    const char *kind;    /* Class, vendor and device, as the macros above. */
    const char *child;   /* An OS device's name, or NULL. */
    int child_kind;
    int gb_per_second;
    int port_state; /* 0 leaves it out. */
} test_card;

typedef struct test_node {
    const char *cpus;    /* hwloc's synthetic description. */
    const char *holders; /* A type of hwloc's XML, such as L3Cache. */
    const test_card *cards;
    const char *allowed; /* The cpuset of the job; NULL is every CPU. */
} test_node;

/* In memory from malloc. */
char *test_node_xml(const test_node *node);

/* Loads the text from a file, with the GPUs that it shows. */
yoke_status test_load_xml(const char *text, yk_machine **machine);

yk_machine *test_node_machine(const test_node *node);

#endif
