/* Running a grid on this thread. The work-items of a group run one after another on one fibre, and
 * a further fibre starts only when one of them waits at a barrier. */
#include "core/base/float_mode.h"
#include "tests/backends/gpu/standin/engine.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { STACK_SIZE = 256 << 10 };

/* Boost.Context's two functions, which have C linkage but only a C++ header. */
typedef struct transfer {
    void *context;
    void *data;
} transfer;
transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_end, size_t size, void (*run)(transfer));

typedef enum item_state { FINISHED, READY, AT_WARP_BARRIER, AT_GROUP_BARRIER } item_state;

static const grid *launch;
static unsigned item_count, next_item, running_item;
static item_state states[STANDIN_MAX_GROUP];
static void *contexts[STANDIN_MAX_GROUP];
static void *scheduler;
static char *stacks;
static sigjmp_buf on_fault;
static _Thread_local bool in_kernel;
static struct sigaction usual_action;

static void become(unsigned item) {
    const standin_dimensions size = launch->group;
    running_item = item;
    launch->function->state->thread =
        (standin_dimensions){item % size.x, item / size.x % size.y, item / size.x / size.y};
}

static void barrier(int whole_group) {
    const unsigned item = running_item;
    states[item] = whole_group ? AT_GROUP_BARRIER : AT_WARP_BARRIER;
    scheduler = jump_fcontext(scheduler, NULL).context;
}

static int is_global(const void *address) {
    return memory_find(address) != NULL;
}

static void run_items(transfer from) {
    scheduler = from.context;
    while (next_item < item_count) {
        become(next_item++);
        launch->function->kernel->run(launch->parameters);
        states[running_item] = FINISHED;
    }
    jump_fcontext(scheduler, NULL);
}

static void resume(void *context) {
    void *suspended = jump_fcontext(context, NULL).context;
    contexts[running_item] = suspended;
}

/* Lets a run of work-items go on, if all that are unfinished wait in this way. */
static bool release(unsigned first, unsigned count, item_state awaited) {
    const unsigned end = first + count < item_count ? first + count : item_count;
    bool any = false;
    for (unsigned item = first; item < end; item++) {
        const bool later = awaited == AT_WARP_BARRIER && states[item] == AT_GROUP_BARRIER;
        if (states[item] != FINISHED && states[item] != awaited && !later)
            return false;
    }
    for (unsigned item = first; item < end; item++) {
        if (states[item] == awaited) {
            any = true;
            become(item);
            resume(contexts[item]);
        }
    }
    return any;
}

static void run_group(unsigned warp_size) {
    next_item = 0;
    for (size_t fibre = 1; next_item < item_count; fibre++)
        resume(make_fcontext(stacks + fibre * STACK_SIZE, STACK_SIZE, run_items));
    for (bool moved = true; moved;) {
        moved = release(0, item_count, AT_GROUP_BARRIER);
        for (unsigned first = 0; first < item_count; first += warp_size)
            moved |= release(first, warp_size, AT_WARP_BARRIER);
    }
}

static void on_signal(int number) {
    if (in_kernel)
        siglongjmp(on_fault, 1);
    /* Another thread's own crash: its instruction runs again, under the usual action. */
    sigaction(number, &usual_action, NULL);
}

static void run_groups(unsigned warp_size) {
    standin_state *state = launch->function->state;
    *state = (standin_state){.block_size = launch->group,
                             .grid_size = launch->groups,
                             .barrier = barrier,
                             .is_global = is_global};
    for (state->block.z = 0; state->block.z < launch->groups.z; state->block.z++) {
        for (state->block.y = 0; state->block.y < launch->groups.y; state->block.y++) {
            for (state->block.x = 0; state->block.x < launch->groups.x; state->block.x++)
                run_group(warp_size);
        }
    }
}

int grid_run(const grid *given, unsigned warp_size) {
    if (!stacks)
        stacks = mmap(NULL, (size_t)STANDIN_MAX_GROUP * STACK_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stacks == MAP_FAILED)
        abort();
    launch = given;
    item_count = launch->group.x * launch->group.y * launch->group.z;

    /* The calling thread may have the signal blocked, and a fault would then kill the process. */
    sigset_t faults;
    sigset_t mask;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &faults, &mask);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_signal}, &usual_action);
    const fenv_t mode = yk_enter_ieee_mode(); /* A GPU knows nothing of the calling thread's. */
    volatile int fault = ILLEGAL_ADDRESS;
    if (!sigsetjmp(on_fault, 0)) {
        in_kernel = true;
        run_groups(warp_size);
        fault = 0;
    }
    in_kernel = false;
    fesetenv(&mode);
    sigaction(SIGSEGV, &usual_action, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return fault;
}
