#!/bin/bash
# yoke cache.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
export YOKE_CACHE_DIR="$scratch/my cache"
cd "$scratch" || exit
echo 'kernel void one(global int *x) { x[get_global_id(0)] = 1; }' >one.cl
YOKE_CACHE_DIR=filled "$yoke" build one.cl -t host -o one.bundle >/dev/null
key=0123456789abcdef0123456789abcdef

# Two entries (the program's outline and its kernel's code), one file of timings, and files that
# are not Yoke's.
fill() {
    rm -rf "$YOKE_CACHE_DIR"
    cp -a filled "$YOKE_CACHE_DIR"
    mkdir -m 700 "$YOKE_CACHE_DIR/timings"
    echo 123456789 >"$YOKE_CACHE_DIR/timings/$key.timings"
    touch "$YOKE_CACHE_DIR/notes" "$YOKE_CACHE_DIR/kernels/$key.cl"
}

an_absent_cache_is_empty_and_is_not_created() {
    fails 0 'Kernels  0 files' "$yoke" cache
    fails 0 'removed  0 files' "$yoke" cache clear
    fails 1 'holds no kernels' "$yoke" cache export none.bundle
    [[ ! -e $YOKE_CACHE_DIR ]]
}

the_default_folder_follows_the_environment() {
    unset YOKE_CACHE_DIR
    XDG_CACHE_HOME=$scratch/xdg fails 0 "$scratch/xdg/yoke" "$yoke" cache
    XDG_CACHE_HOME='' HOME=$scratch fails 0 "$scratch/.cache/yoke" "$yoke" cache
    XDG_CACHE_HOME='' HOME='' fails 1 'set YOKE_CACHE_DIR' "$yoke" cache
}

show_counts_both_kinds_and_names_an_untrusted_folder() {
    fill
    YOKE_CACHE_LIMIT=3MiB fails 0 'Limit    3 MiB
Kernels  2 files' "$yoke" cache
    [[ $("$yoke" cache --json | tr -d ' \n') == *'"timings":{"files":1,"bytes":10},"problem":null}' ]]
    chmod o+w "$YOKE_CACHE_DIR/kernels"
    fails 0 'other users can write' "$yoke" cache show
    fails 1 'other users can write' "$yoke" cache export open.bundle
}

list_names_programs_kernels_and_damage() {
    fill
    fails 0 'one.cl: one' "$yoke" cache list
    truncate -s 100 "$YOKE_CACHE_DIR"/kernels/*.kernels
    fails 0 'cut short' "$yoke" cache list --json
}

bundles_can_be_exported_joined_and_listed() {
    fill
    "$yoke" cache export all.bundle
    diff <("$yoke" cache list all.bundle | sort) <("$yoke" cache list one.bundle | sort)
    prints "$(wc -c <one.bundle)" stat -c %s all.bundle
    cat all.bundle one.bundle >two.bundle
    prints 4 grep -c 'one.cl: one' <("$yoke" cache list two.bundle)
    fails 1 'not a Yoke bundle' "$yoke" cache list one.cl
}

trim_removes_the_least_recently_used() {
    fill
    touch -d yesterday "$YOKE_CACHE_DIR"/kernels/*
    fails 0 'removed  2 files' "$yoke" cache trim --limit 100
    fails 0 'Timings  1 file' "$yoke" cache
}

clear_removes_only_what_yoke_named() {
    fill
    fails 0 'removed  1 file, 10 bytes' "$yoke" cache clear timings
    fails 0 'Kernels  2 files' "$yoke" cache
    "$yoke" cache clear
    prints 2 grep -c . <(find "$YOKE_CACHE_DIR" -type f)
}

wrong_usage_is_named() {
    fails 2 '"purge" is not one of' "$yoke" cache purge
    fails 2 'cannot clear "all"' "$yoke" cache clear all
    fails 2 'goes with trim' "$yoke" cache clear --limit 1
    fails 2 'takes no operand' "$yoke" cache trim 5MiB
    YOKE_CACHE_LIMIT=big fails 2 YOKE_CACHE_LIMIT "$yoke" cache
}

for name in an_absent_cache_is_empty_and_is_not_created the_default_folder_follows_the_environment \
    show_counts_both_kinds_and_names_an_untrusted_folder list_names_programs_kernels_and_damage \
    bundles_can_be_exported_joined_and_listed trim_removes_the_least_recently_used \
    clear_removes_only_what_yoke_named wrong_usage_is_named; do
    check "${name//_/ }" "$name"
done
finish
