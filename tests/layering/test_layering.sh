#!/usr/bin/env bash
# The project's includes follow layers.txt, and the check finds each kind of violation.
set -euo pipefail
directory=$(dirname "$(readlink -f "$0")")
"$directory/check_includes.sh" "$directory/../.."

tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
mkdir -p "$tree"/{heap,workloads,harness,collectors/g1}
touch "$tree/collectors/g1/g1.h"

# assert_violation FILE HEADER
assert_violation() {
    local output
    mkdir -p "$tree/${1%/*}"
    echo "#include \"$2\"" >"$tree/$1"
    if output=$("$directory/check_includes.sh" "$tree") || [[ $output != "$1: "* ]]; then
        echo "expected a violation for $2 in $1, but the output is: $output" >&2
        exit 1
    fi
    rm "$tree/$1"
}

assert_violation harness/driver/results/series.c report/summary.h
assert_violation harness/driver/render/plot.c results/series.h
assert_violation harness/driver/study/study.c cli/options.h
assert_violation harness/driver/report/summary.c jansson.h
assert_violation harness/driver/report/summary.c common/schema_json.h
assert_violation harness/driver/gate/paired.c gsl/gsl_cdf.h
assert_violation harness/driver/unlisted/file.c stdio.h
assert_violation harness/common/durations.c glib.h
assert_violation harness/runner/main.c util/text.h
assert_violation collectors/policies/tenuring.c parts/young.h
assert_violation collectors/g1/policy.c g1.h
assert_violation collectors/g1/g1.c ../zgc/zgc.h
assert_violation heap/heap.c parts/gang.h
assert_violation workloads/alloc.c gclab/collector.h
