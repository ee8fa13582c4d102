#!/bin/sh
# Builds a copy of this project under gimbal, and shows what the passes did.
# Usage: show.sh [GIMBAL]
set -eu
gimbal=${1:-gimbal}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")"/Makefile "$(dirname "$0")"/*.[ch] "$work"
cd "$work"
unset MAKEFLAGS MAKELEVEL

step() { printf '\n== %s\n' "$1"; }
# GCC's own dump of apply(), from just after gimbal's passes.
dump=-fdump-tree-einline=apply.txt
show_apply() { sed -n '/^long int apply/,/^}/p' apply.txt | grep -E 'switch|if \('; }

step "A parallel build with three passes (the first one also builds the plugin)"
set -- run --isolate --pass stats --pass forbid-calls,names=gets+system --pass lower-switch -- make -j8
echo "\$ gimbal $*"
"$gimbal" "$@"

step "How apply() branches with plain GCC"
cc -O2 -c $dump -o /dev/null machine.c
show_apply

step "And after lower-switch"
"$gimbal" run --quiet --pass lower-switch -- cc -O2 -c $dump -o /dev/null machine.c
show_apply

step "The rewritten program"
./calc '2 3 4 * +' '9 2 - 6 *'
