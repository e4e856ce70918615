#!/bin/bash
# heat.sh MPIRUN HEAT_MPI YOKE: the solver and `yoke bind` under a real launcher, on the stand-in
# CUDA driver's four GPUs.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
mpirun=$1 solver=$2 yoke=$3
export YOKE_BACKENDS=host,cuda,sim

# launch RANKS COMMAND...: Open MPI puts its own folder first, where a real driver may be.
launch() {
    "$mpirun" -n "$1" env "LD_LIBRARY_PATH=$LD_LIBRARY_PATH" "${@:2}"
}

solve() {
    launch "$1" "$solver" --edge 16 --steps 12 "${@:2}" | tee "$scratch/out"
    grep -q 'Largest difference' "$scratch/out"
}

the_field_is_the_serial_one() {
    solve "$1" --compare
    grep -q 'identical to the serial one' "$scratch/out"
    grep Checksum "$scratch/out" >>"$scratch/sums"
    prints 1 eval "sort -u '$scratch/sums' | wc -l"
    prints "$1" eval "grep -o '^rank .: cuda:.' '$scratch/out' | cut -d' ' -f3 | sort -u | wc -l"
}

ranks_that_share_say_so() {
    STANDIN_DEVICES=1 solve 2 --compare
    prints 2 grep -c '2 ranks share it' "$scratch/out"
}

a_device_lost_on_one_rank_is_an_error_on_all() {
    # The shell keeps the launcher from ending the other ranks when the first one exits.
    YOKE_SIM=$YOKE_SOURCE_DIR/tests/mpi/one_fails.json \
        launch 4 sh -c "'$solver' --edge 16 --steps 12 'sim:*'; echo status \$?" \
        >"$scratch/out" 2>&1
    cat "$scratch/out"
    prints 4 grep -c '^status 1$' "$scratch/out"
    prints 4 grep -c '^heat_mpi: rank' "$scratch/out"
    grep -q 'sim:2.*lost\|lost.*sim:2' "$scratch/out"
}

bind_gives_each_program_one_gpu() {
    launch 4 "$yoke" bind -- printenv CUDA_VISIBLE_DEVICES | tee "$scratch/out"
    prints 4 eval "grep -x 'GPU-[-0-9a-f]*' '$scratch/out' | sort -u | wc -l"
}

for ranks in 1 2 3 4; do
    check "$ranks ranks take a GPU each and get the serial field" the_field_is_the_serial_one $ranks
done
check "ranks that share a GPU say so" ranks_that_share_say_so
check "a device lost on one rank is an error on all" a_device_lost_on_one_rank_is_an_error_on_all
check "yoke bind gives each program one GPU" bind_gives_each_program_one_gpu
finish
