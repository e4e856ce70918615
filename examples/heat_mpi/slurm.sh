#!/bin/sh
#SBATCH --job-name=heat
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --time=10
#
# Submit from the top of the source tree: sbatch examples/heat_mpi/slurm.sh
set -eu

# Every rank sees all of its node's GPUs, which GPU-aware MPI needs, and Yoke picks its GPU and
# cores. Leave out --cpu-bind=none to have Slurm pin the ranks: Yoke then fits the GPUs to them.
srun --cpu-bind=none --gpu-bind=none build/examples/heat_mpi/heat_mpi --edge 1024

# A program that does not use Yoke can be bound the same way:
#   srun --cpu-bind=none --gpu-bind=none yoke bind -- ./app
