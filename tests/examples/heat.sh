#!/usr/bin/env bash
# heat.sh PROGRAM: the heat solver checks its own result, and fails if that is wrong.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
heat=$1

error_at() {
    "$heat" --edge "$1" --steps "$2" "${@:3}" >"$scratch/output" || {
        cat "$scratch/output" >&2
        return 1
    }
    sed -n 's/^Largest difference.*: \([^ ]*\) (.*: correct$/\1/p' "$scratch/output"
}

# Half the spacing and four times the steps reach the same time.
converges_at_second_order() {
    local coarse fine
    coarse=$(error_at 33 25 host)
    fine=$(error_at 65 100 host)
    holds "$coarse / $fine > 3.5 && $coarse / $fine < 4.5"
}

is_correct_on() {
    need_device "$1"
    error_at 48 60 "$1" | grep .
}

is_correct_when_split() {
    YOKE_SIM=$YOKE_SOURCE_DIR/examples/sim/eight_gpus.json error_at 160 12 'sim:0,1,2' | grep .
}

draws_a_png() {
    error_at 32 4 --picture "$scratch/slice.png" host
    prints PNG eval "head -c 4 '$scratch/slice.png' | tail -c 3"
}

refuses_bad_arguments() {
    fails 2 'from 16 to 4096, not "3"' "$heat" --edge 3
    fails 2 'not "many"' "$heat" --steps many
    fails 1 'host:0' "$heat" --edge 16 host:7
    fails 1 'cannot write' "$heat" --edge 16 --steps 1 --picture "$scratch/no/folder.png" host
}

keeps_the_earlier_picture() {
    "$heat" --edge 128 --steps 1 --picture "$scratch/kept.png" host
    cp "$scratch/kept.png" "$scratch/copy.png"
    fails 1 'cannot write' on_a_full_disk 32 "$heat" --edge 128 --steps 1 --picture "$scratch/kept.png" host
    cmp "$scratch/kept.png" "$scratch/copy.png"
}

check "the error falls with the square of the spacing" converges_at_second_order
check "it is correct through OpenCL" is_correct_on 'opencl:*'
check "it is correct on a GPU" is_correct_on gpu
check "it is correct on a queue of three devices" is_correct_when_split
check "it draws a PNG" draws_a_png
check "a failed write leaves the earlier picture" keeps_the_earlier_picture
check "bad arguments are named" refuses_bad_arguments
finish
