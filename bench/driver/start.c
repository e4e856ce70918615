/* start FIRST_YOKE FIRST_BARE CODE_FILE: the time from starting a process to its first result. */
#include "bench/ratio.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 9 };

static double time_to_result(char *const *command) {
    int ends[2];
    pid_t child;
    posix_spawn_file_actions_t actions;
    if (pipe(ends) || posix_spawn_file_actions_init(&actions) ||
        posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO))
        exit(1);
    const double start = bench_seconds();
    if (posix_spawn(&child, command[0], &actions, NULL, command, environ))
        exit(1);
    close(ends[1]);
    char result[16] = "";
    const bool printed = read(ends[0], result, sizeof result - 1) > 0;
    const double seconds = bench_seconds() - start;

    int status = 0;
    waitpid(child, &status, 0);
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    if (WIFEXITED(status) && WEXITSTATUS(status) == BENCH_SKIPPED)
        exit(BENCH_SKIPPED);
    if (status || !printed || strcmp(result, "21\n") != 0) {
        fprintf(stderr, "%s failed, or printed a wrong result\n", command[0]);
        exit(1);
    }
    return seconds;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (int round = -1; round < ROUNDS; round++) { /* The first warms the cache. */
        theirs[round < 0 ? 0 : round] = time_to_result(argv + 2);
        ours[round < 0 ? 0 : round] = time_to_result((char *[]){argv[1], NULL});
    }
    bench_report("process start to first result", "a driver program with a cubin", "ms",
                 bench_median(ours, ROUNDS) * 1e3, bench_median(theirs, ROUNDS) * 1e3,
                 BENCH_AT_MOST, 1.15);
    return 0;
}
