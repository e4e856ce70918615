/* The server's end of a link (backends/remote/messages.h). It drives its devices' backends
 * directly, for all scheduling is the client's. */
#ifndef CLI_SERVER_H
#define CLI_SERVER_H

#include <yoke/yoke.h>

typedef struct serve_setup {
    yoke_device *const *devices;
    size_t device_count;
    int input, output;
    int printed; /* A file to which this process's standard output is appended, or -1. */
    /* Called on any thread, with the reason as its message, when the client has gone or broken the
     * rules. Work may still be running, and need never end. May be NULL. */
    void (*on_failure)(yoke_status status);
} serve_setup;

/* Serves until the client says that it has finished, and frees all that the client has left. */
yoke_status serve(const serve_setup *setup);

#endif
