#!/bin/bash
# A batch that may outlast its time limit: it stops cleanly, is requeued, and does the rest.
#   sbatch requeue.sbatch JOB.yml
#
#SBATCH --job-name=rankfold
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=00:30:00
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

# A job that submits this one passes on its own, and srun refuses two kinds.
unset SLURM_MEM_PER_NODE SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU

# Slurm sends USR1 to the tasks about a minute before the limit.
srun --mpi=pmix rankfold run "$1"
status=$?

# 75 means that steps were finished and more are left. An attempt that finished none gives 1, so
# the job cannot go round for ever.
if ((status == 75)); then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status
