#!/usr/bin/env bash
# The linters and the type checker. Needs ruff and mypy on the PATH, `npm ci`, and a build in
# $HPS_BUILD.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${HPS_BUILD:-build}

each() { git ls-files -z -- "$@"; }

each '*.c' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
each '*.sh' '*.bash' .ci/run | xargs -0 shellcheck
each '*.js' | xargs -0 node_modules/.bin/eslint
ruff check --quiet
ruff format --check --quiet
each '*.py' ':!tests/system' ':!tests/unit' | xargs -0 mypy
each '*.c' | xargs -0 -P "$(nproc)" -n 8 clang-tidy-22 --quiet -p "$build" 2>&1 |
    sed '/warnings\? generated\|Processing file/d'
echo 'The linters found nothing.'
