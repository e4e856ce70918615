#!/bin/sh
# with_rocm6.sh COMMAND...: runs the command with conda-forge's ROCm 6 in place of the system's.
set -eu
libraries=${YOKE_CONDA:-}/hip/lib
if [ ! -e "$libraries/libhiprtc.so.6" ]; then
    echo "# skipped: ROCm 6 is not in \$YOKE_CONDA/hip"
    exit 77
fi
LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$@"
