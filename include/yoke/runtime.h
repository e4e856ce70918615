/* The runtime: the owner of all devices, handles and threads. */
#ifndef YOKE_RUNTIME_H
#define YOKE_RUNTIME_H

#include <yoke/types.h>

YOKE_BEGIN_DECLARATIONS

typedef enum yoke_runtime_flag {
    /* Fixes placement, splitting and group sizes. Also YOKE_REPRODUCIBLE. */
    YOKE_RUNTIME_REPRODUCIBLE = 1,
    /* A full device is an error; buffers are not evicted to the host. Also YOKE_EVICTION=0. */
    YOKE_RUNTIME_NO_EVICTION = 2,
    /* A kernel found in no cache or bundle is an error. Also YOKE_REQUIRE_CACHED. */
    YOKE_RUNTIME_REQUIRE_CACHED = 4,
    /* Checks every launch against its stated accesses. Slow. Also YOKE_CHECK. */
    YOKE_RUNTIME_CHECK = 8,
    /* Ranks that would share a GPU are an error. Also YOKE_EXCLUSIVE. */
    YOKE_RUNTIME_EXCLUSIVE = 16
} yoke_runtime_flag;

typedef enum yoke_tuning {
    YOKE_TUNING_DEFAULT = 0, /* What YOKE_TUNING says, else on. */
    YOKE_TUNING_ON = 1,
    YOKE_TUNING_OFF = 2,   /* The default rule alone. */
    YOKE_TUNING_FROZEN = 3 /* Stored results are used, and nothing new is tried. */
} yoke_tuning;

/* Called on any thread, possibly under Yoke's locks: it must not call Yoke. */
typedef void (*yoke_warning_function)(const char *code, const char *message, void *data);

/* A field that is set wins over the variable named beside it. Strings are copied. */
typedef struct yoke_options {
    size_t size;
    uint32_t flags; /* yoke_runtime_flag bits. */
    yoke_tuning tuning;
    const char *cache_directory; /* YOKE_CACHE_DIR. */
    const char *sim_file;        /* YOKE_SIM: the description of the sim devices. */
    const char *trace_file;      /* YOKE_TRACE. */
    size_t depth;                /* Submission blocks at this many unfinished commands. */
    int32_t local_rank;          /* Used when local_size is set. YOKE_LOCAL_RANK. */
    int32_t local_size;          /* YOKE_LOCAL_SIZE. */
    /* Hears of warnings that arise while running. Without it they go to standard error, each once,
     * unless YOKE_WARNINGS is 0. */
    yoke_warning_function on_warning;
    void *warning_data;
    const char *remote; /* YOKE_REMOTE: the command that starts `yoke serve` on another node. */
    /* A submission that finds `depth` commands unfinished goes ahead after this long, so that its
     * thread can see to signals. 0 is no limit. */
    double longest_block_seconds;
} yoke_options;

#define YOKE_DEFAULT_DEPTH 4096

/* The library's version, "major.minor.patch". */
YOKE_API const char *yoke_version(void);

/* Opens a runtime. No driver is loaded until a selector needs it. */
YOKE_API yoke_status yoke_open(const yoke_options *options, yoke_runtime **runtime);

/* Waits for all work, ends every handle, and returns a failure that no call has reported yet.
 * Holds that are still open are released; user events that are not complete fail. No other thread
 * may be using the runtime. Closing NULL does nothing. From an exit handler it may find that a
 * driver has shut down; work that was not waited for then fails with YOKE_ERROR_DEVICE_LOST. */
YOKE_API yoke_status yoke_close(yoke_runtime *runtime);

/* Seconds since yoke_open on the runtime's clock, which is virtual once a sim device is in use. */
YOKE_API double yoke_time(yoke_runtime *runtime);

/* For a library built on Yoke: gives a warning, which goes where Yoke's own do. `code` is a short
 * word that does not change between releases. Thread-safe. */
YOKE_API void yoke_warn(yoke_runtime *runtime, const char *code, const char *message);

/* State that a library built on Yoke keeps per runtime, under the address `key`. The first call
 * runs `create`; yoke_close runs `destroy` while the runtime still works. */
YOKE_API yoke_status yoke_attachment(yoke_runtime *runtime, const void *key,
                                     yoke_status (*create)(yoke_runtime *runtime, void **state),
                                     void (*destroy)(void *state), void **state);

YOKE_END_DECLARATIONS

#endif
