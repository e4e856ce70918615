#!/bin/bash
# queries.sh YOKE: each backend answers OpenCL's 76 queries, and an OpenCL program gets the same.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
yoke=$1

# answers DEVICE UNKNOWN: UNKNOWN matches the queries that its driver may have no answer to.
answers() {
    need_device "$1"
    "$yoke" info "$1" --json >"$scratch/info.json"
    # shellcheck disable=SC2016
    prints "" jq -r --arg unknown "^(parent_device|$2)$" \
        '.devices[0].opencl | to_entries[] | select(.value == null) | .key
         | select(test($unknown) | not)' "$scratch/info.json"
    command -v clinfo || skip "clinfo is not installed"
    "$yoke" run -d "$1" -- clinfo --raw --all-props >"$scratch/clinfo"
    jq -nrR --slurpfile info "$scratch/info.json" -f "$YOKE_SOURCE_DIR/tests/cli/info/clinfo.jq" \
        "$scratch/clinfo" | tee "$scratch/verdict"
    grep -E ': (6[5-9]|7[0-6]) agree$' "$scratch/verdict"
    # The driver names its own platform, adds its own extensions, and gives 0 for what is unknown.
    prints "" sed -E "1d; /^  (platform|extensions) is /d; /^  ($2) is null/d; /says \"gfx/d" \
        "$scratch/verdict"
}

check "the host" answers host 'max_clock_frequency|error_correction_support'
check "CUDA" answers cuda:0 driver_version
check "HIP" answers hip:0 'global_mem_cacheline_size|error_correction_support'
check "Vulkan" answers vulkan:0 \
    'max_compute_units|max_clock_frequency|global_mem_cache.*|error_correction_support'
finish
