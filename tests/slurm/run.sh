#!/usr/bin/env bash
# Runs the scripts of slurm/ and `rankfold submit` on a private cluster, or says why it cannot.
# Needs build/ as tests/run.sh leaves it. Arguments go to unittest, such as -k array.
set -euo pipefail
cd "$(dirname "$0")/../.."

# A Slurm that is there already may be the site's own, which Debian's must not replace.
command -v sbatch >/dev/null || scripts/install-packages.sh slurm

python=$(sed -n 's/^RANKFOLD_PYTHON:.*=//p' build/CMakeCache.txt)
status=0
PYTHONPATH=tests/e2e:tests/slurm slurm/local-cluster.sh \
    "$python" -B -m unittest -v test_on_slurm "$@" || status=$?
if ((status == 77)); then
    echo "skipped: the tests on Slurm, which this machine cannot run"
    exit 0
fi
exit "$status"
