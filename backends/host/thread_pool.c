#include "backends/host/thread_pool.h"

#include "backends/host/cpus.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/process.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* About what it costs to put a thread to sleep and wake it again. */
enum { SPIN_NS = 50000 };

/* Looking for work any more often would keep taking a cache line from the thread that submits. */
enum { LOOK_NS = 600 };

typedef struct worker {
    /* Its pieces of the job that nobody has begun: [first, end), as first << 32 | end. */
    alignas(YK_CACHE_LINE) _Atomic uint64_t share;
    alignas(YK_CACHE_LINE) _Atomic bool asleep;
    _Atomic bool started;
    yk_thread_pool_source *_Atomic sources;
    yk_thread_pool *pool;
    pthread_t thread;
} worker;

struct yk_thread_pool {
    unsigned size;
    worker *workers;
    pthread_mutex_t start_lock;
    _Atomic bool all_started;
    _Atomic bool spins; /* With one CPU, a thread that spins only delays what it waits for. */
    _Atomic bool stopping;

    /* A thread that has claimed a piece may read the job, since the job cannot end before it. */
    alignas(YK_CACHE_LINE) _Atomic uint32_t job_number;
    yk_piece_function run;
    void *job;
    unsigned job_owner;
    pthread_mutex_t job_lock;

    alignas(YK_CACHE_LINE) _Atomic uint32_t unfinished;
    alignas(YK_CACHE_LINE) _Atomic uint32_t wake_count; /* The futex on which all threads sleep. */
};

yoke_status yk_thread_pool_default_size(unsigned *size) {
    uint64_t threads = YK_MIN(yk_cpus_count(), (unsigned)YK_HOST_MAX_THREADS);
    YK_TRY(yk_env_size(YK_ENV_HOST_THREADS, &threads));
    if (threads < 1 || threads > YK_HOST_MAX_THREADS)
        return yoke_fail(YOKE_ERROR_ARGUMENT, "YOKE_HOST_THREADS is %s, but must be from 1 to %d",
                         yk_env(YK_ENV_HOST_THREADS), YK_HOST_MAX_THREADS);
    *size = (unsigned)threads;
    return YOKE_SUCCESS;
}

yoke_status yk_thread_pool_create(unsigned size, yk_thread_pool **pool) {
    yk_thread_pool *made = aligned_alloc(YK_CACHE_LINE, sizeof *made);
    worker *workers = aligned_alloc(YK_CACHE_LINE, size * sizeof *workers);
    if (!made || !workers) {
        free(made);
        free(workers);
        return yk_out_of_memory();
    }
    *made = (yk_thread_pool){.size = size,
                             .workers = workers,
                             .start_lock = PTHREAD_MUTEX_INITIALIZER,
                             .job_lock = PTHREAD_MUTEX_INITIALIZER};
    for (unsigned i = 0; i < size; i++)
        workers[i] = (worker){.pool = made};
    *pool = made;
    return YOKE_SUCCESS;
}

void yk_thread_pool_destroy(yk_thread_pool *pool) {
    if (!pool)
        return;
    pool->stopping = true;
    yk_thread_pool_wake_all(pool);
    for (unsigned i = 0; i < pool->size; i++)
        if (pool->workers[i].started)
            pthread_join(pool->workers[i].thread, NULL);
    free(pool->workers);
    free(pool);
}

unsigned yk_thread_pool_size(const yk_thread_pool *pool) {
    return pool->size;
}

void yk_thread_pool_add(yk_thread_pool *pool, yk_thread_pool_source *source) {
    yk_thread_pool_source *_Atomic *first = &pool->workers[source->thread].sources;
    source->next = *first;
    while (!atomic_compare_exchange_weak(first, &source->next, source))
        continue;
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

bool yk_thread_pool_spin(yk_thread_pool *pool, bool guest, uint64_t *deadline) {
    if (!pool->spins || (guest && pool->unfinished))
        return false;
    const uint64_t now = yk_now_ns();
    if (!*deadline)
        *deadline = now + SPIN_NS;
    if (now > *deadline)
        return false;
    do
        relax();
    while (yk_now_ns() < now + LOOK_NS);
    return true;
}

static uint32_t futex_bit(unsigned thread) {
    return 1U << (thread % 32);
}

static void wake_bits(yk_thread_pool *pool, uint32_t bits) {
    pool->wake_count++;
    syscall(SYS_futex, &pool->wake_count, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, bits);
}

static bool claim_sleeper(worker *sleeper) {
    return sleeper->asleep && atomic_exchange(&sleeper->asleep, false);
}

void yk_thread_pool_wake(yk_thread_pool *pool, unsigned thread) {
    if (claim_sleeper(&pool->workers[thread]))
        wake_bits(pool, futex_bit(thread));
}

void yk_thread_pool_wake_all(yk_thread_pool *pool) {
    uint32_t bits = 0;
    for (unsigned i = 0; i < pool->size; i++)
        if (claim_sleeper(&pool->workers[i]))
            bits |= futex_bit(i);
    if (bits)
        wake_bits(pool, bits);
}

/* Spins, then sleeps, until `awaited` holds. Whoever makes it hold wakes the thread. */
static void idle_until(yk_thread_pool *pool, unsigned thread, bool (*awaited)(worker *, uint32_t),
                       uint32_t job_number) {
    worker *self = &pool->workers[thread];
    uint64_t deadline = 0;
    while (yk_thread_pool_spin(pool, false, &deadline))
        if (awaited(self, job_number))
            return;
    for (;;) {
        const uint32_t wake_count = pool->wake_count;
        self->asleep = true;
        if (awaited(self, job_number))
            break;
        syscall(SYS_futex, &pool->wake_count, FUTEX_WAIT_BITSET_PRIVATE, wake_count, NULL, NULL,
                futex_bit(thread));
    }
    self->asleep = false;
}

static bool claim_piece(worker *from, uint32_t *piece) {
    uint64_t share = from->share;
    while ((share >> 32) < (share & UINT32_MAX)) {
        if (atomic_compare_exchange_weak(&from->share, &share, share + ((uint64_t)1 << 32))) {
            *piece = (uint32_t)(share >> 32);
            return true;
        }
    }
    return false;
}

static void run_share(yk_thread_pool *pool, worker *from, unsigned thread) {
    uint32_t finished = 0;
    for (uint32_t piece = 0; claim_piece(from, &piece); finished++)
        pool->run(pool->job, piece, thread);
    if (!finished)
        return;
    const unsigned owner = pool->job_owner;
    if (atomic_fetch_sub(&pool->unfinished, finished) == finished)
        yk_thread_pool_wake(pool, owner);
}

/* Returns the number of the job that it saw. */
static uint32_t help(yk_thread_pool *pool, unsigned thread) {
    const uint32_t number = pool->job_number;
    for (unsigned i = 0; i < pool->size && pool->unfinished && pool->job_number == number; i++)
        run_share(pool, &pool->workers[(thread + i) % pool->size], thread);
    return number;
}

static bool job_finished(worker *self, uint32_t job_number) {
    (void)job_number;
    return !self->pool->unfinished;
}

void yk_thread_pool_share(yk_thread_pool *pool, unsigned thread, yk_piece_function run, void *job,
                          uint32_t pieces) {
    if (pthread_mutex_trylock(&pool->job_lock)) {
        help(pool, thread);
        pthread_mutex_lock(&pool->job_lock);
    }
    pool->run = run;
    pool->job = job;
    pool->job_owner = thread;
    pool->unfinished = pieces;
    for (uint64_t i = 0; i < pool->size; i++) {
        const uint64_t first = (i * pieces + pool->size - 1) / pool->size;
        const uint64_t end = ((i + 1) * pieces + pool->size - 1) / pool->size;
        atomic_store_explicit(&pool->workers[i].share, first << 32 | end, memory_order_release);
    }
    pool->job_number++;
    yk_thread_pool_wake_all(pool);
    help(pool, thread);
    if (pool->unfinished)
        idle_until(pool, thread, job_finished, 0);
    pthread_mutex_unlock(&pool->job_lock);
}

static bool has_work(worker *self, uint32_t job_number) {
    for (yk_thread_pool_source *source = self->sources; source; source = source->next)
        if (source->ready(source))
            return true;
    return self->pool->job_number != job_number || self->pool->stopping;
}

static void *work(void *data) {
    worker *self = data;
    yk_thread_pool *pool = self->pool;
    const unsigned thread = (unsigned)(self - pool->workers);
    while (!pool->stopping) {
        const uint32_t job_number = help(pool, thread);
        for (yk_thread_pool_source *source = self->sources; source; source = source->next)
            source->serve(source);
        idle_until(pool, thread, has_work, job_number);
    }
    return NULL;
}

yoke_status yk_thread_pool_start(yk_thread_pool *pool, unsigned thread) {
    worker *wanted = &pool->workers[thread];
    if (wanted->started)
        return YOKE_SUCCESS;
    yoke_status status = YOKE_SUCCESS;
    pthread_mutex_lock(&pool->start_lock);
    if (!wanted->started) {
        const unsigned cpus = yk_cpus_count();
        pool->spins = cpus > 1 && cpus >= pool->size;
        status = yk_thread_start(&wanted->thread, "yoke-host", work, wanted);
        wanted->started = !status;
    }
    pthread_mutex_unlock(&pool->start_lock);
    return status;
}

yoke_status yk_thread_pool_start_all(yk_thread_pool *pool) {
    if (pool->all_started)
        return YOKE_SUCCESS;
    for (unsigned i = 0; i < pool->size; i++)
        YK_TRY(yk_thread_pool_start(pool, i));
    pool->all_started = true;
    return YOKE_SUCCESS;
}
