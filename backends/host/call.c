#include "backends/host/call.h"

#include "core/base/error.h"

#include <string.h>
#include <sys/mman.h>

/* Boost.Context's switch has C linkage and no C header. Kernels call it; this only passes it on. */
extern void make_fcontext(void);
extern void jump_fcontext(void);

enum { PAGE_BYTES = 4096, VALUE_ALIGNMENT = 16 };

static size_t round_up(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

static size_t pack_plain(const yk_launch *launch, yk_host_call *call) {
    yk_plain_call *plain = &call->plain;
    for (int d = 0; d < 3; d++) {
        plain->range.begin[d] = launch->first[d];
        plain->range.end[d] = launch->first[d] + launch->count[d];
        plain->range.global_size[d] = launch->global[d];
    }
    size_t used = (size_t)((char *)(plain->arguments + launch->value_count) - (char *)call);
    for (size_t i = 0; i < launch->value_count; i++) {
        const yk_value *value = &launch->values[i];
        if (value->kind == YK_VALUE_BYTES) {
            used = round_up(used, VALUE_ALIGNMENT);
            plain->arguments[i] = memcpy((char *)call + used, value->bytes, value->size);
            used += value->size;
        } else if (value->kind == YK_VALUE_MEMORY && value->memory.address) {
            plain->arguments[i] = value->memory.address + value->memory.offset;
        } else {
            plain->arguments[i] = NULL;
        }
    }
    return used;
}

size_t yk_host_call_pack(const yk_launch *launch, yk_host_call *call) {
    yk_host_function *function = (yk_host_function *)launch->function;
    const yk_signature *signature = function->signature;
    call->function = function;
    call->row = launch->count[0];
    if (!function->entry) {
        call->units = launch->count[0] * launch->count[1] * launch->count[2];
        return pack_plain(launch, call);
    }
    if (signature->nd_range)
        call->row = 1;
    call->units = yk_host_work(signature, launch);
    call->stack_bytes =
        yk_host_stack_size(signature) * launch->group[0] * launch->group[1] * launch->group[2];
    yk_host_pack(signature, launch, &call->block);
    return offsetof(yk_host_call, block.bytes) + call->block.size;
}

/* A run of indices is at most five boxes: the rest of a row and of a slice, whole slices, whole
 * rows, and the start of a row. */
static void run_plain(const yk_host_call *call, size_t begin, size_t end) {
    const yk_function_image *image = &call->function->plain;
    const yoke_chunk *range = &call->plain.range;
    if (end - begin == call->units) {
        image->function(range, call->plain.arguments, image->data);
        return;
    }
    const size_t rows = range->end[1] - range->begin[1];
    while (begin < end) {
        const size_t at[3] = {begin % call->row, begin / call->row % rows,
                              begin / call->row / rows};
        const size_t left = end - begin;
        size_t size[3] = {YK_MIN(call->row - at[0], left), 1, 1};
        if (size[0] == call->row)
            size[1] = YK_MIN(rows - at[1], left / call->row);
        if (size[0] == call->row && size[1] == rows)
            size[2] = left / call->row / rows;
        yoke_chunk chunk = *range;
        for (int d = 0; d < 3; d++) {
            chunk.begin[d] += at[d];
            chunk.end[d] = chunk.begin[d] + size[d];
        }
        image->function(&chunk, call->plain.arguments, image->data);
        begin += size[0] * size[1] * size[2];
    }
}

void yk_workspace_clear(yk_workspace *workspace) {
    if (workspace->size)
        munmap(workspace->memory, workspace->size);
    *workspace = (yk_workspace){0};
}

/* Most of each stack is never touched, so its pages are not reserved. */
static bool grow(yk_workspace *workspace, size_t size) {
    yk_workspace_clear(workspace);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    *workspace = (yk_workspace){memory, size};
    return true;
}

bool yk_host_call_run(const yk_host_call *call, size_t begin, size_t end, yk_workspace *workspace) {
    const yk_host_function *function = call->function;
    if (!function->entry) {
        run_plain(call, begin, end);
        return true;
    }
    const size_t size = call->stack_bytes + round_up(call->block.local_bytes, PAGE_BYTES);
    if (size > workspace->size && !grow(workspace, size))
        return false;
    const yk_host_worker worker = {.local =
                                       size ? (char *)workspace->memory + call->stack_bytes : NULL,
                                   .stacks = workspace->memory,
                                   .stack_size = yk_host_stack_size(function->signature),
                                   .make_fcontext = make_fcontext,
                                   .jump_fcontext = jump_fcontext};
    function->entry(call->block.bytes, &worker, begin, end);
    return true;
}
