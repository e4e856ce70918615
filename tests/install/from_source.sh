#!/usr/bin/env bash
# Builds the last commit from a release archive and as a subproject, and uses each with its source
# gone.
# shellcheck source=tests/install/common.sh
source "$YOKE_SOURCE_DIR/tests/install/common.sh"
# shellcheck source=tests/install/ways.sh
source "$YOKE_SOURCE_DIR/tests/install/ways.sh"
sanitizer_flags=()

as_a_subproject() {
    mkdir "$scratch/subproject/subprojects"
    printf '[wrap-git]\nurl = file://%s\nrevision = head\n\n[provide]\ndependency_names = yoke\n' \
        "$scratch/clone" >"$scratch/subproject/subprojects/yoke.wrap"
    meson setup "$scratch/subproject/build" "$scratch/subproject" --force-fallback-for=yoke
    ninja -C "$scratch/subproject/build" first_program
    rm -rf "$scratch/subproject/subprojects"
    runs_cold "$scratch/subproject/build/first_program"
}

install_from_an_archive() {
    meson setup "$scratch/clone/build" "$scratch/clone" -Dauto_features=disabled
    meson dist -C "$scratch/clone/build" --no-tests
    mkdir "$scratch/archive"
    tar -xf "$scratch"/clone/build/meson-dist/yoke-*.tar.xz -C "$scratch/archive" --strip-components 1
    rm -rf "$scratch/clone"
    meson setup "$scratch/archive/build" "$scratch/archive" --prefix "$scratch/prefix" \
        -Dbuildtype=plain -Dtests=disabled -Dexamples=false
    meson install -C "$scratch/archive/build"
    rm -rf "$scratch/archive"
}

[[ -e $YOKE_SOURCE_DIR/.git ]] || skip "# skipped: the source is not a git checkout"
git clone -q "$YOKE_SOURCE_DIR" "$scratch/clone" || exit
copy_projects
check "a Meson subproject builds the first program" as_a_subproject
check "a release archive builds and installs" install_from_an_archive
if [[ -d $scratch/prefix ]]; then
    use_installation "$scratch/prefix"
    check_every_way
fi
finish
