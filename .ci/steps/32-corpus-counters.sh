#!/usr/bin/env bash
# likwid and Perun files that other people measured, which are not in this repository.
set -euo pipefail

corpus=${RANKFOLD_CORPUS:-../shared}
if [[ ! -d $corpus/corpus/perun-profiles ]]; then
    echo "skipped: there is no reference corpus at $corpus"
    exit 77
fi
RANKFOLD_CORPUS=$(realpath "$corpus") PYTHONPATH=tests/e2e /usr/bin/python3 -B -m unittest corpus_counters
