#!/usr/bin/env bash
# Builds a copy of the tree with Clang, packages it, deletes the copy, and uses what was installed.
set -euo pipefail
# shellcheck source=tests/scripts/timeouts.sh
source "$(dirname "$0")/../scripts/timeouts.sh"
enforce_timeout 1h "$@"
root=$(cd "$(dirname "$0")/../.." && pwd)
temp_dir=$(mktemp -d)
trap '(($? == 0)) || tail -n 40 "$temp_dir/log" >&2; rm -rf "$temp_dir"' EXIT
chmod 755 "$temp_dir"
cd "$temp_dir"
prefix="$temp_dir/it's installed/usr"
examples=$prefix/share/doc/gclab/examples
export XDG_DATA_HOME=$temp_dir/data CMAKE_BUILD_PARALLEL_LEVEL
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)

run_step() {
    echo "$1"
    "$1" >log 2>&1
}

# assert_output_contains TEXT COMMAND...: the command succeeds, and prints the text.
assert_output_contains() {
    local output
    output=$("${@:2}")
    [[ $output == *"$1"* ]] || { echo "no '$1' in: $output" && return 1; }
}

# build_project SOURCE DIRECTORY [CMAKE-OPTION...]
build_project() {
    cmake -S "$1" -B "$2" -DCMAKE_PREFIX_PATH="$prefix" "${@:3}"
    cmake --build "$2"
}

package_with_clang() {
    mkdir checkout "${prefix%/usr}"
    tar -C "$root" --exclude=./.git --exclude='./build*' -c . | tar -C checkout -x
    git -C checkout init --quiet --initial-branch=main
    git -C checkout add --all
    git -C checkout -c user.name=test -c user.email=test@localhost commit --quiet --message copy
    git clone --quiet --bare checkout gclab.git
    build_project checkout checkout/build -DCMAKE_C_COMPILER=clang -DGCLAB_WERROR=ON
    cmake --install checkout/build --prefix plain
    (cd checkout/build && cpack)
    assert_output_contains libjansson dpkg-deb --field checkout/build/gclab_*.deb Depends
    assert_output_contains libyajl dpkg-deb --field checkout/build/gclab_*.deb Depends
    dpkg-deb --extract checkout/build/gclab_*.deb "${prefix%/usr}"
    rm -rf checkout
}

the_installed_gclab_works_without_the_source_tree() {
    assert_output_contains hotspot:g1 plain/bin/gclab list
    assert_output_contains 'ratio to' "$prefix/bin/gclab" reproduce --quick
    assert_output_contains ' 0 failed' "$prefix/bin/gclab" check --time 200ms
    assert_output_contains 'gclab sweep' \
        man --warnings --local-file "$prefix/share/man/man1/gclab.1" 2>warnings
    [[ ! -s warnings ]]
}

# complete_line WORD...
complete_line() (
    # shellcheck source=packaging/completion.sh
    source "$prefix/share/bash-completion/completions/gclab"
    COMP_WORDS=(gclab "$@") COMP_CWORD=$#
    _gclab "$prefix/bin/gclab"
    echo "[${COMPREPLY[*]}]"
)

words_are_completed() {
    assert_output_contains '[sweep]' complete_line sw
    assert_output_contains '[--dry-run]' complete_line sweep --dr
    assert_output_contains '[g1,shenandoah]' complete_line run -c g1,sh
    assert_output_contains '[splay]' complete_line run -w sp
}

locale_and_user_do_not_change_results() {
    local unprivileged_prefix=()
    local run_command=("$prefix/bin/gclab" run -c 'serial,hotspot:serial' -w trees -p depth=12
        --rounds 2 -f 2)
    mkdir -m 777 'a directory' locales
    localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8
    [[ $(LOCPATH=locales LC_ALL=de_DE.UTF-8 locale decimal_point) == , ]]
    [[ $(id -u) != 0 ]] || unprivileged_prefix=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${unprivileged_prefix[@]}" env LOCPATH="$temp_dir/locales" LC_ALL=de_DE.UTF-8 NO_COLOR=1 \
        "${run_command[@]}" -o 'a directory/out.jsonl' | cat >table
    assert_output_contains '["cb309754939241ff"]' \
        jq -sc 'map(.checksum) | unique' 'a directory/out.jsonl'
    grep -q '[0-9]\.[0-9]%' table
    if grep -P '\d,\d|\x1b' table; then return 1; fi
}

programs_link_the_heaps() {
    build_project "$examples/embed" found -DCOLLECTOR=zgc
    assert_output_contains 'on zgc: 1501500' found/runtime
    build_project "$examples/embed" fetched -DGCLAB_URL="file://$temp_dir/gclab.git"
    assert_output_contains 'on g1: 1501500' fetched/runtime
    local file flags
    for file in plain/lib*/pkgconfig/gclab-*.pc; do
        read -ra flags < <(pkg-config --cflags --libs "$file")
        cc -std=c11 -O2 -Wall -Wextra -Werror "$examples/embed/runtime.c" "${flags[@]}" -o linked
        assert_output_contains ': 1501500' ./linked
        cc -O2 -shared -fPIC "$examples/embed/runtime.c" "${flags[@]}" -o libruntime.so
        cc "$PWD/libruntime.so" -o linked
        assert_output_contains ': 1501500' ./linked
    done
}

# assert_commands_accept DIRECTORY COLLECTOR WORKLOAD
assert_commands_accept() {
    local cell=(-c "$2" -w "$3" --heap 64m --warmups 0 --iterations 1 --time 5ms --min-heaps 0)
    assert_output_contains "$2" "$1/gclab" list
    assert_output_contains "$3" "$1/gclab" list
    assert_output_contains "$2" "$1/gclab" run "${cell[@]}"
    assert_output_contains ' 0 failed' "$1/gclab" check -c "$2" --time 500ms
    assert_output_contains "$2" "$1/gclab" sweep "${cell[@]}" -o "$1/study.jsonl"
    assert_output_contains "$3" "$1/gclab" report "$1/study.jsonl"
    assert_output_contains "$2/$3" "$1/gclab" compare "$1/gclab" "$1/gclab" "${cell[@]}" -f 2 \
        --accept "$2"
}

an_external_collector_works_with_every_command() {
    (($(cat "$examples"/semispace/*.[ch] | wc -l) < 200))
    build_project "$examples/semispace" semispace
    assert_commands_accept semispace semispace gcbench
    assert_output_contains 'Moved within heap' semispace/gclab explain semispace
    assert_output_contains cb309754939241ff \
        semispace/gclab run -c g1,semispace -w trees -p depth=12 --rounds 2 -f 1
}

an_external_workload_works_with_every_command() {
    # All runners are built again, which is quickest without optimisation.
    build_project "$examples/workload" workload -DCMAKE_BUILD_TYPE=None
    assert_commands_accept workload g1 stack
}

run_step package_with_clang
run_step the_installed_gclab_works_without_the_source_tree
run_step words_are_completed
run_step locale_and_user_do_not_change_results
run_step programs_link_the_heaps
run_step an_external_collector_works_with_every_command
run_step an_external_workload_works_with_every_command
