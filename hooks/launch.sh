#!/bin/sh
# Usage: launch.sh EVENT [HOST], with the event on standard input, or launch.sh verify [ARGUMENTS]
#
# This runs around every tool call, so once Python is known it starts as few other processes as it can.

hooks=${0%/*}
data=${CLAUDE_PLUGIN_DATA:-${XDG_DATA_HOME:-$HOME/.local/share}/completion-verifier}

python=
[ -r "$data/python" ] && IFS= read -r python <"$data/python"
# shellcheck source=hooks/find-python.sh
[ -x "$python" ] || . "$hooks/find-python.sh"

# -I keeps the project's own modules from shadowing ours, and -S the packages that this Python has installed.
# The client names files in UTF-8, whatever the locale.
exec "$python" -I -S -X utf8 "$hooks/entry.py" "$data" "$@"
