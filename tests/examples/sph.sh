#!/usr/bin/env bash
# sph.sh PROGRAM MPIRUN: the shock tube. The program itself fails if a particle is lost or
# duplicated, or if the energy drifts by 1%.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
sph=$1
mpirun=$2

# Devices and rank counts add in different orders. Each particle's place, density, velocity and
# pressure, all of order 1, must still agree within this.
tolerance=0.001

# simulate NAME RANKS ARGUMENT...: leaves NAME.csv and NAME.txt in the scratch folder.
simulate() {
    "$mpirun" -n "$2" "$sph" --resolution 96 --table "$scratch/$1.csv" "${@:3}" >"$scratch/$1.txt"
    cat "$scratch/$1.txt"
    grep -q 'each exactly once' "$scratch/$1.txt"
}

figure() {
    sed -n "s/^$2: //p" "$scratch/$1.txt"
}

agrees_with_one_host_rank() {
    prints "$(wc -l <"$scratch/host.csv")" eval "wc -l <'$scratch/$1.csv'"
    holds "$(paste -d, "$scratch/host.csv" "$scratch/$1.csv" | awk -F, '
        NR > 1 { for (i = 1; i <= 6; i++) if (($i - $(i + 6))^2 > most) most = ($i - $(i + 6))^2 }
        END { print sqrt(most) }') < $tolerance"
}

converges() {
    simulate host 1 --plot "$scratch/plot.svg" host
    simulate coarse 1 --resolution 48 host
    simulate fine 1 --resolution 192 host
    holds "$(figure host 'Density error') < 0.75 * $(figure coarse 'Density error')"
    holds "$(figure fine 'Density error') < 0.75 * $(figure host 'Density error')"
    holds "$(figure fine 'Density error') < 0.02"
    holds "$(figure fine 'Energy drift') < 0.01"
    grep -q '</svg>' "$scratch/plot.svg"
}

migrates() {
    simulate three 3 host
    grep 'Rank 0 .* held 0 to [1-9]' "$scratch/three.txt"
    grep 'Rank 2 .* held 0 to [1-9]' "$scratch/three.txt"
    agrees_with_one_host_rank three
}

# agrees_on SELECTOR RANKS
agrees_on() {
    need_device "$1"
    simulate other "$2" "$1"
    agrees_with_one_host_rank other
}

restarts() {
    simulate first 2 --steps 20 --checkpoint "$scratch/state" host
    grep 'after 20 steps' "$scratch/first.txt"
    simulate second 1 --restart "$scratch/state" host
    agrees_with_one_host_rank second
}

refuses_bad_checkpoints() {
    head -c 1000 "$scratch/state" >"$scratch/short"
    fails 1 'cut short' "$mpirun" -n 2 "$sph" --restart "$scratch/short"
    printf 'mistake' | dd of="$scratch/state" bs=1 seek=500 conv=notrunc
    fails 1 'damaged' "$sph" --restart "$scratch/state"
    fails 1 'not a checkpoint' "$sph" --restart "$scratch/host.csv"
}

check "the density error falls as resolution rises, and energy is kept" converges
check "three ranks, empty at times, agree with one" migrates
check "OpenCL agrees with the host" agrees_on opencl:0 1
check "a GPU agrees with the host" agrees_on gpu 1
check "three ranks on a GPU agree with the host" agrees_on gpu 3
check "a restart on another number of ranks goes on as before" restarts
check "bad checkpoints are refused" refuses_bad_checkpoints
finish
