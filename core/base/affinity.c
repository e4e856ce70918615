#include "core/base/affinity.h"

#include "core/base/ascii.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static yk_affinity at_start;
static atomic_bool was_set; /* By yk_affinity_set, after which the kernel's masks are the truth. */

static bool read_thread(pid_t thread, yk_affinity *cpus) {
    *cpus = (yk_affinity){0};
    return sched_getaffinity(thread, sizeof *cpus, cpus->sets) == 0;
}

/* LLVM's and Intel's OpenMP pin at their first use, which comes after this. */
__attribute__((constructor(101))) static void remember_start(void) {
    read_thread(getpid(), &at_start);
}

static bool openmp_may_pin(void) {
    const char *bind = secure_getenv("OMP_PROC_BIND");
    if (bind && *bind)
        return !yk_same_word(bind, "false");
    return secure_getenv("OMP_PLACES") || secure_getenv("GOMP_CPU_AFFINITY") ||
           secure_getenv("KMP_AFFINITY");
}

/* GNU's OpenMP pins as it is loaded, so only its list of places remembers the CPUs. The others are
 * not asked: a question would make them pin. */
typedef struct gnu_openmp {
    void *library;
    int (*count_places)(void);
    int (*count_cpus)(int place);
    void (*list_cpus)(int place, int *cpus);
    void (*run_team)(void (*run)(void *), void *data, unsigned threads, unsigned flags);
} gnu_openmp;

/* Python's packages bring copies under names such as libgomp-a34b3233.so.1. */
static int find_path(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    *(const char **)path = library->dlpi_name;
    return strstr(library->dlpi_name, "libgomp") != NULL;
}

static bool find_function(void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    memcpy(function, (const void *)&symbol, sizeof symbol);
    return symbol != NULL;
}

/* If it succeeds, the caller closes the library. */
static bool open_gnu_openmp(gnu_openmp *openmp) {
    const char *path = NULL;
    void *library =
        dl_iterate_phdr(find_path, (void *)&path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    openmp->library = library;
    if (library && !dlsym(library, "kmp_set_affinity") && /* LLVM's, under GNU's name. */
        find_function(library, "omp_get_num_places", (void *)&openmp->count_places) &&
        find_function(library, "omp_get_place_num_procs", (void *)&openmp->count_cpus) &&
        find_function(library, "omp_get_place_proc_ids", (void *)&openmp->list_cpus) &&
        find_function(library, "GOMP_parallel", (void *)&openmp->run_team) &&
        openmp->count_places() > 0)
        return true;
    if (library)
        dlclose(library);
    return false;
}

static void add_place(const gnu_openmp *openmp, int place, yk_affinity *cpus) {
    const int count = openmp->count_cpus(place);
    int *list = calloc((size_t)count + 1, sizeof *list);
    if (list)
        openmp->list_cpus(place, list);
    for (int i = 0; list && i < count; i++)
        CPU_SET_S(list[i], sizeof *cpus, cpus->sets);
    free(list);
}

void yk_affinity_of_main(yk_affinity *cpus) {
    gnu_openmp openmp;
    if (!read_thread(getpid(), cpus) || was_set || !openmp_may_pin())
        return;
    if (!open_gnu_openmp(&openmp)) {
        CPU_OR_S(sizeof *cpus, cpus->sets, cpus->sets, at_start.sets);
        return;
    }
    /* Anywhere but on the first place, it is the application that has put the thread there. */
    yk_affinity first = {0};
    add_place(&openmp, 0, &first);
    const bool pinned_by_openmp = CPU_EQUAL_S(sizeof first, first.sets, cpus->sets);
    for (int place = 1; pinned_by_openmp && place < openmp.count_places(); place++)
        add_place(&openmp, place, cpus);
    dlclose(openmp.library);
}

/* 0 after the last one. */
static pid_t next_thread(DIR *threads) {
    for (const struct dirent *entry = NULL; threads && (entry = readdir(threads));) {
        if (entry->d_name[0] != '.')
            return (pid_t)strtol(entry->d_name, NULL, 10);
    }
    return 0;
}

void yk_affinity_of_threads(yk_affinity *cpus) {
    yk_affinity_of_main(cpus);
    DIR *threads = opendir("/proc/self/task");
    for (pid_t thread = 0; (thread = next_thread(threads));) {
        yk_affinity own;
        read_thread(thread, &own);
        CPU_OR_S(sizeof own, cpus->sets, cpus->sets, own.sets);
    }
    if (threads)
        closedir(threads);
}

static void do_nothing(void *data) {
    (void)data;
}

/* GNU's OpenMP would put threads that it starts later on its old places, which are the same for all
 * of a node's ranks. It leaves threads that exist already where they are put. */
static void start_openmp_team(void) {
    gnu_openmp openmp;
    if (!openmp_may_pin() || !open_gnu_openmp(&openmp))
        return;
    openmp.run_team(do_nothing, NULL, 0, 0);
    dlclose(openmp.library);
}

yoke_status yk_affinity_set(const yk_affinity *cpus) {
    enum { PASSES = 2 }; /* A thread that is not moved yet may start another. */
    start_openmp_team();
    if (sched_setaffinity(0, sizeof *cpus, cpus->sets))
        return yoke_fail(YOKE_ERROR_UNAVAILABLE, "CPUs cannot be bound: %s", strerror(errno));
    was_set = true;
    for (int pass = 0; pass < PASSES; pass++) {
        DIR *threads = opendir("/proc/self/task");
        for (pid_t thread = 0; (thread = next_thread(threads));)
            sched_setaffinity(thread, sizeof *cpus, cpus->sets); /* It may have ended. */
        if (threads)
            closedir(threads);
    }
    return YOKE_SUCCESS;
}
