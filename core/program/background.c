#include "core/program/background.h"

#include "core/base/affinity.h"
#include "core/base/cancel.h"
#include "core/base/message.h"
#include "core/base/process.h"
#include "core/device/device.h"
#include "core/program/internal.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_THREADS = 6, CPUS_FOR_EACH_THREAD = 2, NICENESS = 10 };

/* A form that was asked for. It stays in its kernel's list, and so remembers a failure too. */
struct yk_wish {
    yk_wish *next;
    STAILQ_ENTRY(yk_wish) link;
    yoke_kernel *kernel; /* It holds a reference while it is pending. */
    yoke_device *device;
    _Atomic yk_readiness state;
    const yk_variant *variant;
    yk_form form;
};

struct yk_builders {
    LIST_ENTRY(yk_builders) link;
    pid_t process;
    atomic_bool stopped;
    pthread_mutex_t lock; /* Guards the rest, and additions to the kernels' wishes. */
    pthread_cond_t changed;
    STAILQ_HEAD(, yk_wish) waiting;
    size_t unfinished; /* Waiting, or being built. */
    size_t thread_count;
    pthread_t threads[MOST_THREADS];
};

/* Those that have threads, which must be gone before the process's exit tears compilers down. */
static LIST_HEAD(, yk_builders) started;
static pthread_mutex_t started_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t started_in;
static atomic_bool main_watched;

/* glibc's, behind C++'s thread_local. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
int __cxa_thread_atexit_impl(void (*function)(void *), void *data, void *library);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void stop(yk_builders *builders) {
    pthread_mutex_lock(&builders->lock);
    builders->stopped = true;
    const size_t count = builders->thread_count;
    builders->thread_count = 0;
    pthread_cond_broadcast(&builders->changed);
    pthread_mutex_unlock(&builders->lock);
    for (size_t i = 0; i < count; i++) {
        if (!pthread_equal(builders->threads[i], pthread_self()))
            pthread_join(builders->threads[i], NULL);
    }
}

static void stop_all(void) {
    if (started_in != getpid())
        return;
    pthread_mutex_lock(&started_lock);
    for (yk_builders *builders = LIST_FIRST(&started); builders;
         builders = LIST_NEXT(builders, link)) {
        if (builders->process == getpid())
            stop(builders);
    }
    pthread_mutex_unlock(&started_lock);
}

static void stop_at_end_of_main(void *unused) {
    (void)unused;
    stop_all();
}

/* A compiler may register its own handlers at any time, and the latest run first. Only the exiting
 * thread's destructors come before them all; so atexit serves just where those cannot be had. */
static void watch_exit(void) {
    if (gettid() == getpid() && !atomic_exchange(&main_watched, true))
        __cxa_thread_atexit_impl(stop_at_end_of_main, NULL, &started);
}

static void watch_other_exits(void) {
    atexit(stop_all);
}

/* A compiler sets its handlers when it is loaded and during its first builds. */
static void overtake_compilers(void) {
    static atomic_uint builds;
    const unsigned count = ++builds;
    if (!(count & (count - 1)))
        watch_other_exits();
}

static void build(yk_wish *wish) {
    yoke_kernel *kernel = wish->kernel;
    const bool wanted = !yk_is_cancelled() && kernel->references > kernel->pending_wishes;
    const bool built = wanted && !yk_kernel_form(kernel, wish->device, &wish->form, &wish->variant);
    if (wanted && !yk_is_cancelled())
        overtake_compilers();
    wish->state = built ? YK_FORM_READY : YK_FORM_NEVER;
    kernel->pending_wishes--;
    yoke_kernel_release(kernel);
}

static void *work(void *data) {
    yk_builders *builders = data;
    yk_cancel_with(&builders->stopped);
    /* On Linux this is of the thread, and of the yoke-cc that it starts. */
    setpriority(PRIO_PROCESS, 0, YK_MAX(getpriority(PRIO_PROCESS, 0), NICENESS));
    pthread_mutex_lock(&builders->lock);
    while (!builders->stopped) {
        yk_wish *wish = STAILQ_FIRST(&builders->waiting);
        if (!wish) {
            pthread_cond_wait(&builders->changed, &builders->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&builders->waiting, link);
        pthread_mutex_unlock(&builders->lock);
        build(wish);
        pthread_mutex_lock(&builders->lock);
        builders->unfinished--;
        pthread_cond_broadcast(&builders->changed);
    }
    pthread_mutex_unlock(&builders->lock);
    return NULL;
}

/* Returns whether there is a thread. */
static bool staff(yk_builders *builders) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_other_exits);
    watch_exit();
    yk_affinity cpus;
    yk_affinity_of_threads(&cpus);
    const size_t share = (size_t)CPU_COUNT_S(sizeof cpus, cpus.sets) / CPUS_FOR_EACH_THREAD;
    const size_t most = YK_MIN(YK_MAX(share, (size_t)1), (size_t)MOST_THREADS);
    if (builders->thread_count < YK_MIN(most, builders->unfinished + 1)) {
        yk_message saved;
        yk_message_save(&saved);
        builders->thread_count += !yk_thread_start(&builders->threads[builders->thread_count],
                                                   "yoke-forms", work, builders);
        yk_message_restore(&saved, YOKE_SUCCESS);
    }
    return builders->thread_count > 0;
}

yoke_status yk_builders_create(yk_builders **builders) {
    yk_builders *made = *builders = calloc(1, sizeof *made);
    if (!made)
        return yk_out_of_memory();
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);
    STAILQ_INIT(&made->waiting);
    started_in = made->process = getpid();
    watch_exit();
    pthread_mutex_lock(&started_lock);
    LIST_INSERT_HEAD(&started, made, link);
    pthread_mutex_unlock(&started_lock);
    return YOKE_SUCCESS;
}

void yk_builders_prepare(const yoke_device *device) {
    const yk_compiler *compiler = device->backend->compiler;
    watch_exit();
    if (main_watched || !compiler->rehearsal)
        return;
    yk_message saved;
    yk_message_save(&saved);
    const yk_source source = {.name = "rehearsal", .language = YOKE_LANGUAGE_OPENCL_C};
    yk_image image = {.bytes = strdup(compiler->rehearsal), .size = strlen(compiler->rehearsal)};
    if (image.bytes)
        compiler->finish(&(yk_build){&source, device->description, NULL}, &image);
    yk_image_clear(&image);
    yk_message_restore(&saved, YOKE_SUCCESS);
    watch_other_exits();
}

void yk_builders_destroy(yk_builders *builders) {
    if (!builders)
        return;
    pthread_mutex_lock(&started_lock);
    LIST_REMOVE(builders, link);
    pthread_mutex_unlock(&started_lock);
    stop(builders);
    for (yk_wish *wish; (wish = STAILQ_FIRST(&builders->waiting));) {
        STAILQ_REMOVE_HEAD(&builders->waiting, link);
        yoke_kernel_release(wish->kernel);
    }
    pthread_cond_destroy(&builders->changed);
    pthread_mutex_destroy(&builders->lock);
    free(builders);
}

void yk_wishes_free(yk_wish *wishes) {
    for (yk_wish *next; wishes; wishes = next) {
        next = wishes->next;
        free(wishes);
    }
}

/* Counts the device's other wishes on the way. */
static const yk_wish *find_wish(yoke_kernel *kernel, const yoke_device *device, const yk_form *form,
                                size_t *others) {
    *others = 0;
    for (const yk_wish *wish = kernel->wishes; wish; wish = wish->next) {
        if (wish->device != device)
            continue;
        if (memcmp(&wish->form, form, sizeof *form) == 0)
            return wish;
        ++*others;
    }
    return NULL;
}

static const yk_wish *add_wish(yk_builders *builders, yoke_kernel *kernel, yoke_device *device,
                               const yk_form *form) {
    size_t others = 0;
    const yk_wish *known = find_wish(kernel, device, form, &others);
    if (known || others >= YK_MOST_FORMS || builders->stopped || !staff(builders))
        return known;
    yk_wish *wish = malloc(sizeof *wish);
    if (!wish)
        return NULL;
    *wish = (yk_wish){.next = kernel->wishes,
                      .kernel = kernel,
                      .device = device,
                      .state = YK_FORM_PENDING,
                      .form = *form};
    yk_kernel_retain(kernel);
    kernel->pending_wishes++;
    kernel->wishes = wish;
    STAILQ_INSERT_TAIL(&builders->waiting, wish, link);
    builders->unfinished++;
    pthread_cond_broadcast(&builders->changed);
    return wish;
}

yk_readiness yk_kernel_try_form(yoke_kernel *kernel, yoke_device *device, const yk_form *form,
                                const yk_variant **variant) {
    size_t others = 0;
    const yk_wish *wish = find_wish(kernel, device, form, &others);
    if (!wish && others < YK_MOST_FORMS) {
        yk_builders *builders = kernel->owner->builders;
        pthread_mutex_lock(&builders->lock);
        wish = add_wish(builders, kernel, device, form);
        pthread_mutex_unlock(&builders->lock);
    }
    const yk_readiness state = wish ? wish->state : YK_FORM_NEVER;
    *variant = state == YK_FORM_READY ? wish->variant : NULL;
    return state;
}

void yk_programs_await_forms(yk_programs *programs) {
    yk_builders *builders = programs->builders;
    pthread_mutex_lock(&builders->lock);
    while (builders->unfinished && !builders->stopped)
        pthread_cond_wait(&builders->changed, &builders->lock);
    pthread_mutex_unlock(&builders->lock);
}
