# shellcheck shell=sh disable=SC2154
# Sourced by launch.sh. Sets $python and remembers it in $data/python, or says why not and exits.

# Prints the real executable behind a shim or a virtual environment. An old Python or a store stub fails.
probe='
import os, sqlite3, sys, zlib
assert sys.version_info >= (3, 11)
sys.stdout.buffer.write(os.fsencode(os.path.realpath(sys._base_executable).replace(os.sep, "/")))
'

try_python() {
    [ -x "$1" ] || return
    echo "trying $1" >&2
    "$1" -I -S -c "$probe" </dev/null
}

# A subshell, away from the project, so that its .python-version has no say.
find_python() (
    cd / || exit
    IFS=:
    for name in python3 python python3.14 python3.13 python3.12 python3.11 py; do
        for folder in $PATH; do
            try_python "$folder/$name" && exit
        done
    done
    for candidate in "$HOME"/.local/share/uv/python/*/bin/python3 "$HOME"/.pyenv/versions/3.*/bin/python3; do
        try_python "$candidate" && exit
    done
)

json_text() {
    printf '%s' "$1" | sed 's/[\\"]/\\&/g' | tr -d '[:cntrl:]'
}

case $1 in
    SessionStart | Stop | SubagentStop | verify) recording=false ;;
    *) recording=true ;;
esac

# An empty file is a search that found nothing, which is not worth repeating around every tool call.
$recording && [ -e "$data/python" ] && [ ! -s "$data/python" ] && exit 0

log=$data/python.log
{ mkdir -p "$data" && true >"$log"; } 2>/dev/null || log=/dev/null
python=$(find_python 2>"$log")
{ printf '%s' "$python" >"$data/python.$$" && mv -f "$data/python.$$" "$data/python"; } 2>/dev/null

if [ -z "$python" ]; then
    cause="Python 3.11 or newer was not found on PATH. Install it; nothing is verified until then."
    if [ "$1" = verify ]; then
        echo "verify: $cause Log: $log" >&2
        exit 2
    fi
    $recording || printf '{"systemMessage": "Verifier error: %s Log: %s"}\n' "$cause" "$(json_text "$log")"
    exit 0
fi
