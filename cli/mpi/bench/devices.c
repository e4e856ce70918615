/* Every rank's own device, and its link to the host, with `yoke bench`'s benchmarks. */
#include "cli/mpi/bench/team.h"

#include <string.h>

static yoke_status step(void *data) {
    bench_job *job = data;
    job->steps++;
    return job->method->step(job);
}

static void test(team *all, const char *name, const char *scope) {
    const bench_case *what = bench_cases;
    while (strcmp(what->name, name) != 0)
        what++;
    bench_job job = {.on = &all->station,
                     .method = what->method,
                     .variant = what->variant,
                     .size = all->station.array_size};
    const team_task task = {.step = step, .data = &job, .group = MPI_COMM_SELF};
    bench_samples seconds;
    yoke_status status = team_measure(all, &task, job.method->prepare(&job), &seconds);
    if (!status)
        status = job.method->verify(&job);
    const team_subject subject = {name, scope, NULL, -1, job.size, what->unit, job.work};
    team_record(all, &subject, status, &seconds);
    bench_job_clear(&job);
}

void team_test_devices(team *all) {
    test(all, "triad", "device");
    test(all, "fp32", "device");
    test(all, "upload_pinned", "host_link");
    test(all, "download_pinned", "host_link");
    yoke_trim(all->station.runtime);
}
