#include "scheduler/policy/steps/verdicts.h"

#include "core/base/error.h"
#include "core/base/message.h"
#include "core/base/process.h"
#include "core/program/store.h"
#include "scheduler/binding/ranks.h"

#include <stdlib.h>

enum { KEPT = 128, MOST_BITS = 0xFF };

static const yk_record_kind verdict_kind = {"YOKESTEP", 1, "step's verdict"};

typedef struct verdict {
    yk_key key;
    unsigned kept;
} verdict;

struct yk_verdicts {
    yoke_runtime *runtime;
    yk_store store;
    bool forced;
    unsigned forced_bits;
    size_t added; /* The oldest is replaced. */
    verdict items[KEPT];
};

yoke_status yk_verdicts_create(yoke_runtime *runtime, yk_verdicts **verdicts) {
    *verdicts = calloc(1, sizeof **verdicts);
    if (!*verdicts)
        return yk_out_of_memory();
    (*verdicts)->runtime = runtime;
    return yk_store_open(runtime->options.cache_directory, &(*verdicts)->store);
}

unsigned yk_verdicts_read(const yk_verdicts *verdicts, yk_key key) {
    char *bytes = NULL;
    yk_record record;
    unsigned kept = 0;
    if (!yk_store_read(&verdicts->store, YK_SECTION_TIMINGS, &verdict_kind, key, &bytes, &record))
        kept = (unsigned)yk_read_integer(&record.payload, MOST_BITS);
    free(bytes);
    return kept;
}

static void store(const yk_verdicts *verdicts, const verdict *own) {
    if (yk_verdicts_read(verdicts, own->key) == own->kept)
        return;
    yk_writer writer;
    yk_record_begin(&writer, &verdict_kind, own->key);
    yk_write_integer(&writer, own->kept);
    if (!yk_record_end(&writer))
        yk_store_write(&verdicts->store, YK_SECTION_TIMINGS, own->key, writer.bytes, writer.size);
    free(writer.bytes);
}

void yk_verdicts_destroy(yk_verdicts *verdicts) {
    if (!verdicts)
        return;
    const yoke_runtime *runtime = verdicts->runtime;
    yk_message saved;
    yk_message_save(&saved);
    if (verdicts->added && runtime->options.tuning != YOKE_TUNING_FROZEN &&
        runtime->fork_count == yk_fork_count() && yk_job_rank(runtime) == 0) {
        for (size_t i = 0; i < YK_MIN(verdicts->added, (size_t)KEPT); i++)
            store(verdicts, &verdicts->items[i]);
    }
    yk_store_close(&verdicts->store);
    free(verdicts);
    yk_message_restore(&saved, YOKE_SUCCESS);
}

bool yk_verdicts_find(const yk_verdicts *verdicts, yk_key key, unsigned *kept) {
    *kept = verdicts->forced_bits;
    for (size_t i = 0; i < YK_MIN(verdicts->added, (size_t)KEPT); i++) {
        const verdict *own = &verdicts->items[i];
        if (own->key.low == key.low && own->key.high == key.high) {
            *kept = own->kept;
            return true;
        }
    }
    return verdicts->forced;
}

void yk_verdicts_add(yk_verdicts *verdicts, yk_key key, unsigned kept) {
    unsigned known = 0;
    if (!yk_verdicts_find(verdicts, key, &known))
        verdicts->items[verdicts->added++ % KEPT] = (verdict){key, kept};
}

void yk_verdicts_force(yk_verdicts *verdicts, unsigned kept) {
    verdicts->forced = true;
    verdicts->forced_bits = kept;
}

bool yk_verdicts_are_forced(const yk_verdicts *verdicts) {
    return verdicts->forced;
}
