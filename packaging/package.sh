#!/bin/sh
# Packs a gimbal executable as a .deb and a tarball, with its completions, manual pages and docs.
# Usage, at the top of the checkout: packaging/package.sh GIMBAL OUTPUT-DIRECTORY
# DEBFULLNAME and DEBEMAIL name the package's maintainer, and SOURCE_DATE_EPOCH dates it.
set -eu
umask 022
gimbal=$1 out=$2
version=$("$gimbal" version | sed -n '1s/^gimbal //p')
arch=$(dpkg --print-architecture)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
share=$root/usr/share
doc=$share/doc/gimbal
maintainer="${DEBFULLNAME:-The gimbal project} <${DEBEMAIL:-}>"
export SOURCE_DATE_EPOCH="${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}"

install -D "$gimbal" "$root/usr/bin/gimbal"
completion() { "$gimbal" completion "$1" | install -D -m 644 /dev/stdin "$share/$2"; }
completion bash bash-completion/completions/gimbal
completion zsh zsh/vendor-completions/_gimbal
completion fish fish/vendor_completions.d/gimbal.fish
mkdir -p "$share/man/man1"
${GO:-go} run ./cmd/gimbal/internal/manpages "$share/man/man1"
gzip -9n "$share"/man/man1/*

# They keep their places, so that links and the examples' Makefiles hold.
mkdir -p "$doc"
cp -r --parents -t "$doc" LICENSE docs proto examples/*/Makefile examples/*/*.[ch] examples/*/main.go \
	examples/check/compile_commands.json examples/demo/show.sh examples/forgetful/testdata examples/python/*.py
find . -maxdepth 1 -name '*.md' -exec cp -t "$doc" {} +
cp packaging/copyright "$doc"
gzip -9n >"$doc/changelog.gz" <<END
gimbal ($version) unstable; urgency=medium

  * Package gimbal $version. The repository's commits have the changes.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
END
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

install -D -m 644 packaging/lintian-overrides "$share/lintian/overrides/gimbal"
size=$(du -sk "$root" | cut -f1)
mkdir "$root/DEBIAN"
# The headers are those of the distribution's default GCC.
sed -e "/^Architecture:/a Maintainer: $maintainer" \
	-e "s/@VERSION@/$version/; s/@ARCH@/$arch/; s/@SIZE@/$size/; s/@GCC@/$(/usr/bin/gcc -dumpversion)/" \
	packaging/control >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$out"
