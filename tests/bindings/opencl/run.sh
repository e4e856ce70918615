#!/bin/bash
# run.sh YOKE FIRST_DEVICE DRIVER MPIRUN [CASE...]: what a program finds under `yoke run`.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
yoke=$1 program=$2 driver=$3 mpirun=$4
compute_units=0x1002 nv_major=0x4000 nv_warp=0x4003 nv_bus=0x4008 amd_wavefront=0x4043 amd_major=0x404A
nvidia="Yoke on NVIDIA Corporation"
export STANDIN_DEVICES=4

# like PATTERN COMMAND...
like() {
    local output
    output=$("${@:2}")
    echo "$output"
    # shellcheck disable=SC2053
    [[ $output == $1 ]]
}

opencl_devices() {
    "$@" "$yoke" info opencl --json | jq -c '[.devices[].platform] | sort'
}

yoke_is_the_only_platform() {
    like "Yoke of 1; * of 1" "$yoke" run -d host -- "$program"
    like "Yoke of 1; * of 1" "$yoke" run -- "$yoke" run -d host -- "$program"
    fails 3 "" "$yoke" run -- sh -c 'exit 3'
    fails 127 "cannot run missing" "$yoke" run -- missing
    fails 2 "after --" "$yoke" run
    fails 1 "host:9" "$yoke" run -d host:9 -- true
}

the_other_drivers_are_still_reached() {
    need_device opencl:0
    local plain
    plain=$(opencl_devices env)
    prints "$plain" opencl_devices "$yoke" run -- "$yoke" run --
    like "Yoke* of 1; * of 1" "$yoke" run -d opencl:0 -- "$program"
    mkdir "$scratch/vendors"
    cp /etc/OpenCL/vendors/*.icd "$scratch/vendors"
    echo "$driver" >"$scratch/vendors/yoke.icd"
    export OCL_ICD_VENDORS=$scratch/vendors
    prints "$plain" opencl_devices
    YOKE_DEVICES=opencl:0 like "Yoke* of [2-9]; * of 1" "$program"
}

nvidia_s_loader_works_too() {
    local libraries=${YOKE_CONDA:-}/nvidia-loader/targets/x86_64-linux/lib
    [[ -e $libraries/libOpenCL.so.1 ]] || skip "NVIDIA's loader is not in \$YOKE_CONDA/nvidia-loader"
    need_device opencl:0
    export LD_PRELOAD=$libraries/libOpenCL.so.1 ASAN_OPTIONS=verify_asan_link_order=0
    like "Yoke of 1; * of 1" "$yoke" run -d host -- "$program"
    like "Yoke* of 1; * of 1" "$yoke" run -d opencl:0 -- "$program"
}

a_gpu_answers_its_vendor_s_queries() {
    need_device cuda:3
    like "$nvidia of 1; * of 5; 9; 32; -30" "$yoke" run -- "$program" $nv_major $nv_warp $amd_wavefront
    like "Yoke of 1; * of 1; -30" "$yoke" run -d host -- "$program" $nv_major
    need_device hip:0
    STANDIN_ARCH=gfx1030 like "Yoke on Advanced Micro Devices, Inc. of 1; gfx1030 of 1; 32; 10; -30" \
        "$yoke" run -d hip:0 -- "$program" $amd_wavefront $amd_major $nv_major
}

several_devices_appear_as_one() {
    need_device cuda:3
    like "$nvidia of 1; * and 3 more of 1; 528; 9" "$yoke" run --as-one -- "$program" $compute_units $nv_major
    like "$nvidia of 1; * and 1 more of 1; -30" "$yoke" run -d 'cuda:0;host' --as-one -- "$program" $nv_major
}

a_local_size_that_no_kernel_can_observe_is_only_a_hint() {
    need_device cuda:0
    YOKE_PROFILE=1 "$yoke" run -d cuda:0 -- "$program" 2>&1 | tee "$scratch/profile"
    prints 1 grep -c "Yoke's profile" "$scratch/profile"
    grep -E ' (32|64|128|256|512|1024)x1x1 .*twice' "$scratch/profile"
}

each_rank_s_first_device_is_its_own() {
    need_device cuda:3
    [[ -x $mpirun ]] || skip "there is no mpirun"
    timeout 60 "$mpirun" -n 4 "$yoke" run -- "$program" $nv_bus | tee "$scratch/ranks"
    prints 4 grep -c "$nvidia of 1; .* of 5" <(sort -u "$scratch/ranks")
}

names=(yoke_is_the_only_platform the_other_drivers_are_still_reached
    a_gpu_answers_its_vendor_s_queries
    several_devices_appear_as_one a_local_size_that_no_kernel_can_observe_is_only_a_hint
    each_rank_s_first_device_is_its_own)
(($# < 5)) || names=("${@:5}")
for name in "${names[@]}"; do
    check "${name//_/ }" "$name"
done
finish
