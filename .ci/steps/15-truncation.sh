#!/usr/bin/env bash
# The test that cuts every kind of file, at many more places.
set -euo pipefail

cd tests/e2e
RANKFOLD_CUTS=60 /usr/bin/python3 -B -m unittest test_truncation
