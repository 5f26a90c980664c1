#!/usr/bin/env bash
# Runs the formatter, linters and type checker on the named files, or on all that git tracks.
# clang-tidy needs build/ as .ci/run configures it.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# > 0)); then
    files=("$@")
else
    mapfile -t files < <(git ls-files | grep -vE '^(tests/fixtures|tests/fuzz/findings|jobs/demo)/|/vendor/')
fi

c_files=()
shell_files=()
python_files=()
for file in "${files[@]}"; do
    case "$file:$(head -n 1 "$file" | tr -d '\0')" in
    *.[ch]:*) c_files+=("$file") ;;
    *.sh:* | *.bash:* | *:'#!'*bash | *:'#!/bin/sh') shell_files+=("$file") ;;
    *.py:* | *:'#!'*python3) python_files+=("$file") ;;
    esac
done

# Runs a command on those of the files that match a pattern, if any do.
check() {
    local pattern=$1 command=$2
    shift 2
    # shellcheck disable=SC2086  # the command has its options
    printf '%s\n' "$@" | { grep -E "$pattern" || true; } | xargs --no-run-if-empty -d '\n' $command
}

status=0
check . "clang-format --dry-run --Werror" "${c_files[@]}" || status=1
check . "shellcheck --external-sources" "${shell_files[@]}" || status=1
check . "/usr/bin/python3 -m flake8" "${python_files[@]}" || status=1
for folder in benchmarks jobs scripts; do
    MYPYPATH=$folder check "^$folder/" \
        "/usr/bin/python3 -m mypy --strict --ignore-missing-imports --scripts-are-modules" \
        "${python_files[@]}" || status=1
done
# clang-tidy 14 carries state from one file to the next, and can crash on it.
check '\.c$' "-n 1 -P ${LINT_JOBS:-$(nproc)} clang-tidy -p build --quiet --extra-arg=-UNDEBUG" "${c_files[@]}" \
    2> >(grep -v 'warnings\? generated' >&2) || status=1
exit "$status"
