#!/bin/sh
# run.sh BUILD [SECONDS]: runs each fuzzer of that build. Without SECONDS the run is short, seeded and
# starts from the seeds alone; with it, each runs that long and keeps its corpus in BUILD.
set -eu
top=$(cd "$(dirname "$0")/../.." && pwd)
cd "$1/tests/fuzz"
seconds=${2:-}

seed() {
    case $1 in
    source) find "$top/tests" "$top/examples" "$top/cli" -name '*.cl' -size -8k -exec cp {} "$2" \; ;;
    spirv)
        find "$top/tests" -name '*.spvasm' | while read -r file; do
            spirv-as "$file" -o "$2/$(basename "$file").spv"
        done
        ;;
    topology) cp "$top"/tests/scheduler/binding/*.xml "$2" ;;
    entry) head -c 256 /dev/zero >"$2/zeros" ;;
    *) cp "$top/tests/fuzz/seeds/$1"/* "$2" ;;
    esac
}

for name in address audit client command entry facts server source launcher selector topology spirv; do
    [ -n "$seconds" ] || rm -rf "$name.corpus"
    mkdir -p "$name.corpus"
    seed "$name" "$name.corpus"
    if [ -n "$seconds" ]; then
        set -- -max_total_time="$seconds"
    elif [ "$name" = source ]; then
        set -- -seed=1 -runs=2000
    elif [ "$name" = client ] || [ "$name" = server ]; then
        set -- -seed=1 -runs=4000 # Each run starts threads.
    elif [ "$name" = topology ]; then
        set -- -seed=1 -runs=3000 -detect_leaks=0 # Each run forks.
    else
        set -- -seed=1 -runs=100000
    fi
    if ! UBSAN_OPTIONS=halt_on_error=1 "./$name" "$@" -max_len=8192 -timeout=20 \
        -artifact_prefix="$PWD/$name-" "$name.corpus" 2>"$name.log"; then
        tail -n 40 "$name.log"
        exit 1
    fi
    echo "$name: $(tail -n 1 "$name.log")"
done
