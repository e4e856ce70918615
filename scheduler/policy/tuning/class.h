/* The life of one class of sizes: its launches are timed, searched if they are long enough, and
 * then watched, in case the result becomes slow. */
#ifndef YK_CLASS_H
#define YK_CLASS_H

#include "scheduler/policy/tuning/footing.h"
#include "scheduler/policy/tuning/search.h"

/* Of one kernel on one device. */
typedef struct yk_tuning_setting {
    yk_group_limits limits;
    yoke_tuning mode;
    bool chunked; /* The device ignores the group of a kernel that may be padded. */
    bool group_is_required;
    bool has_forms;
    double *device_ns; /* What the launches of all its device's tuners have taken; or NULL. */
} yk_tuning_setting;

yk_freedom yk_freedom_of(const yk_tuning_setting *setting, const yk_shape *shape);

typedef enum yk_class_state {
    YK_CLASS_NEW,
    YK_CLASS_OPENING,  /* Its first launches are being timed. */
    YK_CLASS_DEFERRED, /* It is one of many, and has yet to earn its search. */
    YK_CLASS_SEARCHING,
    YK_CLASS_SHORT, /* There is too little time to gain any. */
    YK_CLASS_TUNED
} yk_class_state;

/* The ranges within a factor of two of the first one seen. Unlike fixed bins, it has no edge
 * across which a drifting range could go to and fro. */
typedef struct yk_size_class {
    yk_shape anchor;
    yk_class_state state;
    /* The fastest known, and the fastest that needs no form. A group of 0 is the default. */
    yk_candidate best, plain;
    yk_footing footing;
    bool learned; /* It knows something that is not stored. */

    yk_search *search;
    yk_note *notes; /* From malloc: what earlier runs measured of a search that is to go on. */
    size_t note_count;
    bool had_forms;      /* The search was not denied them all. */
    uint16_t generation; /* So that a late report of an earlier state is dropped. */
    size_t launches;     /* In this state. */
    size_t short_launches;
    double launch_ns;                    /* Of the last long one that was timed. */
    double own_ns, device_ns_at_opening; /* Its share of the device's time follows from these. */

    double index_ns; /* What the best took for an index when it was chosen. */
    unsigned slow_launches, watching, reviews;
} yk_size_class;

/* `choice` comes as the default. The trial that it may get has at most 24 bits. */
void yk_class_choose(yk_size_class *sizes, const yk_tuning_setting *setting, const yk_shape *shape,
                     const yk_supply *supply, bool peek, yk_group_choice *choice);

/* Returns whether the launch ran the best known. */
bool yk_class_report(yk_size_class *sizes, uint32_t trial, double items, uint64_t ns);

/* Counts launches that repeated a `deferred` choice without asking. */
void yk_class_pass(yk_size_class *sizes, const yk_tuning_setting *setting, size_t launches);

void yk_class_clear(yk_size_class *sizes);

#endif
