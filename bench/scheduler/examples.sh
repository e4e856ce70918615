#!/bin/sh
# examples.sh YOKE HEAT CHOLESKY SPH: each example on the GPU and the host together, beside the GPU
# alone. The first run of each stores the cost models; the figure is the best of the next two.
set -eu
if ! "$1" info gpu >/dev/null 2>&1; then
    echo "skipped: there is no GPU"
    exit 77
fi

milliseconds() {
    for run in warm-up first second; do
        output=$("$@")
        [ "$run" = warm-up ] || echo "$output" | grep -oE '[0-9.]+ ms' | head -n 1
    done | sort -n | awk 'NR == 1 { best = $1 } END { if (NR < 2) exit 1; print best }'
}

compare() {
    name=$1
    shift
    alone=$(milliseconds "$@" gpu)
    together=$(milliseconds "$@" 'gpu;host')
    awk -v name="$name" -v ours="$together" -v theirs="$alone" 'BEGIN {
        printf "ratio\tGPU + CPU, %s\t%s ms\tthe GPU alone\t%s ms\t%.3f\t<= 1.05\t%s\n", name, ours,
            theirs, ours / theirs, ours / theirs <= 1.05 ? "met" : "MISSED" }'
}

compare "heat, 128^3" "$2" --edge 128 --steps 4000
compare "heat, 384^3" "$2" --edge 384 --steps 600
compare "Cholesky" "$3" --tiles 12 --side 128 --repeats 3
compare "shock tube" "$4" --resolution 1024 --strips 16 --steps 200
