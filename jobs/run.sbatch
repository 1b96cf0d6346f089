#!/usr/bin/env bash
# Runs a job with one rank for each GPU, and requeues itself until the job is complete.
#
#   sbatch [--ntasks=GPUS --partition=P --time=T ...] jobs/run.sbatch JOB.cfg [OPTIONS OF sigsweep run]
#
# The program is $SIGSWEEP, or else this checkout's build/sigsweep, or else the one on PATH.
#
#SBATCH --job-name=sigsweep
#SBATCH --ntasks=1
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=2
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# A bare number can stand for a whole array, so one of its tasks is named in full.
job=${SLURM_JOB_ID:?submit this script with sbatch}
[[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID

if [[ -z ${SIGSWEEP:-} ]]; then
    submitted=$(squeue --noheader --jobs="$job" --format=%o) # what runs here is Slurm's copy
    SIGSWEEP=$(dirname "${submitted%%.sbatch*}")/../build/sigsweep
    [[ -x $SIGSWEEP ]] || SIGSWEEP=sigsweep
fi
command -v "$SIGSWEEP" >/dev/null || {
    echo "cannot find $SIGSWEEP: set SIGSWEEP to the program's path" >&2
    exit 2
}

# After a restart, --overwrite would throw away the work so far.
arguments=()
for word in "$@"; do
    [[ ${SLURM_RESTART_COUNT:-0} -gt 0 && $word == --ov* ]] || arguments+=("$word")
done

# Ranks that stop early all exit 75, and none may be killed for being the last to do so. But they
# leave together, so those that are still there after 30 s are waiting for one that has died.
status=0
srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    --kill-on-bad-exit=0 --wait="${SLURM_WAIT:-30}" "$SIGSWEEP" run "${arguments[@]}" || status=$?

# A job that was cancelled has also stopped early, but is no longer running.
if [[ $status == 75 && $(squeue --noheader --jobs="$job" --format=%T) == RUNNING ]]; then
    echo "requeueing job $job" >&2
    scontrol requeue "$job"
fi
exit "$status"
