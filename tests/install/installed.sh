#!/usr/bin/env bash
# Installs this build, and uses it as an application does.
# shellcheck source=tests/install/common.sh
source "$YOKE_SOURCE_DIR/tests/install/common.sh"
# shellcheck source=tests/install/ways.sh
source "$YOKE_SOURCE_DIR/tests/install/ways.sh"

exported_symbols() {
    nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | LC_ALL=C sort
}

# Whether the compiler finds this header, which an optional part needs.
has_header() {
    cc -E -x c -include "$1" /dev/null >/dev/null 2>&1
}

exports_are_the_listed_ones() {
    local library
    grep -E 'SONAME.*\[libyoke\.so\.0\]' <(readelf -d "$libraries/libyoke.so")
    cp "$YOKE_SOURCE_DIR/tests/install/symbols.txt" "$scratch/listed"
    has_header dlpack/dlpack.h || sed -i /^yoke_dlpack_/d "$scratch/listed"
    [[ -e $libraries/libyoke-mpi.so ]] || sed -i /^yoke_mpi_/d "$scratch/listed"
    echo "A symbol (<) must never go. Add a new one (>) to tests/install/symbols.txt."
    for library in "$libraries"/libyoke.so "$libraries"/libyoke-mpi.so; do
        [[ ! -e $library ]] || exported_symbols "$library"
    done | LC_ALL=C sort | diff "$scratch/listed" -
}

every_declared_function_is_exported() {
    local optional=()
    ! has_header dlpack/dlpack.h || optional=(-include yoke/dlpack.h)
    cc -E -P -I"$prefix/include" "${optional[@]}" "$prefix/include/yoke/yoke.h" | tr '\n' ' ' |
        grep -oP 'visibility\("default"\)\)\)[^(]*\b\Kyoke_\w+(?= *\()' | LC_ALL=C sort |
        diff - <(exported_symbols "$libraries/libyoke.so" | cut -d@ -f1 | LC_ALL=C sort)
}

the_archive_has_the_same_names() {
    nm -g --defined-only "$libraries/libyoke.a" | awk 'NF == 3 { print $3 }' | LC_ALL=C sort |
        diff - <(exported_symbols "$libraries/libyoke.so" | cut -d@ -f1 | LC_ALL=C sort)
}

each_header_stands_alone() {
    local header
    for header in "$prefix"/include/yoke/*.h; do
        [[ $header != */mpi.h ]] || continue
        [[ $header != */dlpack.h ]] || has_header dlpack/dlpack.h || continue
        cc -std=c11 -pedantic -Wall -Werror -fsyntax-only -I"$prefix/include" -x c "$header"
    done
}

nothing_points_into_the_checkout() {
    local file
    # Only at the start of a path, because a checkout such as /yoke is also the end of others.
    fails 1 "" grep -rP "(^|[\\s=\";]|-[IL])\\Q$YOKE_SOURCE_DIR\\E\\b" "$libraries/pkgconfig" \
        "$libraries/cmake"
    for file in "$yoke" "$yoke-cc" "$libraries"/*.so; do
        prints "" eval "readelf -d '$file' | grep -F '$YOKE_BUILD_DIR' || true"
    done
}

# The program that fixes the API's names is kept beside the checkout, not in it.
the_reference_program_builds_unchanged() {
    local source=$YOKE_SOURCE_DIR/../shared/first_program.c
    [[ -f $source ]] || skip "there is no ../shared/first_program.c"
    with_pkg_config "$source" 'y[1000002] = 2000005'
}

the_shock_tube_builds_and_runs() {
    pkg-config --exists yoke-mpi stb || skip "Yoke is built without MPI, or stb is missing"
    cp -r "$YOKE_SOURCE_DIR/examples/sph" "$YOKE_SOURCE_DIR/examples/common" "$scratch/"
    cd "$scratch/sph" || return
    compile "yoke-mpi stb libxxhash" sph cc -I../common ./*.c ../common/example.c
    ./sph --resolution 32 host
}

install_build
copy_projects
check "the exported symbols are the listed ones" exports_are_the_listed_ones
check "every declared function is exported" every_declared_function_is_exported
check "the static library has the same names" the_archive_has_the_same_names
check "each header stands alone" each_header_stands_alone
check "nothing points into the checkout" nothing_points_into_the_checkout
check_every_way
check "the reference program builds unchanged" the_reference_program_builds_unchanged
check "the shock tube builds and runs" the_shock_tube_builds_and_runs
finish
