/* An OpenCL driver that goes wrong as it is loaded, in the way that FAULTY_DRIVER names. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int is_asked_to(const char *fault) {
    const char *wanted = getenv("FAULTY_DRIVER");
    return wanted && strcmp(wanted, fault) == 0;
}

__attribute__((constructor)) static void go_wrong(void) {
    if (is_asked_to("print"))
        puts("a word from the driver");
    if (is_asked_to("exit"))
        _exit(0);
    while (is_asked_to("hang"))
        pause();
    if (is_asked_to("crash")) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
}
