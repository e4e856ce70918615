#!/bin/sh
#PBS -N heat
#PBS -l select=2:ncpus=32:ngpus=4:mpiprocs=4
#PBS -l place=scatter:excl
#PBS -l walltime=00:10:00
#
# Submit from the top of the source tree: qsub examples/heat_mpi/pbs.sh
set -eu
cd "$PBS_O_WORKDIR"

# Yoke picks each rank's GPU and cores. Open MPI and MPICH both take --bind-to; with Cray's PALS
# the option is --cpu-bind none.
mpiexec -n "$(wc -l <"$PBS_NODEFILE")" --bind-to none build/examples/heat_mpi/heat_mpi --edge 1024

# A program that does not use Yoke can be bound the same way:
#   mpiexec -n 8 --bind-to none yoke bind -- ./app
