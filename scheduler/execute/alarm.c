#include "scheduler/execute/alarm.h"

#include "core/base/process.h"

#include <sys/timerfd.h>
#include <unistd.h>

static void *listen_for_timer(void *data) {
    yk_alarm *alarm = data;
    for (bool started = true; started;) {
        uint64_t expirations = 0;
        /* An interrupted read only rings too soon. */
        (void)!read(alarm->timer, &expirations, sizeof expirations);
        yk_lock(alarm->scheduler);
        alarm->set = false;
        started = alarm->started;
        if (started)
            alarm->ring(alarm->scheduler);
        yk_unlock(alarm->scheduler);
    }
    return NULL;
}

bool yk_alarm_start(yk_alarm *alarm) {
    if (alarm->started)
        return true;
    alarm->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (alarm->timer < 0)
        return false;
    alarm->started = !yk_thread_start(&alarm->thread, "yoke-alarm", listen_for_timer, alarm);
    if (!alarm->started)
        close(alarm->timer);
    return alarm->started;
}

void yk_alarm_set(yk_alarm *alarm, uint64_t after_ns) {
    if (alarm->set)
        return;
    alarm->set = true;
    timerfd_settime(alarm->timer, 0, &(struct itimerspec){.it_value.tv_nsec = (long)after_ns},
                    NULL);
}

void yk_alarm_stop(yk_alarm *alarm) {
    if (!alarm->started)
        return;
    alarm->started = alarm->set = false;
    yk_alarm_set(alarm, 1);
    yk_unlock(alarm->scheduler);
    pthread_join(alarm->thread, NULL);
    yk_lock(alarm->scheduler);
    close(alarm->timer);
}
