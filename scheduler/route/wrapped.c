#include "scheduler/route/wrapped.h"

#include "scheduler/execute/callback.h"
#include "scheduler/operation/validate.h"
#include "scheduler/route/gather.h"
#include "scheduler/route/hold.h"
#include "scheduler/route/submit.h"

/* It counts as an update, since the application may change the memory as soon as it has it back. */
static yk_ref write_back(yoke_buffer *buffer) {
    yk_scheduler *scheduler = buffer->scheduler;
    const yoke_argument argument = yoke_updates(buffer);
    const yk_request request = {&argument, 1, .kind = YK_OPERATION_WRITE_BACK};
    yk_operation *operation = NULL;
    yk_node *node = NULL;
    yoke_status status =
        yk_validate(&(yk_worker_list){.scheduler = scheduler}, &request, &operation);
    if (!status) {
        const yk_submission how = {&(yoke_command_options){0}, .node = &node};
        status = yk_submit(NULL, operation, &how);
        yk_operation_release(operation);
    }
    if (status) {
        yk_failure *failure = yk_failure_create(status);
        yk_report_at_close(scheduler, failure);
        yk_failure_release(failure);
        return (yk_ref){0};
    }
    const yk_ref submitted = yk_ref_to(&node->command);
    yk_command_release(&node->command);
    return submitted;
}

typedef struct returning {
    const yoke_buffer *root;
    yk_ref write_back;
    bool last; /* No other handle can give the buffer new commands. */
} returning;

static bool is_back(const void *data) {
    const returning *memory = data;
    return (!yk_live(memory->write_back) && (!memory->last || !memory->root->references)) ||
           yk_caller_holds(memory->root);
}

static void await(const returning *memory) {
    if (memory->last)
        yk_gather_forget(memory->root);
    if (!yk_in_callback())
        yk_wait(memory->root->scheduler, is_back, memory, YOKE_FOREVER);
}

void yk_wrapped_give_back(yoke_buffer *buffer) {
    const yk_ref submitted = write_back(buffer);
    await(
        &(returning){buffer->root, submitted, buffer->handles == 1 && buffer->root->handles == 1});
    buffer->root->wrappers--;
    buffer->given_back = true;
}

void yk_wrapped_await_idle(const yoke_buffer *root) {
    await(&(returning){root, .last = true});
}

void yk_wrapped_bring_all_home(yk_scheduler *scheduler) {
    yoke_buffer *buffer = NULL;
    LIST_FOREACH (buffer, &scheduler->buffers, link) {
        if (buffer->root->home && buffer->handles && !buffer->given_back)
            write_back(buffer);
    }
}
