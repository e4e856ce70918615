#!/bin/sh
# with_stand_in.sh debian|conda DRIVER COMMAND...
# Runs the command on that Level Zero loader, with its validation layer, over the stand-in driver.
# Kernels need conda-forge's PoCL, so with NEEDS_POCL=1 the command is skipped without it.
set -eu
loader=$1
driver=$(realpath "$2")
shift 2

need() {
    if [ ! -e "${YOKE_CONDA:-}/$1" ]; then
        echo "# skipped: conda-forge's $1 is not under YOKE_CONDA"
        exit 77
    fi
}

# conda-forge's libraries need its C++ library, so that must be found before the system's.
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
if [ "${NEEDS_POCL:-}" ]; then
    need pocl/lib/libpocl.so.2
    ln -s "$YOKE_CONDA/pocl/lib/libstdc++.so.6" "$YOKE_CONDA/pocl/lib/libgcc_s.so.1" "$folder"
    export STAND_IN_POCL="$YOKE_CONDA/pocl/lib/libpocl.so.2"
fi
export LD_LIBRARY_PATH="$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
if [ "$loader" = conda ]; then
    need level-zero/lib/libze_loader.so.1
    ln -sf "$YOKE_CONDA"/level-zero/lib/libze_*.so.1 "$YOKE_CONDA/level-zero/lib/libstdc++.so.6" "$folder"
    # The check of lifetimes rules out virtual memory.
    [ "${NEEDS_PAGES:-}" ] || export ZE_ENABLE_HANDLE_LIFETIME=1
fi
ZE_ENABLE_ALT_DRIVERS=$driver ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 "$@"
