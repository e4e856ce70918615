/* Running some units of a call on the present thread. */
#include "backends/host/call.h"
#include "core/base/error.h"

#include <stdio.h>
#include <sys/mman.h>

/* The register that holds the rounding mode, flushing to zero, and which exceptions trap. The
 * functions of fenv.h take several times as long as a small launch. */
#if defined(__x86_64__)
enum { IEEE_MODE = 0x1F80 };

static uint64_t swap_float_mode(uint64_t mode) {
    const uint32_t before = __builtin_ia32_stmxcsr();
    if (before != mode)
        __builtin_ia32_ldmxcsr((uint32_t)mode);
    return before;
}
#elif defined(__aarch64__)
enum { IEEE_MODE = 0 };

static uint64_t swap_float_mode(uint64_t mode) {
    uint64_t before = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(before));
    if (before != mode)
        __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
    return before;
}
#else
enum { IEEE_MODE = 0 }; /* No kernel is built for other CPUs. */

static uint64_t swap_float_mode(uint64_t mode) {
    return mode;
}
#endif

typedef struct runner {
    const yk_host_call *call;
    const yk_host_code *code;
    yk_host_box box;
    char *memory;
} runner;

static void enter(const runner *run, const yk_host_version *version) {
    version->entry(run->call->bytes, &run->box, run->memory, run->memory + run->box.local_bytes);
}

static uint64_t items_before_seam(uint64_t id) {
    const uint64_t period = UINT64_C(1) << YK_HOST_SEAM_BITS;
    return period - id % period;
}

/* Gives each version, from the widest on, as much of the rows as it can take. */
static void run_rows(runner *run, uint64_t begin, uint64_t end) {
    while (begin < end) {
        uint64_t left = YK_MIN(end - begin, items_before_seam(begin));
        if (run->code->has_barriers)
            left = YK_MIN(left, (uint64_t)YK_HOST_MAX_GROUP_SIZE);
        const yk_host_version *version = run->code->versions;
        while (version->width > left)
            version++;
        run->box.origin[0] = begin;
        run->box.span[0] = left & ~(version->width - 1);
        enter(run, version);
        begin += run->box.span[0];
    }
}

/* The ends of rows are run soon after the rest, while their neighbours are in the cache. */
static void run_chunk(runner *run, const yoke_chunk *chunk) {
    const uint64_t row = chunk->end[0] - chunk->begin[0];
    const uint64_t batch = row < YK_HOST_MAX_GROUP_SIZE ? YK_HOST_MAX_GROUP_SIZE / row : 1;
    run->box.span[2] = 1;
    for (uint64_t z = chunk->begin[2]; z < chunk->end[2]; z++) {
        run->box.origin[2] = z;
        for (uint64_t y = chunk->begin[1]; y < chunk->end[1]; y += run->box.span[1]) {
            run->box.origin[1] = y;
            run->box.span[1] = YK_MIN(batch, chunk->end[1] - y);
            run_rows(run, chunk->begin[0], chunk->end[0]);
        }
    }
}

/* A run of indices is at most five chunks: the rest of a row and of a slice, whole slices, whole
 * rows, and the start of a row. This gives the first, and moves `*begin` past it. */
static yoke_chunk next_chunk(const yk_host_call *call, size_t *begin, size_t end) {
    const yk_host_box *all = &call->box;
    const size_t left = end - *begin;
    size_t at[3] = {0};
    size_t size[3] = {all->span[0], all->span[1], all->span[2]};
    if (left < call->units) {
        at[0] = *begin % all->span[0];
        at[1] = *begin / all->span[0] % all->span[1];
        at[2] = *begin / all->span[0] / all->span[1];
        size[0] = YK_MIN(all->span[0] - at[0], left);
        size[1] = size[0] == all->span[0] ? YK_MIN(all->span[1] - at[1], left / size[0]) : 1;
        size[2] = size[0] == all->span[0] && size[1] == all->span[1] ? left / size[0] / size[1] : 1;
    }
    yoke_chunk chunk;
    for (int d = 0; d < 3; d++) {
        chunk.begin[d] = all->origin[d] + at[d];
        chunk.end[d] = chunk.begin[d] + size[d];
        chunk.global_size[d] = all->global_size[d];
    }
    *begin += size[0] * size[1] * size[2];
    return chunk;
}

static uint64_t group_items(const yk_host_box *box) {
    return box->group_size[0] * box->group_size[1] * box->group_size[2];
}

static void run_group(runner *run) {
    yk_host_box *box = &run->box;
    for (int d = 0; d < 3; d++) {
        box->origin[d] = box->global_offset[d] + box->group_id[d] * box->group_size[d];
        box->span[d] = box->group_size[d];
    }
    const yk_host_version *last = run->code->versions + run->code->version_count - 1;
    const yk_host_version *version = run->code->versions;
    while (version < last && ((box->span[0] & (version->width - 1)) ||
                              box->span[0] > items_before_seam(box->origin[0])))
        version++;
    if (version == last && last->width > 1) {
        box->span[0] = (group_items(box) + last->width - 1) & ~(last->width - 1);
        box->span[1] = box->span[2] = 1;
    }
    enter(run, version);
}

/* The launch may be a part, whose groups keep the ids that they have in the whole range. */
static void run_groups(runner *run, size_t begin, size_t end) {
    const yk_host_box *part = &run->call->box;
    uint64_t *id = run->box.group_id;
    uint64_t first[3];
    uint64_t last[3];
    for (size_t d = 0, rest = begin; d < 3; d++) {
        const uint64_t count = part->span[d] / part->group_size[d];
        first[d] = (part->origin[d] - part->global_offset[d]) / part->group_size[d];
        last[d] = first[d] + count;
        id[d] = first[d] + rest % count;
        rest /= count;
    }
    for (; begin < end; begin++) {
        run_group(run);
        for (int d = 0; d < 3 && ++id[d] == last[d]; d++)
            id[d] = first[d];
    }
}

void yk_workspace_clear(yk_workspace *workspace) {
    if (workspace->size)
        munmap(workspace->memory, workspace->size);
    *workspace = (yk_workspace){0};
}

/* Most of a large private array is often never touched, so the pages are not reserved. */
static bool grow(yk_workspace *workspace, size_t size) {
    yk_workspace_clear(workspace);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    *workspace = (yk_workspace){memory, size};
    return true;
}

static uint64_t memory_bytes(const yk_host_function *function, const yk_host_box *box) {
    const yk_host_code *code = function->code;
    const uint64_t most = function->signature->nd_range ? group_items(box) : YK_HOST_MAX_GROUP_SIZE;
    const uint64_t items = code->has_barriers ? most : 1;
    uint64_t frames = 0;
    for (size_t i = 0; i < code->version_count; i++) {
        const yk_host_version *version = &code->versions[i];
        const uint64_t gangs = ((items - 1) >> __builtin_ctzll(version->width)) + 1;
        frames = YK_MAX(frames, gangs * version->frame_bytes);
    }
    return box->local_bytes + YK_HOST_SPARE_BYTES + frames;
}

static bool run_kernel(const yk_host_call *call, size_t begin, size_t end,
                       yk_workspace *workspace) {
    /* Kernels that read a little outside an array, and drop the value, must not crash. */
    enum { MARGIN_BYTES = 65536 };
    runner run = {call, call->function->code, call->box, NULL};
    run.box.memory_bytes = memory_bytes(call->function, &run.box);
    const size_t size = run.box.memory_bytes + (size_t)2 * MARGIN_BYTES;
    if (size > workspace->size && !grow(workspace, size))
        return false;
    run.memory = (char *)workspace->memory + MARGIN_BYTES;
    const uint64_t mode = swap_float_mode(IEEE_MODE);
    if (call->function->signature->nd_range) {
        run_groups(&run, begin, end);
    } else {
        while (begin < end) {
            const yoke_chunk chunk = next_chunk(call, &begin, end);
            run_chunk(&run, &chunk);
        }
    }
    swap_float_mode(mode);
    if (run.code->prints)
        fflush(stdout);
    return true;
}

bool yk_host_call_run(const yk_host_call *call, size_t begin, size_t end, yk_workspace *workspace) {
    if (call->function->code)
        return run_kernel(call, begin, end, workspace);
    const yk_function_image *image = &call->function->plain;
    while (begin < end) {
        const yoke_chunk chunk = next_chunk(call, &begin, end);
        image->function(&chunk, call->pointers, image->data);
    }
    return true;
}
