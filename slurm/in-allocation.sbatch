#!/bin/bash
# An application and then its analysis on the same nodes, with no second wait in the queue.
#   sbatch in-allocation.sbatch RUN_DIRECTORY APPLICATION [ARGUMENT]...
#
#SBATCH --job-name=application
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00

# A job that submits this one passes on its own, and srun refuses two kinds.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU

run=${1%/}
shift

# Where TAU and Score-P write.
mkdir -p "$run"
export TRACEDIR=$run PROFILEDIR=$run SCOREP_EXPERIMENT_DIRECTORY=$run

# The application's own limit leaves ten minutes for the analysis, which salvages a killed run.
srun --mpi=pmix --time=50 "$@"
application_status=$?

srun --mpi=pmix rankfold summarize "$run" --output "$run.h5" || exit
exit $application_status
