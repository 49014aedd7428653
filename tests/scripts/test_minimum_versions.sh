#!/usr/bin/env bash
# Configuring fails, and names the library, if pkg-config finds a version below the minimum.
set -euo pipefail
# shellcheck source=tests/scripts/timeouts.sh
source "$(dirname "$0")/timeouts.sh"
enforce_timeout 4m

root=$(cd "$(dirname "$0")/../.." && pwd)
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT

# assert_version_rejected LIBRARY VERSION. A new build directory, since CMake caches what it finds.
assert_version_rejected() {
    local directory=$temp_dir/$1 output
    mkdir "$directory"
    printf 'Name: %s\nDescription: an old version\nVersion: %s\n' "$1" "$2" >"$directory/$1.pc"
    if output=$(PKG_CONFIG_PATH=$directory:${PKG_CONFIG_PATH-} \
        cmake -S "$root" -B "$directory/build" -DGCLAB_TESTS=ON 2>&1); then
        echo "configuring accepts $1 $2" >&2
        exit 1
    fi
    [[ ${output##*Checking for module} == " '$1>="* ]] || { echo "$output" >&2 && exit 1; }
}

assert_version_rejected jansson 2.12
assert_version_rejected glib-2.0 2.68.4
assert_version_rejected hwloc 2.3.0
assert_version_rejected gsl 2.4
assert_version_rejected cmocka 1.1.3
