#!/bin/bash
# lines.sh RUN-FILE: the host's kernels have line information for debuggers and profilers.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

run_file=$(realpath "$1")
cd "$scratch" || exit
cat >lines.cl <<'END'
int cube(int x) {
    return x * x * x;
}
kernel void k(global int *out) {
    out[get_global_id(0)] = cube(out[get_global_id(0)]);
}
END

gdb_stops_at_a_line_of_a_helper() {
    command -v gdb || skip "gdb is not installed"
    gdb -nx -batch -ex 'set debuginfod enabled off' -ex 'set breakpoint pending on' \
        -ex 'break lines.cl:2' -ex run -ex backtrace --args "$run_file" lines.cl >gdb.log 2>&1
    cat gdb.log
    ! grep -q 'Could not trace\|ptrace: ' gdb.log || skip "processes cannot be traced here"
    grep -E '^#0 .*cube \(\) at .*lines.cl:2$' gdb.log
    grep -E '^#1 .* k \(\) at .*lines.cl:5$' gdb.log
}

code_is_kept_in_a_folder_with_its_lines() {
    mkdir code
    YOKE_HOST_CODE_DIR=$PWD/code "$run_file" lines.cl
    nm code/kernel-*.so | grep ' k_x8$'
    objdump -dl code/kernel-*.so | grep 'lines.cl:2'
    YOKE_HOST_CODE_DIR=$PWD/absent fails 1 YOKE_HOST_CODE_DIR "$run_file" lines.cl
}

for name in gdb_stops_at_a_line_of_a_helper code_is_kept_in_a_folder_with_its_lines; do
    check "${name//_/ }" "$name"
done
finish
