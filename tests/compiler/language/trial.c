#include "tests/compiler/language/trial.h"

#include "core/base/error.h"
#include "core/base/file.h"

#include <limits.h>
#include <stdlib.h>

yoke_runtime *trial_runtime;
yoke_queue *trial_queues[TRIAL_MAX_DEVICES];
size_t trial_queue_count;

static yoke_target *targets[4];

static bool is_new_kind(const yoke_device_properties *device) {
    for (size_t i = 0; i < trial_queue_count; i++) {
        const yoke_device_properties *other = trial_properties(trial_queues[i]);
        if (other->backend == device->backend && other->vendor == device->vendor)
            return false;
    }
    return true;
}

static int add_queues(const char *selector) {
    yoke_device *devices[TRIAL_MAX_DEVICES];
    size_t count = 0;
    if (yoke_select(trial_runtime, selector, devices, TRIAL_MAX_DEVICES, &count)) {
        printf("# no device of %s\n", selector);
        return 0;
    }
    for (size_t i = 0; i < count && i < TRIAL_MAX_DEVICES && trial_queue_count < TRIAL_MAX_DEVICES;
         i++) {
        const yoke_device_properties *device = yoke_device_get_properties(devices[i]);
        if (!device->portable_kernels || !is_new_kind(device))
            continue;
        printf("# on %s, %s\n", yoke_device_id(devices[i]), device->name);
        if (yoke_queue_create(trial_runtime, yoke_device_id(devices[i]), NULL,
                              &trial_queues[trial_queue_count++]))
            return -1;
    }
    return 0;
}

int trial_start(void **state) {
    (void)state;
    static const char *const selectors[] = {"host", "cuda:*", "hip:*", "level_zero:*", "opencl:*"};
    const char *chosen = getenv("YOKE_DEVICES");
    int failed = yoke_open(NULL, &trial_runtime) != YOKE_SUCCESS;
    for (size_t i = 0; i < (chosen ? 1 : YK_COUNT(selectors)) && !failed; i++)
        failed = add_queues(chosen ? chosen : selectors[i]);
    if (failed || !trial_queue_count)
        printf("# %s\n", yoke_last_error());
    return failed || !trial_queue_count ? -1 : 0;
}

int trial_finish(void **state) {
    (void)state;
    for (size_t i = 0; targets[i]; i++)
        yoke_target_release(targets[i]);
    return yoke_close(trial_runtime) ? -1 : 0;
}

bool trial_bypasses_opencl(yoke_queue *queue) {
    const yoke_backend backend = trial_properties(queue)->backend;
    return backend != YOKE_BACKEND_OPENCL && backend != YOKE_BACKEND_LEVEL_ZERO;
}

const char *trial_path(const char *name) {
    static char path[PATH_MAX];
    const char *root = getenv("YOKE_SOURCE_DIR");
    snprintf(path, sizeof path, "%s/tests/compiler/language/%s", root ? root : ".", name);
    return path;
}

char *trial_read(const char *name) {
    char *text = NULL;
    size_t size = 0;
    assert_ok(yk_file_read(trial_path(name), 1 << 20, &text, &size));
    return text;
}

yoke_program *trial_program(const char *source, const yoke_program_options *options) {
    yoke_program_options deferred = options ? *options : (yoke_program_options){0};
    deferred.size = sizeof deferred;
    deferred.flags |= YOKE_PROGRAM_DEFERRED;
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(trial_runtime, source, &deferred, &program));
    return program;
}

static void add_target(const char *name, size_t *count) {
    yoke_target *target = NULL;
    size_t found = 0;
    yoke_program *program = trial_program("kernel void nothing(void) {}", NULL);
    yoke_status status = yoke_target_load(trial_runtime, name, &target, 1, &found);
    if (!status) {
        status = yoke_program_build(program, target, NULL);
        if (status == YOKE_ERROR_BUILD)
            fail_msg("%s: %s", name, yoke_last_error());
    }
    if (status) {
        printf("# not built for %s: %s\n", name, yoke_last_error());
        yoke_target_release(target);
    } else {
        targets[(*count)++] = target;
    }
    yoke_program_release(program);
}

bool trial_only_builds(void) {
    return getenv("YOKE_TEST_HIPRTC");
}

const yoke_target *const *trial_targets(void) {
    static bool tried;
    size_t count = 0;
    if (!tried && trial_only_builds()) {
        add_target("hip:gfx90a", &count);
        add_target("hip:gfx1030", &count);
    } else if (!tried && !getenv("YOKE_DEVICES")) {
        add_target("cuda:sm_90", &count);
    }
    tried = true;
    return (const yoke_target *const *)targets;
}

void trial_build_elsewhere(yoke_program *program) {
    if (trial_only_builds() && !*trial_targets())
        skip_because("hipRTC is not installed");
    for (const yoke_target *const *target = trial_targets(); *target; target++)
        assert_ok(yoke_program_build(program, *target, NULL));
}

yoke_buffer *trial_buffer(yoke_queue *queue, const void *contents, size_t size) {
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_buffer_create(trial_runtime, size, &buffer));
    if (contents)
        assert_ok(yoke_write(queue, buffer, 0, contents, size));
    else
        assert_ok(yoke_fill(queue, yoke_in_buffer(buffer, 0), "", 1, size, NULL));
    return buffer;
}

void *trial_run(yoke_queue *queue, yoke_program *program, const trial *what) {
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(program, what->kernel, &kernel));
    yoke_buffer *in = trial_buffer(queue, what->in, what->in_size);
    yoke_buffer *out = trial_buffer(queue, NULL, what->out_size);
    const yoke_argument arguments[] = {yoke_reads(in), yoke_updates(out),
                                       yoke_local(what->local_size)};
    assert_ok(yoke_launch(queue, kernel, what->range, arguments, what->local_size ? 3 : 2, NULL));
    void *result = malloc(what->out_size);
    assert_non_null(result);
    assert_ok(yoke_read(queue, out, 0, result, what->out_size));
    yoke_buffer_release(in);
    yoke_buffer_release(out);
    yoke_kernel_release(kernel);
    return result;
}
