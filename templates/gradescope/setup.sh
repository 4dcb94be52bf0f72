#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

# Student code runs as another user, who must read the environment and never the answers.
umask 022
chmod 700 "$root/source"

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv libseccomp2
    else
        dnf install -y python3-pip libseccomp
    fi
fi

# Gradescope's own harness depends on the system's Python, so that is left as it is.
# uv finds the version that the assignment was built with, or else downloads it.
python=python3
if ! python3 -c 'import sys; sys.exit("%d.%d" % sys.version_info[:2] != "{{ python }}")'; then
    python3 -m venv "$root/uv"
    "$root/uv/bin/python" -m pip install --no-cache-dir uv
    export UV_PYTHON_INSTALL_DIR="$root/python"
    find=("$root/uv/bin/uv" python find --system "{{ python }}")
    "${find[@]}" 2>/dev/null || "$root/uv/bin/uv" python install "{{ python }}"
    python=$("${find[@]}")
fi
"$python" -m venv "$root/venv"
cd "$root/source"
"$root/venv/bin/python" -m pip install --no-cache-dir "./{{ wheel }}[plots,staff]" -r requirements.txt
"$root/venv/bin/python" -I -c 'import numgrade.gradescope.autograder'
