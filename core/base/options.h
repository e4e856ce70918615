/* Reading an option struct that may come from an older or a newer header. */
#ifndef YK_OPTIONS_H
#define YK_OPTIONS_H

#include <yoke/queue.h>

/* Copies `given`, which may be NULL, into the `size` bytes of `options`, with zero for the fields
 * that it lacks. Fields that this library does not know must be zero. */
yoke_status yk_options_read(const void *given, void *options, size_t size, const char *type_name);

/* Sets the event that the command is to return to NULL, unless the command also waits for it: one
 * variable may hold the last event and take the next. */
static inline void yk_options_clear_event(const yoke_command_options *options) {
    bool awaited = false;
    for (size_t i = 0; options->wait && i < options->wait_count; i++)
        awaited |= &options->wait[i] == options->event;
    if (options->event && !awaited)
        *options->event = NULL;
}

#endif
