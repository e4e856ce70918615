# shellcheck shell=bash disable=SC2154
# The ways of building the first program against an installation. They read nothing but it and the
# copies that copy_projects made.

copy_projects() {
    local project
    for project in cmake subproject; do
        cp -r "$YOKE_SOURCE_DIR/tests/install/$project" "$scratch/"
        cp "$YOKE_SOURCE_DIR/examples/first_program/first_program.c" "$scratch/$project/"
    done
}

# with_pkg_config SOURCE OUTPUT: builds it as C and as C++, and runs both on every device.
with_pkg_config() {
    local devices device
    compile yoke "$scratch/as-c" cc -std=c11 -pedantic "$1"
    compile yoke "$scratch/as-c++" c++ -std=c++17 -pedantic -x c++ "$1" -x none
    devices=$("$yoke" info --all --json | jq -r '.devices[] | select(.portable_kernels) | .id')
    grep -qx host:0 <<<"$devices"
    for device in $devices; do
        YOKE_DEVICES=$device prints "$2" "$scratch/as-c"
        YOKE_DEVICES=$device prints "$2" "$scratch/as-c++"
    done
}

# runs_cold PROGRAM: with nothing in the cache, so that it has to find yoke-cc.
runs_cold() {
    YOKE_CACHE_DIR=$(mktemp -d -p "$scratch") YOKE_DEVICES=host prints "$expected" "$1"
}

with_static_library() {
    local flags
    read -ra flags <<<"$(pkg-config --static --cflags --libs yoke)"
    cc "${sanitizer_flags[@]}" "$scratch/cmake/first_program.c" -o "$scratch/static" \
        "${flags[@]/%-lyoke/-l:libyoke.a}"
    prints 0 eval "readelf -d '$scratch/static' | grep -c libyoke || true"
    PATH=$prefix/bin:$PATH runs_cold "$scratch/static"
    cp "$scratch/static" "$prefix/bin/"
    runs_cold "$prefix/bin/static"
}

with_cmake() {
    command -v cmake || skip "cmake is not installed"
    # Debian's CMake does not search lib64, which Meson chooses there if dpkg-dev is missing.
    local search=$prefix
    [[ $libraries != */lib64 ]] || search=$libraries/cmake
    cmake -G Ninja -S "$scratch/cmake" -B "$scratch/cmake/build" -DCMAKE_PREFIX_PATH="$search" \
        -DCMAKE_C_FLAGS="${sanitizer_flags[*]}"
    cmake --build "$scratch/cmake/build"
    runs_cold "$scratch/cmake/build/with_shared"
    PATH=$prefix/bin:$PATH runs_cold "$scratch/cmake/build/with_static"
    [[ ! -e $libraries/libyoke-mpi.so ]] || prints "$expected" "$scratch/cmake/build/with_mpi"
}

check_every_way() {
    check "pkg-config builds the first program as C and C++, for every device" \
        with_pkg_config "$scratch/cmake/first_program.c" "$expected"
    check "the static library builds the first program" with_static_library
    check "CMake builds the first program" with_cmake
}
