#!/usr/bin/env bash
# The tests again, with AddressSanitizer, UndefinedBehaviorSanitizer and assertions.
set -euo pipefail

scripts/build.sh build-sanitize -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1 -DRANKFOLD_WERROR=ON \
    -DRANKFOLD_SANITIZE=ON -DRANKFOLD_BUILD_TESTS=ON -DRANKFOLD_BUILD_BENCHMARKS=ON

# A status of their own keeps a finding from passing for an error that a test expects.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
ctest --test-dir build-sanitize --parallel "$(nproc)" --output-on-failure "$@"
