/* The forms and groups of one kernel on one device: a search, and then its result, for each class
 * of sizes. */
#ifndef YK_TUNER_H
#define YK_TUNER_H

#include "scheduler/policy/tuning/class.h"

enum { YK_MOST_CLASSES = 32, YK_RECENT_SHAPES = 4 };

typedef struct yk_recent_choice {
    yk_shape shape;
    yk_group_choice choice;
} yk_recent_choice;

/* Zero, with `setting` filled in, is a tuner that knows nothing. */
typedef struct yk_tuner {
    yk_tuning_setting setting;
    uint32_t launches;
    size_t next_recent;
    yk_recent_choice recent[YK_RECENT_SHAPES];
    size_t class_count;
    yk_size_class *classes[YK_MOST_CLASSES];
} yk_tuner;

/* Answers for a shape that was seen lately, if its launches need no more attention. The choice's
 * variant is NULL for the plain kernel, here and below. */
bool yk_tuner_recall(yk_tuner *tuner, const yk_shape *shape, bool peek, yk_group_choice *choice);

/* `supply` is NULL if the launch can run no form. */
void yk_tuner_choose(yk_tuner *tuner, const yk_shape *shape, const yk_supply *supply, bool peek,
                     yk_group_choice *choice);

/* Counts launches that repeated the choice without asking. */
void yk_tuner_pass(yk_tuner *tuner, const yk_group_choice *choice, size_t launches);

/* Returns whether the launch's time is typical of the kernel: it tried nothing unproven. */
bool yk_tuner_report(yk_tuner *tuner, const yk_shape *shape, const yk_group_choice *choice,
                     uint64_t ns);

/* The shape's class, which is made if there is none; NULL if there is no room. */
yk_size_class *yk_tuner_class(yk_tuner *tuner, const yk_shape *shape);

/* Whether it knows something that is not stored. */
bool yk_tuner_has_learned(const yk_tuner *tuner);

void yk_tuner_clear(yk_tuner *tuner);

#endif
