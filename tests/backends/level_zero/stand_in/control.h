/* A strict stand-in for a Level Zero driver, which the real loader opens through
 * ZE_ENABLE_ALT_DRIVERS. Its devices have memories that the host cannot touch, its command lists
 * finish late and, where that is allowed, out of order, and PoCL runs its SPIR-V. It reports every
 * breach of the specification that it sees, and fails the process at exit for a breach or a leak.
 *
 *   STAND_IN_PRODUCT        pvc: two cards of two tiles, the default. dg2: two cards without tiles,
 *                           copy engines, fp64 or peers, on API 1.3. none: no device.
 *   ZE_FLAT_DEVICE_HIERARCHY, ZE_AFFINITY_MASK   as the specification says.
 *   STAND_IN_POCL           the path of a libpocl that takes SPIR-V; only modules need it.
 */
#ifndef STAND_IN_CONTROL_H
#define STAND_IN_CONTROL_H

#include <level_zero/ze_api.h>
#include <stdbool.h>

typedef struct stand_in_control {
    /* Lets `skipped` calls of this name pass and fails the next. NULL is any call but one that
     * destroys; a negative number cancels. */
    void (*fail_call)(const char *call, long skipped, ze_result_t result);
    bool (*failed)(void);    /* Whether that failure has happened. */
    void (*hold)(bool held); /* While they are held, command lists start nothing. */
    void (*lose_devices)(bool lost);
    long (*calls)(const char *call);
    long (*take_breaches)(void); /* Counts them and forgives them. */
    long (*live_objects)(void);
    long (*copy_engine_copies)(void);
    long (*kept_patterns)(void); /* Fills for which Intel's driver would allocate. */
    /* Launches whose own event the host has waited for, which is when Intel's driver prints. */
    long (*printed_launches)(void);
    /* A bit for each compute queue on which a list was made since the last call. */
    uint32_t (*take_used_queues)(void);
} stand_in_control;

#define STAND_IN_CONTROL "stand_in"

#endif
