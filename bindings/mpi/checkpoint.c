/* A job's buffers in one file, through MPI-IO. The file does not depend on the number of ranks.
 *
 * It is 64-bit words in the machine's order: the magic word, the format, the number of buffers and
 * their sizes. Each buffer's bytes follow, at the next multiple of 4096. */
#include "job.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = 1, HEAD_WORDS = 3, ALIGNMENT = 4096, CHUNK = 16 << 20 };
static const char magic[sizeof(uint64_t)] = {'Y', 'o', 'k', 'e', 'C', 'k', 'p', 't'};

typedef struct checkpoint {
    yoke_mpi *mpi;
    const char *path;
    yoke_buffer *const *buffers;
    size_t count;
    uint64_t *words; /* The file's head, with the sizes. */
    MPI_File file;
} checkpoint;

static yoke_status agree(const checkpoint *all, yoke_status status) {
    return yoke_mpi_agree(all->mpi->runtime, all->mpi->control, status);
}

static yoke_status check_file(const checkpoint *all, int code, const char *deed) {
    if (!yk_mpi_check(code, "MPI-IO"))
        return YOKE_SUCCESS;
    return yoke_fail(YOKE_ERROR_FILE, "cannot %s %s: %s", deed, all->path, yoke_last_error());
}

static yoke_status transfer(const checkpoint *all, bool writes, uint64_t place, void *bytes,
                            size_t size) {
    for (size_t done = 0; done < size; done += CHUNK) {
        const int count = (int)YK_MIN(size - done, (size_t)CHUNK);
        const MPI_Offset offset = (MPI_Offset)place + (MPI_Offset)done;
        char *part = (char *)bytes + done;
        MPI_Status status;
        int moved = 0;
        YK_TRY(check_file(all,
                          writes
                              ? MPI_File_write_at(all->file, offset, part, count, MPI_BYTE, &status)
                              : MPI_File_read_at(all->file, offset, part, count, MPI_BYTE, &status),
                          writes ? "write" : "read"));
        MPI_Get_count(&status, MPI_BYTE, &moved);
        if (moved != count)
            return yoke_fail(YOKE_ERROR_FILE, "cannot %s all of %s", writes ? "write" : "read",
                             all->path);
    }
    return YOKE_SUCCESS;
}

static uint64_t head_size(const checkpoint *all) {
    return (HEAD_WORDS + all->count) * sizeof *all->words;
}

static uint64_t aligned(uint64_t place) {
    return (place + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static yoke_status check_arguments(checkpoint *all) {
    if (!all->path || (all->count && !all->buffers))
        return yk_null_argument(all->path ? "buffers" : "path");
    all->words = calloc(all->count + HEAD_WORDS, sizeof *all->words);
    if (!all->words)
        return yk_out_of_memory();
    memcpy(all->words, magic, sizeof magic);
    all->words[1] = FORMAT;
    all->words[2] = all->count;
    for (size_t i = 0; i < all->count; i++) {
        if (!all->buffers[i])
            return yoke_fail(YOKE_ERROR_ARGUMENT, "buffers[%zu] is NULL", i);
        all->words[HEAD_WORDS + i] = yoke_buffer_size(all->buffers[i]);
    }
    return YOKE_SUCCESS;
}

/* After the wait no vote is open, so the context's communicator is free. */
static yoke_status begin(yoke_queue *queue, checkpoint *all) {
    YK_TRY(yk_mpi_find_job(queue, &all->mpi));
    YK_TRY(yoke_queue_wait(queue));
    YK_TRY(agree(all, check_arguments(all)));
    int64_t shape = (int64_t)all->count;
    for (size_t i = 0; i < all->count; i++)
        shape = (shape * 31 + (int64_t)all->words[HEAD_WORDS + i]) % ((int64_t)1 << 56);
    int64_t shapes[2] = {shape, -shape};
    YK_TRY(yk_mpi_check(
        MPI_Allreduce(MPI_IN_PLACE, shapes, 2, MPI_INT64_T, MPI_MAX, all->mpi->control),
        "MPI_Allreduce"));
    return shapes[0] == -shapes[1]
               ? YOKE_SUCCESS
               : yoke_fail(YOKE_ERROR_ARGUMENT, "the ranks give different buffers to a checkpoint");
}

static yoke_status open_file(checkpoint *all, const char *path, int mode) {
    const int code = MPI_File_open(all->mpi->control, path, mode, MPI_INFO_NULL, &all->file);
    if (code == MPI_SUCCESS)
        MPI_File_set_errhandler(all->file, MPI_ERRORS_RETURN);
    else
        all->file = MPI_FILE_NULL;
    return agree(all, check_file(all, code, "open"));
}

static yoke_status write_kept(const checkpoint *all, yoke_queue *own, yoke_buffer *buffer,
                              uint64_t place, char *chunk) {
    for (size_t offset = 0, size = 0;;) {
        YK_TRY(yoke_buffer_share(all->mpi->queue, buffer, offset + size, &offset, &size));
        if (!size)
            return YOKE_SUCCESS;
        for (size_t done = offset; done < offset + size; done += CHUNK) {
            const size_t count = YK_MIN(offset + size - done, (size_t)CHUNK);
            YK_TRY(yoke_read(own, buffer, done, chunk, count));
            YK_TRY(transfer(all, true, place + done, chunk, count));
        }
    }
}

/* Each rank reads the bytes that it keeps through a queue of its own, so none travel. */
static yoke_status write_contents(const checkpoint *all) {
    yoke_device *device = yoke_queue_device(all->mpi->queue, 0);
    const yoke_queue_options options = {sizeof options, &device, 1, NULL};
    yoke_queue *own = NULL;
    char *chunk = malloc(CHUNK);
    yoke_status status =
        chunk ? yoke_queue_create(all->mpi->runtime, NULL, &options, &own) : yk_out_of_memory();
    if (!status && all->mpi->rank == 0)
        status = transfer(all, true, 0, all->words, head_size(all));
    uint64_t place = head_size(all);
    for (size_t i = 0; i < all->count && !status; place += all->words[HEAD_WORDS + i++]) {
        place = all->words[HEAD_WORDS + i] ? aligned(place) : place;
        status = write_kept(all, own, all->buffers[i], place, chunk);
    }
    yoke_queue_release(own);
    free(chunk);
    return status;
}

static yoke_status write_file(checkpoint *all, const char *draft) {
    YK_TRY(open_file(all, draft, MPI_MODE_WRONLY | MPI_MODE_CREATE));
    yoke_status status = agree(all, check_file(all, MPI_File_set_size(all->file, 0), "empty"));
    if (!status)
        status = agree(all, write_contents(all));
    if (!status)
        status = agree(all, check_file(all, MPI_File_sync(all->file), "write"));
    const int closed = MPI_File_close(&all->file);
    return status ? status : agree(all, check_file(all, closed, "write"));
}

yoke_status yoke_mpi_checkpoint_write(yoke_queue *queue, const char *path,
                                      yoke_buffer *const *buffers, size_t count) {
    checkpoint all = {.path = path, .buffers = buffers, .count = count};
    char *draft = NULL;
    yoke_status status = begin(queue, &all);
    if (!status && asprintf(&draft, "%s.partial", path) < 0)
        draft = NULL;
    if (!status)
        status = agree(&all, draft ? YOKE_SUCCESS : yk_out_of_memory());
    if (!status && draft) {
        status = write_file(&all, draft);
        const bool renames = !status && all.mpi->rank == 0;
        if (!status)
            status = agree(&all, renames && rename(draft, path)
                                     ? yoke_fail(YOKE_ERROR_FILE, "cannot rename %s to %s: %s",
                                                 draft, path, strerror(errno))
                                     : YOKE_SUCCESS);
        if (status && all.mpi->rank == 0)
            (void)remove(draft);
    }
    free(draft);
    free(all.words);
    return status;
}

static yoke_status read_head(const checkpoint *all, uint64_t file_size) {
    uint64_t *words = all->words;
    if (file_size >= HEAD_WORDS * sizeof *words)
        YK_TRY(transfer(all, false, 0, words, HEAD_WORDS * sizeof *words));
    if (file_size < HEAD_WORDS * sizeof *words || memcmp(words, magic, sizeof magic) != 0)
        return yoke_fail(YOKE_ERROR_FORMAT, "%s is not a checkpoint", all->path);
    if (words[1] != FORMAT)
        return yoke_fail(YOKE_ERROR_FORMAT,
                         "%s has format %" PRIu64 ", and this Yoke reads format %d", all->path,
                         words[1], FORMAT);
    if (words[2] != all->count)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "%s has %" PRIu64 " buffers, not %zu", all->path,
                         words[2], all->count);
    if (file_size < head_size(all))
        return yoke_fail(YOKE_ERROR_FORMAT, "%s is cut short", all->path);
    return transfer(all, false, 0, words, head_size(all));
}

/* Before any buffer changes. */
static yoke_status check_contents(const checkpoint *all) {
    MPI_Offset file_size = 0;
    YK_TRY(check_file(all, MPI_File_get_size(all->file, &file_size), "read"));
    YK_TRY(read_head(all, (uint64_t)file_size));
    uint64_t place = head_size(all);
    for (size_t i = 0; i < all->count; i++) {
        const uint64_t stored = all->words[HEAD_WORDS + i];
        const size_t size = yoke_buffer_size(all->buffers[i]);
        place = stored ? aligned(place) : place;
        if (stored > (uint64_t)file_size || (place += stored) > (uint64_t)file_size)
            return yoke_fail(YOKE_ERROR_FORMAT, "%s is cut short", all->path);
        if (size && size != stored)
            return yoke_fail(YOKE_ERROR_ARGUMENT, "buffer %zu has %zu bytes, and %" PRIu64 " in %s",
                             i, size, stored, all->path);
    }
    return YOKE_SUCCESS;
}

static yoke_status read_buffer(const checkpoint *all, yoke_buffer *buffer, uint64_t place,
                               size_t stored) {
    size_t first = 0;
    size_t size = 0;
    yoke_queue_share(all->mpi->queue, stored, &first, &size);
    char *bytes = malloc(size + 1);
    yoke_status status =
        bytes ? transfer(all, false, place + first, bytes, size) : yk_out_of_memory();
    if (!status && yoke_buffer_size(buffer) != stored)
        status = yoke_buffer_resize(buffer, stored);
    status = agree(all, status);
    if (!status)
        status = yoke_write_share(all->mpi->queue, buffer, first, bytes, size);
    free(bytes);
    return status;
}

yoke_status yoke_mpi_checkpoint_read(yoke_queue *queue, const char *path,
                                     yoke_buffer *const *buffers, size_t count) {
    checkpoint all = {.path = path, .buffers = buffers, .count = count, .file = MPI_FILE_NULL};
    yoke_status status = begin(queue, &all);
    if (!status)
        status = open_file(&all, path, MPI_MODE_RDONLY);
    if (!status)
        status = agree(&all, check_contents(&all));
    uint64_t place = head_size(&all);
    for (size_t i = 0; i < count && !status; place += all.words[HEAD_WORDS + i++]) {
        place = all.words[HEAD_WORDS + i] ? aligned(place) : place;
        status = read_buffer(&all, buffers[i], place, all.words[HEAD_WORDS + i]);
    }
    if (all.file != MPI_FILE_NULL)
        MPI_File_close(&all.file);
    free(all.words);
    return status;
}
