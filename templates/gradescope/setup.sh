#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"

# Student code runs as another user, who must read the environment and never the answers.
umask 022
chmod 700 "$root/source"

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    echo "numgrade needs Python 3.10 or later. Choose Ubuntu 22.04 or a newer base image." >&2
    exit 1
fi

if ! python3 -c 'import ctypes, ensurepip; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv libseccomp2
    else
        dnf install -y python3-pip libseccomp
    fi
fi

# Gradescope's own harness depends on the system's Python, so that is left as it is.
python3 -m venv "$root/venv"
cd "$root/source"
"$root/venv/bin/python" -m pip install --no-cache-dir "./{{ wheel }}[plots]" -r requirements.txt
"$root/venv/bin/python" -I -c 'import numgrade.gradescope.autograder'
