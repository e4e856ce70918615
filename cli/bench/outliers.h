/* Finding the devices that are slower than others of their model, in any number of runs. */
#ifndef CLI_BENCH_OUTLIERS_H
#define CLI_BENCH_OUTLIERS_H

#include "cli/bench/results.h"

/* Start it as zero. It keeps a few numbers of each result, and none of the documents. */
typedef struct bench_fleet {
    json_t *groups; /* For each model and benchmark, the index into `measured`. */
    struct bench_group *measured;
    size_t group_count, group_capacity;
    json_t *devices; /* [{label, host, device, pci_address, findings}] */
} bench_fleet;

yoke_status bench_fleet_add(bench_fleet *fleet, const json_t *document);

/* Gives the devices that have findings, and the number that had enough peers to be judged. */
yoke_status bench_fleet_judge(bench_fleet *fleet, double tolerance, json_t **outliers,
                              size_t *judged);

void bench_fleet_clear(bench_fleet *fleet);

/* Whether noise is all that the device's findings show; and how many such devices there are. */
bool bench_is_inconclusive(const json_t *outlier);
size_t bench_count_inconclusive(const json_t *outliers);

/* One finding as a line of text. */
const char *bench_finding_text(const json_t *finding, char text[2 * BENCH_LABEL_SIZE]);

void bench_print_outliers(const json_t *outliers);

#endif
