#!/usr/bin/env bash
# perf's and OProfile's files in the reference corpus, also against the answers that its checker
# does not cover.
set -euo pipefail

corpus=${RANKFOLD_CORPUS:-../shared}
if [[ ! -x $corpus/tools/check-corpus ]]; then
    echo "skipped: there is no reference corpus at $corpus"
    exit 77
fi
"$corpus/tools/check-corpus" build/rankfold --format perf,oprofile --processes 3

RANKFOLD_CORPUS=$(realpath "$corpus")
export RANKFOLD_CORPUS
cd tests/e2e
/usr/bin/python3 -B -m unittest corpus_samples
