/* A program's defines, folders and flags, from its options and from OpenCL's option string. */
#ifndef YK_SETTINGS_H
#define YK_SETTINGS_H

#include "core/compiler.h"

typedef struct yk_texts {
    char **items;
    size_t count, capacity;
} yk_texts;

typedef struct yk_settings {
    yoke_math math;
    yk_texts defines, folders, flags;
    char *working_folder; /* For OpenCL C, whose folders are then all absolute. */
} yk_settings;

/* `folder`, if it is not NULL, is searched for included files first. The caller clears the
 * settings, also after a failure. */
yoke_status yk_settings_read(const yoke_program_options *options, const char *folder,
                             yk_settings *settings);
yoke_status yk_settings_restore(const yk_source *saved, yk_settings *settings);
void yk_settings_clear(yk_settings *settings);

#endif
