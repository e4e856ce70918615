/* The host's threads. Each serves its own sources of work, and all share out one job at a time. */
#ifndef YK_HOST_THREAD_POOL_H
#define YK_HOST_THREAD_POOL_H

#include <yoke/types.h>

enum { YK_CACHE_LINE = 64, YK_HOST_MAX_THREADS = 4096 };

typedef struct yk_thread_pool yk_thread_pool;

/* Work that one thread looks after. It stays in the pool until that is destroyed. */
typedef struct yk_thread_pool_source {
    bool (*ready)(struct yk_thread_pool_source *source); /* Whether `serve` would do anything. */
    void (*serve)(struct yk_thread_pool_source *source);
    unsigned thread;
    struct yk_thread_pool_source *next;
} yk_thread_pool_source;

/* Runs one of a job's pieces, on the pool's thread number `thread`. */
typedef void (*yk_piece_function)(void *job, size_t piece, unsigned thread);

/* YOKE_HOST_THREADS, else the number of CPUs in the process's mask. */
yoke_status yk_thread_pool_default_size(unsigned *size);

/* Starts no thread yet. */
yoke_status yk_thread_pool_create(unsigned size, yk_thread_pool **pool);
void yk_thread_pool_destroy(yk_thread_pool *pool);
unsigned yk_thread_pool_size(const yk_thread_pool *pool);

/* Makes sure that the thread runs, or that all do. */
yoke_status yk_thread_pool_start(yk_thread_pool *pool, unsigned thread);
yoke_status yk_thread_pool_start_all(yk_thread_pool *pool);

void yk_thread_pool_add(yk_thread_pool *pool, yk_thread_pool_source *source);

/* Call these after a sequentially consistent store that made a source ready. */
void yk_thread_pool_wake(yk_thread_pool *pool, unsigned thread);
void yk_thread_pool_wake_all(yk_thread_pool *pool);

/* Runs the pieces on all threads, and returns when they have finished; `thread` is the caller, one
 * of the pool's. Each thread has the same consecutive pieces every time, and takes those of
 * another only when it has finished its own. */
void yk_thread_pool_share(yk_thread_pool *pool, unsigned thread, yk_piece_function run, void *job,
                          uint32_t pieces);

/* One short step of a busy wait that began with `*deadline` 0. False when it is time to sleep. A
 * `guest` is not one of the pool's threads, and gives up at once if these need every CPU. */
bool yk_thread_pool_spin(yk_thread_pool *pool, bool guest, uint64_t *deadline);

#endif
