#!/bin/sh
# with_driver.sh pocl|oclgrind COMMAND...: runs the command with that as the only OpenCL driver.
set -eu
driver=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

case $driver in
pocl)
    library=${YOKE_CONDA:-}/pocl/lib/libpocl.so.2
    missing="PoCL 7 is not in \$YOKE_CONDA/pocl"
    ;;
oclgrind)
    library=/usr/lib/oclgrind/liboclgrind-rt-icd.so
    missing="Oclgrind is not installed"
    ;;
*) exit 2 ;;
esac
if [ ! -e "$library" ]; then
    echo "# skipped: $missing"
    exit 77
fi

echo "$library" >"$scratch/$driver.icd"
# Oclgrind reports races and bad accesses in its log, and carries on.
OCL_ICD_VENDORS=$scratch OCLGRIND_DATA_RACES=1 OCLGRIND_LOG=$scratch/log "$@"
if [ -s "$scratch/log" ]; then
    cat "$scratch/log" >&2
    exit 1
fi
