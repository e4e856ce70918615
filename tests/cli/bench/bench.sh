#!/bin/bash
# yoke bench. Figures are asserted only on simulated devices, whose clock is exact.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
faulty_yoke=$YOKE_BUILD_DIR/tests/cli/bench/faulty_yoke
quick=(--size 64KiB --repeats 3 --sample-time 1)
cd "$scratch" || exit
export YOKE_SIM=$scratch/node.json

# Eight of one model, of which sim:5 takes a quarter longer for each item.
model='"name": "=G <script>&\"", "launch_ns": 0, "link": {"gb_per_second": 20, "latency_ns": 0}'
cat >node.json <<JSON
{"format": 1, "devices": [
  {$model, "count": 5, "item_ns": 1, "peer": {"gb_per_second": 80, "latency_ns": 0}},
  {$model, "item_ns": 1.25, "pci_address": "0000:d6:00.0"},
  {$model, "count": 2, "item_ns": 1}]}
JSON
"$yoke" bench sim:0-7 "${quick[@]}" --only copy,triad,upload_pinned -o eight.json >eight.txt

# figure FILE DEVICE BENCHMARK
figure() {
    jq --arg device "$2" --arg name "$3" \
        'first(.results[] | select(.device == $device and .benchmark == $name)).median' "$1"
}

near() {
    holds "$1 > 0.99 * $2 && $1 < 1.01 * $2"
}

every_benchmark_runs_and_is_verified() {
    "$yoke" bench sim:0,1 "${quick[@]}" --burn-in 1 --json --html pair.html >pair.json
    prints '["ok"]' jq -c '[.results[].status] | unique' pair.json
    prints "$("$yoke" bench --list | awk 'NR > 1 { print $1 }' | sort)" \
        sort <(jq -r '[.results[].benchmark] | unique[]' pair.json)
    near "$(figure pair.json sim:0 device_to_device)" 80
    near "$(figure pair.json all triad_at_once)" 48
    near "$(figure pair.json sim:0 both_ways)" 40
    for title in 'Bandwidth by size' Roofline 'Transfer matrix' 'Burn-in: arithmetic'; do
        grep "<h2>$title" pair.html
    done
    prints '<section class="verdict passed"><h2>Verdict: passed</h2>' grep -m 1 '<h2' pair.html
    # At 7 FLOP a cell and 19 a pair.
    grep "sim:0, heat: $(awk "BEGIN { printf \"%.2f\", 7 * $(figure pair.json sim:0 heat) }") GFLOP/s" pair.html
    grep "sim:1, nbody: $(awk "BEGIN { printf \"%.0f\", 19 * $(figure pair.json sim:1 nbody) }") GFLOP/s" pair.html
}

bytes_are_counted_as_babelstream_counts_them() {
    near "$(figure eight.json sim:0 copy)" 16
    near "$(figure eight.json sim:0 triad)" 24
    near "$(figure eight.json sim:0 upload_pinned)" 20
}

a_wrong_kernel_result_fails_the_run_and_gives_no_figure() {
    FAULT=wrong fails 1 'copy on sim:0: wrong result: item 777' "$faulty_yoke" \
        bench sim:0,1 "${quick[@]}" -o wrong.json \
        --only copy,mul,add,triad,sizes,latency,peak,launch,applications,matrix,triad_at_once,heat_split
    prints '[["failed",null,true]]' \
        jq -c '[.results[] | [.status, .median, (.message | test("wrong result"))]] | unique' wrong.json
}

a_device_that_computes_and_moves_nothing_fails() {
    jq '.compute = false' node.json >idle.json
    YOKE_SIM=idle.json fails 1 '7 of 7 benchmarks failed' \
        "$yoke" bench sim:0 "${quick[@]}" --only dot,reduce,transfer
}

a_lost_device_fails_the_run_and_the_others_are_measured() {
    jq '.devices[1].faults.lost_at_launch = 3' node.json >faulty.json
    YOKE_SIM=faulty.json fails 1 'on sim:5' "$yoke" bench sim:5,6 "${quick[@]}" --only triad -o lost.json
    near "$(figure lost.json sim:6 triad)" 24
}

the_slowed_device_among_eight_is_named() {
    prints "Outlier: $(uname -n) 0000:d6:00.0 (sim:5, =G <script>&\")" grep Outlier eight.txt
    fails 1 'triad, 64 KiB: 19.2 GB/s, 20% slower than the usual 24.0' "$yoke" bench compare eight.json
}

each_rank_measures_its_own_device_and_the_slow_one_is_found() {
    for rank in 0 1 2 3 4 5 6 7; do
        YOKE_LOCAL_RANK=$rank YOKE_LOCAL_SIZE=8 \
            "$yoke" bench sim:0-7 "${quick[@]}" --only triad -o 'rank-%r.json'
    done
    prints 8 jq -s '[.[].devices[].id] | unique | length' rank-?.json
    fails 1 '1 outlier; 8 devices' "$yoke" bench compare rank-?.json
    prints '["0000:d6:00.0"]' jq -c '[.outliers[].pci_address]' <("$yoke" bench compare rank-?.json --json)
    rm "$(grep -l d6:00 rank-?.json)"
    fails 0 '0 outliers; 7 devices' "$yoke" bench compare rank-?.json
    head -c 100 eight.json >rank-9.json
    fails 1 'rank-9.json: line' "$yoke" bench compare rank-?.json
    YOKE_LOCAL_RANK=1 YOKE_LOCAL_SIZE=8 fails 2 'put %r' "$yoke" bench sim:0-7 -o same.json
}

# compared STATUS WORDS CHANGE: eight.json against itself with a jq filter applied.
compared() {
    jq "$3" eight.json >changed.json
    fails "$1" "$2" "$yoke" bench compare eight.json changed.json
}

compare_counts_only_differences_beyond_spread_and_tolerance() {
    compared 0 '24 same' '.results |= reverse'
    compared 1 'slower       sim:0         copy, 64 KiB' '.results[0].median *= 0.9'
    compared 0 '1 faster' '.results[0].median *= 1.1'
    compared 0 '24 same' '.results[0].median *= 0.96'
    fails 1 '1 slower' "$yoke" bench compare eight.json changed.json --tolerance 1
    compared 1 '1 missing' 'del(.results[0])'
    compared 1 '1 failed' '.results[0].status = "failed"'
    compared 1 'no result in common' '.results[].size = 1'
}

noise_is_never_called_the_same() {
    compared 1 '1 inconclusive' '.results[0] |= (.median *= 0.9 | .spread = 3)'
    compared 1 '1 inconclusive' '.results[0].spread = 3'
    compared 0 '24 same' '.results[0] |= (.spread = 3 | .samples = [range(400)])'
    jq '.results[0].spread = 16' eight.json >noisy.json
    jq '.results[0] |= (.median /= 10 | .spread /= 10)' noisy.json >tenth.json
    fails 1 'slower       sim:0' "$yoke" bench compare noisy.json tenth.json
    jq '.results |= map(select(.device != "sim:5"))' noisy.json >seven.json
    fails 1 '(sim:0, =G <script>&")
  copy, 64 KiB: 16.0 GB/s, too noisy' "$yoke" bench compare seven.json
    fails 0 'Verdict: inconclusive' "$yoke" bench report seven.json
}

devices_that_scatter_widely_do_not_hide_a_slow_one() {
    jq '.results |= ([.[0, 3, 6]] | .[1].median /= 2 | .[2].median /= 10)' eight.json >three.json
    fails 1 '80% slower than the usual' "$yoke" bench compare three.json
}

# sample_count OPTION...
sample_count() {
    "$faulty_yoke" bench sim:0 "${quick[@]}" --only triad --json "$@" | jq '.results[0].samples | length'
}

a_noisy_benchmark_is_measured_until_its_median_is_known() {
    prints 3 sample_count
    export FAULT=noise
    prints 3 sample_count --max-time 0
    local count
    count=$(sample_count --max-time 100000)
    holds "$count > 100 && $count < 1000"
    holds "$(sample_count --max-time 100000 --tolerance 20) < $count / 4"
}

files_at_the_limit_are_compared_and_shown() {
    jq -c '.results = [range(10000) as $i | .results[$i % 24] | .benchmark += "_\($i)"]' \
        eight.json >large.json
    jq -c '.results |= reverse' large.json >reversed.json
    fails 0 '10000 same' "$yoke" bench compare large.json reversed.json
    "$yoke" bench report large.json --html large.html >/dev/null
    prints 10000 grep -c 'class="box"' large.html
}

the_share_of_the_peak_is_shown() {
    jq '.results[1].peak = 32' eight.json >peak.json
    fails 0 '75% of 32.0' "$yoke" bench report peak.json --html peak.html
    grep '75% of the peak of 32.0' peak.html
}

a_wrong_file_is_refused_with_the_cause() {
    compared 1 '"format" is 2' '.format = 2'
    compared 1 'results[3]: "median" must be a number' '.results[3].median = "fast"'
    compared 1 'not the JSON of' 'del(.results)'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' eight.json; } >windows.json
    fails 0 '24 same' "$yoke" bench compare eight.json windows.json
}

a_devices_name_stays_text_in_html_and_csv() {
    "$yoke" bench report eight.json --csv --html eight.html >eight.csv
    grep -F ",sim:0,\"'=G <script>&\"\"\",,copy,,65536," eight.csv
    grep -F '=G &#60;script&#62;&#38;&#34;' eight.html
    prints 0 awk '/<script|src=|href=|url\(/ { found++ } END { print found + 0 }' eight.html
}

a_file_that_cannot_be_written_does_not_lose_the_run() {
    fails 1 'cannot write no/such.json' "$yoke" bench report eight.json -o no/such.json
    fails 1 MEDIAN "$yoke" bench report eight.json -o no/such.json
}

a_failed_write_leaves_the_earlier_file() {
    mkdir kept && echo earlier | tee kept/run.json >kept/run.html
    fails 1 'cannot write kept/run.html: File too large' \
        on_a_full_disk 1 "$yoke" bench report eight.json -o kept/run.json --html kept/run.html
    export YOKE_CACHE_DIR=$scratch/cache
    echo 'kernel void one(global int *a) { a[0] = 1; }' >one.cl
    "$yoke" build --target host one.cl -o one.bundle
    fails 1 'File too large' on_a_full_disk 1 "$yoke" build --target host one.cl -o kept/run.json
    fails 1 'File too large' on_a_full_disk 1 "$yoke" cache export kept/run.json
    prints $'earlier\nearlier' cat kept/*
}

a_saved_file_keeps_its_links_and_permissions() {
    echo earlier >private.json && chmod 600 private.json && ln -s private.json link.json
    "$yoke" bench report eight.json -o link.json
    [[ -L link.json ]]
    prints 600 stat -c %a private.json
    cmp private.json eight.json
    ln -s not-yet.json dangling.json
    "$yoke" bench report eight.json -o dangling.json
    cmp not-yet.json eight.json
    "$yoke" bench report eight.json -o /dev/fd/3 3>&1 >/dev/null | cmp - eight.json
    fails 1 'No space left' "$yoke" bench report eight.json -o /dev/full
}

wrong_choices_are_refused_before_measuring() {
    fails 2 'no benchmark "traid"' "$yoke" bench --only copy,traid
    fails 2 '--size is "1"' "$yoke" bench --size 1
    fails 2 'different clocks' "$yoke" bench 'host;sim:0'
    fails 1 'none of the chosen' "$yoke" bench sim:0 --only matrix
}

results_of_format_1_open_whole() {
    local stored=$YOKE_SOURCE_DIR/tests/stored/format-1
    jq '.results[0].median *= 2' "$stored/bench.json" >doubled.json
    fails 0 '41.4 to 82.9 GB/s' "$yoke" bench compare "$stored/bench.json" doubled.json
    fails 0 '5 same, 1 faster, 0 slower' "$yoke" bench compare "$stored/bench.json" doubled.json
    "$yoke" bench report "$stored/bench-node.json" -o again.json --html again.html
    prints "$(jq -S 'del(.outliers)' "$stored/bench-node.json")" jq -S 'del(.outliers, .verdict)' again.json
    grep 'sim:4, nbody' again.html
    fails 1 'triad, 64 KiB: 19.2 GB/s, 20% slower' "$yoke" bench compare "$stored/bench-node.json"
    "$yoke" bench sim:4-6 "${quick[@]}" --only triad,peak,applications,upload -o today.json
    fails 0 '18 same, 0 faster, 0 slower' "$yoke" bench compare "$stored/bench-node.json" today.json
}

for name in every_benchmark_runs_and_is_verified bytes_are_counted_as_babelstream_counts_them \
    a_wrong_kernel_result_fails_the_run_and_gives_no_figure \
    a_device_that_computes_and_moves_nothing_fails \
    a_lost_device_fails_the_run_and_the_others_are_measured the_slowed_device_among_eight_is_named \
    each_rank_measures_its_own_device_and_the_slow_one_is_found \
    compare_counts_only_differences_beyond_spread_and_tolerance \
    noise_is_never_called_the_same devices_that_scatter_widely_do_not_hide_a_slow_one \
    a_noisy_benchmark_is_measured_until_its_median_is_known \
    files_at_the_limit_are_compared_and_shown the_share_of_the_peak_is_shown \
    results_of_format_1_open_whole a_failed_write_leaves_the_earlier_file \
    a_saved_file_keeps_its_links_and_permissions \
    a_wrong_file_is_refused_with_the_cause a_devices_name_stays_text_in_html_and_csv \
    a_file_that_cannot_be_written_does_not_lose_the_run wrong_choices_are_refused_before_measuring; do
    check "$name" "$name"
done
finish
