#!/bin/sh
# dist.sh VERSION FOLDER: writes FOLDER/fxport-VERSION.tar.gz, the same bytes for the same sources.
set -eu
name=fxport-$1
mkdir -p "$2"

if [ -e .git ]; then
    git ls-files >"$2/dist-files"
    time=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
else
    find . -path './build*' -prune -o -name __pycache__ -prune -o -type f -printf '%P\n' >"$2/dist-files"
    time=${SOURCE_DATE_EPOCH:-$(date -r Makefile +%s)}
fi

LC_ALL=C sort "$2/dist-files" | tar --create --file "$2/$name.tar" --transform "s|^|$name/|" \
    --owner 0 --group 0 --numeric-owner --mode u=rwX,go=rX --mtime "@$time" --files-from -
gzip --no-name --force "$2/$name.tar"
rm "$2/dist-files"
echo "$2/$name.tar.gz"
