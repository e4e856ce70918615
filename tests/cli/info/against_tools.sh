#!/bin/bash
# Holds `yoke info` against the vendors' tools, on whatever devices this machine has.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
cd "$scratch" || exit

compare_with_clinfo() {
    jq -nrR --slurpfile info "$1" -f "$YOKE_SOURCE_DIR/tests/cli/info/clinfo.jq" clinfo.txt
}

describe_opencl_twice() {
    command -v clinfo || skip "clinfo is not installed"
    need_device 'opencl:*'
    export POCL_MEMORY_LIMIT=1 # Otherwise PoCL's memory may follow what is free at the moment.
    clinfo --raw --all-props >clinfo.txt
    "$yoke" info 'opencl:*' --all --json >info.json
}

# A CPU's driver may report its clock of the moment, so that one query gets further tries.
all_76_opencl_queries_agree_with_clinfo() {
    for _ in 1 2 3 4 5; do
        describe_opencl_twice
        compare_with_clinfo info.json | tee verdicts
        grep -q max_clock_frequency verdicts || break
    done
    [[ -s verdicts && $(grep -c ': 76 agree$' verdicts) == "$(wc -l <verdicts)" ]]
}

the_comparison_notices_each_changed_answer() {
    describe_opencl_twice
    jq '.devices[].opencl[] |= if type == "number" then . + 1 elif type == "boolean" then not
        elif type == "array" then . + [7] else "other" end' info.json >changed.json
    compare_with_clinfo changed.json | grep ': 0 agree$'
}

need_nvidia_gpu() {
    nvidia-smi -L || skip "nvidia-smi finds no GPU"
    need_device 'cuda:*'
}

# CUDA's total leaves out the memory that the driver reserves.
cuda_agrees_with_nvidia_smi() {
    need_nvidia_gpu
    local address name uuid capability driver total reserved clock memory_clock
    for address in $("$yoke" info 'cuda:*' --json | jq -r '.devices[].pci_address'); do
        IFS=, read -r address name uuid capability driver total reserved clock memory_clock < <(
            nvidia-smi -i "$address" --format=csv,noheader,nounits --query-gpu="$(
                printf %s pci.bus_id,name,uuid,compute_cap,driver_version,memory.total, \
                    memory.reserved,clocks.max.sm,clocks.max.memory
            )" | sed 's/, /,/g'
        )
        "$yoke" info "pci:$address" --json | jq '.devices[0]' >gpu.json
        prints "$name $uuid $capability $driver $clock $memory_clock" jq -r '[.name, "GPU-" + .uuid,
            (.gpu_cc | join(".")), .driver_version, .max_clock_frequency, .memory_clock_frequency]
            | join(" ")' gpu.json
        holds "($(jq .global_mem_size gpu.json) / 2^20 - ($total - $reserved))^2 <= 2^2"
    done
}

each_nvidia_gpu_is_listed_once_with_its_other_views_as_aliases() {
    need_nvidia_gpu
    "$yoke" info 'gpu[vendor=nvidia]' --json >once.json
    "$yoke" info 'gpu[vendor=nvidia]' --json --all >all.json
    prints '["cuda"]' jq -c '[.devices[].backend] | unique' once.json
    prints "$(jq -c '[.devices[].id] | sort' all.json)" \
        jq -c '[.devices[] | .id, .aliases[]] | sort' once.json
}

for name in all_76_opencl_queries_agree_with_clinfo the_comparison_notices_each_changed_answer \
    cuda_agrees_with_nvidia_smi each_nvidia_gpu_is_listed_once_with_its_other_views_as_aliases; do
    check "$name" "$name"
done
finish
