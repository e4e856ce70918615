#!/bin/bash
# yoke info.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
cd "$scratch" || exit
export YOKE_SIM=$scratch/node.json
cat >node.json <<'JSON'
{"format": 1, "devices": [
  {"name": "Big\u001b[31m", "memory": "16GiB", "item_ns": 0.1, "pci_address": "10000:01:00.0"},
  {"name": "Small", "memory": "64MiB", "fp64": false}]}
JSON

# asked FILTER OPTIONS...: what jq finds in the JSON.
asked() {
    "$yoke" info --json "${@:2}" | jq -rc "$1"
}

the_json_has_every_backend_and_property() {
    "$yoke" info --json >info.json
    prints '1 host opencl cuda hip level_zero vulkan sim remote' \
        jq -r '[.format, .backends[].name] | join(" ")' info.json
    prints true jq 'all(.backends[]; .available == (.reason == null))' info.json
    prints true jq 'all(.devices[]; (.opencl | length) == 76 and .backend != "sim")' info.json
    "$yoke" info --properties --json >properties.json
    # shellcheck disable=SC2016 # The variables are jq's.
    prints '[]' jq -c --slurpfile table properties.json \
        '[$table[0].properties[].name] - (.devices[0] | keys + (.opencl | keys | map("opencl." + .)))' \
        info.json
}

a_cpu_driver_is_the_hosts_alias_until_all_are_asked_for() {
    need_device opencl:cpu
    export YOKE_BACKENDS=opencl
    [[ $(asked '.devices | length' opencl:cpu) == 1 ]] || skip "OpenCL has several CPU devices"
    local id
    id=$(asked '.devices[0].id' opencl:cpu)
    prints "[[\"host:0\",\"$id\"]]" asked '[.devices[] | [.id] + .aliases]' cpu
    prints "[\"host:0\",\"$id\"]" asked '[.devices[].id]' cpu --all
}

the_table_has_sizes_and_addresses_and_no_control_character() {
    "$yoke" info 'sim:*' | tee table
    grep -E '^sim:0 +gpu +Big\?\[31m +16 GiB .* 10000:01:00.0' table
    fails 0 '67108864 bytes (64 MiB)' "$yoke" info sim:1 --verbose
    prints 67108864 asked '.devices[0].free_memory' sim:1 --free
}

explain_gives_each_devices_fate_also_when_none_matches() {
    fails 0 'dropped  fails fp64: its fp64 is false' "$yoke" info 'sim:*[fp64]' --explain
    prints '[true,false]' asked '[.explanation[].kept]' 'sim:*;!sim:1' --explain
    fails 1 'dropped  fails global_mem_size>1TiB' "$yoke" info 'sim[global_mem_size>1TiB]' --explain
}

no_match_fails_and_a_mistake_is_wrong_usage() {
    fails 1 'no device matches sim:2' "$yoke" info sim:2
    [[ -z $("$yoke" info sim:2 --json 2>/dev/null) ]]
    fails 2 'column 5' "$yoke" info 'gpu[fp46]'
}

a_wrong_default_does_not_hide_the_list() {
    export YOKE_BACKENDS=host YOKE_DEVICES=cuda:0
    fails 0 'Default (YOKE_DEVICES): none' "$yoke" info
    prints host:0 asked '.devices[].id'
}

use_faulty_driver() {
    need_device 'opencl:*'
    mkdir -p vendors nothing
    if OCL_ICD_VENDORS=$scratch/nothing "$yoke" info 'opencl:*' >/dev/null 2>&1; then
        skip "this OpenCL loader does not keep to OCL_ICD_VENDORS"
    fi
    echo "$YOKE_BUILD_DIR/tests/cli/info/libfaulty_driver.so" >vendors/faulty.icd
    export OCL_ICD_VENDORS=$scratch/vendors YOKE_BACKENDS=opencl FAULTY_DRIVER=$1
}

# survives FAULT WORDS
survives() {
    use_faulty_driver "$1"
    "$yoke" info --json --timeout 1 >info.json 2>messages
    prints host:0 jq -r '.devices[].id' info.json
    jq -r '.backends[] | select(.name == "opencl" and (.available | not)).reason' info.json | grep "$2"
    grep "opencl: its driver $2" messages
}

a_driver_that_prints_does_not_spoil_the_json() {
    use_faulty_driver print
    prints host:0 asked '.devices[].id' 2>messages
    grep 'a word from the driver' messages
}

a_driver_that_is_switched_off_or_not_named_is_not_loaded() {
    use_faulty_driver crash
    prints '' eval "YOKE_BACKENDS='!opencl,!vulkan' \"$yoke\" info 2>&1 >/dev/null"
    prints '' eval "\"$yoke\" info 'all;!opencl:*' 2>&1 >/dev/null"
    prints '' eval "\"$yoke\" info host 2>&1 >/dev/null"
}

use_cuda_stand_in() {
    local folder=$YOKE_BUILD_DIR/tests/backends/gpu/standin/cuda
    [[ -e $folder/libcuda.so.1 ]] || skip "this build has no CUDA backend"
    export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    export YOKE_BACKENDS=cuda STANDIN_NO_CONTEXT=1
}

gpus_with_one_uuid_are_listed_apart_without_a_context() {
    use_cuda_stand_in
    STANDIN_SAME_UUID=1 "$yoke" info --json gpu >info.json 2>messages
    prints '["cuda:0","cuda:1","cuda:2","cuda:3"]' jq -c '[.devices[].id]' info.json
    [[ ! -s messages ]]
}

with_every_gpu_hidden_the_variable_is_named() {
    use_cuda_stand_in
    CUDA_VISIBLE_DEVICES=-1 fails 1 'CUDA_VISIBLE_DEVICES="-1"' "$yoke" info gpu
}

for name in the_json_has_every_backend_and_property \
    a_cpu_driver_is_the_hosts_alias_until_all_are_asked_for \
    the_table_has_sizes_and_addresses_and_no_control_character \
    explain_gives_each_devices_fate_also_when_none_matches \
    no_match_fails_and_a_mistake_is_wrong_usage a_wrong_default_does_not_hide_the_list \
    a_driver_that_prints_does_not_spoil_the_json \
    a_driver_that_is_switched_off_or_not_named_is_not_loaded \
    gpus_with_one_uuid_are_listed_apart_without_a_context \
    with_every_gpu_hidden_the_variable_is_named; do
    check "$name" "$name"
done
check a_driver_that_crashes_is_named survives crash 'crashed (Segmentation fault)'
check a_driver_that_hangs_is_named survives hang 'did not answer within 1 s'
check a_driver_that_exits_is_named survives exit 'ended the process'
finish
