#!/bin/sh
# gimbal: runs in place of cc1, cc1plus or lto1, and adds the plugin.
# Once a compiler is known, only the shell's built-in commands run here.
case "$*" in *-fplugin=*/gimbal.so* | *-fplugin-arg-gimbal-*)
	echo "gimbal: this compiler's flags load gimbal's plugin already; use either those flags or 'gimbal run'" >&2
	exit 1
esac
# distcc sets this for its children. It preprocesses here what it means to send away, and compiles here if that fails.
if [ -n "$_DISTCC_SAFEGUARD" ] && [ -n "$GIMBAL_RUN" ]; then
	: >>"$GIMBAL_RUN/distcc-kept"
	if [ "$1" = -E ] && [ "$DISTCC_HOSTS" != "$GIMBAL_LOCAL_HOSTS" ]; then
		echo "gimbal: distcc must not send this unit to a plain compiler, which would run no pass: set DISTCC_HOSTS outside the build" >&2
		exit 1
	fi
fi
for known in "$0".known/* "$GIMBAL_RUN/${0##*/}".known/*; do
	[ -e "$known" ] && . "$known"
done
# The driver is this script's parent. The input may be on standard input.
command=$("${GIMBAL_SELF:?this compiler runs outside 'gimbal run'}" __prepare "$0" "$PPID" </dev/null) || exit 1
eval "$command"
