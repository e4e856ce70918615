/* The input is the list of ranks that `yoke-mpi audit --from` reads. */
#include "cli/mpi/audit/audit.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static bool silenced;
    silenced = silenced || freopen("/dev/null", "w", stdout);
    audit_job job = {.records = json_loadb((const char *)bytes, size, 0, NULL), .ranks_per_gpu = 1};
    if (!audit_job_read(&job)) {
        audit_find_faults(&job);
        audit_find_oddities(&job);
        fuzz_require(!job.out_of_memory && !audit_print_table(&job) && !audit_print_json(&job));
    }
    audit_job_clear(&job);
    return 0;
}
