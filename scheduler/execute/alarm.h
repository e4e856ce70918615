/* A thread that calls a function, with the lock, some microseconds after it was asked to. Asking
 * does not wake it, and so costs far less than a signal to a condition. */
#ifndef YK_ALARM_H
#define YK_ALARM_H

#include "scheduler/scheduler.h"

typedef struct yk_alarm {
    yk_scheduler *scheduler;
    void (*ring)(yk_scheduler *scheduler); /* May drop the lock. */
    bool started, set;
    int timer;
    pthread_t thread;
} yk_alarm;

/* For an alarm that has its first two fields. Returns whether it has a thread. */
bool yk_alarm_start(yk_alarm *alarm);

/* Does nothing if it is set already. */
void yk_alarm_set(yk_alarm *alarm, uint64_t after_ns);

/* Drops the lock. */
void yk_alarm_stop(yk_alarm *alarm);

#endif
