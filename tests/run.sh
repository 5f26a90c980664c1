#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to ctest, such as -R unit.
# Without any, the tests on a private Slurm cluster follow, where the machine allows them.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test
scripts/build.sh build -DRANKFOLD_BUILD_TESTS=ON -DRANKFOLD_BUILD_BENCHMARKS=ON
ctest --test-dir build --parallel "$(nproc)" --output-on-failure "$@"
if (($# == 0)); then
    tests/slurm/run.sh
fi
