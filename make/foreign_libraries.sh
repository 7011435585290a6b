#!/bin/sh
# foreign_libraries.sh ARCHITECTURE FOLDER   unpacks Debian's builds of fxport's libraries there
# apt keeps its lists apart for this, so it needs no root and the machine's own packages stay as they are.
set -eu

architecture=$1
folder=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/lists/partial" "$scratch/root" "$(dirname "$folder")"

apt() {
    apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State::Lists="$scratch/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$scratch" "$@"
}

apt update
(cd "$scratch" && apt download libprotobuf-c-dev libyaml-dev libdeflate-dev zlib1g-dev libmd-dev)
for package in "$scratch"/*.deb; do dpkg-deb --extract "$package" "$scratch/root"; done
mv "$scratch/root" "$folder"
