#!/usr/bin/env bash
# Usage: build.sh DIRECTORY [CMAKE OPTION]...
set -euo pipefail

build=$1
shift
cmake -S "$(dirname "$0")/.." -B "$build" --log-level=WARNING "$@"
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
