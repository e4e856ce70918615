#!/usr/bin/env bash
# without_ocloc.sh YOKE: a compiler library that does not load gets a message that says what to
# install. An empty file on the library path stands for each.
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
for library in libocloc.so libigdfcl.so.1; do
    mkdir "$folder/$library"
    touch "$folder/$library/$library"
    if LD_LIBRARY_PATH=$folder/$library${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
        YOKE_CACHE_DIR=$folder/cache "$1" build \
        "$(dirname "$0")/kernels.cl" --target level_zero:pvc 2>"$folder/message"; then
        echo "it built without $library"
        exit 1
    fi
    cat "$folder/message"
    grep -q intel-opencl-icd "$folder/message"
done
