#!/usr/bin/env bash
# Watches an archive as a Slurm job array. Each task takes one shard, and has a home of its own in WORK.
#
#   screenmind models fetch    # once, where there is a network
#   sbatch --array=1-32 config/screenmind.sbatch WORK SOURCE...
#   screenmind import WORK     # when the array has ended, or at any time before
#
# A task that is requeued skips what it had finished. So does the whole array, if it is submitted again with the same
# --array. A task fails if one of its sources does, after watching the others; its log names them.
#SBATCH --job-name=screenmind
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
if [ $# -lt 2 ] || [ "${SLURM_ARRAY_TASK_MIN:-}" != 1 ] || [ "$SLURM_ARRAY_TASK_MAX" != "$SLURM_ARRAY_TASK_COUNT" ]; then
  echo "Usage: sbatch --array=1-N screenmind.sbatch WORK SOURCE..." >&2
  exit 2
fi
work=$1
shift

# The tasks use your models and your settings, so that their sessions are those that you would make.
own_home=${SCREENMIND_HOME:-$HOME/.screenmind}
export SCREENMIND_MODELS=${SCREENMIND_MODELS:-$own_home/models}
export SCREENMIND_HOME=$work/$SLURM_ARRAY_TASK_ID
export SCREENMIND_CORES=$SLURM_CPUS_PER_TASK
mkdir -p "$SCREENMIND_HOME"
[ ! -f "$own_home/config.json" ] || cp "$own_home/config.json" "$SCREENMIND_HOME"
exec screenmind watch --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" -- "$@"
