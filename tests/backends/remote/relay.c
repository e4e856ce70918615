/* relay POINT COMMAND...: passes a link's messages on, and kills the server at that point. Point 2n
 * is before message n of both directions together, and point 2n + 1 is in the middle of it. */
#include "backends/remote/channel.h"
#include "core/base/error.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t server;
static size_t point;
static atomic_size_t messages;

typedef struct direction {
    yk_channel from, to;
} direction;

static _Noreturn void kill_server(void) {
    fputs("the relay has killed the server\n", stderr);
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    _exit(EXIT_FAILURE);
}

static size_t bytes_after(yk_message_kind kind, yk_reader fields) {
    size_t size = kind == YK_DO_UPLOAD || kind == YK_SAY_DATA;
    yk_read_integer(&fields, UINT64_MAX);
    for (int i = 0; i < (kind == YK_DO_UPLOAD ? 3 : 1); i++)
        size *= yk_read_integer(&fields, UINT64_MAX);
    return size;
}

static yoke_status pass_one(direction *way) {
    yk_message_kind kind = YK_SAY_ALIVE;
    yk_reader fields;
    YK_TRY(yk_channel_receive(&way->from, YK_ASK_OPEN, YK_SAY_ALIVE, &kind, &fields));
    const size_t after = bytes_after(kind, fields);
    const size_t size = 2 * sizeof(uint64_t) + fields.left + after;
    uint64_t *words = malloc(size);
    if (!words)
        return yk_out_of_memory();
    words[0] = kind;
    words[1] = fields.left;
    for (size_t i = 0; i < fields.left; i++)
        ((char *)(words + 2))[i] = fields.next[i];
    yoke_status status = yk_channel_read(&way->from, (char *)words + size - after, after);
    const bool last = kind != YK_SAY_ALIVE && kind != YK_DO_END && messages++ == point / 2;
    if (!status)
        status = yk_channel_write(&way->to, words, last ? point % 2 * size / 2 : size);
    free(words);
    if (last)
        kill_server();
    return status;
}

static void *pass_all(void *way) {
    while (!pass_one(way))
        continue;
    close(((direction *)way)->to.file);
    return NULL;
}

int main(int count, char **words) {
    static direction up;
    static direction down;
    int requests[2];
    int answers[2];
    if (count < 3 || pipe(requests) != 0 || pipe(answers) != 0 || (server = fork()) < 0)
        return EXIT_FAILURE;
    if (!server) {
        dup2(requests[0], STDIN_FILENO);
        dup2(answers[1], STDOUT_FILENO);
        close(requests[1]);
        close(answers[0]);
        _exit(execv(words[2], words + 2));
    }
    close(requests[0]);
    close(answers[1]);
    signal(SIGPIPE, SIG_IGN);
    point = strtoull(words[1], NULL, 10);
    yk_channel_init(&up.from, STDIN_FILENO);
    yk_channel_init(&up.to, requests[1]);
    yk_channel_init(&down.from, answers[0]);
    yk_channel_init(&down.to, STDOUT_FILENO);
    for (char letter = 0; letter != '\n';) {
        if (yk_channel_read(&down.from, &letter, 1) || yk_channel_write(&down.to, &letter, 1))
            return EXIT_FAILURE;
    }
    pthread_t thread;
    if (pthread_create(&thread, NULL, pass_all, &up) != 0)
        return EXIT_FAILURE;
    pass_all(&down);
    waitpid(server, NULL, 0);
    _exit(EXIT_SUCCESS);
}
