#!/bin/bash
# layout.sh C_PROGRAM FORTRAN_PROGRAM JOINED_SOURCE COMPILER...: see layout.awk.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

agree() {
    "$1" >"$scratch/c"
    "$2" >"$scratch/fortran"
    grep -q '^yoke_argument.halo 40$' "$scratch/fortran"
    grep -q '^YOKE_ERROR_PEER 19$' "$scratch/fortran"
    diff "$scratch/c" "$scratch/fortran"
}

# An enumeration that the module has at all, it has whole.
enumerations_are_whole() {
    local module=$YOKE_SOURCE_DIR/bindings/fortran/constants.f90 name constant
    while read -r name; do
        while read -r constant; do
            grep -q ":: $constant = " "$module" || { echo "$constant is missing" && false; }
        done < <(sed -n "/^typedef enum $name {/,/^}/s/^ *\(YOKE_[A-Z_0-9]*\) = .*/\1/p" \
            "$YOKE_SOURCE_DIR"/{,bindings/mpi/}include/yoke/*.h)
    done < <(sed -n 's/^ *! \(yoke_[a-z_]*\)$/\1/p' "$module")
}

compiles_alone() {
    cp "$1" "$YOKE_SOURCE_DIR/bindings/fortran/mpi.f90" "$scratch/"
    cd "$scratch" || return
    "${@:2}" -c yoke.f90 mpi.f90
}

check "the source that is installed compiles alone" compiles_alone "${@:3}"
check "Fortran's constants and structs are those of C" agree "$@"
check "no constant of an enumeration is left out" enumerations_are_whole
finish
