#!/bin/bash
# yoke build, with the real compilers.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

yoke=$YOKE_BUILD_DIR/cli/yoke
export YOKE_CACHE_DIR=$scratch/cache
cd "$scratch" || exit

# As a Windows editor saves them: a byte-order mark, CRLF, and no final newline.
mkdir -p 'my kernels/more headers'
file='my kernels/état 1.cl'
printf '%b' '\xEF\xBB\xBF#include "near.h"\r\n#include <far.h>\r\n/* Température, 温度 */\r\n' \
    '#define TWICE(x) \\\r\n    (2 * (x))\r\n' \
    'kernel void scale(global int *x) { x[get_global_id(0)] = TWICE(NEAR + FAR + N); }\r\n' \
    'kernel void share(global int *x) { x[get_group_id(0)] = 1; } // déjà' >"$file"
printf '%b' '\xEF\xBB\xBF#define NEAR 1' >'my kernels/near.h'
printf '%b' '#define FAR 2\r\n' >'my kernels/more headers/far.h'
options=(-DN=3 -I 'my kernels/more headers')
echo 'kernel void one(global double *x) { x[get_global_id(0)] = 1; }' >one.cl

need_target() {
    local output
    output=$("$yoke" build one.cl --target "$1" 2>&1) || [[ $output == *'does not build'* ]] ||
        skip "$1 cannot be built for here: ${output//$'\n'/ }"
}

builds_a_file_as_people_save_it() {
    [[ $1 == host ]] || need_target "$1"
    fails 0 ": compiled, 2 kernels
  range    scale
  nd-range share" "$yoke" build "$file" "${options[@]}" --target "$1"
}

a_second_build_needs_no_compiler_even_from_a_moved_folder() {
    cp -r 'my kernels' moved
    YOKE_CC=no-such-compiler fails 0 'already built' \
        "$yoke" build 'moved/état 1.cl' -DN=3 -I'moved/more headers' -t host
    YOKE_CC=no-such-compiler fails 1 no-such-compiler \
        "$yoke" build 'moved/état 1.cl' -DN=4 -I'moved/more headers' -t host
}

build_options_are_those_of_opencl() {
    fails 0 'already built' "$yoke" build "$file" -t host \
        --options '-D N=3 -I "my kernels/more headers" -cl-mad-enable'
    fails 2 '"-fplugin=x" is not a build option' "$yoke" build one.cl -t host --options=-fplugin=x
}

a_nodes_description_gives_the_code_that_its_device_uses() {
    "$yoke" info host --json >node.json
    fails 0 'already built' "$yoke" build "$file" "${options[@]}" --target node.json
    fails 0 'already built' "$yoke" build "$file" "${options[@]}" --devices host
}

an_amd_architecture_gives_the_code_for_any_setting_of_its_features() {
    need_target hip:gfx90a
    fails 0 'already built' "$yoke" build one.cl -t hip:gfx90a:sramecc+:xnack-
}

a_device_that_compiles_in_its_absent_driver_is_skipped_unless_it_is_alone() {
    "$yoke" info opencl:0 >/dev/null || skip "there is no OpenCL device"
    "$yoke" info 'host;opencl:0' --all --json |
        sed 's/"driver_version": *"/&elsewhere /' >both.json
    fails 0 'skipping a device: opencl' "$yoke" build "$file" "${options[@]}" -t both.json
    "$yoke" info opencl:0 --all --json | sed 's/"driver_version": *"/&elsewhere /' >alone.json
    fails 1 'compiles in its driver' "$yoke" build "$file" "${options[@]}" -t alone.json
}

a_mistake_names_the_file_and_line_and_writes_no_bundle() {
    printf 'kernel void k(global int *x) {\r\n\r\n    x[0] = missing;\r\n}' >'my kernels/wrong.cl'
    fails 1 'my kernels/wrong.cl:3' "$yoke" build 'my kernels/wrong.cl' -t host -o wrong.bundle
    [[ ! -e wrong.bundle ]]
}

a_kernel_that_needs_what_the_target_lacks_fails_by_name() {
    "$yoke" info host --json | sed 's/"fp64": *true/"fp64": false/' >single.json
    fails 1 'kernel one cannot run on host' "$yoke" build one.cl -t single.json
    fails 0 'refused  one' "$yoke" build one.cl -t single.json --allow-refused
}

an_embedded_bundle_is_the_bundle() {
    YOKE_REQUIRE_CACHED=1 YOKE_BUNDLE=k.bundle "$yoke" build "$file" "${options[@]}" -t host -o k.bundle
    "$yoke" build "$file" "${options[@]}" -t host --embed code -o code.c
    printf '#include "code.c"\n#include <stdio.h>\n%s\n' \
        'int main(void) { return fwrite(code, code_size, 1, stdout) != 1; }' >dump.c
    cc -Wall -Werror dump.c -o dump
    ./dump | cmp - k.bundle
}

a_cache_that_cannot_be_filled_fails() {
    fails 1 'could not be put in the cache' "$yoke" build one.cl -t host --cache-dir one.cl/below
}

wrong_usage_is_named() {
    fails 2 'at least one kernel file' "$yoke" build
    fails 2 '--math is "quick"' "$yoke" build one.cl --math quick
    fails 2 '--language is "c"' "$yoke" build one.cl -x c -t host
    fails 2 'needs --output' "$yoke" build one.cl --embed code
    fails 2 'C identifier' "$yoke" build one.cl --embed 'a;b' -o code.c
    fails 2 'would overwrite the source' "$yoke" build one.cl -o ./one.cl
    touch target.json
    fails 2 'would overwrite the target' "$yoke" build one.cl -t target.json -o target.json
    fails 2 'is not NAME' "$yoke" build one.cl -D =1 -t host
    fails 1 'none.cl' "$yoke" build none.cl -t host
    fails 1 'none.json' "$yoke" build one.cl -t none.json
    fails 1 'does not run' "$yoke" build one.cl -x glsl -t host
}

kernels_are_explained() {
    fails 0 '  range    one
    x: written
      one.cl:1: writes x[id0]
    It can be split.
    It can be fused.' "$yoke" build one.cl -t host --explain
}

an_endless_source_is_refused() {
    fails 1 'larger than the limit' "$yoke" build /dev/zero -t host
}

for target in host cuda:sm_90 hip:gfx90a level_zero:pvc; do
    check "a file as people save it builds for $target" builds_a_file_as_people_save_it "$target"
done
for name in a_second_build_needs_no_compiler_even_from_a_moved_folder \
    build_options_are_those_of_opencl \
    a_nodes_description_gives_the_code_that_its_device_uses \
    an_amd_architecture_gives_the_code_for_any_setting_of_its_features \
    a_device_that_compiles_in_its_absent_driver_is_skipped_unless_it_is_alone \
    a_mistake_names_the_file_and_line_and_writes_no_bundle \
    a_kernel_that_needs_what_the_target_lacks_fails_by_name \
    an_embedded_bundle_is_the_bundle a_cache_that_cannot_be_filled_fails wrong_usage_is_named \
    kernels_are_explained an_endless_source_is_refused; do
    check "${name//_/ }" "$name"
done
finish
