#!/usr/bin/env bash
# Installs what is missing, builds, and summarizes a real TAU trace of 8 ranks on 2 processes.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
scripts/build.sh build >&2

set -o allexport
# shellcheck source=scripts/local-mpi.env
source scripts/local-mpi.env
set +o allexport

mkdir -p build/demo
mpirun -n 2 build/rankfold summarize jobs/demo/trace-8r -o build/demo/trace-8r.h5 --force

cat <<'END'

The summary is build/demo/trace-8r.h5. Next, try:
  build/rankfold show build/demo/trace-8r.h5 --view tree --top 2%
END
