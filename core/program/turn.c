/* A turn is a name in Linux's abstract namespace of sockets, to which nothing ever connects. Unlike
 * a lock file, it is the node's own wherever the cache lies, and goes with its process. */
#include "core/program/turn.h"

#include "core/base/cancel.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { LONGEST_WAIT_MS = 60000 };

int yk_turn_take(yk_key key) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "yoke-%u-%016" PRIx64 "%016" PRIx64,
             getuid(), key.high, key.low);
    const int turn = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (int waited = 0; turn >= 0 && waited < LONGEST_WAIT_MS; waited += YK_CANCEL_POLL_MS) {
        if (bind(turn, (const struct sockaddr *)&name, sizeof name) == 0)
            return turn;
        if (errno != EADDRINUSE || yk_is_cancelled())
            break;
        poll(NULL, 0, YK_CANCEL_POLL_MS);
    }
    yk_turn_end(turn);
    return -1;
}

void yk_turn_end(int turn) {
    if (turn >= 0)
        close(turn);
}
