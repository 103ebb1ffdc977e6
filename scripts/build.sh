#!/bin/sh
# Builds in $HPS_BUILD (default: build). Arguments go to `meson setup`.
set -eu
cd "$(dirname "$0")/.."
build=${HPS_BUILD:-build}

if [ ! -f "$build/build.ninja" ]; then
    meson setup "$build" "$@"
elif [ $# -gt 0 ]; then
    meson setup --reconfigure "$build" "$@"
fi
ninja -C "$build"
