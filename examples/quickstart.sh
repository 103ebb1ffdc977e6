#!/bin/sh
# From a fresh clone to a tuned net: installs what is missing, builds, starts a daemon, searches for
# a minute on Fashion-MNIST and prints the best trials. The daemon is its own, and stops at the end.
set -eu
cd "$(dirname "$0")/.."
build=${HPS_BUILD:-build}

scripts/packages.sh build data
scripts/build.sh >&2

export HPS_DIR="$build/quickstart"
"$build/daemon/hpsd" stop --kill-trials >/dev/null
rm -rf "$HPS_DIR"
"$build/daemon/hpsd" start
trap '"$build/daemon/hpsd" stop --kill-trials >/dev/null' EXIT
trap 'exit 130' INT TERM

"$build/client/hpsctl" submit examples/quickstart.json --wait >/dev/null
"$build/client/hpsctl" best quickstart -n 5
