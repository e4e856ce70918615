/* scaling SIM_FILE [NAME]: ten times the work in at most 15 times the processor time and memory,
 * for each cost that could grow faster than the work. Each run is a process of its own. */
#include "bench/ratio.h"
#include "core/program/store.h"

#include <ftw.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FACTOR = 10, REPEATS = 3, PART = 64 };

/* A run's memory counts as at least this: smaller figures say more of malloc than of Yoke. */
static const double least_megabytes = 1;

static yoke_runtime *runtime;
static yoke_queue *queue;
static yoke_kernel *nothing;

static void do_nothing(const yoke_chunk *chunk, void *const *arguments, void *data) {
    (void)chunk, (void)arguments, (void)data;
}

static size_t random_below(size_t end) {
    return (size_t)random() % end;
}

static void **new_list(size_t count) {
    void **list = (void **)calloc(count, sizeof(void *));
    if (!list)
        exit(1);
    return list;
}

static yoke_buffer *new_buffer(size_t size) {
    yoke_buffer *buffer = NULL;
    BENCH_OK(yoke_buffer_create(runtime, size, &buffer));
    return buffer;
}

static void use(yoke_argument argument) {
    BENCH_OK(YOKE_LAUNCH(queue, nothing, yoke_range1(1), argument));
}

/* Twice through buffers of which only half fit. */
static void evict(size_t count) {
    enum { SIZE = 1024 };
    void **buffers = new_list(count);
    BENCH_OK(yoke_device_set_memory_limit(yoke_queue_device(queue, 0), count * SIZE / 2));
    for (size_t i = 0; i < count; i++)
        buffers[i] = new_buffer(SIZE);
    for (size_t i = 0; i < 2 * count; i++)
        use(yoke_updates(buffers[i % count]));
    free((void *)buffers);
}

static void scatter(size_t count) {
    yoke_buffer *buffer = new_buffer(count * 2 * PART);
    for (size_t i = 0; i < count; i++)
        use(yoke_part(yoke_updates(buffer), random_below(count) * 2 * PART, PART));
}

/* Steps in which each tile's launch reads all tiles of the step before. They are behind a hold, so
 * that all are unfinished at once. */
static void read_all_tiles(size_t count) {
    enum { STEPS = 4 };
    yoke_buffer *fields[] = {new_buffer(count * PART), new_buffer(count * PART)};
    yoke_hold *gate = NULL;
    BENCH_OK(yoke_acquire_async(queue, yoke_updates(fields[0]), NULL, NULL, &gate));
    for (size_t step = 0; step < STEPS; step++) {
        for (size_t tile = 0; tile < count; tile++)
            BENCH_OK(
                YOKE_LAUNCH(queue, nothing, yoke_range1(1), yoke_reads(fields[step % 2]),
                            yoke_part(yoke_overwrites(fields[!(step % 2)]), tile * PART, PART)));
    }
    yoke_hold_release(gate);
}

/* Each buffer is replaced by one of another size, so the pool fills with many sizes. */
static void mix_sizes(size_t count) {
    void **buffers = new_list(count);
    for (size_t round = 0; round < 3; round++) {
        for (size_t i = 0; i < count; i++)
            yoke_buffer_release(buffers[i]);
        for (size_t i = 0; i < count; i++) {
            buffers[i] = new_buffer(1 + random_below((size_t)256 << random_below(8)));
            use(yoke_overwrites(buffers[i]));
        }
        BENCH_OK(yoke_queue_wait(queue));
    }
    free((void *)buffers);
}

static void use_pointers(size_t count) {
    void **pointers = new_list(count);
    for (size_t i = 0; i < count; i++)
        BENCH_OK(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_DEVICE, PART, &pointers[i]));
    for (size_t i = 0; i < count; i++)
        use(yoke_pointer(pointers[random_below(count)]));
    for (size_t i = 0; i < count; i++)
        BENCH_OK(yoke_free(runtime, pointers[i]));
    free((void *)pointers);
}

static char cache_folder[] = P_tmpdir "/yoke-scaling-XXXXXX";

/* What each new build does to the cache, without the compiler's own time. No run's files are
 * removed before the end, since a file system is slow to reuse them. */
static void fill_cache(size_t count) {
    static const char entry[2048];
    yk_store store;
    char folder[sizeof cache_folder + 16];
    snprintf(folder, sizeof folder, "%s/%d", cache_folder, (int)getpid());
    BENCH_OK(yk_store_open(folder, &store));
    for (size_t i = 0; i < count; i++)
        BENCH_OK(yk_store_write(&store, YK_SECTION_KERNELS, (yk_key){1, i}, entry, sizeof entry));
    yk_store_close(&store);
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    return remove(path);
}

typedef struct cost {
    const char *name;
    const char *selector;
    void (*work)(size_t count);
    size_t count;
} cost;

typedef struct usage {
    double seconds, megabytes;
} usage;

static usage usage_so_far(void) {
    struct rusage used;
    struct timespec time;
    getrusage(RUSAGE_SELF, &used);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (usage){(double)time.tv_sec + (double)time.tv_nsec * 1e-9,
                   (double)used.ru_maxrss / 1024};
}

static usage run(const cost *what, size_t count, const char *sim_file) {
    const yoke_options options = {
        .size = sizeof options, .sim_file = sim_file, .cache_directory = cache_folder};
    BENCH_OK(yoke_open(&options, &runtime));
    BENCH_OK(yoke_queue_create(runtime, what->selector, NULL, &queue));
    BENCH_OK(yoke_kernel_create_function(runtime, "nothing", do_nothing, NULL, &nothing));
    const usage before = usage_so_far();
    what->work(count);
    BENCH_OK(yoke_queue_wait(queue));
    BENCH_OK(yoke_close(runtime));
    const usage after = usage_so_far();
    return (usage){after.seconds - before.seconds, after.megabytes - before.megabytes};
}

static usage least_usage(const cost *what, size_t count, const char *sim_file) {
    usage *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    usage least = {INFINITY, INFINITY};
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        int status = 1;
        const pid_t child = shared == MAP_FAILED ? -1 : fork();
        if (child == 0) {
            *shared = run(what, count, sim_file);
            _exit(0);
        }
        if (child < 0 || waitpid(child, &status, 0) != child || status)
            BENCH_OK(yoke_fail(YOKE_ERROR_CHECK, "%s failed at %zu", what->name, count));
        least = (usage){fmin(least.seconds, shared->seconds),
                        fmin(least.megabytes, fmax(shared->megabytes, least_megabytes))};
    }
    munmap(shared, sizeof *shared);
    return least;
}

int main(int count, char **words) {
    static const cost costs[] = {{"eviction", "sim:0", evict, 4000},
                                 {"small byte ranges", "host", scatter, 20000},
                                 {"small byte ranges on a GPU", "sim:0", scatter, 20000},
                                 {"every tile reading all tiles", "host", read_all_tiles, 2000},
                                 {"buffers of mixed sizes", "sim:0", mix_sizes, 4000},
                                 {"pointers", "sim:0", use_pointers, 10000},
                                 {"new cache entries", "host", fill_cache, 1500}};
    if (count < 2 || !mkdtemp(cache_folder))
        return 1;
    for (const cost *what = costs; what < costs + sizeof costs / sizeof *costs; what++) {
        if (count > 2 && !strstr(what->name, words[2]))
            continue;
        const usage small = least_usage(what, what->count, words[1]);
        const usage large = least_usage(what, FACTOR * what->count, words[1]);
        char name[96];
        char baseline[32];
        snprintf(baseline, sizeof baseline, "the same, %zu", what->count);
        snprintf(name, sizeof name, "time for %s, %zu", what->name, FACTOR * what->count);
        bench_report(name, baseline, "s", large.seconds, small.seconds, BENCH_AT_MOST, 15);
        snprintf(name, sizeof name, "memory for %s, %zu", what->name, FACTOR * what->count);
        bench_report(name, baseline, "MiB", large.megabytes, small.megabytes, BENCH_AT_MOST, 15);
    }
    return nftw(cache_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
}
