#include "tests/backends/remote/fixture.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

char yoke[PATH_MAX];
yoke_runtime *runtime;
static char scratch[] = "/tmp/yoke-remote-XXXXXX";

int enter_scratch(void **state) {
    (void)state;
    snprintf(yoke, sizeof yoke, "'%s/cli/yoke'", getenv("YOKE_BUILD_DIR"));
    unsetenv("YOKE_REMOTE");
    return !mkdtemp(scratch) || chdir(scratch);
}

int leave_scratch(void **state) {
    (void)state;
    return test_remove_folder(scratch);
}

int close_runtime(void **state) {
    (void)state;
    yoke_close(runtime);
    runtime = NULL;
    return 0;
}

static void drop_warning(const char *code, const char *message, void *data) {
    (void)code, (void)message, (void)data;
}

void open_with(const char *format, ...) {
    char command[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    close_runtime(NULL);
    const yoke_options options = {sizeof options, .on_warning = drop_warning, .remote = command};
    assert_ok(yoke_open(&options, &runtime));
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void open_simulated(const char *devices) {
    char text[1024];
    snprintf(text, sizeof text, "{\"format\": 1, \"devices\": [%s]}", devices);
    write_file("sim.json", text);
    open_with("env YOKE_SIM=sim.json %s serve sim", yoke);
}

void open_watched(void) {
    open_with("sh -c 'echo $$ >server.pid; exec \"$0\" serve host' %s", yoke);
}

pid_t server_process(void) {
    char text[32] = "";
    FILE *file = fopen("server.pid", "r");
    assert_non_null(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    const pid_t process = (pid_t)strtol(text, NULL, 10);
    assert_true(process > 1);
    return process;
}

yoke_queue *queue_on(const char *selector) {
    yoke_queue *queue = NULL;
    assert_ok(yoke_queue_create(runtime, selector, NULL, &queue));
    return queue;
}

yoke_kernel *kernel_of(const char *source, const char *name) {
    yoke_program *program = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_program_create(runtime, source, NULL, &program));
    assert_ok(yoke_kernel_create(program, name, &kernel));
    return kernel;
}

yoke_buffer *buffer_of(size_t size) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(runtime, size, &buffer));
    return buffer;
}
