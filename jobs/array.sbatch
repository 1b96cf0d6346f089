#!/usr/bin/env bash
# run.sbatch as a job array: task i runs the job with seed i, into JOB-i.h5. Small tasks often start
# sooner than one large job. Edit the last line for other names, or to vary something else; with
# independent_points, space the seeds by the number of points, as in --array=0-1900:100.
#
#   sbatch --array=1-20 jobs/array.sbatch JOB.cfg [OPTIONS OF sigsweep run]
#
#SBATCH --job-name=sigsweep
#SBATCH --ntasks=1
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=2
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

task=${SLURM_ARRAY_TASK_ID:?submit this script with sbatch --array}
name=$(basename "${1:?give a job file}" .cfg)
submitted=$(squeue --noheader --jobs="${SLURM_ARRAY_JOB_ID}_$task" --format=%o)
exec bash "$(dirname "${submitted%%.sbatch*}")/run.sbatch" "$@" --set "seed=$task" -o "$name-$task.h5"
