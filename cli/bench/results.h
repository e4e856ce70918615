/* The document of a run, which docs/bench.md describes, and the ways to show it. */
#ifndef CLI_BENCH_RESULTS_H
#define CLI_BENCH_RESULTS_H

#include "cli/bench/statistics.h"
#include "cli/cli.h"

enum { BENCH_FORMAT = 1, BENCH_LABEL_SIZE = 512 };

/* The `device` of a result of all devices together. */
#define BENCH_ALL_DEVICES "all"

typedef enum bench_status { BENCH_OK, BENCH_SKIPPED, BENCH_FAILED } bench_status;

/* One result. Its strings belong to the document. */
typedef struct bench_result {
    const char *device;
    const char *peer; /* May be NULL. */
    const char *benchmark;
    uint64_t size; /* 0 where it has none. */
    const char *unit;
    bool lower_is_better;
    bench_status status;
    const char *message; /* Unless it is BENCH_OK. */
    bench_figure figure; /* Zero unless it is BENCH_OK. */
    double peak;         /* The most that the device can do in theory; 0 if that is not known. */
    const json_t *samples;
    const json_t *burn; /* The record of a burn-in, or NULL. */
} bench_result;

const char *bench_status_name(bench_status status);

/* YOKE_ERROR_UNSUPPORTED means skipped. */
bench_status bench_status_of(yoke_status status);

/* These give NULL without memory. A `local_rank` of -1 is no launcher. */
json_t *bench_result_to_json(const bench_result *result, const double *samples, size_t count);
json_t *bench_document_create(yoke_runtime *runtime, int local_rank, yoke_device *const *devices,
                              size_t count);

/* Checks all that the functions below rely on. */
yoke_status bench_document_load(const char *path, json_t **document);

size_t bench_result_count(const json_t *document);
bench_result bench_result_at(const json_t *document, size_t index);
bench_result bench_result_from_json(const json_t *object);

bool bench_has_matrix(const json_t *document);

/* A member's text, or "" if it has none. */
const char *bench_text(const json_t *object, const char *key);

size_t bench_device_count(const json_t *document);
const char *bench_device_id(const json_t *document, size_t place);

/* The entry of "devices" with this id, or NULL. */
const json_t *bench_device(const json_t *document, const char *id);

/* "node7 0000:c1:00.0 (cuda:0, NVIDIA H100)", with what of that is known. */
const char *bench_device_label(const json_t *document, const char *id, char text[BENCH_LABEL_SIZE]);

/* "triad", with the size and the peer where they tell it from others. */
const char *bench_result_label(const bench_result *result, char text[BENCH_LABEL_SIZE]);

/* Three or four significant digits, and never an exponent for a usual figure. */
const char *bench_number(double value, char text[32]);

yoke_status bench_print_table(const json_t *document);
void bench_print_csv(const json_t *document);
yoke_status bench_write_html(FILE *out, const json_t *document);

#endif
