#!/bin/bash
# process.sh YOKE LOCALE_PROGRAM [OPENMP_PROGRAM]: the state that a rank's process starts in.
# shellcheck disable=SC2016 # The ranks expand what is in single quotes.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
yoke=$1 in_locale=$2 openmp=${3:-}
node=$YOKE_SOURCE_DIR/tests/scheduler/binding/two_packages.xml
export YOKE_BACKENDS=host,sim
unset "${!OMP_@}"

# as_rank RANK SIZE CPUS COMMAND...
as_rank() {
    YOKE_LOCAL_RANK=$1 YOKE_LOCAL_SIZE=$2 taskset -c "$3" "${@:4}"
}

need_two_packages() {
    taskset -c 0 taskset -c 1 true || skip "the test needs CPUs 0 and 1"
    export HWLOC_XMLFILE=$node
}

openmp_s_pinning_is_not_the_launcher_s() {
    [[ -n $openmp ]] || skip "the compiler has no OpenMP"
    need_two_packages
    local setting
    export HWLOC_THISSYSTEM=1
    for setting in OMP_PROC_BIND=true OMP_PLACES=threads GOMP_CPU_AFFINITY=0-1; do
        prints "0-1 0 2 2" as_rank 0 1 0,1 env $setting "$openmp"
        as_rank 0 2 0,1 env $setting "$openmp" | grep -x '0 0 . 1'
        as_rank 1 2 0,1 env $setting "$openmp" | grep -x '1 0 . 1'
    done
    prints "1 1 1 1" as_rank 0 2 1 env OMP_PROC_BIND=true "$openmp"
}

a_topology_file_in_the_environment_still_binds() {
    need_two_packages
    local show=(sed -n 's/^Cpus_allowed_list:.//p' /proc/self/status)
    prints 1 as_rank 1 2 0,1 "$yoke" bind -- "${show[@]}"
    HWLOC_THISSYSTEM=0 prints 1 as_rank 1 2 0,1 "$yoke" bind -- "${show[@]}"
    prints '["1",true]' jq -c '.ranks[0] | [.cpus, .pinned]' <(as_rank 0 2 1 "$yoke" bind --json)
    # Whoever wrote the file was allowed only CPU 0.
    sed 's/allowed_cpuset="0x3"/allowed_cpuset="0x1"/' "$node" >"$scratch/node.xml"
    HWLOC_XMLFILE=$scratch/node.xml prints 1 as_rank 1 2 0,1 "$yoke" bind -- "${show[@]}"
}

a_memory_policy_stays_and_none_is_replaced() {
    need_two_packages
    local show=(awk '{ sub(/[ :].*/, "", $2); print $2; exit }' /proc/self/numa_maps)
    hash hwloc-bind || skip "hwloc-bind is not installed"
    [[ -e /proc/self/numa_maps ]] || skip "this kernel has no NUMA"
    HWLOC_THISSYSTEM=1 hwloc-bind --strict --membind node:0 -- true || skip "this kernel binds no memory"
    prints prefer as_rank 0 2 0 "$yoke" bind -- "${show[@]}"
    export HWLOC_THISSYSTEM=1
    prints bind as_rank 0 2 0 hwloc-bind --strict --membind node:0 -- "$yoke" bind -- "${show[@]}"
    prints interleave as_rank 0 2 0 hwloc-bind --membind node:0 --mempolicy interleave -- "$yoke" bind -- "${show[@]}"
}

the_command_gets_a_thread_for_each_core_unless_told() {
    need_two_packages
    prints 2 as_rank 0 1 0,1 "$yoke" bind -- printenv OMP_NUM_THREADS
    prints 1 as_rank 0 2 0,1 "$yoke" bind -- printenv OMP_NUM_THREADS
    OMP_NUM_THREADS=7 prints 7 as_rank 0 2 0,1 "$yoke" bind -- printenv OMP_NUM_THREADS
}

# timeout stands for a launcher's daemon: it stays as the parent of what it starts.
the_innermost_launcher_gives_the_rank() {
    local open_mpi=(OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=2)
    local slurm=(SLURM_LOCALID=3 SLURM_NODEID=0 SLURM_STEP_TASKS_PER_NODE=4)
    local show=(sh -c '"$0" bind --json | jq .local_rank' "$yoke")
    prints 3 env "${open_mpi[@]}" timeout 20 env "${slurm[@]}" "${show[@]}"
    prints 1 env "${slurm[@]}" timeout 20 env "${open_mpi[@]}" "${show[@]}"
}

the_application_s_locale_changes_nothing() {
    localedef -i tr_TR -f ISO-8859-9 "$scratch/tr_TR" || skip "the Turkish locale cannot be built"
    echo '{"format": 1, "devices": [{"name": "Titan", "memory": "1.5GiB", "item_ns": 0.5}]}' >"$scratch/sim.json"
    local turkish=(env "LOCPATH=$scratch" LC_ALL=tr_TR "YOKE_SIM=$scratch/sim.json")
    prints sim:0 "${turkish[@]}" YOKE_BACKENDS=SIM YOKE_MEMORY_LIMIT=1.5GIB "$in_locale" \
        'SIM:*[name=TITAN,global_mem_size>1.25GIB]'
}

for name in openmp_s_pinning_is_not_the_launcher_s a_topology_file_in_the_environment_still_binds \
    a_memory_policy_stays_and_none_is_replaced the_command_gets_a_thread_for_each_core_unless_told \
    the_innermost_launcher_gives_the_rank the_application_s_locale_changes_nothing; do
    check $name $name
done
finish
