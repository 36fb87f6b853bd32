# Shared by the scripts in deploy/ and tests/. Source it; do not run it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Downloads and what is built from them outlive a checkout, so a second clone starts quickly.
cache=${KITH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kith}
export root cache

say() { printf '%s\n' "$*" >&2; }

die() {
    say "${0##*/}: $*"
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || die "failed: $*"$'\n'"$output"
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    quietly as_root apt-get update
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# need_command COMMAND PACKAGE: a command from elsewhere than Debian will do.
need_command() {
    command -v "$1" >/dev/null || need_packages "$2"
}

check_sha256() {
    sha256sum --check --status <<<"$2  $1" || die "$1 does not have the pinned checksum"
}

# cached NAME FUNCTION [ARG...]: has FUNCTION fill $cache/NAME, once. It runs in a scratch
# folder, with $prefix set. An interrupted attempt starts over.
cached() {
    local prefix=$cache/$1
    [[ -e $prefix/.complete ]] && return
    mkdir -p "$cache"
    (
        flock 9
        [[ -e $prefix/.complete ]] && exit 0
        say "Preparing $1"
        rm -rf "$prefix" "$prefix.scratch"
        mkdir "$prefix" "$prefix.scratch"
        cd "$prefix.scratch" || exit 1
        "${@:2}"
        rm -rf "$prefix.scratch"
        touch "$prefix/.complete"
    ) 9>"$prefix.lock"
}
