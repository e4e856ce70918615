# shellcheck shell=bash disable=SC2034
# An installation of Yoke, and compiling against it.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

read -ra sanitizer_flags <<<"${SANITIZER_FLAGS:-}"
# The first program's one line of output.
expected='The last particle fell from 999999 to 999997.'

# use_installation ROOT: finds Yoke wherever it is under ROOT, and nowhere else.
use_installation() {
    local package
    package=$(find "$1" -name yoke.pc)
    libraries=${package%/pkgconfig/yoke.pc}
    yoke=$(find "$1" -type f -path '*/bin/yoke')
    prefix=${yoke%/bin/yoke}
    export PKG_CONFIG_PATH=$libraries/pkgconfig
    export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Installs the build under test in the scratch folder.
install_build() {
    meson install -C "$YOKE_BUILD_DIR" --no-rebuild --quiet --destdir "$scratch/root" || exit
    use_installation "$scratch/root"
    sed -i "s|^prefix=.*|prefix=$prefix|" "$libraries"/pkgconfig/*.pc
}

# compile PACKAGES OUTPUT COMPILER ARGUMENT...
compile() {
    local flags
    read -ra flags <<<"$(pkg-config --cflags --libs "$1")"
    "${@:3}" -Wall -Wextra -Werror "${sanitizer_flags[@]}" -o "$2" "${flags[@]}" -lm
}
