/* Binds a rank of an OpenMP program. Prints its CPUs, whether it was pinned, the host device's
 * threads, and how many CPUs all of OpenMP's threads have together afterwards. */
#include <sched.h>
#include <stdio.h>
#include <yoke/yoke.h>

static int count_team_cpus(void) {
    cpu_set_t all;
    CPU_ZERO(&all);
#pragma omp parallel
    {
        cpu_set_t own;
        sched_getaffinity(0, sizeof own, &own);
#pragma omp critical
        CPU_OR(&all, &all, &own);
    }
    return CPU_COUNT(&all);
}

int main(void) {
    const yoke_bind_options options = {
        .size = sizeof options, .flags = YOKE_BIND_CPUS, .selector = "host"};
    yoke_runtime *runtime = NULL;
    const yoke_binding *binding = NULL;
    if (yoke_open(NULL, &runtime) || yoke_bind(runtime, &options, &binding)) {
        puts(yoke_last_error());
        return 1;
    }
    printf("%s %d %d %d\n", binding->cpus, binding->pinned,
           (int)yoke_device_get_properties(binding->devices[0])->max_compute_units,
           count_team_cpus());
    return yoke_close(runtime) != YOKE_SUCCESS;
}
