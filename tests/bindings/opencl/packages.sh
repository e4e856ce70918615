#!/bin/bash
# packages.sh YOKE PART: packaged OpenCL programs pass on the host wherever they pass on PoCL.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
yoke=$1
piglit=$(echo /usr/lib/*/piglit)
export XDG_CACHE_HOME=$scratch/cache

on_yoke() {
    timeout 300 "$yoke" run --devices host -- "$@"
}

on_pocl() {
    OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd timeout 300 "$@"
}

need_program() {
    command -v "$1" || skip "$1 is not installed"
}

clinfo_has_every_answer() {
    need_program clinfo
    on_yoke clinfo | tee "$scratch/clinfo"
    grep -q 'Preferred work group size multiple (kernel) *[1-9]' "$scratch/clinfo"
    prints "" sed -n '/<.*error/p' "$scratch/clinfo"
}

clpeak_measures() {
    need_program clpeak
    on_yoke clpeak --global-bandwidth --kernel-latency --transfer-bandwidth | tee "$scratch/clpeak"
    prints 5 grep -cE '^ *float[0-9]* *: [0-9.]*[1-9]' "$scratch/clpeak"
    grep -E 'enqueueMapBuffer.*: [0-9.]*[1-9]' "$scratch/clpeak"
    grep -E 'launch latency : [0-9.]*[1-9]' "$scratch/clpeak"
}

# The second run loads the binaries that PyOpenCL has stored.
pyopencl_computes() {
    /usr/bin/python3 -c 'import pyopencl' || skip "python3-pyopencl is not installed"
    for _ in 1 2; do
        on_yoke /usr/bin/python3 "$YOKE_SOURCE_DIR/tests/bindings/opencl/with_pyopencl.py"
    done
}

# A test's status is its number of failures, so its own counts show that it ran.
clblast_passes() {
    need_program "clblast_test_$1"
    on_yoke "clblast_test_$1" -q >"$scratch/clblast" || { tail -n 30 "$scratch/clblast" && false; }
    grep -E '[1-9][0-9]* test\(s\) passed' "$scratch/clblast"
}

# The test's own reference for halves, which PoCL lacks, is always 0. That precision comes last.
clblast_finds_the_largest() {
    need_program clblast_test_xamax
    on_yoke clblast_test_xamax -q >"$scratch/clblast" || true
    sed '/iHAMAX/,$d' "$scratch/clblast" | tee "$scratch/others"
    prints 4 grep -cE '[1-9][0-9]* test\(s\) passed' "$scratch/others"
    prints 4 grep -cE ' 0 test\(s\) failed' "$scratch/others"
}

piglit_result() {
    "$@" 2>&1 | sed -n 's/^PIGLIT: {"result": "\([a-z]*\)" *}$/\1/p'
}

# PoCL is asked only about a test that does not pass. Tests of images skip themselves.
piglit_passes() {
    [[ -d $piglit ]] || skip "piglit is not installed"
    local test command result passed=0 worse=0
    for test in "$@"; do
        command=("$test")
        [[ $test == */bin/* ]] || command=("$piglit/bin/cl-program-tester" "$test")
        result=$(piglit_result on_yoke "${command[@]}")
        [[ $result != pass ]] || passed=$((passed + 1))
        if [[ $result != @(pass|skip) && $(piglit_result on_pocl "${command[@]}") == pass ]]; then
            echo "${test##*/} passes on PoCL, but here: ${result:-no result}"
            worse=$((worse + 1))
        fi
    done
    echo "# $passed of $# passed" >&3
    ((worse == 0 && passed > 0))
}

# Of the generated tests, which take a second each.
every_tenth() {
    find "$piglit/generated_tests/cl" -type f | LC_ALL=C sort | awk 'NR % 10 == 0'
}

exec 3>&1
case $2 in
tools)
    check "clinfo has every answer" clinfo_has_every_answer
    check "clpeak measures" clpeak_measures
    check "PyOpenCL computes" pyopencl_computes
    ;;
clblast)
    for routine in xaxpy xdot xgemv xger xomatcopy; do
        check "CLBlast's test of $routine passes" clblast_passes "$routine"
    done
    check "CLBlast's test of xamax passes" clblast_finds_the_largest
    ;;
piglit)
    # The kernel of set-kernel-arg takes a sampler, which belongs to images.
    mapfile -t programs < <(printf '%s\n' "$piglit"/bin/cl-{api,custom}-* | grep -v 'set-kernel-arg$')
    check "piglit's tests of the API" piglit_passes "${programs[@]}" \
        "$piglit"/bin/cl-program-{bitcoin-phatk,max-work-item-sizes,predefined-macros}
    # One test demands that -cl-denorms-are-zero flushes, which OpenCL only allows.
    mapfile -t programs < <(find "$piglit/tests/cl/program" -name '*.cl' -o -name '*.program_test' |
        grep -v amdgcn-f32-inline-immediates)
    check "piglit's programs" piglit_passes "${programs[@]}"
    mapfile -t programs < <(every_tenth)
    check "a tenth of piglit's generated programs" piglit_passes "${programs[@]}"
    ;;
esac
finish
