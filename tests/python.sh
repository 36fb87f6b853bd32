# Source it after deploy/common.sh.
# shellcheck shell=bash

make_venv() {
    need_packages python3-venv
    quietly /usr/bin/python3 -m venv "${prefix:?}"
    local file
    for file; do quietly "$prefix/bin/pip" install -r "$file"; done
}

# use_python REQUIREMENTS...: puts a Python with those packages first on PATH.
use_python() {
    local name files
    mapfile -t files < <(realpath "$@")
    name=python-$(cat "$@" | sha256sum | cut -c1-12)
    cached "$name" make_venv "${files[@]}"
    export PATH=${cache:?}/$name/bin:$PATH PYTHONDONTWRITEBYTECODE=1
}
