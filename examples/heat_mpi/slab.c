#include "slab.h"

#include "problem.h"

#include <stdlib.h>

static size_t plane_size(const slab *part) {
    return part->edge * part->edge * sizeof(float);
}

yoke_status slab_create(yoke_queue *queue, yoke_kernel *diffuse, size_t edge, int rank, int ranks,
                        slab *part) {
    const size_t inner = edge - 2;
    const size_t first = 1 + inner * (size_t)rank / (size_t)ranks;
    const size_t end = 1 + inner * (size_t)(rank + 1) / (size_t)ranks;
    *part = (slab){.edge = edge,
                   .first = first,
                   .count = end - first,
                   .below = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                   .above = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
                   .queue = queue,
                   .diffuse = diffuse};
    if (inner < (size_t)ranks)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%d ranks need an edge of at least %d", ranks,
                         ranks + 2);
    const size_t size = (part->count + 2) * plane_size(part);
    float *planes = malloc(size);
    if (!planes)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "no memory for %zu planes", part->count);
    heat_initialise(edge, first - 1, part->count + 2, planes);
    /* A new buffer reads as zero, which gives `next` its cold walls. */
    yoke_status status = yoke_buffer_create(yoke_queue_runtime(queue), size, &part->now);
    if (!status)
        status = yoke_buffer_create(yoke_queue_runtime(queue), size, &part->next);
    if (!status)
        status = yoke_write(queue, part->now, 0, planes, size);
    free(planes);
    return status;
}

/* Yoke sees which planes a launch touches, so the exchange runs beside those that do not touch its
 * bytes. */
static yoke_status compute(const slab *part, size_t first, size_t count) {
    const size_t inner = part->edge - 2;
    return YOKE_LAUNCH(part->queue, part->diffuse,
                       yoke_with_offset(yoke_range3(inner, inner, count), 1, 1, first),
                       yoke_uint((uint32_t)part->edge), yoke_float(HEAT_RATE), yoke_uses(part->now),
                       yoke_uses(part->next));
}

static yoke_status exchange(const slab *part, yoke_mpi *mpi) {
    enum { DOWN, UP };
    const size_t plane = plane_size(part);
    const yoke_mpi_message sends[] = {{part->next, plane, plane, part->below, DOWN},
                                      {part->next, part->count * plane, plane, part->above, UP}};
    const yoke_mpi_message receives[] = {
        {part->next, 0, plane, part->below, UP},
        {part->next, (part->count + 1) * plane, plane, part->above, DOWN}};
    return yoke_mpi_exchange(mpi, sends, 2, receives, 2, NULL);
}

yoke_status slab_step(slab *part, yoke_mpi *mpi) {
    yoke_status status = compute(part, 1, mpi ? 1 : part->count);
    if (mpi) {
        /* The two outer planes go first, and travel while the rest is computed. */
        if (!status && part->count > 1)
            status = compute(part, part->count, 1);
        const yoke_status exchanged = exchange(part, mpi);
        status = exchanged ? exchanged : status;
        if (!status && part->count > 2)
            status = compute(part, 2, part->count - 2);
    }
    yoke_buffer *const done = part->next;
    part->next = part->now;
    part->now = done;
    return status;
}

yoke_status slab_read(const slab *part, float **planes) {
    const size_t size = part->count * plane_size(part);
    *planes = malloc(size);
    if (!*planes)
        return yoke_fail(YOKE_ERROR_OUT_OF_MEMORY, "no memory for %zu planes", part->count);
    return yoke_read(part->queue, part->now, plane_size(part), *planes, size);
}
