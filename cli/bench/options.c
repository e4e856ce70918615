#include "cli/bench/options.h"

#include "core/base/draft.h"
#include "core/base/error.h"

enum { USUAL_REPEATS = 9, USUAL_SAMPLE_MS = 20, USUAL_MAX_MS = 2000, HOUR_MS = 3600 * 1000 };

cli_exit bench_read_timing(const cli_call *call, double tolerance, bench_timing *timing) {
    uint64_t repeats = USUAL_REPEATS;
    uint64_t sample_ms = USUAL_SAMPLE_MS;
    uint64_t max_ms = USUAL_MAX_MS;
    if (cli_number(call, "repeats", 3, BENCH_MAX_REPEATS, &repeats) ||
        cli_number(call, "sample-time", 1, 10000, &sample_ms) ||
        cli_number(call, "max-time", 0, HOUR_MS, &max_ms))
        return CLI_USAGE;
    *timing = (bench_timing){repeats, (double)sample_ms / 1000, (double)max_ms / 1000, tolerance};
    return CLI_SUCCESS;
}

static void note_warning(const char *code, const char *message, void *data) {
    (void)data;
    cli_note("warning [%s]: %s", code, message);
}

/* Tuning would make a run depend on the runs before it, and eviction would time the link. */
yoke_status bench_open_runtime(yoke_runtime **runtime) {
    const yoke_options options = {.size = sizeof options,
                                  .flags = YOKE_RUNTIME_NO_EVICTION,
                                  .tuning = YOKE_TUNING_OFF,
                                  .on_warning = note_warning};
    return yoke_open(&options, runtime);
}

/* A stream that fails says so itself, with the cause. */
yoke_status bench_write_json(FILE *out, const json_t *document) {
    if (json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(9)) && !ferror(out))
        return yk_out_of_memory();
    fputc('\n', out);
    return YOKE_SUCCESS;
}

yoke_status bench_save(const char *path, const json_t *document, bench_writer writer) {
    yk_draft draft;
    YK_TRY(yk_draft_open(path, &draft));
    const yoke_status status = writer(draft.file, document);
    if (!status)
        return yk_draft_commit(&draft);
    yk_draft_discard(&draft);
    return status;
}
