#!/usr/bin/env bash
# Runs a copy of the scripts on a mock machine, whose programs only record how they were called.
set -euo pipefail
# shellcheck source=tests/scripts/timeouts.sh
source "$(dirname "$0")/timeouts.sh"
enforce_timeout 2m

scripts=$(cd "$(dirname "$0")/../../scripts" && pwd)
temp_dir=$(mktemp -d)
trap 'rm -rf "$temp_dir"' EXIT
checkout="$temp_dir/my checkout"
bin=$temp_dir/bin
calls=$temp_dir/calls
export OS_RELEASE_PATH=$temp_dir/os-release

# mock_program PATH [COMMAND]
mock_program() {
    printf '#!/bin/sh\necho "%s $*" >>"%s"\n%s\n' "${1##*/}" "$calls" "${2:-}" >"$1"
    chmod +x "$1"
}

# A Debian that has all that the build needs, and a user who is root.
reset_mock_machine() {
    rm -rf "$bin" "$checkout" "$calls"
    mkdir -p "$bin" "$checkout/build" "$checkout"/tests/{browser,cluster,package}
    cp -r "$scripts" "$checkout"
    echo ID=debian >"$OS_RELEASE_PATH"
    for program in bash dirname env nice nproc readlink; do
        ln -s "$(command -v "$program")" "$bin"
    done
    for program in apt-get cc cmake ctest dpkg-query git gnuplot invoke-rc.d make pkg-config \
        update-rc.d; do
        mock_program "$bin/$program"
    done
    mock_program "$bin/id" 'echo 0'
    mock_program "$checkout/scripts/lint"
    mock_program "$checkout/tests/browser/test_report.sh"
    mock_program "$checkout/tests/package/test_package.sh"
    mock_program "$checkout/tests/package/test_aarch64.sh"
    mock_program "$checkout/tests/cluster/test_slurm.sh"
    mock_program "$checkout/build/gclab" 'printf "[%s]" "$@"'
}

hide_library() {
    mock_program "$bin/pkg-config" "[ \"\$2\" != $1 ]"
}

# run_script STATUS SCRIPT [ARGUMENT...]
run_script() {
    local status=0
    (cd / && PATH=$bin "$checkout/scripts/$2" "${@:3}") \
        >"$temp_dir/out" 2>"$temp_dir/err" || status=$?
    [[ $status == "$1" ]] || fail_test "${*:2}: expected status $1, but found $status"
}

assert_called() {
    grep -Eq "$1" "$calls" || fail_test "no call matches /$1/"
}

assert_not_called() {
    ! grep -Eq "$1" "$calls" || fail_test "a call matches /$1/"
}

assert_stderr_matches() {
    grep -q "$1" "$temp_dir/err" || fail_test "standard error does not match /$1/"
}

test_a_complete_machine_installs_nothing_and_forwards_arguments() {
    run_script 0 reproduce --quick --out 'a b'
    assert_not_called '^apt-get'
    [[ $(<"$temp_dir/out") == '[reproduce][--quick][--out][a b]' ]]
}

test_only_what_is_missing_is_named_and_installed() {
    hide_library gsl
    rm "$bin/gnuplot"
    mock_program "$bin/sudo"
    run_script 0 reproduce
    assert_stderr_matches 'installing libgsl-dev gnuplot-nox$'
    assert_called '^apt-get install .*recommends libgsl-dev gnuplot-nox$'
    assert_not_called '^sudo'
}

test_the_build_needs_yajl() {
    hide_library yajl
    run_script 0 reproduce
    assert_stderr_matches 'installing libyajl-dev$'
}

test_installed_libraries_are_recognised_without_pkg_config() {
    rm "$bin/pkg-config"
    mock_program "$bin/dpkg-query" "[ \"\$3\" = pkg-config ] || echo installed"
    run_script 0 reproduce
    assert_stderr_matches 'installing pkg-config$'
}

test_an_ordinary_user_installs_through_sudo() {
    hide_library hwloc
    mock_program "$bin/id" 'echo 1000'
    mock_program "$bin/sudo"
    run_script 0 reproduce
    assert_called '^sudo .*apt-get install .*libhwloc-dev$'
}

test_without_sudo_the_command_for_root_is_given() {
    hide_library hwloc
    mock_program "$bin/id" 'echo 1000'
    run_script 1 reproduce
    assert_stderr_matches 'apt-get install libhwloc-dev$'
}

test_a_failed_installation_stops_before_the_build() {
    hide_library numa
    mock_program "$bin/apt-get" 'exit 100'
    run_script 1 reproduce
    assert_not_called '^cmake'
}

test_the_build_shows_progress_and_diagnostics() {
    mock_program "$bin/cmake" 'printf "%s\n" "[  1%] a.c" "[  6%] b.c" "[  7%] c.c" "a warning" "[100%] d"'
    run_script 0 reproduce
    [[ $(grep -o 'building: .*' "$temp_dir/err" | tr '\n' ,) == 'building: 6%,building: 100%,' ]]
    assert_stderr_matches '^a warning$'
    [[ $(<"$temp_dir/out") == '[reproduce]' ]]
}

test_a_failed_build_runs_nothing() {
    mock_program "$bin/cmake" "[ \"\$1\" = --build ]"
    run_script 1 reproduce
    assert_not_called '^gclab'
}

test_without_apt_the_package_names_are_printed() {
    hide_library jansson
    rm "$bin/apt-get" "$bin/dpkg-query"
    run_script 1 test
    assert_stderr_matches libjansson-dev
    assert_stderr_matches jansson-devel
}

test_only_the_tests_need_cmocka() {
    hide_library cmocka
    run_script 0 reproduce
    assert_not_called '^apt-get'
    run_script 0 test
    assert_stderr_matches 'installing libcmocka-dev$'
}

test_the_full_run_adds_linters_and_sanitizers() {
    run_script 0 test --full
    assert_stderr_matches 'installing .*clang-tidy.*default-jdk-headless'
    assert_called '^lint'
    assert_called '^ctest --preset asan'
    assert_called '^ctest --preset tsan'
}

test_any_failing_stage_fails_the_full_run() {
    local stage
    for stage in scripts/lint tests/browser/test_report.sh tests/package/test_package.sh \
        tests/package/test_aarch64.sh tests/cluster/test_slurm.sh; do
        reset_mock_machine
        mock_program "$checkout/$stage" 'echo diagnostic; exit 7'
        run_script 7 test --full
        assert_called '^lint'
        assert_called '^test_package'
        [[ $(<"$temp_dir/out") == diagnostic ]]
    done
}

test_chromium_is_installed_except_on_ubuntu() {
    run_script 0 test --full
    assert_called '^apt-get install .* chromium '
    rm "$calls"
    echo ID=ubuntu >"$OS_RELEASE_PATH"
    run_script 0 test --full
    assert_not_called chromium
}

test_the_browser_test_skips_a_snap_and_says_so() {
    ln -s "$(command -v grep)" "$bin"
    mock_program "$bin/chromium" 'exec /snap/bin/chromium'
    cp "$scripts/../tests/browser/test_report.sh" "$checkout/scripts"
    run_script 0 test_report.sh "$checkout/build"
    assert_stderr_matches 'SKIPPED: .*snap'
    [[ ! -e $calls ]]
}

test_only_the_full_run_needs_slurm() {
    run_script 0 test
    assert_not_called slurm
    run_script 0 test --full
    assert_stderr_matches 'installing .*munge slurmctld slurmd slurm-client'
    [[ $(grep ^test_slurm "$calls") == "test_slurm.sh $checkout/build" ]]
}

test_only_newly_installed_daemons_are_disabled() {
    mock_program "$bin/munged"
    run_script 0 test --full
    assert_called '^invoke-rc.d slurmd stop$'
    assert_called '^update-rc.d slurmctld disable$'
    assert_not_called 'rc.d (munge|slurm-client)'
}

test_failing_tests_fail_the_script() {
    mock_program "$bin/ctest" 'exit 8'
    run_script 8 test
}

test_an_unknown_argument_is_a_usage_error() {
    run_script 2 test --fast
    assert_stderr_matches 'unknown argument: --fast'
}

for test in $(compgen -A function test_); do
    echo "$test"
    reset_mock_machine
    "$test"
done
