#!/bin/bash
# job.sh MPIRUN: yoke-mpi bench. Figures are asserted only on simulated devices.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

mpirun=$1
cd "$scratch" || exit
export YOKE_SIM=$scratch/node.json

# node CHANGE: four equal GPUs, with a jq filter applied to their list.
node() {
    jq -n '{format: 1, devices: ([range(4) | {name: "G", launch_ns: 0, pci_address: "0000:c\(.):00.0",
            link: {gb_per_second: 20, latency_ns: 10}}] | '"$1"')}' >node.json
}

# bench RANKS ARGUMENT...: ranks that share a core may each wait a time slice for a message.
bench() {
    "$mpirun" -n "$1" env LD_PRELOAD="$YOKE_BUILD_DIR/tests/cli/bench/network.so" \
        ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" \
        "$YOKE_BUILD_DIR/cli/mpi/yoke-mpi" bench --size 64KiB --message-size 64KiB --repeats 3 \
        --sample-time 1 --max-time 0 -o job.json "${@:2}"
}

findings() {
    jq -c '[.findings[] | [.state, .kind, .rank, .peer]] | unique' job.json
}

# summary SCOPE BENCHMARK KEY: of the staged test.
summary() {
    jq --arg scope "$1" --arg name "$2" --arg key "$3" \
        'first(.summary[] | select(.scope == $scope and .benchmark == $name))[$key]' job.json
}

a_healthy_job_passes_with_the_figures_of_its_links() {
    node .
    NETWORK_NODES=2 fails 0 'Verdict: passed' bench 4 'sim:*'
    prints '[[0,0],[1,0],[0,1],[1,1]]' jq -c '[.ranks[] | [.node, .local_rank]]' job.json
    prints '[["across_nodes",0,1],["across_nodes",2,3],["within_node",0,2],["within_node",1,3]]' \
        jq -c '[.results[] | select(.peer) | [.scope, .rank, .peer]] | unique' job.json
    # A staged message crosses two links of 20 GB/s, one after the other.
    holds "$(summary across_nodes bandwidth median) > 9.9 && $(summary within_node bandwidth fastest) < 10.1"
    holds "$(summary across_nodes latency median) == 0.02"
    prints 1 summary job halo count
    prints 1 summary job all_reduce count
    prints '["skipped"]' jq -c '[.results[] | select(.transfer == "direct").status] | unique' job.json
}

a_slow_device_and_a_slow_link_are_named() {
    node '.[1].item_ns = 1.25 | .[2].link.gb_per_second = 10'
    fails 1 "Slow: the device of rank 1 ($(uname -n) 0000:c1:00.0 sim:1)
  triad, 64 KiB: 19.2 GB/s, 20% slower than the usual 24.0" bench 4 'sim:*'
    prints '[["slow","device",1,null],["slow","host_link",2,null],["slow","rank",2,null]]' findings
}

a_lost_device_is_named_and_nobody_waits_for_it() {
    node '.[2].faults.lost_at_launch = 2'
    fails 1 'FAILED: the device of rank 2' bench 3 'sim:0-2'
    prints '[2]' jq -c '[.findings[] | select(.kind != "job").rank] | unique' job.json
    prints 1 summary within_node bandwidth count
    prints '["rank 2"]' jq -c '[.results[] | select(.status == "failed" and .peer).message[:6]] | unique' job.json
}

a_damaged_message_fails_both_ways_of_sending() {
    NETWORK_DAMAGE=1 fails 1 '"verdict": "failed"' bench 2 host --json
    prints '[["bandwidth","direct"],["bandwidth","staged"],["halo","direct"],["halo","staged"]]' \
        jq -c '[.findings[] | select(.state == "failed") | [.benchmark, .transfer]] | sort' job.json
    prints ok jq -r 'first(.results[] | select(.transfer == "direct")).status' job.json
}

one_rank_measures_its_device() {
    node .
    fails 0 '1 rank on 1 node' bench 1 sim:0
    fails 1 'no device' bench 2 sim:9
}

for name in a_healthy_job_passes_with_the_figures_of_its_links a_slow_device_and_a_slow_link_are_named \
    a_lost_device_is_named_and_nobody_waits_for_it a_damaged_message_fails_both_ways_of_sending \
    one_rank_measures_its_device; do
    check "$name" "$name"
done
finish
