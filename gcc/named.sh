#!/bin/sh
# gimbal: the compiler that distcc runs, on a worker or on the client. Its first argument is the client's digest.
if [ ! -x "$GIMBAL_HOOKS/cc1" ]; then
	echo "gimbal: ${0##*/} would reach no pass: it runs only under 'gimbal worker' or 'gimbal run --distcc', and needs their cache" >&2
	exit 1
fi
digest=${GIMBAL_HOOKS##*/}-{{version}}
if [ "$1" != "--gimbal-digest=$digest" ]; then
	echo "gimbal: this worker's passes, gimbal or GCC differ from the client's: ${0##*/} needs --gimbal-digest=$digest, and got $1" >&2
	exit 1
fi
shift
# This tells the cc1 wrapper that distcc is not running a plain compiler.
unset _DISTCC_SAFEGUARD
exec {{compiler}} "$@"
