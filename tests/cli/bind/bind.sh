#!/bin/bash
# bind.sh YOKE
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
yoke=$1
node=$YOKE_SOURCE_DIR/tests/scheduler/binding/memory_only_node.xml
export YOKE_BACKENDS=host,cuda

plan() {
    "$yoke" bind --topology "$node" --json "${@:2}" | jq -c "$1"
}

as_rank() {
    YOKE_LOCAL_RANK=$1 YOKE_LOCAL_SIZE=$2 "${@:3}"
}

need_standin() {
    [[ -n ${HAS_STANDIN:-} ]] || skip "the CUDA backend is not built"
}

json_has_the_stated_form() {
    prints '[1,null,0,"2-3",[["0000:10:00.0",null]],"string"]' \
        plan '[.format, .local_rank, (.ranks[0] | .rank, .cpus,
               (.devices | map([.pci_address, .partition])), (.reason | type))]'
    prints '["0000:90:00.0","0000:10:00.0"]' plan '[.ranks[].devices[].pci_address]' --cpus '0; 2-3;'
    prints '[2,2,2,2]' plan '[.ranks[].ranks_per_device]' --ranks 4
}

the_launcher_s_variable_is_named() {
    export SLURM_LOCALID=0 OMPI_COMM_WORLD_LOCAL_RANK=3
    prints '[3,"OMPI_COMM_WORLD_LOCAL_RANK",4]' plan '[.local_rank, .local_rank_source, (.ranks | length)]'
    "$yoke" bind --topology "$node" >"$scratch/table"
    grep -q 'local rank 3 (\*), from OMPI_COMM_WORLD_LOCAL_RANK' "$scratch/table"
    grep -q '^ *3\* .*mlx5_0 *0000:90:00.0 .*modulo' "$scratch/table"
}

mistakes_are_named() {
    fails 1 "$scratch/none.xml" "$yoke" bind --topology "$scratch/none.xml"
    fails 1 "not XML that hwloc can load" "$yoke" bind --topology "$0"
    fails 2 "--ranks" "$yoke" bind --ranks 0
    fails 2 "2 lists, but --ranks is 3" "$yoke" bind --topology "$node" --ranks 3 --cpus '0;1'
    fails 2 "rank 1: the machine has no CPU 4" "$yoke" bind --topology "$node" --cpus '0;3-4'
    fails 2 "not a list of CPUs" "$yoke" bind --topology "$node" --cpus '0;;1'
    fails 2 "--topology" "$yoke" bind --topology "$node" -- true
    fails 2 'LOCAL_RANK is "x"' env LOCAL_RANK=x "$yoke" bind -- true
    fails 2 "YOKE_LOCAL_RANK is 4, which is not below" as_rank 4 4 "$yoke" bind -- true
    fails 2 "YOKE_BIND_POLICY" env YOKE_BIND_POLICY=near "$yoke" bind
    fails 1 "2 ranks would share" "$yoke" bind --topology "$node" --ranks 3 --exclusive
    fails 1 "cannot run /no/such" "$yoke" bind -- /no/such
}

the_command_keeps_its_arguments_and_status() {
    prints 'a  b --json' "$yoke" bind -- echo 'a  b' --json
    fails 7 "" "$yoke" bind -- sh -c 'exit 7'
}

the_command_runs_on_the_planned_cpus() {
    local planned
    planned=$(as_rank 1 2 "$yoke" bind --json | jq -r '.ranks[1].cpus')
    prints "$planned" as_rank 1 2 "$yoke" bind -- sed -n 's/^Cpus_allowed_list:.//p' /proc/self/status
}

# The PCI buses of the CUDA devices that a program sees, in the driver's order.
seen() {
    "${@}" "$yoke" info cuda --json | jq -r '.devices | sort_by(.id) | map(.pci_address[5:7]) | join(" ")'
}

the_command_sees_its_gpus_whatever_the_driver_s_order() {
    need_standin
    export STANDIN_PCI=0000:a4:00.0,0000:a2:00.0,0000:a3:00.0,0000:a1:00.0
    prints "a1" seen as_rank 0 4 "$yoke" bind --
    prints "a4 a3" seen as_rank 1 2 "$yoke" bind --
    prints "a3 a4 a2 a1" seen as_rank 2 4 "$yoke" bind --keep-visible --
    CUDA_VISIBLE_DEVICES=2,1 prints "a2" seen as_rank 0 2 "$yoke" bind --
}

a_program_that_uses_yoke_does_not_share_out_again() {
    need_standin
    local mode
    for mode in --exclusive --keep-visible; do
        as_rank 1 2 "$yoke" bind $mode -- "$yoke" info rank:cuda --json >"$scratch/json"
        prints '["0000:61:00.0","0000:81:00.0"]' jq -c '[.devices[].pci_address] | sort' "$scratch/json"
    done
    STANDIN_SAME_UUID=1 as_rank 1 4 "$yoke" bind --keep-visible -- \
        "$yoke" info rank:cuda --json >"$scratch/json"
    prints '["0000:41:00.0"]' jq -c '[.devices[].pci_address]' "$scratch/json"
}

yoke_devices_still_names_the_rank_s_gpu_in_the_command() {
    need_standin
    local mode selector
    for mode in --exclusive --keep-visible; do
        for selector in cuda:2,3 'gpu;!cuda:0,1' pci:61:00.0,81:00.0; do
            YOKE_DEVICES=$selector as_rank 1 2 "$yoke" bind $mode -- \
                "$yoke" info --explain --json >"$scratch/json"
            prints '["0000:81:00.0"]' jq -c '[.devices[].pci_address]' "$scratch/json"
        done
    done
}

# timeout stands for a launcher's daemon: it stays as the parent of what it starts.
a_launcher_inside_the_command_divides_what_the_command_got() {
    need_standin
    env SLURM_LOCALID=1 YOKE_LOCAL_SIZE=2 "$yoke" bind -- timeout 20 \
        env MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 "$yoke" info rank:cuda --json >"$scratch/json"
    prints '["0000:81:00.0"]' jq -c '[.devices[].pci_address]' "$scratch/json"
}

a_rank_takes_its_one_visible_gpu_without_complaint() {
    need_standin
    export CUDA_VISIBLE_DEVICES=2
    prints "61" seen as_rank 3 4 "$yoke" bind --exclusive -- 2>"$scratch/errors"
    [[ ! -s $scratch/errors ]]
}

for name in json_has_the_stated_form the_launcher_s_variable_is_named mistakes_are_named \
    the_command_keeps_its_arguments_and_status the_command_runs_on_the_planned_cpus \
    the_command_sees_its_gpus_whatever_the_driver_s_order \
    a_program_that_uses_yoke_does_not_share_out_again \
    yoke_devices_still_names_the_rank_s_gpu_in_the_command \
    a_launcher_inside_the_command_divides_what_the_command_got \
    a_rank_takes_its_one_visible_gpu_without_complaint; do
    check $name $name
done
finish
