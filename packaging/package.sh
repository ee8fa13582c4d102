#!/bin/sh
# Packs a gimbal executable as a .deb and a tarball, with its completions and docs.
# Usage, at the top of the checkout: packaging/package.sh GIMBAL OUTPUT-DIRECTORY
set -eu
umask 022
gimbal=$1 out=$2
version=$("$gimbal" version | sed -n '1s/^gimbal //p')
arch=$(dpkg --print-architecture)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
share=$root/usr/share
doc=$share/doc/gimbal

install -D "$gimbal" "$root/usr/bin/gimbal"
completion() { "$gimbal" completion "$1" | install -D -m 644 /dev/stdin "$share/$2"; }
completion bash bash-completion/completions/gimbal
completion zsh zsh/vendor-completions/_gimbal
completion fish fish/vendor_completions.d/gimbal.fish

# They keep their places, so that links and the examples' Makefiles hold.
mkdir -p "$doc"
cp -r --parents -t "$doc" docs proto examples/demo/Makefile examples/demo/show.sh examples/demo/*.[ch] \
	examples/python/Makefile examples/python/*.py examples/python/*.c
find . -maxdepth 1 -name '*.md' -exec cp -t "$doc" {} +
cp LICENSE "$doc/copyright"
# The licences of what is linked in.
{
	echo "go $(${GO:-go} env GOROOT)"
	${GO:-go} list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/gimbal
} | sort -u | while read -r module dir; do
	find "$dir/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
		-exec install -D -m 644 -t "$doc/licenses/$module" {} +
done
chmod -R u+w,go=rX "$root"

mkdir -p "$out"
tar -C "$root" --sort=name --owner=0 --group=0 --transform "s,^usr,gimbal-$version," \
	-czf "$out/gimbal-$version-linux-$arch.tar.gz" usr

size=$(du -sk "$root" | cut -f1)
mkdir "$root/DEBIAN"
# The headers are those of the distribution's default GCC.
sed "s/@VERSION@/$version/; s/@ARCH@/$arch/; s/@SIZE@/$size/; s/@GCC@/$(/usr/bin/gcc -dumpversion)/" \
	packaging/control >"$root/DEBIAN/control"
dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$out"
