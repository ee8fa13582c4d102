#!/bin/sh
# gimbal: stands before distcc in PATH, so that it sends a unit only to a worker that runs the passes.
distcc={{distcc}}
[ -n "$GIMBAL_LOCAL_HOSTS" ] || exec "$distcc" "$@"
# The build itself may have chosen other hosts.
[ "$DISTCC_HOSTS" = "$GIMBAL_LOCAL_HOSTS" ] || GIMBAL_DISTCC_HOSTS=$DISTCC_HOSTS
export DISTCC_HOSTS="$GIMBAL_LOCAL_HOSTS"
distribute() {
	[ -n "$GIMBAL_DISTCC" ] || return 1
	DISTCC_HOSTS=$GIMBAL_DISTCC_HOSTS
	[ -n "$DISTCC_HOSTS" ] || unset DISTCC_HOSTS # distcc then reads its files
}
case $1 in
'' | -j | --help | --version | --show-*) distribute; exec "$distcc" "$@" ;;
-* | *.[cCiso] | *.cc | *.cpp | *.cxx | *.ii) set -- cc "$@" ;;
esac
# Each compiler has its path, what PATH gave for its name, and its version.
case ${1##*/} in
{{compilers}}*) version= ;;
esac
if [ -n "$version" ] && called=$(command -v "$1") &&
	{ [ "$called" -ef "$compiler" ] || [ "$called" -ef "$first" ]; } && distribute; then
	name=gimbal-${1##*/}
	shift
	: >>"$GIMBAL_RUN/distcc-sent"
	PATH={{names}}:$PATH exec "$distcc" "$name" "--gimbal-digest=${GIMBAL_HOOKS##*/}-$version" "$@"
fi
exec "$distcc" "$@"
