#!/usr/bin/env bash
# Installs evalpages from the action's own checkout, apart from the job's Python packages.
source "$GITHUB_ACTION_PATH/action/common.sh"

"$PYTHON" -I -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

# Later steps of the job get the command, but not this Python.
mkdir -p "$work/bin"
ln -sf "$work/venv/bin/evalpages" "$work/bin/"
echo "$work/bin" >>"$GITHUB_PATH"
