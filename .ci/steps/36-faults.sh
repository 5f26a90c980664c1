#!/usr/bin/env bash
# The reference inputs on which earlier versions were wrong, each with its right result.
set -euo pipefail

checker=${RANKFOLD_CORPUS:-../shared}/tools/check-faults
if [[ ! -x $checker ]]; then
    echo "skipped: there is no reference corpus at $checker"
    exit 77
fi
"$checker" build/rankfold
