#!/bin/sh
# Installs what is missing, builds, and runs all tests. Arguments go to `meson setup`, and
# $HPS_BUILD names the build folder.
set -eu
cd "$(dirname "$0")/.."

scripts/packages.sh build data test
scripts/build.sh -Dtests=enabled "$@"
meson test -C "${HPS_BUILD:-build}" --no-rebuild --print-errorlogs --timeout-multiplier 10

# Debian's pytest belongs to Debian's Python, whichever comes first on the PATH.
python=python3
[ ! -f /etc/debian_version ] || python=/usr/bin/python3
# Most of the tests' time is spent waiting for processes.
"$python" -m pytest -q -rs -n 4 tests/system
