#!/bin/sh
# Solves the models, or the parts of a split, in a folder that all nodes share:
#
#     sbatch batch.sbatch MODELS RESULTS --time-limit 10m
#
# Each task takes its share of the models. If one is killed, submit the same array again.
#SBATCH --job-name=taut
#SBATCH --array=1-16
#SBATCH --cpus-per-task=1
#SBATCH --output=taut-%A-%a.log

models=$1 results=$2
shift 2
# Not every cluster confines a task to its cores.
export GOMAXPROCS="${SLURM_CPUS_PER_TASK:-1}"
exec taut batch "$models" -o "$results" "$@"
