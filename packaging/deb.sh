#!/bin/sh
# deb.sh VERSION FOLDER: writes FOLDER/fxport_VERSION_ARCHITECTURE.deb from what `make install` installs.
set -eu
command -v dpkg-shlibdeps >/dev/null || { echo "This package is missing: dpkg-dev" >&2; exit 1; }
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/fxport
architecture=$(dpkg --print-architecture)
libraries=/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)

${MAKE:-make} --silent install DESTDIR="$root" PREFIX=/usr LIBDIR="$libraries"
strip --strip-unneeded "$root/usr/bin/fxport" "$root$libraries/libfxport.so.$1"
strip --strip-debug "$root$libraries/libfxport.a"
gzip --no-name --best "$root/usr/share/man/man1/fxport.1"
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"

# dpkg-shlibdeps insists on a source package's layout, even to print its answer.
mkdir "$root/DEBIAN"
: >"$work/debian/control"
depends=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/fxport" "$root$libraries/libfxport.so.$1")

cat >"$root/DEBIAN/control" <<END
Package: fxport
Version: $1
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-fxport} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Section: devel
Priority: optional
Description: check and serialize torch.export graphs without Python
 fxport reads a graph exported by PyTorch, proves its shapes over dynamic dims,
 and writes a .pt2 archive that a chosen PyTorch release loads.
 .
 This package holds the command, the C library and its header.
END
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
echo "libfxport ${1%%.*} fxport (>= $1)" >"$root/DEBIAN/shlibs"
dpkg-deb --root-owner-group --build "$root" "$2/fxport_$1_$architecture.deb"
