# Sourced by the other recipes, with $root set: `set_up [EXTRA]` installs svsprep in $root/.venv and sets $bin.
# PYTHON names the interpreter to use.

find_python() {
    for candidate in ${PYTHON:+"$PYTHON"} python3.11 python3.12 python3.13 python3 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
        [ -z "${PYTHON:-}" ] || break
    done
    echo "error: svsprep needs Python 3.11 or newer. Install it, or name it in PYTHON." >&2
    return 2
}

set_up() {
    venv="$root/.venv"
    stamp="$venv/installed-${1:-base}"
    wanted=$({ echo "$root"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
    if [ ! -f "$venv/installed-venv" ]; then
        python=$(find_python)
        "$python" -m venv "$venv"
        touch "$venv/installed-venv"
    fi
    bin="$venv/bin"
    [ -d "$bin" ] || bin="$venv/Scripts"  # Git Bash on Windows
    if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing svsprep in $venv" >&2
        (cd "$root" && "$bin/python" -m pip install --quiet --constraint constraints.txt --editable ".${1:+[$1]}") >&2
        echo "$wanted" >"$stamp"
    fi
}
