#!/usr/bin/env bash
# The reference corpus holds other people's files, so it is not in this repository.
set -euo pipefail

checker=${RANKFOLD_CORPUS:-../shared}/tools/check-corpus
if [[ ! -x $checker ]]; then
    echo "skipped: there is no reference corpus at $checker"
    exit 77
fi
# The answers of trace-wide-fields have the message sizes as TAU's records wrap them, not as they were sent.
others='^(?!trace-wide-fields$)'
"$checker" build/rankfold --case trace-wide-fields --only flat,tree --processes 3
"$checker" build/rankfold --format tau-trace,tau-profile,otf2,openmdao --case "$others" --waits --processes 3
"$checker" build/rankfold --format tau-xml,ppk,cubex --processes 3
for via in ppk tau-xml tau-profile; do
    "$checker" build/rankfold --format tau-profile,ppk --via "$via" --processes 3
done
"$checker" build/rankfold --format cubex --via cubex --processes 3
"$checker" build/rankfold --format tau-trace,otf2 --case "$others" --via otf2
"$checker" build/rankfold --format tau-trace --case "$others" --via tau-trace
corpus=${checker%/tools/*}/corpus
"$checker" build/rankfold --cases "$corpus/cases-hybrid.tsv" --waits --processes 3
"$checker" build/rankfold --cases "$corpus/cases-modern.tsv" --processes 3
