#!/bin/sh
# Installs the packages that are missing, on Debian and Ubuntu. Elsewhere it names them.
#
#   scripts/packages.sh GROUP...     build, data, test, cluster, lint
set -eu

build='binutils libc6-dev meson ninja-build pkg-config python3 scdoc node-d3 libuv1-dev libsqlite3-dev
    libjansson-dev libpcre2-dev libgsl-dev libopenblas-dev libnlopt-dev libcsv-dev zlib1g-dev
    libutf8proc-dev libmicrohttpd-dev'
data='dataset-fashion-mnist'
test='libcmocka-dev python3-pytest python3-pytest-xdist python3-jsonschema sqlite3 git chromium
    chromium-driver python3-selenium python3-pip python3-wheel xz-utils
    libopenmpi-dev openmpi-bin iproute2'
cluster='slurmctld slurmd slurm-client munge bindfs'
lint='clang-format-22 clang-tidy-22 shellcheck'

wanted=
for group; do
    case $group in
    build) wanted="$wanted $build" ;;
    data) wanted="$wanted $data" ;;
    test) wanted="$wanted $test" ;;
    cluster) wanted="$wanted $cluster" ;;
    lint) wanted="$wanted $lint" ;;
    *) echo "$0: unknown group $group; use build, data, test, cluster or lint" >&2 && exit 2 ;;
    esac
done

if ! command -v apt-get >/dev/null; then
    echo "This needs your system's counterparts of these Debian packages:$wanted" >&2
    exit 0
fi

set --
for package in $wanted; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
        set -- "$@" "$package"
done
[ $# -gt 0 ] || exit 0

echo "Installing: $*" >&2
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# Ubuntu has Chromium only as a snap; the tests of pages are skipped without a browser.
for package; do
    shift
    case $package in
    chromium*) apt-cache show "$package" 2>/dev/null | grep -q . || continue ;;
    esac
    set -- "$@" "$package"
done
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
