#!/bin/bash
# slurm.sh YOKE YOKE_MPI: real srun and sbatch, on a private cluster with CUDA's stand-in.
# shellcheck disable=SC2016 # The tasks expand what is in single quotes.
# shellcheck source=tests/support/cases.sh
source "$YOKE_SOURCE_DIR/tests/support/cases.sh"
# shellcheck source=tests/cli/audit/cluster.sh
source "$YOKE_SOURCE_DIR/tests/cli/audit/cluster.sh"
export yoke=$1 audit=$2 YOKE_BACKENDS=host,cuda own=$scratch/own
unset "${!SLURM_@}"
trap 'cluster_stop; rm -rf "$scratch"' EXIT

# Prints the rank, its source, its GPUs' buses and how many ranks share them.
cat >"$own" <<'END'
#!/bin/sh
"$yoke" bind --json | jq -r '[.local_rank, .local_rank_source,
    (.ranks[.local_rank // 0] | (.devices | map(.pci_address[5:7]) | join("+")), .ranks_per_device)]
    | map(tostring) | join(" ")'
END
chmod +x "$own"

sorted() {
    timeout 60 "$@" | sort | paste -sd ,
}

# batch SCRIPT OPTIONS...
batch() {
    timeout 60 sbatch --quiet --wait --output "$scratch/batch" "${@:2}" --wrap "$1"
    sort "$scratch/batch" | paste -sd ,
}

tasks_divide_the_gpus_that_they_all_see() {
    prints "0 SLURM_LOCALID 21+41 1,1 SLURM_LOCALID 61+81 1" sorted srun -N1 -n2 --gres=gpu:4 "$own"
    prints "0 SLURM_LOCALID 21 2,1 SLURM_LOCALID 21 2" sorted srun -N1 -n2 --gres=gpu:1 "$own"
}

tasks_use_all_their_private_gpus() {
    prints "0 SLURM_LOCALID 21+41 1,1 SLURM_LOCALID 61+81 1" sorted srun -N1 -n2 --gpus-per-task=2 "$own"
    prints "0 SLURM_LOCALID 61+81 1,1 SLURM_LOCALID 21+41 1" \
        sorted srun -N1 -n2 --gres=gpu:4 --gpu-bind=mask_gpu:0xc,0x3 "$own"
}

a_batch_script_is_no_rank_and_its_steps_may_override_it() {
    prints 21,41,61,81 batch '$yoke info rank:cuda --json | jq -r ".devices[].pci_address[5:7]"' -N1 -n2 --gres=gpu:4
    prints "0 SLURM_LOCALID 21+41 1,1 SLURM_LOCALID 61+81 1" batch 'srun $own' -N1 -n2 --gpus-per-task=2
    prints "0 SLURM_LOCALID 21 1,1 SLURM_LOCALID 41 1" \
        batch 'srun --gpu-bind=none env CUDA_VISIBLE_DEVICES=0,1 $own' -N1 -n2 --gpus-per-task=1
}

mpirun_in_a_batch_script_gives_the_rank() {
    hash mpirun.mpich mpirun.openmpi || skip "an MPI is missing"
    prints "0 MPI_LOCALRANKID 21+41 null,1 MPI_LOCALRANKID 61+81 null" \
        batch 'mpirun.mpich -n 2 $own' -N1 -n2 --gres=gpu:4
    prints "0 OMPI_COMM_WORLD_LOCAL_RANK 21+41 null,1 OMPI_COMM_WORLD_LOCAL_RANK 61+81 null" \
        batch 'mpirun.openmpi -n 2 $own' -N1 -n2 --gres=gpu:4
}

the_audit_folds_two_nodes_and_names_srun_s_option() {
    local step=(timeout 60 srun --mpi=pmix -N2 --ntasks-per-node=2 -n4)
    local pinned=(sh -c 'exec taskset -c $SLURM_LOCALID "$@"' sh "$audit" audit)
    srun --mpi=list 2>&1 | grep pmix_v || skip "Slurm has no PMIx plug-in"
    ldd "$audit" | grep libopen- || skip "yoke-mpi is not built with Open MPI"
    # Two nodes on one host would give their shared memory the same names.
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo
    fails 0 "a,b (2 nodes)" "${step[@]}" --gpus-per-task=2 "${pinned[@]}"
    fails 1 "srun --ntasks-per-node=GPUS --gpus-per-task=1" \
        "${step[@]}" --gres=gpu:2 --gpu-bind=map_gpu:0 "${pinned[@]}"
}

no_cluster() {
    [[ -e $scratch/daemons.log ]] || skip "Slurm or MUNGE is not installed"
    skip "Slurm does not start here: $(grep -m1 -iE 'fatal|error' "$scratch/daemons.log")"
}

PATH=$PATH:/usr/sbin
if hash slurmctld slurmd srun munged 2>/dev/null && cluster_start "$scratch"; then
    for name in tasks_divide_the_gpus_that_they_all_see tasks_use_all_their_private_gpus \
        a_batch_script_is_no_rank_and_its_steps_may_override_it \
        mpirun_in_a_batch_script_gives_the_rank the_audit_folds_two_nodes_and_names_srun_s_option; do
        check $name $name
    done
else
    check slurm no_cluster
fi
finish
