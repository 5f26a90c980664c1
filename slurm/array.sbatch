#!/bin/bash
# A batch as an array of small jobs, which fit the gaps in a busy queue. A last job does what the
# array left undone, then the index and the final steps:
#   array=$(sbatch --parsable array.sbatch JOB.yml)
#   sbatch --dependency=afterany:$array requeue.sbatch JOB.yml
#
#SBATCH --job-name=rankfold
#SBATCH --array=0-3
#SBATCH --ntasks=2
#SBATCH --mem-per-cpu=1G
#SBATCH --time=00:30:00
#SBATCH --signal=USR1@60

# A job that submits this one passes on its own, and srun refuses two kinds.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU

# Of an array 0-3, task 1 takes the runs numbered 1, 5, 9 and so on. The array must start at 0.
srun --mpi=pmix rankfold run "$1" --part "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
