/* What the stand-in's files share. One lock guards everything, and every entry holds it. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "control.h"

#include <level_zero/ze_ddi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#define EXPORT __attribute__((visibility("default")))

typedef enum object_kind {
    DEAD,
    DRIVER,
    DEVICE,
    CONTEXT,
    LIST,
    POOL,
    EVENT,
    MODULE,
    LOG,
    KERNEL,
    MEMORY,
    PHYSICAL
} object_kind;

/* The start of every handle. Dead ones are kept, so that their use is seen. */
typedef struct object {
    void *dispatch; /* Newer loaders may look here for a table of calls. */
    LIST_ENTRY(object) link;
    object_kind kind;
    struct object *parent;
    long children;
    long uses; /* By commands that have not finished. */
} object;

typedef struct device {
    object base;
    uint32_t card, tile;
    bool is_sub_device;
    struct device *tiles[2];
    uint32_t tile_count;
    size_t allocated;
} device;

typedef struct product {
    const char *name;
    uint32_t id, tiles, api_version, sub_group_sizes[3], sub_group_size_count;
    size_t max_fill_pattern;
    bool data_centre; /* It has fp64, a copy engine and peers. */
} product;

typedef struct allocation {
    object base;
    ze_memory_type_t type;
    device *device;
    char *address; /* For device memory, pages that cannot be touched. */
    char *storage;
    size_t size;
    struct physical **pages; /* If it is only reserved: what is mapped at each page, or NULL. */
} allocation;

typedef struct event {
    object base;
    uint32_t index;
    bool signalled, will_signal, host_scope, prints;
    uint64_t ticks;
} event;

typedef struct pool {
    object base;
    ze_event_pool_flags_t flags;
    uint32_t count;
    device *device;
    bool taken[];
} pool;

enum { COMPUTE_QUEUES = 4, MAX_HELD = 300, TICKS_PER_SECOND = 1000000000, CLOCK_BITS = 32 };
#define LARGEST_ALLOCATION (((size_t)4 << 30) - 8192)
#define DEVICE_MEMORY ((size_t)8 << 30)

typedef struct command {
    TAILQ_ENTRY(command) link;
    void (*run)(struct command *command); /* Without the lock. NULL for a barrier. */
    event *signal, *awaited;
    object *held[MAX_HELD];
    size_t held_count;
    char *to;
    const char *from;
    size_t extent[3], to_pitch[2], from_pitch[2];
    void *data; /* From malloc. */
} command;

typedef struct list {
    object base;
    device *device;
    bool computes, in_order, ending;
    bool cached; /* What a command wrote may still be in the device's cache. */
    TAILQ_HEAD(commands, command) commands;
    pthread_t thread;
} list;

extern pthread_mutex_t lock;
extern pthread_cond_t changed;
extern const product *the_product;
extern bool lists_held, devices_lost;
extern uint32_t used_queues;
extern long copy_engine_copies, kept_patterns, printed_launches;

/* objects.c */
ze_result_t breach(const char *call, const char *what);
ze_result_t count_call(const char *call);
void leave(const int *guard);
void *create(object_kind kind, size_t size, void *parent);
void *find(object_kind kind, const void *handle);
ze_result_t destroy(const char *call, object_kind kind, void *handle);
allocation *find_allocation(const void *address);

/* Holds the lock until the function returns, and fails the call if that was asked for. */
#define ENTER()                                                                                    \
    __attribute__((cleanup(leave))) const int guard = pthread_mutex_lock(&lock);                   \
    const ze_result_t injected = count_call(__func__);                                             \
    if (injected)                                                                                  \
    return injected

#define REQUIRE(condition, what)                                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return breach(__func__, what);                                                         \
    } while (0)

#define GET(type, name, kind, handle)                                                              \
    type *const name = find(kind, handle); /* NOLINT(bugprone-macro-parentheses) */                \
    REQUIRE(name, "a dead or foreign " #kind " handle")

#define REQUIRE_TYPE(structure, name)                                                              \
    REQUIRE((structure) && (structure)->stype == ZE_STRUCTURE_TYPE_##name, "a wrong stype")

/* memory.c: the storage of these bytes if the list's device may use them, else NULL. */
char *reach(const list *user, const void *address, size_t size, bool peers, command *holder);

/* pages.c: holds what is mapped at these bytes of a reserved range; false if some have nothing. */
bool hold_pages(const allocation *range, size_t offset, size_t size, command *holder);

/* lists.c */
void hold(command *holder, void *held);

/* Copies the command into the list, which takes its data. */
ze_result_t append(const char *call, list *to, const command *added, ze_event_handle_t signal,
                   uint32_t wait_count, const ze_event_handle_t *waits);

/* modules.c */
ze_result_t fake_zeCommandListAppendLaunchKernel(ze_command_list_handle_t list_handle,
                                                 ze_kernel_handle_t handle,
                                                 const ze_group_count_t *groups,
                                                 ze_event_handle_t signal, uint32_t wait_count,
                                                 ze_event_handle_t *waits);

/* Defines the entry through which the loader reads one table. */
#define TABLE(Name, type)                                                                          \
    static void fill_##Name(ze_##type##_dditable_t *table);                                        \
    EXPORT ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version,                        \
                                                  ze_##type##_dditable_t *table) {                 \
        (void)version;                                                                             \
        fill_##Name(table);                                                                        \
        return ZE_RESULT_SUCCESS;                                                                  \
    }                                                                                              \
    static void fill_##Name(ze_##type##_dditable_t *table)

#endif
