#!/bin/sh
# gimbal: runs in place of cc1, cc1plus or lto1, and adds the plugin.
# Once a compiler is known, only the shell's built-in commands run here.
case "$*" in *-fplugin=*/gimbal.so* | *-fplugin-arg-gimbal-*)
	echo "gimbal: this compiler's flags load gimbal's plugin already; use either those flags or 'gimbal run'" >&2
	exit 1
esac
for known in "$0".known/*; do
	[ -e "$known" ] && . "$known"
done
# The driver is this script's parent. The input may be on standard input.
command=$("${GIMBAL_SELF:?this compiler runs outside 'gimbal run'}" __prepare "$0" "$PPID" </dev/null) || exit 1
eval "$command"
