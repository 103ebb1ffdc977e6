#!/bin/sh
# How small xz makes the system's shell with the given LZMA2 options.
# xz refuses lc + lp > 4; those trials fail, and the search learns to stay away.
set -eu
archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
xz --lzma2="$1" </bin/sh >"$archive"
echo "bytes: $(wc -c <"$archive")"
