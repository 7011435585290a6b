#!/bin/sh
# packages.sh check [tests]   names the packages that the build (and the tests) need and do not find
# packages.sh install         installs all that are missing, on Debian or Ubuntu
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

# Without pkg-config, only the package database can tell.
has_library() {
    if has pkg-config; then
        pkg-config --exists "$1"
    else
        dpkg-query --show --showformat='${Status}' "$2" 2>/dev/null | grep -q 'ok installed'
    fi
}

missing_for_build() {
    compiler=${CC:-cc}
    has "${compiler%% *}" || echo gcc
    has ar || echo binutils
    echo '#include <stdio.h>' | $compiler -E - >/dev/null 2>&1 || echo libc6-dev
    has pkg-config || echo pkg-config
    has "${PROTOC_C:-protoc-c}" || echo protobuf-c-compiler
    for pair in libprotobuf-c:libprotobuf-c-dev yaml-0.1:libyaml-dev \
        libdeflate:libdeflate-dev zlib:zlib1g-dev libmd:libmd-dev; do
        has_library "${pair%:*}" "${pair#*:}" || echo "${pair#*:}"
    done
}

missing_for_tests() {
    has_library cmocka libcmocka-dev || echo libcmocka-dev
    # python3-minimal lacks unittest.
    python3 -c 'import unittest' 2>/dev/null || echo python3
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

missing=$({
    missing_for_build
    if [ "$1" = install ] || [ "${2:-}" = tests ]; then missing_for_tests; fi
} | xargs)
[ -n "$missing" ] || exit 0

[ "$1" = install ] || fail "These packages are missing: $missing" "On Debian or Ubuntu, 'make setup' installs them."
has apt-get || fail "This is not Debian or Ubuntu. Install the equivalents of: $missing"
[ "$(id -u)" = 0 ] || has sudo || fail "There is no sudo here. As root, run: apt-get install $missing"

echo "Installing: $missing"
# One broken source should not stop the others from serving the packages.
as_root apt-get update -qq || echo "apt-get update failed; trying the package lists as they are" >&2
# shellcheck disable=SC2086
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
