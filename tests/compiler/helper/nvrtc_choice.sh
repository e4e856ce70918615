#!/bin/bash
# nvrtc_choice.sh NVRTC-11 NVRTC-12 NVRTC-13: which of several NVRTCs builds for a GPU and a driver.
# shellcheck disable=SC2317 # The cases are called through `check`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"

mkdir "$scratch"/{11,12,13}
cp "$1" "$scratch/11/libnvrtc.so.11.2"
cp "$2" "$scratch/12/libnvrtc.so.12"
cp "$3" "$scratch/13/libnvrtc.so.13"
cd "$scratch" || exit
export YOKE_CACHE_DIR=$scratch/cache
echo 'kernel void one(global int *x) { *x = 1; }' >one.cl

# chooses RELEASE ARCHITECTURE LIBRARY_PATH GPU DRIVER
chooses() {
    printf '{"format": 1, "backend": "cuda", "device_name": "%s", "api_version": "%s",
             "portable_kernels": true}' "$4" "$5" >target.json
    local file=("$1"/*)
    LD_LIBRARY_PATH=$3 fails 1 "NVRTC $1.0 (${file[0]}) says:
--gpu-architecture=$2" "$YOKE_BUILD_DIR/cli/yoke" build one.cl --target target.json
}

check "the library path's order decides" chooses 11 sm_90 11:13 sm_90 13.0
check "also the other way round" chooses 13 sm_90 13:11 sm_90 13.0
check "one that is newer than the driver is passed over" chooses 12 sm_90 13:12 sm_90 12.4
check "one that no longer knows the GPU is passed over" chooses 12 sm_70 13:12 sm_70 13.0
check "one that knows the GPU is preferred" chooses 12 sm_100 11:12 sm_100 13.0
check "a GPU newer than all gets the nearest PTX" chooses 13 compute_900 11:13:12 sm_990 13.0
finish
