#!/usr/bin/env bash
# Builds the fuzzer and gives it each input that once found a fault.
set -euo pipefail

tests/fuzz/run --replay || {
    tail -n 60 build-fuzz/fuzz/*/log
    exit 1
}
