#!/usr/bin/env bash
#SBATCH --cpus-per-task=1
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Runs its arguments, followed by the task's index if this is an array. A task that is requeued runs
# the same command, and so goes on from its checkpoint.
exec "$@" ${SLURM_ARRAY_TASK_ID:+"$SLURM_ARRAY_TASK_ID"}
