#!/usr/bin/env bash
# The reference corpus holds other people's files, so it is not in this repository.
set -euo pipefail

checker=${RANKFOLD_CORPUS:-../shared}/tools/check-corpus
if [[ ! -x $checker ]]; then
    echo "skipped: there is no reference corpus at $checker"
    exit 0
fi
"$checker" build/rankfold --format tau-trace,tau-profile,otf2,openmdao --waits --processes 3
"$checker" build/rankfold --format tau-xml,ppk,cubex --processes 3
for via in ppk tau-xml tau-profile; do
    "$checker" build/rankfold --format tau-profile,ppk --via "$via" --processes 3
done
"$checker" build/rankfold --format cubex --via cubex --processes 3
"$checker" build/rankfold --format tau-trace,otf2 --via otf2
"$checker" build/rankfold --format tau-trace --via tau-trace
