#!/bin/bash
# audit.sh MPIRUN YOKE_MPI YOKE NODE_NAME_LIBRARY: under a real launcher, on CUDA's stand-in. hwloc is
# told that CPUs 0 and 1 are two packages, each with two of the four GPUs.
# shellcheck disable=SC2016 # The ranks expand what is in single quotes.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
mpirun=$1 audit=$2 yoke=$3
export node_name=$4 topology=$YOKE_SOURCE_DIR/tests/scheduler/binding/two_packages.xml
export YOKE_BACKENDS=host,cuda OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_odls_base_sigkill_timeout=0

cat >"$scratch/rank" <<'END'
#!/bin/bash
# rank SETUP COMMAND...: SETUP may change what rank $r gets, and what it runs under.
r=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
cpus=$((r % 2)) under=()
unset HWLOC_COMPONENTS
export HWLOC_XMLFILE=$topology HWLOC_THISSYSTEM=1
on_node() {
    export TEST_NODE=node$((r / 2)) YOKE_LOCAL_RANK=$((r % 2)) YOKE_LOCAL_SIZE=2
    export LD_PRELOAD=$node_name ASAN_OPTIONS=verify_asan_link_order=0
}
eval "$1"
exec taskset -c "$cpus" "${under[@]}" "${@:2}"
END
chmod +x "$scratch/rank"

# job RANKS SETUP OPTIONS...
job() {
    taskset -c 0 taskset -c 1 true || skip "the test needs CPUs 0 and 1"
    timeout 60 "$mpirun" -n "$1" "$scratch/rank" "$2" "$audit" audit "${@:3}"
}

# finds KINDS RANKS SETUP OPTIONS...: exactly these kinds of fault. Leaves the JSON in $scratch/json.
finds() {
    local status=0
    job "${@:2}" --json >"$scratch/json" || status=$?
    ((status != 77)) || skip "the test needs CPUs 0 and 1"
    prints "$1" jq -r '[.faults[].kind] | unique | join(" ")' "$scratch/json"
    [[ $status == $((${#1} > 0)) ]]
}

saved() {
    jq -c "$1" "$scratch/json"
}

a_good_job_passes_and_its_table_is_true() {
    job 2 '' >"$scratch/table"
    grep -qx '2 ranks on 1 node: healthy.' "$scratch/table"
    grep -qE '^ +0 +0 +0 +0000:21:00.0 0000:41:00.0 +mlx5_0$' "$scratch/table"
    grep -qE '^ +1 +1 +1 +0000:61:00.0 0000:81:00.0 +mlx5_1$' "$scratch/table"
}

shared_and_idle_gpus_are_named_with_the_launcher_s_cure() {
    finds "idle_gpu shared_gpu" 2 'export CUDA_VISIBLE_DEVICES=0 STANDIN_PCI=0000:21:00.0' --allow far_gpu
    prints '["local ranks 0-1: they share GPU 0000:21:00.0",[0,1]]' saved '.faults[0] | [.message, .ranks]'
    prints 3 saved '[.faults[] | select(.message | contains("no rank sees it"))] | length'
    saved '.faults[0].cure' | grep -E -e '--map-by ppr:|-ppn'
    finds "idle_gpu" 2 '' --devices-per-rank 1
    finds "" 2 'export CUDA_VISIBLE_DEVICES=0' --ranks-per-gpu 2 --allow far_gpu,idle_gpu
}

a_far_gpu_is_named_and_each_cure_works() {
    finds "far_gpu" 2 'cpus=$((1 - r))'
    prints '[0,1]' saved '.faults[0].ranks'
    finds "" 2 'cpus=$((1 - r))' --collective
    finds "" 2 "cpus=0,1 under=($yoke bind --)"
}

overlapping_cores_are_named() {
    finds "far_gpu overlapping_cores" 2 'cpus=0'
    finds "overlapping_cores" 2 'cpus=0,1'
    saved '.faults[0].message' | grep "not pinned"
}

a_program_that_takes_device_0_needs_yoke_bind() {
    finds "far_gpu idle_gpu shared_gpu" 2 '' --first-device
    finds "" 2 "under=($yoke bind --)" --first-device --allow idle_gpu
}

far_memory_is_named() {
    command -v hwloc-bind >/dev/null || skip "hwloc-bind is not installed"
    hwloc-bind --force --strict --membind node:0 -- true || skip "this kernel binds no memory"
    finds "far_memory" 2 'under=(hwloc-bind --strict --membind node:0 --)'
    prints '[[1],"0 bound"]' saved '[.faults[0].ranks, .ranks[1].memory]'
}

a_rank_that_cannot_bind_or_has_no_gpu_is_named() {
    finds "unbound" 2 '((r == 0)) || export YOKE_BIND_POLICY=near'
    saved '.faults[0].message' | grep 'local rank 1: YOKE_BIND_POLICY'
    finds "no_gpu" 2 '((r == 0)) || export CUDA_VISIBLE_DEVICES=' --allow idle_gpu
}

equal_nodes_fold_and_an_odd_one_is_named() {
    fails 0 "node[0-2] (3 nodes)" job 6 on_node
    finds "odd_driver" 6 'on_node; ((r / 2 != 1)) || export STANDIN_CUDA_VERSION=12020'
    prints '[["node1"],[2,3]]' saved '.faults[0] | [.nodes, .ranks]'
    finds "idle_gpu odd_node" 6 'on_node; ((r / 2 != 0)) || export STANDIN_DEVICES=3' --allow far_gpu
    prints '[["node0"]]' saved '[.faults[].nodes] | unique'
}

another_mpi_s_launcher_is_named() {
    fails 1 "wrong_launcher" env PALS_LOCAL_RANKID=0 PALS_LOCAL_SIZE=4 "$audit" audit
}

ten_thousand_ranks_fold_into_a_few_lines() {
    jq -n --argjson nodes 1250 -f "$YOKE_SOURCE_DIR/tests/cli/audit/job.jq" |
        jq -c '.ranks[801].gpus = .ranks[800].gpus | .ranks[1600].memory_bytes *= 0.9' >"$scratch/big"
    fails 1 "10000 ranks on 1250 nodes: 3 faults." "$audit" audit --from "$scratch/big"
    "$audit" audit --from "$scratch/big" >"$scratch/table" || true
    grep -qF 'node[0000-0099,0101-0199,0201-1249] (1248 nodes)' "$scratch/table"
    grep -qF 'shared_gpu on node0100: local ranks 0-1: they share GPU 0000:10:00.0' "$scratch/table"
    grep -qF 'odd_node on node0200: its memory is 461.0 GiB' "$scratch/table"
    grep -qF 'srun --exclude' "$scratch/table"
    (($(wc -l <"$scratch/table") < 45))
}

mistakes_are_named() {
    fails 2 '"far", which is no kind of fault' "$audit" audit --allow far
    echo '{"format": 1, "ranks": [{"rank": 0}]}' >"$scratch/bad"
    fails 1 'entry 0 of "ranks"' "$audit" audit --from "$scratch/bad"
    fails 1 "line 1" "$audit" audit --from "$0"
}

for name in a_good_job_passes_and_its_table_is_true \
    shared_and_idle_gpus_are_named_with_the_launcher_s_cure a_far_gpu_is_named_and_each_cure_works \
    overlapping_cores_are_named a_program_that_takes_device_0_needs_yoke_bind far_memory_is_named \
    a_rank_that_cannot_bind_or_has_no_gpu_is_named equal_nodes_fold_and_an_odd_one_is_named \
    another_mpi_s_launcher_is_named ten_thousand_ranks_fold_into_a_few_lines mistakes_are_named; do
    check $name $name
done
finish
