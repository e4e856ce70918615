#!/bin/sh
# nvrtc.sh YOKE FILE...: the real NVRTC compiles the suite's kernels, which needs no GPU.
set -eu
yoke=$1
shift
if report=$("$yoke" build --target cuda:sm_80 "$@" 2>&1); then
    echo "$report"
    exit 0
fi
case $report in
*"libnvrtc"*"cannot open"*)
    echo "# skipped: NVRTC is not installed"
    exit 77
    ;;
esac
echo "$report" >&2
exit 1
