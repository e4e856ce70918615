#!/bin/bash
# examples.sh MPIRUN HEAT HEAT_JOB LATTICE LATTICE_JOB: a job gets what one device gets.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
mpirun=$1 heat=$2 heat_job=$3 lattice=$4 lattice_job=$5

# on RANKS COMMAND...: it succeeds, and nothing keeps a launch from being split.
on() {
    "$mpirun" -n "$@" host 2>&1 | tee "$scratch/out"
    prints 0 awk '/warning|not split/ { n++ } END { print n + 0 }' "$scratch/out"
}

heat_is_the_same_on_a_job() {
    "$heat" --edge 48 --steps 30 --picture "$scratch/one.png" host >"$scratch/one"
    on 3 "$heat_job" --edge 48 --steps 30 --picture "$scratch/three.png"
    prints "$(grep Largest "$scratch/one")" grep Largest "$scratch/out"
    cmp "$scratch/one.png" "$scratch/three.png"
}

the_flow_is_the_same_after_a_restart_on_other_ranks() {
    "$lattice" --edge 64 --steps 100 --picture "$scratch/one.png" host
    on 3 "$lattice_job" --edge 64 --steps 41 --save "$scratch/flow"
    on 2 "$lattice_job" --edge 64 --steps 59 --load "$scratch/flow" --picture "$scratch/two.png"
    cmp "$scratch/one.png" "$scratch/two.png"
}

check "heat is the same on a job" heat_is_the_same_on_a_job
check "the flow is the same after a restart on other ranks" \
    the_flow_is_the_same_after_a_restart_on_other_ranks
finish
