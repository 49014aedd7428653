#!/usr/bin/env bash
# Prints each #include in a source tree that layers.txt does not allow, and fails if there is any.
# usage: check_includes.sh ROOT
set -euo pipefail
set -o noglob

layers_path=$(dirname "$(readlink -f "$0")")/layers.txt
mapfile -t layers < <(grep -v '^\(#\|$\)' "$layers_path")
cd "$1"

# find_allowed_patterns FILE: prints the patterns of its line in layers.txt; fails if there is none.
find_allowed_patterns() {
    local layer
    for layer in "${layers[@]}"; do
        # shellcheck disable=SC2053 # the right side is a pattern
        [[ $1 == ${layer%% *} ]] || continue
        [[ $1 != harness/driver/* ]] || layer+=' common/* util/* gclab/size.h glib'
        echo "${layer#"${layer%% *}"}"
        return
    done
    return 1
}

# is_allowed FILE HEADER PATTERNS
is_allowed() {
    local file=$1 header=$2 directory=${1%/*} pattern
    case $header in
    ../* | */../*) return 1 ;;
    glib.h | glib/* | glib-*) header=glib ;;
    jansson.h | common/schema_json.h | common/json_tokens.h) header=json ;;
    gsl/* | yajl/*) header=${header%%/*} ;;
    hwloc.h) header=hwloc ;;
    workload.h) [[ $file != workloads/* ]] || return 0 ;;
    sys/* | linux/* | sanitizer/* | gc/* | jemalloc/*) return 0 ;;
    */*) [[ $directory != */"${header%/*}" ]] || return 0 ;;
    *) [[ -e $directory/$header && $3 == *'!own'* && $header != policy.h ]] && return 1 || return 0 ;;
    esac
    for pattern in $3; do
        # shellcheck disable=SC2053 # the right side is a pattern
        [[ $header != $pattern ]] || return 0
    done
    return 1
}

violation_count=0
while read -r file; do
    if ! patterns=$(find_allowed_patterns "$file"); then
        echo "$file: no line of layers.txt matches this file"
        ((++violation_count))
        continue
    fi
    while read -r header; do
        is_allowed "$file" "$header" "$patterns" && continue
        echo "$file: may not include $header"
        ((++violation_count))
    done < <(sed -n 's/^ *# *include *[<"]\([^>"]*\).*/\1/p' "$file")
done < <(find heap collectors workloads harness -name '*.[ch]' | sort)
((violation_count == 0))
