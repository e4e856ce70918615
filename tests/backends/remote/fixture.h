/* What the tests of remote devices share. They run in a scratch folder. */
#ifndef TEST_REMOTE_FIXTURE_H
#define TEST_REMOTE_FIXTURE_H

#include "tests/support/test.h"

#include <sys/types.h>

/* The `yoke` command, in quotes. */
extern char yoke[];
extern yoke_runtime *runtime;

/* A group's setup and teardown, and each case's teardown. */
int enter_scratch(void **state);
int leave_scratch(void **state);
int close_runtime(void **state);

#define REMOTE_TEST(name) cmocka_unit_test_teardown(name, close_runtime)

/* Opens the runtime with this command. Its warnings are dropped. */
void open_with(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same for a server of sim devices, given as the items of a JSON list. */
void open_simulated(const char *devices);

/* The same for a server of its host, whose process id `server_process` gives. */
void open_watched(void);
pid_t server_process(void);

void write_file(const char *path, const char *text);
yoke_queue *queue_on(const char *selector);
yoke_kernel *kernel_of(const char *source, const char *name);
yoke_buffer *buffer_of(size_t size);

#endif
