#!/usr/bin/env bash
# The report's page: its format, lint and types, then its tests in headless Chromium.
set -euo pipefail

scripts/install-packages.sh browser
if ! command -v npm >/dev/null; then
    scripts/install-packages.sh node
fi
npm ci --no-audit --no-fund --ignore-scripts
npm run lint
npm run types
npm test
