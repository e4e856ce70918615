# shellcheck shell=bash
# Building, running and reporting, for ./dev and .ci/run.

say() {
    printf '\n== %s\n' "$*"
}

die() {
    echo "$*" >&2
    exit 1
}

# configure FOLDER OPTION...
configure() {
    local folder=$1 log again=()
    shift
    command -v meson >/dev/null || die "Meson is not installed."
    say "Building in $folder"
    # A folder left by a failed setup, or one that has not seen the new packages, starts afresh.
    if [[ ! -f $folder/build.ninja || ${installed_packages:-} == true ]]; then
        rm -rf "$folder"
    else
        again=(--reconfigure)
    fi
    if ! log=$(meson setup "${again[@]}" "$folder" "$@" 2>&1); then
        tail -n 20 <<<"$log" >&2
        return 1
    fi
    grep -E '^ +(Backends|Left out) *:' <<<"$log" || true
}

# compile FOLDER TARGET...
compile() {
    if [[ -t 1 ]]; then
        ninja -C "$@"
    else
        ninja -C "$@" | { grep -v '^\[[0-9]*/[0-9]*\] ' || true; }
    fi
}

# build FOLDER OPTION...
build() {
    configure "$@" && compile "$1"
}

build_for_bench() {
    build build-bench -Doptimization=2 -Ddebug=false -Dtests=enabled -Dbench=true
}

# run_tests FOLDER MESON_TEST_OPTION...: ends with the line "N passed, N failed, N skipped".
run_tests() {
    local folder=$1 log=$1/meson-logs/testlog.json status=0 summary
    shift
    say "Testing in $folder"
    rm -f "$log"
    # Meson's own totals count programs, so they give way to the count of cases.
    meson test -C "$folder" --no-rebuild --print-errorlogs "$@" |
        sed -uE '/^(Ok|Expected Fail|Fail|Unexpected Pass|Skipped|Timeout): +[0-9]+ *$/d' ||
        status=1
    [[ -s $log ]] || {
        echo "No test ran." >&2
        return 1
    }
    summary=$(jq -rsf tools/dev/test_summary.jq "$log") || return
    echo "$summary"
    [[ $status == 0 && ${summary##*$'\n'} == *", 0 failed, "* ]]
}

# run_benchmarks FOLDER NAME...: fails if a comparison fails, but not if it misses its target.
run_benchmarks() {
    local folder=$1 log=$1/meson-logs/bench.json status=0
    shift
    say "Comparing in $folder"
    rm -f "$log"
    meson test -C "$folder" --no-rebuild --benchmark --print-errorlogs --logbase bench "$@" ||
        status=1
    say "Ratios"
    jq -rsf tools/dev/ratio_table.jq "$log" && return "$status"
}

# tidy FOLDER: runs clang-tidy once on each of the project's C and C++ files that FOLDER builds.
# The analyser's budget for a function is a fifth of its default, which takes too long for CI.
tidy() {
    mkdir -p "$1/tidy"
    jq 'map(select(.file | test("^\\.\\./.*\\.(c|cc|cpp)$"))) | unique_by(.file)' \
        "$1/compile_commands.json" >"$1/tidy/compile_commands.json"
    jq -r '.[].file | ltrimstr("../")' "$1/tidy/compile_commands.json" |
        xargs -P "$(nproc)" -n 4 timeout -v 600 clang-tidy --quiet -p "$1/tidy" \
            --extra-arg={-Wno-unknown-warning-option,-Xclang,-analyzer-config,-Xclang,max-nodes=45000} 2>&1 |
        { grep -Ev '^[0-9]+ warnings? generated' || true; }
}

stage_results=()

# stage NAME COMMAND...: runs it and notes the outcome, so that one failure does not hide the next.
stage() {
    local name=$1 start=$SECONDS outcome=passed
    shift
    say "$name"
    "$@" || outcome=FAILED
    stage_results+=("$(printf '%-6s %5d s  %s' "$outcome" $((SECONDS - start)) "$name")")
}

report_stages() {
    say "Summary"
    printf '%s\n' "${stage_results[@]}"
    [[ ${stage_results[*]} != *FAILED* ]]
}
