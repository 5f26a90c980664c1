#!/usr/bin/env bash
# Gives converted profiles to Go's pprof and to speedscope's own schema, which are too large to be
# needed by every run of the tests.
set -euo pipefail

tools=$PWD/build/viewers
npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$tools" speedscope@1.25.0

export SPEEDSCOPE_SCHEMA=$tools/node_modules/speedscope/dist/release/file-format-schema.json
export GOCACHE=$tools/go-cache
cd tests/e2e
/usr/bin/python3 -B -m unittest real_viewers
