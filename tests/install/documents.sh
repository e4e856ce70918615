#!/usr/bin/env bash
# Builds and runs each complete C or Fortran program in README.md and docs/ against an installation.
# A block that opens with "```c compile-only" is not run. If the next block opens with
# "```text output", it is what the program must print.
# shellcheck source=tests/install/common.sh
source "$YOKE_SOURCE_DIR/tests/install/common.sh"

# Writes PAGE-LINE.c or .f90, with PAGE-LINE.compile-only and PAGE-LINE.output as the page says.
extract() {
    awk -v stem="$scratch/programs/$(basename "$1" .md)" '
        /^```/ && inside {
            if (kind == "c" && text ~ /int main\(/ || kind == "fortran" && text ~ /end program/) {
                program = stem "-" first
                printf "%s", text >(program (kind == "c" ? ".c" : ".f90"))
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
    local stem=${1%.*} package=yoke compiler=cc
    cd "$scratch" || return
    ! grep -qE 'mpi\.h>|use yoke_mpi' "$1" || package+=-mpi
    [[ $1 == *.c ]] || package+=-fortran compiler=gfortran
    pkg-config --exists "$package" || skip "$package is not built"
    [[ $package != yoke-mpi-fortran ]] || compiler=mpifort
    compile "$package" "$stem" "$compiler" "$1"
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
shopt -s nullglob
for program in "$scratch"/programs/*.{c,f90}; do
    check "the program at $(basename "${program%.*}" | sed 's/-\([0-9]*\)$/.md:\1/')" \
        build_and_run "$program"
done
finish
