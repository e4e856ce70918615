#!/bin/bash
# clblast.sh EXAMPLE: CLBlast works on Yoke's buffers on the backends other than the host.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
example=$1

finds_the_eigenvalue() {
    need_device "$1"
    "$example" "$1"
}

for device in opencl:0 cuda:0 vulkan:0; do
    check "the example on $device" finds_the_eigenvalue "$device"
done
finish
