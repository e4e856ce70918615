#!/bin/bash
# pipe.sh SELECTOR MODEL_TEST [commands]: the suites on the devices that a server has of that
# selector, through a pipe. With the last word, also the other subcommands.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
selector=$1
model=$2
export YOKE_REMOTE="'$yoke' serve '$selector'"

yoke_check_passes() {
    need_device "$selector"
    "$yoke" check remote:0 --quick | grep -v ': ok$' | tee "$scratch/check"
    grep -q ' 0 failed' "$scratch/check"
}

programs_equal_the_model_there_and_here() {
    need_device "$selector"
    "$model" 'remote:*;host' 1200000 | tee "$scratch/model"
    grep -qx '# remote:0' "$scratch/model"
}

info_lists_the_node_only_when_asked() {
    fails 0 "$(hostname) host:0" "$yoke" info remote
    prints remote jq -r '.devices[0].backend' <("$yoke" info remote --json)
    YOKE_BACKENDS=remote fails 0 'yoke info remote' "$yoke" info
    YOKE_DEVICES=remote:0 YOKE_BACKENDS=remote fails 0 'Default (YOKE_DEVICES): remote:0' "$yoke" info
}

build_makes_a_bundle_for_it() {
    local source=$YOKE_SOURCE_DIR/examples/heat/heat.cl
    "$yoke" build "$source" --target remote:0 -o "$scratch/bundle"
    fails 0 'remote:' "$yoke" cache list "$scratch/bundle"
    YOKE_CC=/none fails 0 'remote:' "$yoke" build "$source" --devices remote:0
}

bench_measures_it() {
    fails 0 remote:0 "$yoke" bench remote:0 --only copy --size 1MiB --repeats 3 --sample-time 1 \
        --max-time 10
}

run_shows_it_to_an_opencl_program() {
    command -v clinfo >/dev/null || skip "clinfo is not installed"
    [[ -e $YOKE_BUILD_DIR/bindings/opencl/yoke.icd ]] || skip "the OpenCL driver is not built"
    [[ $(ldd "$yoke") != *libtsan* ]] || skip "clinfo cannot load the thread sanitizer"
    echo '{"format": 1, "devices": [{"name": "Far GPU"}]}' >"$scratch/sim.json"
    YOKE_REMOTE="env 'YOKE_SIM=$scratch/sim.json' '$yoke' serve sim" \
        fails 0 'Far GPU' "$yoke" run --devices remote:0 -- clinfo -l
}

native_code_takes_its_includes_along() {
    need_device cuda
    mkdir -p "$scratch"/{kernels,include,common}
    cd "$scratch"
    echo '#include "../common/step.h"' >include/steps.h
    echo '#define STEP 3' >common/step.h
    printf '#include "steps.h"\nextern "C" __global__ void add(int *x) { *x += STEP; }\n' >kernels/add.cu
    export YOKE_REMOTE="env -C / $YOKE_REMOTE" YOKE_CACHE_DIR=$scratch/cache
    fails 0 '1 kernel' "$yoke" build kernels/add.cu -I include --devices remote:0
    echo '#error no step' >common/step.h
    fails 1 "$PWD/include/../common/step.h" "$yoke" build kernels/add.cu -I include --devices remote:0
}

names=(yoke_check_passes programs_equal_the_model_there_and_here)
[[ $selector != cuda* ]] || names+=(native_code_takes_its_includes_along)
[[ -z ${3:-} ]] || names+=(info_lists_the_node_only_when_asked build_makes_a_bundle_for_it
    bench_measures_it run_shows_it_to_an_opencl_program)
for name in "${names[@]}"; do
    check "$name" "$name"
done
finish
