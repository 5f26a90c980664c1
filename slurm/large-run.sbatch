#!/bin/bash
# One large run, summarized over several nodes.
#   sbatch large-run.sbatch RUN_DIRECTORY RUN.h5
#
#SBATCH --job-name=rankfold
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=00:20:00

# A job that submits this one passes on its own, and srun refuses two kinds.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU

# Without --mpi=pmix, most sites' srun starts tasks that do not know of each other.
srun --mpi=pmix rankfold summarize "$1" --output "$2"
