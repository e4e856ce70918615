#!/bin/bash
# Each message says what is wrong, and what to do.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
PATH=$YOKE_BUILD_DIR/cli:$PATH
export YOKE_BACKENDS=host

# says WRONG REMEDY COMMAND...
says() {
    local output
    output=$("${@:3}" 2>&1) || true
    echo "$output"
    [[ $output == *"$1"*"$2"* ]]
}

# of_source WRONG REMEDY TEXT
of_source() {
    printf '%b\n' "$3" >"$scratch/k.cl"
    says "$1" "$2" yoke build "$scratch/k.cl"
}

check "a misspelt command" says 'no command "inof"' 'did you mean "info"?' yoke inof
check "another tool's command" says 'no command "devices"' 'the commands are info, ' yoke devices
check "a misspelt option" says 'no option --jsno' 'did you mean --json?' yoke info --jsno
check "a long option with one dash" says 'no option -j' 'start with --' yoke info -json
check "a program without --" says 'unexpected argument "./app"' 'put --' yoke bind ./app
check "a misspelt benchmark" says 'no benchmark' 'did you mean "triad"?' yoke bench --only traid
check "an architecture without its backend" says 'cannot open sm_90' 'cuda:sm_90' \
    yoke build /dev/null --target sm_90

check "a misspelt type" says 'column 1' 'did you mean "gpu"?' yoke info gup
check "a misspelt type after a backend" says 'column 6' 'did you mean "cpu"?' yoke info host:cpuu
check "a vendor as a selector" says 'column 1' '"all[vendor=nvidia]"?' yoke info NVIDIA
check "an ordinal alone" says 'column 1' 'as in cuda:0' yoke info 0
check "terms joined by a comma" says 'column 5' 'semicolon' yoke info host,cuda
check "ordinals and terms joined by a comma" says 'column 8' 'semicolon' yoke info host:0,cuda:0
check "counting from one" says 'no device matches host:1' 'start at 0' yoke info host:1
check "no GPU" says 'no device matches "gpu"' 'cuda: ' yoke info gpu
check "a misspelt property" says 'no property "fp46"' 'did you mean "fp64"?' yoke info 'all[fp46]'
check "another library's property" says 'no property "memory"' '"global_mem_size"?' \
    yoke info 'all[memory>1GB]'
check "a misspelt value" says 'cannot be "nvida"' 'did you mean "nvidia"?' \
    yoke info 'all[vendor=nvida]'

check "a misspelt variable" says 'YOKE_DEVICE is set' 'did you mean "YOKE_DEVICES"?' \
    env YOKE_DEVICE=host yoke build /dev/null
check "a misspelt backend" says 'YOKE_BACKENDS: ' 'did you mean "cuda"?' \
    env YOKE_BACKENDS=cdua yoke info

check "a function that is no kernel" of_source 'has no kernels' 'kernel void' \
    'void f(global float *x) {}'
check "a pointer without global" of_source 'k.cl:1:' 'global float *x`' 'kernel void f(float *x) {}'
check "CUDA as OpenCL C" of_source 'looks like CUDA' 'get_global_id' \
    '__global__ void f(float *x) { x[threadIdx.x] = 1; }'
check "a header of C" of_source 'math.h' 'remove the #include' '#include <math.h>'
check "a function of C" of_source 'sqrtf' 'drop the f' \
    'kernel void f(global float *x) { *x = sqrtf(2); }'
check "an integer of C" of_source 'uint32_t' 'uchar to ulong' 'kernel void f(global uint32_t *x) {}'
finish
