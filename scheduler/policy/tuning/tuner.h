/* The groups of one kernel on one device: a search, and then its result, for each class of sizes.
 */
#ifndef YK_TUNER_H
#define YK_TUNER_H

#include "scheduler/policy/tuning/search.h"

enum { YK_MOST_CLASSES = 32, YK_RECENT_SHAPES = 4 };

typedef enum yk_class_state {
    YK_CLASS_NEW,
    YK_CLASS_SEARCHING,
    YK_CLASS_SHORT, /* There is nothing to gain: too little time, or only one group. */
    YK_CLASS_TUNED
} yk_class_state;

/* The ranges within a factor of two of the first one seen. Unlike fixed bins, it has no edge
 * across which a drifting range could go to and fro. */
typedef struct yk_size_class {
    yk_shape anchor;
    yk_class_state state;
    size_t group[3];     /* Once tuned. */
    yk_search *search;   /* While searching. */
    uint32_t generation; /* Of its search, so that a late report of an earlier one is dropped. */
} yk_size_class;

typedef struct yk_recent_choice {
    yk_shape shape;
    yk_group_choice choice;
} yk_recent_choice;

/* Zero, with the first three fields set, is a tuner that knows nothing. */
typedef struct yk_tuner {
    yk_group_limits limits;
    yoke_tuning mode;
    bool chunked; /* The device ignores the group of a kernel that may be padded. */
    bool learned; /* It knows something that is not stored. */
    uint32_t launches;
    size_t next_recent;
    yk_recent_choice recent[YK_RECENT_SHAPES];
    size_t class_count;
    yk_size_class classes[YK_MOST_CLASSES];
} yk_tuner;

void yk_tuner_choose(yk_tuner *tuner, const yk_shape *shape, bool peek, yk_group_choice *choice);

/* Returns whether the launch's time is typical of the kernel: it tried no unproven group. */
bool yk_tuner_report(yk_tuner *tuner, const yk_shape *shape, const yk_group_choice *choice,
                     uint64_t ns);

/* The shape's class, which is made if there is none; NULL if there is no room. */
yk_size_class *yk_tuner_class(yk_tuner *tuner, const yk_shape *shape);

/* Starts the class's search. Without memory it stays as it was. */
void yk_class_begin(yk_size_class *sizes, const yk_group_limits *limits);
void yk_class_settle(yk_size_class *sizes, const size_t group[3]);

void yk_tuner_clear(yk_tuner *tuner);

#endif
