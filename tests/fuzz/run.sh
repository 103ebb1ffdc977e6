#!/bin/sh
# Fuzzes the readers under AddressSanitizer and UBSan. Needs clang-22, llvm-22 and libclang-rt-22-dev.
#
#   tests/fuzz/run.sh [SECONDS [TARGET...]]     60 seconds each, and all targets, by default
#
# A run goes on from the inputs that earlier ones kept in build-fuzz/corpus/. An input that breaks
# a target is left in build-fuzz/found/: fix the fault, and move the input to seeds/TARGET/, where
# the ordinary tests replay it.
set -eu
cd "$(dirname "$0")/../.."

seconds=${1:-60}
[ $# -eq 0 ] || shift
if [ $# -eq 0 ]; then
    for seeds in tests/fuzz/seeds/*; do
        set -- "$@" "${seeds##*/}"
    done
fi

build='build-fuzz'
[ -f "$build/build.ninja" ] ||
    CC=clang-22 meson setup "$build" -Dfuzz=true -Doptimization=1 -Ddebug=true -Db_lundef=false \
        -Db_sanitize=address,undefined -Dc_args='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'

for target; do
    ninja -C "$build" "tests/fuzz/fuzz_$target"
    mkdir -p "$build/corpus/$target" "$build/found"
    "$build/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=10 \
        -artifact_prefix="$build/found/$target-" "$build/corpus/$target" "tests/fuzz/seeds/$target"
done
