#!/usr/bin/env bash
# Installs what is missing, builds, summarizes a real TAU trace of 8 ranks, writes its report, and
# predicts what one change would gain.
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
build/rankfold report build/demo/trace-8r.h5 -o build/demo/trace-8r.html --force

printf '\nWhat if compute_stencil were balanced?\n'
build/rankfold predict jobs/demo/trace-8r --balance compute_stencil --quiet

cat <<'END'

The summary is build/demo/trace-8r.h5, and build/demo/trace-8r.html is its report: open it in a
web browser. Next, try:
  build/rankfold show build/demo/trace-8r.h5 --view tree --top 2%
END
