#!/bin/bash
# Queues an application, and behind it a smaller job for the analysis. Prints the latter's number.
#   after-application.sh APPLICATION.sbatch JOB.yml
set -euo pipefail

application=$(sbatch --parsable "$1")

# --after starts the analysis even if the application is killed: its traces are worth salvaging.
# The runs do not exist yet, so the size is given here; --like OLD_RUN would estimate it.
rankfold submit "$2" --after "${application%;*}" --tasks 4 --time 30
