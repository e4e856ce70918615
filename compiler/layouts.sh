#!/bin/sh
# layouts.sh CLANG: prints {"triple", "data layout"}, for each kind of target that kernels are made for.
for triple in x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu amdgcn-amd-amdhsa \
    spir64-unknown-unknown; do
    "$1" -cc1 -triple "$triple" -x c -emit-llvm -o - /dev/null |
        sed -n "s/^target datalayout = \(.*\)/{\"$triple\", \1},/p" | tr -d '\n'
done
