#!/bin/sh
# with_pocl_7.sh COMMAND...: runs the command with conda-forge's PoCL as the only OpenCL driver.
set -eu
library=${YOKE_CONDA:-}/pocl/lib/libpocl.so.2
if [ ! -e "$library" ]; then
    echo "# skipped: PoCL 7 is not in \$YOKE_CONDA/pocl"
    exit 77
fi
vendors=$(mktemp -d)
trap 'rm -rf "$vendors"' EXIT
echo "$library" >"$vendors/pocl.icd"
OCL_ICD_VENDORS=$vendors "$@"
