#!/bin/sh
# What a form's text has, and has not. Usage: text.sh YOKE_CC
set -eu
compiler=$1
source=$(mktemp --suffix .cl)
trap 'rm -f "$source"' EXIT

# expect_of_source COUNT PATTERN OPTION...: so many lines of the kernel match.
expect_of_source() {
    count=$1 pattern=$2
    shift 2
    text=$("$compiler" "$@" "$source")
    found=$(echo "$text" | sed -n '/ yoke_k(/,$p' | grep -c -e "$pattern" || true)
    [ "$found" = "$count" ] || { echo "$found lines have $pattern, not $count: $text"; exit 1; }
}

# expect COUNT PATTERN BODY OPTION...: the same, for a kernel with this body.
expect() {
    count=$1 pattern=$2
    echo "kernel void k(global float *y, global const float *x, int n) {
        const int i = get_global_id(0); $3 }" >"$source"
    shift 3
    expect_of_source "$count" "$pattern" "$@"
}

# A driver that divides roughly must do so in every form.
third='y[i] = 1 / (float)n;'
expect 1 0x1.555556p-2 "$third" --dialect opencl --abilities 4 --form range=64,n=3
expect 0 0x1.555556p-2 "$third" --dialect opencl --abilities 0 --form range=64,n=3

# Four items take one wide load and one wide store, and the kernel's own guard is gone.
guarded='if (i < n) y[i] = 2 * x[i];'
expect 2 'YK_WIDE(f32, 4) wide' "$guarded" --form range=4096,n=4096,items=4
expect 0 goto "$guarded" --form range=4096,n=4096,items=4

# Members that are updated in turn are read together, and a long row is read four at a time.
expect 2 'YK_WIDE(f32, 4) wide' 'for (int k = 0; k < 4; k++) y[4 * i + k] += 1;' --form range=64
expect 2 'YK_WIDE(f32, 4) wide' \
    'float s = 0; for (int k = 0; k < n; k++) s += x[i * n + k]; y[i] = s;' --form range=64,n=4000

# What is restrict may still change at a barrier, in a kernel and in a function that it calls.
cat >"$source" <<'END'
float pass(global float *restrict y, int i) {
    y[i] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    y[i + 1] = 2;
    barrier(CLK_GLOBAL_MEM_FENCE);
    return y[i];
}
kernel void k(global float *restrict y, global const int *restrict x) {
    y[x[0]] = pass(y, get_local_id(0));
}
END
expect_of_source 1 YK_RESTRICT
expect_of_source 2 '= \*(YK_GLOBAL' --form range=64

# A volatile struct is copied as one, also through generic pointers.
cat >"$source" <<'END'
typedef struct { float4 sums[3]; } partial;
void copy(volatile partial *to, volatile partial *from) { *to = *from; }
kernel void k(global partial *y, global partial *x) { copy(y, x); }
END
expect_of_source 1 'volatile.* = .*volatile'
