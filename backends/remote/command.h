/* The command that reaches the server, such as ssh, as a child process. */
#ifndef YK_REMOTE_COMMAND_H
#define YK_REMOTE_COMMAND_H

#include <sys/types.h>
#include <yoke/types.h>

enum { YK_KEPT_ERRORS = 600, YK_LONGEST_COMMAND = 16384 };

typedef struct yk_remote_command {
    char name[128];            /* The start of its text, for messages. */
    pid_t process;             /* 0 once it has ended. */
    int input, output, errors; /* Our ends of its standard files. They never block; -1 if closed. */
    char last_errors[YK_KEPT_ERRORS + 1];
} yk_remote_command;

/* Splits the text at spaces, except those in quotes or after a backslash, and expands nothing. The
 * list ends with NULL, and is one block for the caller to free. */
yoke_status yk_remote_command_split(const char *text, char ***words);

/* After a failure nothing is left to end. */
yoke_status yk_remote_command_start(const char *text, yk_remote_command *command);

/* Takes what it has written to standard error, and keeps the end of that. */
void yk_remote_command_hear(yk_remote_command *command);

/* Closes its input, gives it so long to leave, and then makes it. Adds to the present message how
 * it ended, if that was its own doing, and its last words. */
void yk_remote_command_end(yk_remote_command *command, int patience_ms);

#endif
