#!/bin/bash
# against_clpeak.sh YOKE: the bandwidth and peak rates of `yoke bench` on the first OpenCL GPU,
# through each backend that runs kernels there, as ratios to clpeak's best. Prints as ratio.h does.
set -euo pipefail
yoke=$1

skip() {
    echo "skipped: $*"
    exit 77
}

for tool in clpeak jq; do
    command -v "$tool" >/dev/null || skip "$tool is not installed"
done
gpu=$("$yoke" info --all --json | jq -c 'first(.devices[] | select(.is_gpu and .backend == "opencl"))')
[[ $gpu ]] || skip "OpenCL has no GPU"

# clpeak counts platforms, and the devices within each; Yoke's ordinals run on through them.
read -r platform device < <("$yoke" info 'opencl:*' --all --json | jq -r --argjson gpu "$gpu" '
    [.devices | sort_by(.index)[].platform] as $of
    | "\($of[:$gpu.index + 1] | unique | length - 1) \($gpu.index - ($of | index($gpu.platform)))"')
report=$(clpeak -p "$platform" -d "$device" --global-bandwidth --compute-sp --compute-dp)
grep -qF "$(jq -r .opencl.name <<<"$gpu")" <<<"$report" || skip "clpeak measured another device"

# best HEADING: the highest of clpeak's figures under it, over all vector widths.
best() {
    awk -v heading="$1" '$0 ~ heading { on = 1; next } !NF { on = 0 }
        on && $NF + 0 > most { most = $NF + 0 } END { print most + 0 }' <<<"$report"
}

declare -A theirs=([triad]=$(best 'Global memory') [fp32]=$(best Single-precision)
    [fp64]=$(best Double-precision))
for id in $(jq -r '.aliases[], .id' <<<"$gpu"); do
    "$yoke" info "${id}[portable_kernels]" >/dev/null 2>&1 || continue
    "$yoke" bench "$id" --only triad,peak --json |
        jq -r '.results[] | select(.status == "ok") | [.benchmark, .median, .unit] | @tsv' |
        while read -r name ours unit; do
            awk -v what="yoke bench $name on $id" -v ours="$ours" -v theirs="${theirs[$name]}" \
                -v unit="$unit" 'BEGIN { if (theirs > 0)
                printf "ratio\t%s\t%.0f %s\tclpeak\t%.0f %s\t%.3f\t>= 0.97\t%s\n", what, ours, unit,
                    theirs, unit, ours / theirs, (ours >= 0.97 * theirs ? "met" : "MISSED") }'
        done
done
