/* delay MILLISECONDS COMMAND...: a long wire to the command's standard input and output. Each byte
 * arrives that much later in each direction, however many are under way. */
#include "bench/ratio.h"

#include <poll.h>
#include <sys/queue.h>
#include <unistd.h>

typedef struct packet {
    STAILQ_ENTRY(packet) next;
    double due;
    ssize_t size;
    char bytes[65536];
} packet;

static _Noreturn void carry(int from, int to, double delay) {
    STAILQ_HEAD(, packet) wire = STAILQ_HEAD_INITIALIZER(wire);
    while (from >= 0 || !STAILQ_EMPTY(&wire)) {
        packet *first = STAILQ_FIRST(&wire);
        const double wait = first ? first->due - bench_seconds() : 1;
        if (wait <= 0) {
            if (write(to, first->bytes, (size_t)first->size) != first->size)
                break;
            STAILQ_REMOVE_HEAD(&wire, next);
            free(first);
            continue;
        }
        const struct timespec pause = {(time_t)wait, (long)((wait - (double)(time_t)wait) * 1e9)};
        if (ppoll(&(struct pollfd){from, POLLIN, 0}, 1, &pause, NULL) <= 0)
            continue;
        packet *made = malloc(sizeof *made);
        if (!made || (made->size = read(from, made->bytes, sizeof made->bytes)) <= 0) {
            free(made);
            from = -1;
            continue;
        }
        made->due = bench_seconds() + delay;
        STAILQ_INSERT_TAIL(&wire, made, next);
    }
    _exit(EXIT_SUCCESS);
}

int main(int count, char **words) {
    int up[2];
    int down[2];
    if (count < 3 || pipe(up) != 0)
        return EXIT_FAILURE;
    const double delay = strtod(words[1], NULL) * 1e-3;
    if (fork() == 0) {
        close(STDOUT_FILENO);
        close(up[0]);
        carry(STDIN_FILENO, up[1], delay);
    }
    close(up[1]);
    if (pipe(down) != 0)
        return EXIT_FAILURE;
    if (fork() == 0) {
        dup2(up[0], STDIN_FILENO);
        dup2(down[1], STDOUT_FILENO);
        close(down[0]);
        _exit(execvp(words[2], words + 2));
    }
    close(up[0]);
    close(down[1]);
    carry(down[0], STDOUT_FILENO, delay);
}
