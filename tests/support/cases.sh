# shellcheck shell=bash
# What tests in shell share: a scratch folder, and cases that print TAP as cmocka's do.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cases=0
failures=0

# check NAME COMMAND...: the command runs with errexit, and its output shows only if it fails.
check() {
    local name=$1 status
    shift
    cases=$((cases + 1))
    (
        set -e
        "$@"
    ) >"$scratch/log" 2>&1
    status=$?
    if ((status == 0)); then
        echo "ok $cases - $name"
    elif ((status == 77)); then
        echo "# skipped: $(tail -n 1 "$scratch/log")"
        echo "ok $cases # SKIP $name"
    else
        failures=$((failures + 1))
        echo "not ok $cases - $name"
        tail -n 40 "$scratch/log" | sed 's/^/# /'
    fi
}

skip() {
    echo "$*"
    exit 77
}

finish() {
    echo "1..$cases"
    ((failures == 0))
}

# prints TEXT COMMAND...
prints() {
    local output
    output=$("${@:2}")
    [[ $output == "$1" ]] || {
        echo "expected \"$1\", but ${*:2} printed \"$output\""
        return 1
    }
}

# fails STATUS WORDS COMMAND...
fails() {
    local status=0 output
    output=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output == *"$2"* ]] || {
        echo "expected status $1 and \"$2\", but ${*:3} gave $status and \"$output\""
        return 1
    }
}

# holds CONDITION: of numbers, in awk's terms.
holds() {
    echo "$1"
    awk "BEGIN { exit !($1) }"
}

# on_a_full_disk KIB COMMAND...: its writes fail once a file has that size. Files in memory count
# too, and Yoke loads the host's kernels from those.
on_a_full_disk() (
    trap '' XFSZ
    ulimit -f "$1"
    "${@:2}"
)

need_device() {
    "$YOKE_BUILD_DIR/cli/yoke" info "$1" >/dev/null || skip "no device matches $1"
}
