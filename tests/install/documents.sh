#!/usr/bin/env bash
# Builds and runs each complete C program in README.md and docs/ against an installation.
# A block that opens with "```c compile-only" is not run. If the next block opens with
# "```text output", it is what the program must print.
# shellcheck source=tests/install/common.sh
source "$YOKE_SOURCE_DIR/tests/install/common.sh"

# Writes PAGE-LINE.c, with PAGE-LINE.compile-only and PAGE-LINE.output as the page says.
extract() {
    awk -v stem="$scratch/programs/$(basename "$1" .md)" '
        /^```/ && inside {
            if (kind == "c" && text ~ /int main\(/) {
                program = stem "-" first
                printf "%s", text >(program ".c")
                if (note == "compile-only") printf "" >(program ".compile-only")
            } else {
                if (note == "output" && program) printf "%s", text >(program ".output")
                program = ""
            }
            inside = 0
            next
        }
        /^```/ { inside = 1; kind = substr($1, 4); note = $2; first = NR; text = ""; next }
        inside { text = text $0 "\n" }' "$1"
}

build_and_run() {
    local stem=${1%.c}
    if grep -q 'mpi\.h>' "$1"; then
        pkg-config --exists yoke-mpi || skip "Yoke is built without MPI"
        compile yoke-mpi "$stem" mpicc "$1"
        # MPI keeps memory until the process ends.
        export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_bugs=0
    else
        compile yoke "$stem" cc "$1"
    fi
    cd "$scratch" || return
    if [[ -e $stem.output ]]; then
        prints "$(<"$stem.output")" "$stem"
    elif [[ ! -e $stem.compile-only ]]; then
        "$stem"
    fi
}

install_build
mkdir "$scratch/programs"
for page in "$YOKE_SOURCE_DIR"/README.md "$YOKE_SOURCE_DIR"/docs/*.md; do
    extract "$page"
done
for program in "$scratch"/programs/*.c; do
    check "the program at $(basename "$program" .c | sed 's/-\([0-9]*\)$/.md:\1/')" \
        build_and_run "$program"
done
finish
